//! Which input columns each column of a pipeline is made from.

use crate::{Schema, Transform};

/// The [`Transform::sources`] of a step whose column j is made from its input j alone.
pub fn one_to_one(schema: &Schema) -> Vec<Vec<usize>> {
    (0..schema.n_columns()).map(|j| vec![j]).collect()
}

/// The sources of a `later` step, traced through those of an `earlier` one. `None` if it names a column that is not there.
pub fn traced_sources(later: &[Vec<usize>], earlier: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let trace = |columns: &Vec<usize>| {
        let mut inputs = Vec::new();
        for &j in columns {
            inputs.extend(earlier.get(j)?);
        }
        inputs.sort_unstable();
        inputs.dedup();
        Some(inputs)
    };
    later.iter().map(trace).collect()
}

/// The [`Transform::sources`] of `steps` in a row, the first of which reads `input`.
pub fn chained_sources<'a>(
    input: &'a Schema,
    steps: impl IntoIterator<Item = &'a dyn Transform>,
) -> Option<Vec<Vec<usize>>> {
    let mut schema = input;
    let mut sources = one_to_one(input);
    for step in steps {
        let read = matched_columns(step.input_schema(), schema)?;
        let read: Vec<Vec<usize>> = read.into_iter().map(|j| sources[j].clone()).collect();
        sources = traced_sources(&step.sources()?, &read)?;
        schema = step.output_schema();
        if sources.len() != schema.n_columns() {
            return None;
        }
    }
    Some(sources)
}

/// Where each of the `wanted` columns stands among the `given`, as [`Schema::align`] finds them.
pub fn matched_columns(wanted: &Schema, given: &Schema) -> Option<Vec<usize>> {
    if wanted.is_anonymous() || given.is_anonymous() || wanted.names().eq(given.names()) {
        return (wanted.n_columns() == given.n_columns()).then(|| (0..wanted.n_columns()).collect());
    }
    let positions: std::collections::HashMap<_, usize> = given.names().zip(0..).collect();
    wanted.names().map(|name| positions.get(&name).copied().or_else(|| given.index_of(&name).ok())).collect()
}
