//! Networks before their first step: of given or of random weights.

use ml_core::internal::text::counted;
use ml_core::linalg::Moments;
use ml_core::rand::RngExt;
use ml_core::{Context, Dataset, Error, FitReport, Output, Result, Schema, StopReason, Target, Task};

use crate::coding::Coding;
use crate::engine::{Shape, all_finite};
use crate::model::{History, Parts};
use crate::{Layer, Mlp, MlpModel, Precision};

impl MlpModel {
    /// A network of given `layers`, from the first hidden one to the outputs, with the activation, loss and precision of
    /// `settings`. It predicts at once, and [`Mlp::resume`] trains it. Real targets are not scaled.
    ///
    /// The last layer needs one unit for two classes, and otherwise one for each class, label or real output.
    ///
    /// ```
    /// use ml_nn::{Layer, Mlp, MlpModel, prelude::*};
    ///
    /// let data = Dataset::new(Features::from_column(&[-2.0, 0.5]), &[2.0, 0.5])?;
    /// let layers = [
    ///     Layer::new(Matrix::from_rows(&[[1.0], [-1.0]]), [0.0, 0.0])?,
    ///     Layer::new(Matrix::from_rows(&[[1.0, 1.0]]), [0.0])?, // |x| = max(0, x) + max(0, −x)
    /// ];
    /// let model = MlpModel::from_layers(&Mlp::new(), &layers, data.features().schema().clone(), data.output())?;
    /// assert_eq!(model.predict(data.features())?, *data.target());
    /// assert_eq!(model.activations(data.features(), 0)?.row(0), [0.0, 2.0]);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn from_layers(settings: &Mlp, layers: &[Layer], schema: Schema, output: Output) -> Result<Self> {
        let coding = match output.task() {
            Task::Classify => Coding::Classes((0..output.width() as u32).collect()),
            Task::MultiLabel => Coding::Labels(output.width()),
            _ => Coding::Values(vec![(0.0, 1.0); output.width()]),
        };
        let mut widths = vec![schema.n_columns()];
        for (layer, place) in layers.iter().zip(1..) {
            let found = counted(layer.weights().n_columns(), "column");
            let given = widths[place - 1];
            if layer.weights().n_columns() != given {
                return Err(Error::data(format!(
                    "layer {place} has {found}; give it one for each of its {given} inputs"
                )));
            }
            widths.push(layer.biases().len());
        }
        let found = layers.last().map_or(0, |layer| layer.biases().len());
        let needed = coding.units();
        if found != needed || found == 0 {
            let found = counted(found, "output unit");
            return Err(Error::data(format!(
                "the layers end in {found}, but the target needs {needed}; make them agree"
            )));
        }
        Self::untrained(settings, (schema, output, coding), widths, Layer::flattened(layers))
    }

    pub(crate) fn random(settings: &Mlp, data: &Dataset, context: &Context) -> Result<Self> {
        let coding = match data.target() {
            Target::Classes(labels) => Coding::Classes(labels.present_codes()),
            Target::LabelSets(sets) => Coding::Labels(sets.classes().len()),
            target if !settings.standardize_target => {
                Coding::Values(vec![(0.0, 1.0); target.matrix()?.n_columns()])
            }
            target => {
                let values = target.matrix()?;
                let moments = match target.values() {
                    Ok(only) => vec![Moments::of(only, data.weights())],
                    Err(_) => Moments::of_columns(&values.into(), data.weights()),
                };
                Coding::Values(moments.iter().map(|moments| (moments.mean(), moments.sd())).collect())
            }
        };
        let widths = [&[data.n_columns()], &settings.hidden.0[..], &[coding.units()]].concat();
        let mut weights = Vec::new();
        let mut rng = context.rng(0);
        for span in Shape::new(&widths)?.spans {
            let range = settings.init.range(span.inputs, span.units);
            let bias_range = range.min((span.inputs as f64).sqrt().recip());
            weights.extend((0..span.inputs * span.units).map(|_| rng.random_range(-range..range)));
            weights.extend((0..span.units).map(|_| rng.random_range(-bias_range..bias_range)));
        }
        Self::untrained(settings, (data.features().schema().clone(), data.output(), coding), widths, weights)
    }

    fn untrained(
        settings: &Mlp,
        (schema, output, coding): (Schema, Output, Coding),
        widths: Vec<usize>,
        mut weights: Vec<f64>,
    ) -> Result<Self> {
        let &Mlp { activation, precision, optimizer, loss, .. } = settings;
        if precision == Precision::F32 {
            weights.iter_mut().for_each(|weight| *weight = f64::from(*weight as f32));
        }
        if !all_finite(&weights) {
            return Err(Error::data("a weight is too large for `f32`; set `precision` to `f64`"));
        }
        let memories = Vec::new();
        let validation_losses = Vec::new();
        let history =
            History { optimizer, steps: 0, memories, validation_losses, best_epoch: 0, latest: None };
        let head = coding.head(loss);
        let report = FitReport::new(StopReason::EpochLimit, 0, Vec::new());
        Self::new(Parts {
            schema,
            output,
            coding,
            widths,
            activation,
            head,
            precision,
            weights,
            history,
            report,
        })
    }
}
