//! How `c` trades the width of the margin against slack.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use ml_kernel::ml_core::{Result, generate};
use ml_kernel::{Kernel, Svc, prelude::*};

fn main() -> Result<()> {
    let data = generate::moons(200, 0.2, 0)?;
    for c in [0.01, 1.0, 100.0] {
        let model = Svc::new().kernel(Kernel::Linear).c(c).fit(&data)?;
        for (_, machine) in model.machines() {
            println!(
                "c = {c:<5} margin {:.3}, {} support vectors, total slack {:.1}, duality gap {:.1e}",
                machine.margin().unwrap_or(f64::INFINITY),
                machine.support_rows().len(),
                machine.slacks().iter().sum::<f64>(),
                machine.primal_objective() - machine.dual_objective(),
            );
        }
    }
    // No line separates the moons.
    if let Err(error) = Svc::new().kernel(Kernel::Linear).hard_margin().fit(&data) {
        println!("{error}");
    }
    Ok(())
}
