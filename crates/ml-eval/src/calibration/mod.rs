//! Turning scores into probabilities that match observed frequencies.

mod evidence;
mod graph;
mod isotonic;
mod map;
mod mapped;
mod model;
mod platt;
mod reliability;

use ml_core::settings::{Choice, InRange, Settings};
use ml_core::split::{Split, inner_folds};
use ml_core::{Capabilities, Context, Dataset, Error, Features, Fit, Predict, Result};
pub use model::CalibratedModel;
pub use reliability::{ReliabilityBin, ReliabilityCurve};

use self::evidence::Evidence;
use self::mapped::Mapped;
use crate::folds::each_fold;
use crate::out_of_fold::inner_scores;
use crate::wrapper::classifying;

/// The shape of the map from a score to a probability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Calibration {
    /// σ(a·score + b), by maximum likelihood against the targets (N₊ + 1) / (N₊ + 2) and 1 / (N₋ + 2).
    #[default]
    Platt,
    /// The non-decreasing function of least squared error, linear between training scores and constant beyond them.
    Isotonic,
}

/// Gives any classifier calibrated probabilities.
///
/// The map is fitted on out-of-fold decision scores or probabilities, or on damped log-odds if the model has both, and the
/// classifier is then fitted on all rows. With more than two classes each is mapped against the rest, and the results
/// are scaled to sum to 1. The prediction is the most probable class after calibration.
///
/// ```
/// use ml_eval::{Baseline, Calibrated, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 8]), &[0, 0, 0, 0, 0, 0, 1, 1])?;
/// let model = Calibrated::isotonic(Baseline::new()).folds(2).fit(&data)?;
/// assert_eq!(model.predict_proba(data.features())?.matrix().row(0), [0.75, 0.25]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Calibrated<L> {
    /// The classifier, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// The number of stratified folds that give scores on unseen rows.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
    /// The map from scores to probabilities: `platt` (a sigmoid) or `isotonic`.
    #[setting(default = Calibration::Platt)]
    method: Calibration,
    /// Whether to average a classifier and a map for each fold, in place of one classifier of all the rows.
    ///
    /// There is one all the same if some fold would train without a class, or no fold would test it.
    #[setting(default = false)]
    ensemble: bool,
    /// Whether the predicted class stays the classifier's own, even where another is more probable.
    #[setting(default = false)]
    keep_classes: bool,
}

impl<L> Calibrated<L> {
    /// Calibrates `learner` by Platt's sigmoid.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    /// Calibrates `learner` by isotonic regression, which needs more rows and assumes less.
    pub fn isotonic(learner: L) -> Self {
        Self::new(learner).method(Calibration::Isotonic)
    }
}

/// Whether each of the `splits` trains on every class of `data`, and some split tests it.
fn cover_every_class(splits: &[Split], data: &Dataset) -> Result<bool> {
    let present = data.labels()?.present_codes();
    let tested = Vec::from_iter(splits.iter().flat_map(Split::test).copied());
    for rows in splits.iter().map(Split::train).chain([&tested[..]]) {
        if data.target().select_rows(rows)?.labels()?.present_codes() != present {
            return Ok(false);
        }
    }
    Ok(true)
}

impl<L: Fit<Model: Predict>> Fit for Calibrated<L> {
    type Model = CalibratedModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        if self.ensemble && self.keep_classes {
            return Err(Error::setting("keep_classes", true, "false when `ensemble` is true"));
        }
        let data = data.admit("calibration", &self.capabilities())?;
        if self.ensemble {
            let splits = inner_folds(&data, self.folds, context)?;
            if cover_every_class(&splits, &data)? {
                let members = each_fold(&splits, context, |split, context| {
                    let (train, test) = split.apply(&data)?;
                    Mapped::fit(self.inner.fit_with(&train, context)?, self.method, &test)
                })?;
                return CalibratedModel::of_folds(members, data.features().schema().clone());
            }
        }
        let evidence = |model: &L::Model, x: &Features| Evidence::suiting(model, x)?.read(model, x);
        let inner = inner_scores(&self.inner, &data, self.folds, context, evidence)?;
        let member = Mapped::from_scores(inner.whole, self.method, &inner.scores, &inner.tested)?;
        Ok(CalibratedModel::of_one(member, self.keep_classes))
    }

    fn capabilities(&self) -> Capabilities {
        classifying(self.inner.capabilities()).probabilities(true)
    }
}
