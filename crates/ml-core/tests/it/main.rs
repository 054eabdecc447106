//! Tests of ml-core through its public API.

mod features;
mod graphs;
mod kernels;
mod memory;
mod model_file;
mod optimisers;
#[cfg(feature = "conformance")]
mod own_learner;
mod pipelines;
mod quantiles;
mod splits;
mod tables;

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (k, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "entry {k} is {a}, not {b}");
    }
}

/// Values in [−1, 1] of which the share `density` is not 0.
fn random_matrix(n_rows: usize, n_columns: usize, density: f64, seed: u64) -> ml_core::Matrix {
    use ml_core::rand::RngExt;
    let mut rng = ml_core::Context::new().with_seed(seed).rng(0);
    ml_core::Matrix::from_fn(n_rows, n_columns, |_, _| {
        if rng.random_bool(density) { rng.random_range(-1.0..1.0) } else { 0.0 }
    })
}

fn sparse(matrix: &ml_core::Matrix) -> ml_core::OwnedFeatures {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in matrix.rows() {
        columns.extend((0..).zip(row).filter(|(_, v)| **v != 0.0).map(|(j, _): (u32, _)| j));
        values.extend(row.iter().filter(|v| **v != 0.0));
        offsets.push(values.len());
    }
    ml_core::Features::from_owned_csr(offsets, columns, values, matrix.n_columns()).unwrap()
}
