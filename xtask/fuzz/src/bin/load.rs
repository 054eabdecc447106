//! Any contents under a valid checksum give an error, or a model that answers and describes itself without a panic.
#![no_main]

use ml_catalog::AnyModel;
use ml_core::prelude::*;

const HEADER: usize = 24;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some((header, rest)) = file.split_at_checked(HEADER) else { return };
    let (length, checksum) = ((rest.len() as u64).to_le_bytes(), crc32fast::hash(rest).to_le_bytes());
    let Ok(model) = AnyModel::from_bytes(&[&header[..12], &length, &checksum, rest].concat()) else { return };
    drop((model.describe(), model.to_bytes()));
    let schema = model.schema();
    if schema.n_columns() > 1000 {
        return;
    }
    let cells = Matrix::from_fn(3, schema.n_columns(), |i, j| match schema.categories(j) {
        Some(_) => i as f64,
        None => (40 * i + j) as f64,
    });
    let Ok(x) = Features::from(cells).with_schema(schema.clone()) else { return };
    drop((model.predict(&x), model.predict_proba(&x), model.decision_scores(&x), model.transform(&x)));
    drop(model.sample(2, &mut Context::new().rng(0)));
});
