//! Probability over finitely many outcomes: joint tables, events and Bayesian networks.
//!
//! ```
//! use ml_prob::finite::{BayesianNetwork, ConditionalTable, Event, Variable};
//!
//! let ill = Variable::new("ill", ["yes", "no"])?;
//! let test = Variable::new("test", ["positive", "negative"])?;
//! let network = BayesianNetwork::new(vec![
//!     ConditionalTable::new(&ill, &[], &[0.01, 0.99])?,
//!     ConditionalTable::new(&test, &[&ill], &[0.9, 0.1, 0.05, 0.95])?,
//! ])?;
//! let posterior = network.query(&["ill"], &[("test", "positive")])?;
//! assert!((posterior.probability(&Event::is("ill", "yes"))? - 2.0 / 13.0).abs() < 1e-15);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod conditional;
mod dependence;
mod elimination;
mod event;
mod graph;
mod joint;
mod network;
mod observed;
mod variable;

pub use conditional::ConditionalTable;
pub use dependence::IndependenceTest;
pub use event::Event;
pub use graph::Graph;
pub use joint::JointTable;
pub use network::BayesianNetwork;
pub use variable::Variable;

/// The most cells that one table may have: 2²⁶, which is 512 MiB.
const MAX_CELLS: usize = 1 << 26;
