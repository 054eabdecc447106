use ml_core::prelude::*;
use ml_core::{Capabilities, OwnedFeatures, Result, Schema};

/// Trains later steps on every other row, and doubles the values.
struct Thin;
struct Doubled(Schema);

impl Fit for Thin {
    type Model = Doubled;

    fn fit_with(&self, data: &Dataset, _: &Context) -> Result<Doubled> {
        Ok(Doubled(data.features().schema().clone()))
    }

    fn fit_step(&self, data: &Dataset, context: &Context) -> Result<(Doubled, Option<Vec<usize>>)> {
        Ok((self.fit_with(data, context)?, Some((0..data.n_rows()).step_by(2).collect())))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Unsupervised])
    }
}

impl Transform for Doubled {
    fn input_schema(&self) -> &Schema {
        &self.0
    }

    fn output_schema(&self) -> &Schema {
        &self.0
    }

    fn transform(&self, x: &Features) -> Result<OwnedFeatures> {
        Ok(Matrix::from_column(x.column(0).iter().map(|v| 2.0 * v).collect()).into())
    }
}

/// Its model is what it was given: training values, their targets and weights, and validation values.
struct Spy;

impl Fit for Spy {
    type Model = [Vec<f64>; 4];

    fn fit_with(&self, data: &Dataset, context: &Context) -> Result<Self::Model> {
        let validation = context.validation().unwrap().features().column(0);
        Ok([&data.features().column(0), data.values()?, data.weights().unwrap(), &validation]
            .map(<[f64]>::to_vec))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress])
    }
}

#[test]
fn steps_drop_training_rows_only_and_transform_the_validation_rows() {
    let values = [1.0, 2.0, 3.0, 4.0, 5.0];
    let data = Dataset::new(Features::from_column(&values), &values).unwrap().with_weights(values).unwrap();
    let context = Context::new().with_validation(data.select_rows(&[0, 1]).unwrap());
    let expected = [vec![4.0, 20.0], vec![1.0, 5.0], vec![1.0, 5.0], vec![4.0, 8.0]];
    assert_eq!(*Thin.then(Thin).then(Spy).fit_with(&data, &context).unwrap().last(), expected);
    assert_eq!(*Thin.then(Thin.then(Spy)).fit_with(&data, &context).unwrap().last().last(), expected);
}

#[test]
fn members_get_seeds_of_their_own() {
    let seeds = |seed| (0..8).map(move |index| Context::new().with_seed(seed).member(index).seed());
    assert_eq!(seeds(0).chain(seeds(1)).collect::<std::collections::BTreeSet<u64>>().len(), 16);
}
