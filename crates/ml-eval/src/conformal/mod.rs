//! Prediction intervals and sets of classes for any learner, from its errors on rows that it has not seen.
//!
//! | file | job |
//! |---|---|
//! | `quantiles` | the held-out scores, and the threshold for a level |
//! | `difficulty`, `sets` | the score of a value, and of a class |
//! | `bounds` | all that is learned from held-out answers, whoever gave them |
//! | `model`, `coverage` | the fitted wrapper, and how its bounds do on test rows |

mod bounds;
mod coverage;
mod difficulty;
mod model;
mod quantiles;
mod sets;

pub use bounds::Bounds;
pub use coverage::Coverage;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::split::inner_hold_out;
use ml_core::{Capabilities, Context, Dataset, Error, Features, Fit, Matrix, Predict, Result, Task};
pub use model::ConformalModel;
pub use sets::SetScore;

use self::difficulty::Difficulty;
use crate::out_of_fold::{InnerScores, inner_scores};

const KIND: &str = "conformal";

/// Where the errors on unseen rows come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum ConformalMethod {
    /// Every row is scored by a model of the other folds, and the model that answers is fitted on all rows.
    #[default]
    Cross,
    /// One model is fitted, and scored on rows that are held out. Only this has a guarantee for any number of rows.
    Split,
}

/// Gives any learner [intervals](Predict::predict_interval) or [sets of classes](Predict::predict_set), at any level.
///
/// A held-out row's *score* says how badly the model missed it. A new row gets every answer whose score would be at most
/// the ⌈(n + 1) level⌉-th of the n held-out scores. For a value the score is |y − ŷ| / σ(x), where σ comes from a second
/// regressor, of the row's *difficulty*. For a class it is a [`SetScore`]. The predictions are the learner's own.
///
/// ```
/// use ml_eval::{Baseline, Conformal, prelude::*};
///
/// let y: Vec<f64> = (0..100).map(f64::from).collect();
/// let data = Dataset::new(Features::from_column(&[0.0; 100]), y)?;
/// let model = Conformal::new(Baseline::new()).adaptive(false).fit(&data)?;
/// let (lower, upper) = model.predict_interval(data.features(), 0.8)?[0];
/// assert!((lower - 10.0).abs() < 4.0 && (upper - 90.0).abs() < 4.0);
/// assert!(model.predict_interval(data.features(), 0.999).unwrap_err().to_string().contains("999 held-out rows"));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Conformal<L, D = L> {
    /// The learner, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// Where the errors come from: `cross` (every row, by folds) or `split` (rows that are held out).
    #[setting(default = ConformalMethod::Cross)]
    method: ConformalMethod,
    /// The number of folds of `cross`.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
    /// The fraction of the rows that `split` holds out.
    #[setting(default = 0.25, range = positive().below(1))]
    fraction: f64,
    /// Whether intervals are wider where the errors are larger. Otherwise all have one width.
    #[setting(default = true)]
    adaptive: bool,
    /// The regressor that learns the size of the errors, as `[SPEC]`.
    #[setting(required)]
    difficulty: D,
    /// How classes enter a set: `lac` (the smallest sets) or `aps` (more even coverage of easy and hard rows).
    #[setting(default = SetScore::Lac)]
    sets: SetScore,
}

impl<L: Clone> Conformal<L> {
    /// Wraps `learner`, which for values also learns the size of its own errors.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner.clone(), learner)
    }
}

impl<L, D> Conformal<L, D> {
    /// The regressor that learns the size of the errors, from the columns and the prediction.
    pub fn difficulty<E>(self, difficulty: E) -> Conformal<L, E> {
        let Self { inner, method, folds, fraction, adaptive, sets, .. } = self;
        Conformal { inner, method, folds, fraction, adaptive, difficulty, sets }
    }
}

impl<L: Fit<Model: Predict>, D: Fit<Model: Predict>> Conformal<L, D> {
    /// The model, and for each held-out row its prediction or the score of each class.
    fn held_out<'a>(&self, data: &Dataset<'a>, context: &Context) -> Result<InnerScores<'a, L::Model>> {
        let ask = |model: &L::Model, x: &Features| -> Result<Matrix> {
            if data.task() == Task::Classify {
                self.sets.of_model(model, x)
            } else {
                Ok(Matrix::from_column(model.predict(x)?.values()?.to_vec()))
            }
        };
        if self.method == ConformalMethod::Cross {
            return inner_scores(&self.inner, data, self.folds, context, ask);
        }
        let (training, tested) = inner_hold_out(data, self.fraction, context)?.apply(data)?;
        let whole = self.inner.fit_with(&training, context)?;
        Ok(InnerScores { scores: ask(&whole, tested.features())?, whole, tested })
    }

    fn bounds_of_values(
        &self,
        held: &Dataset,
        predicted: &[f64],
        context: &Context,
    ) -> Result<Bounds<D::Model>> {
        let x = held.features();
        // Sparse columns are many and each says little, so there the difficulty follows from the prediction alone.
        let n_readable = if x.is_sparse() { 0 } else { x.n_columns() };
        let columns = Vec::from_iter(0..n_readable);
        if !self.adaptive {
            Bounds::of_one_width(held, predicted)
        } else if self.method == ConformalMethod::Cross {
            Bounds::of_values(held, predicted, &self.difficulty, &columns, context)
        } else {
            // The guarantee needs scores from rows that the difficulty has not seen either.
            let context = context.member(self.folds);
            if !Difficulty::<D::Model>::is_learnable(held.n_rows() / 2) {
                return Bounds::of_one_width(held, predicted);
            }
            let halves = inner_hold_out(held, 0.5, &context)?;
            let (first, second) = halves.apply(held)?;
            let pick = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&i| predicted[i]));
            Bounds::of_values(&first, &pick(halves.train()), &self.difficulty, &columns, &context)?
                .calibrated_on(&second, &pick(halves.test()))
        }
    }
}

impl<L: Fit<Model: Predict>, D: Fit<Model: Predict>> Fit for Conformal<L, D> {
    type Model = ConformalModel<L::Model, D::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        if self.capabilities().tasks().next().is_none() {
            return Err(Error::unsupported(
                "conformal needs a classifier or a regressor; choose another `base`",
            ));
        }
        let data = data.admit(KIND, &self.capabilities())?;
        let InnerScores { whole, tested, scores } = self.held_out(&data, context)?;
        let bounds = if data.task() == Task::Classify {
            Bounds::of_class_scores(&tested, &scores, self.sets)?
        } else {
            self.bounds_of_values(&tested, scores.as_slice(), context)?
        };
        Ok(ConformalModel { inner: whole, bounds })
    }

    fn capabilities(&self) -> Capabilities {
        let inner = self.inner.capabilities();
        let mut tasks = vec![Task::Classify, Task::Regress];
        tasks.retain(|&task| inner.supports(task));
        inner.with_tasks(&tasks).offsets(false)
    }
}
