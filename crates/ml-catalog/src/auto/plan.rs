//! From a recipe to a spec whose fit the allowance pays for.

use ml_eval::{Metric, Scoring};

use super::bagging::{Patience, Stages, Stopping};
use super::cost::{self, ARITHMETIC_COLUMNS, CROSS_COLUMNS, Cost, USUAL_EPOCHS};
use super::portfolio::{Family, Feature, Learner, Recipe};
use super::shape::Shape;
use crate::target_family::{boosting_loss, glm_spec};

/// The learning rate times the rounds that boosting needs, until a member has shown it.
const USUAL_PATH: f64 = 15.0;
/// Symmetric trees are weaker, and need a path this many times as long.
const SYMMETRIC_PATH_FACTOR: f64 = 3.0;
/// The plan leaves room for a path this many times as long as the known one.
const PATH_MARGIN: f64 = 1.3;
const MAX_RATE: f64 = 0.25;
const MIN_ROUNDS: f64 = 20.0;
const MAX_ROUNDS: f64 = 5000.0;
/// Boosting stops after a path of this length without gain.
const PATIENT_PATH: f64 = 1.5;
/// The seconds of work between two looks at the validation loss, and the most rounds.
const STRIDE_SECONDS: f64 = 0.02;
const MAX_STRIDE: f64 = 10.0;
/// A network's rate falls over its epochs, so a late gain is common. It stops after this fraction of them without one.
const NET_PATIENCE: f64 = 0.4;
/// The fewest epochs to plan, the fewest to accept, and the most.
const USEFUL_EPOCHS: f64 = 5.0;
const MIN_EPOCHS: f64 = 2.0;
const MAX_EPOCHS: f64 = 300.0;
/// A network whose best stage is later than this fraction of them would have gained from more.
const LATE: f64 = 0.8;
/// No member of boosting is planned larger than this, over all its folds.
const MAX_MEMBER_BYTES: f64 = 14e6;

/// One member, ready to be fitted.
pub(super) struct Plan {
    pub(super) spec: String,
    pub(super) family: Family,
    pub(super) stopping: Stopping,
    /// Whether it gets only the columns that screening keeps.
    pub(super) is_screened: bool,
    cost: Cost,
    /// The rounds or epochs in the spec.
    length: f64,
    pace: Pace,
}

/// What relates a member's stages to those of others in its family.
#[derive(Clone, Copy)]
enum Pace {
    /// The learning rate of boosting.
    Rate(f64),
    /// The `length` of a network's recipe.
    Length(f64),
    None,
}

impl Plan {
    /// For a member that the user named, whose cost is unknown.
    pub(super) fn given(spec: String) -> Self {
        let stopping = Stopping { stride: 1, patience: Patience::Stages(50) };
        Self {
            spec,
            family: Family::Given,
            stopping,
            is_screened: false,
            cost: Cost::default(),
            length: 0.0,
            pace: Pace::None,
        }
    }

    /// The work of one fold's fit that went this far.
    pub(super) fn work(&self, stages: Option<Stages>) -> f64 {
        let done = stages.map_or(1.0, |stages| stages.run as f64 / stages.planned.max(1) as f64);
        self.cost.fixed + self.cost.stage * self.length * done
    }

    /// The work of predicting a row with one fold's model.
    pub(super) fn row_work(&self, stages: Option<Stages>) -> f64 {
        self.cost.row + self.cost.row_stage * stages.map_or(0, |stages| stages.kept) as f64
    }

    /// The spec that gives the model which was kept.
    pub(super) fn kept_spec(&self, stages: Option<Stages>) -> String {
        let (Pace::Rate(_), Some(stages)) = (self.pace, stages) else { return self.spec.clone() };
        self.spec.replace(&format!("rounds={},", self.length), &format!("rounds={},", stages.kept.max(1)))
    }
}

pub(super) struct Planner {
    shape: Shape,
    n_fits: usize,
    /// The shape that screening has left, if it ran.
    screened: Option<Shape>,
    metric: Metric,
    quantile: f64,
    /// The path that the latest member of each kind of boosting needed.
    leafwise_path: Option<f64>,
    symmetric_path: Option<f64>,
    /// The same for networks.
    epochs: f64,
}

/// `value` to two significant digits, so that a spec reads well.
fn rounded(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

impl Planner {
    pub(super) fn new(shape: Shape, n_fits: usize, scoring: &Scoring) -> Self {
        let metric = scoring.metrics()[0];
        Self {
            shape,
            n_fits,
            screened: None,
            metric,
            quantile: scoring.quantile_level(),
            leafwise_path: None,
            symmetric_path: None,
            epochs: USUAL_EPOCHS,
        }
    }

    pub(super) fn observe_screening(&mut self, kept_columns: usize) {
        self.screened = Some(self.shape.with_columns(kept_columns));
    }

    /// Learns from a fit how long the table needs.
    pub(super) fn observe(&mut self, plan: &Plan, stages: Option<Stages>) {
        let Some(Stages { planned, run, kept }) = stages else { return };
        match plan.pace {
            Pace::Rate(rate) => {
                let was_cut_short = rate * ((run - kept) as f64) < 0.5 * PATIENT_PATH;
                let path = Some(rate * kept as f64 * if was_cut_short { 1.6 } else { 1.0 });
                if plan.family == Family::Leafwise {
                    self.leafwise_path = path;
                } else {
                    self.symmetric_path = path;
                }
            }
            Pace::Length(length) => {
                // The rate falls over the epochs, so a fit that is planned for twice the best epoch ends near its best.
                let reached = kept as f64 / planned.max(1) as f64;
                let wanted =
                    plan.length / length * if reached > LATE { 3.0 } else { (2.0 * reached).min(1.2) };
                self.epochs =
                    if reached > LATE { wanted.max(self.epochs) } else { wanted.max(0.4 * self.epochs) };
            }
            Pace::None => {}
        }
    }

    fn path(&self, family: Family) -> f64 {
        let leafwise = self.leafwise_path.unwrap_or(USUAL_PATH);
        match family {
            Family::Leafwise => leafwise,
            _ => self.symmetric_path.unwrap_or(SYMMETRIC_PATH_FACTOR * leafwise),
        }
    }

    fn features(&self, recipe: &Recipe, shape: &Shape) -> Vec<Feature> {
        let applies = |feature: &Feature| match feature {
            Feature::Statistics => shape.categories.iter().any(|&categories| categories > 2),
            Feature::Crosses => !shape.categories.is_empty() && shape.columns > 1,
            Feature::Arithmetic => shape.numeric_columns() > 1,
            // The Poisson loss has a log link of its own, and refuses the negative logarithms of small targets.
            Feature::LogTarget => shape.has_positive_target && self.metric != Metric::PoissonDeviance,
            Feature::Phrases => shape.text_bytes > 0.0,
            Feature::Deviance => true,
        };
        let mut features: Vec<Feature> = recipe.features.iter().copied().filter(applies).collect();
        if self.metric == Metric::Rmsle
            && shape.has_positive_target
            && !features.contains(&Feature::LogTarget)
            && !features.contains(&Feature::Deviance)
        {
            features.push(Feature::LogTarget);
        }
        features
    }

    /// The keys that make leaf-wise boosting minimise the metric itself.
    fn loss_keys(&self) -> String {
        match self.metric {
            Metric::Mae => ",loss=absolute-error".to_owned(),
            Metric::Pinball => format!(",loss=quantile,quantile={}", self.quantile),
            Metric::PoissonDeviance => ",loss=poisson".to_owned(),
            _ => String::new(),
        }
    }

    /// The family for a recipe that minimises a deviance. That aims at the mean, so for a quantile only offsets call for it.
    fn target_family(&self) -> Option<ml_linear::Family> {
        let wants_mean = !matches!(self.metric, Metric::Rmsle | Metric::Mae | Metric::Pinball);
        self.shape.family.filter(|_| wants_mean || !self.shape.offsets.is_empty())
    }

    /// `learner` behind the steps for `features`.
    fn pipeline(&self, learner: String, features: &[Feature]) -> String {
        let mut parts = Vec::new();
        if features.contains(&Feature::Phrases) {
            parts.push("tfidf:max_chars=0,norm=4".to_owned());
        }
        if features.contains(&Feature::Arithmetic) {
            parts.push(format!("arithmetic:max_new={ARITHMETIC_COLUMNS}"));
        }
        if features.contains(&Feature::Crosses) {
            parts.push(format!("cross:max_crosses={CROSS_COLUMNS}"));
        }
        if features.contains(&Feature::Statistics) || features.contains(&Feature::Crosses) {
            parts.push("target-encode:min_categories=3,keep=true".to_owned());
        }
        parts.push(learner);
        let pipeline = parts.join("+");
        if !features.contains(&Feature::LogTarget) {
            return pipeline;
        }
        let wants_mean = !matches!(self.metric, Metric::Rmsle | Metric::Mae | Metric::Pinball);
        format!("log-target:base=[{pipeline}]{}", if wants_mean { "" } else { ",correction=false" })
    }

    /// The member for `recipe`, unless even its shortest fit would take more than `work` over all the folds.
    pub(super) fn plan(&self, recipe: &Recipe, work: f64) -> Option<Plan> {
        let family = recipe.learner.family();
        let deviance =
            if recipe.features.contains(&Feature::Deviance) { Some(self.target_family()?) } else { None };
        let is_plain_linear = matches!(recipe.learner, Learner::Linear { .. })
            && !recipe.features.contains(&Feature::Arithmetic);
        let screened = self.screened.as_ref().filter(|_| !is_plain_linear);
        let is_screened = screened.is_some();
        let shape = screened.unwrap_or(&self.shape);
        let features = self.features(recipe, shape);
        let cost = cost::of(recipe.learner, &features, shape);
        let spare = work / self.n_fits as f64 - cost.fixed;
        if spare < 0.0 {
            return None;
        }
        let affordable = (spare / cost.stage).floor();
        let mut plan = Plan { family, cost, ..Plan::given(String::new()) };
        let classifies = shape.classes > 0;
        let learner = match recipe.learner {
            Learner::Leafwise { leaves, bins, rate } => {
                let schedule = self.schedule(&mut plan, rate, affordable)?;
                format!(
                    "gradient-boosting:{schedule},max_leaves={leaves},max_bins={bins}{}",
                    deviance.map_or_else(|| self.loss_keys(), |own| format!(",loss={}", boosting_loss(own)))
                )
            }
            Learner::Symmetric { depth, bins, columns, rate } => {
                let schedule = self.schedule(&mut plan, rate, affordable)?;
                let drawn = if columns < 1.0 { format!(",max_features={columns}") } else { String::new() };
                format!("symmetric-boosting:{schedule},depth={depth},max_bins={bins}{drawn}")
            }
            Learner::Net { width, layers, frequencies, length } => {
                plan.length = affordable.min((length * self.epochs).round().clamp(USEFUL_EPOCHS, MAX_EPOCHS));
                plan.pace = Pace::Length(length);
                if plan.length < MIN_EPOCHS {
                    return None;
                }
                plan.stopping.patience = Patience::Fraction(NET_PATIENCE);
                let hidden = vec![width.to_string(); layers].join("x");
                format!("tabular-net:epochs={},hidden={hidden},frequencies={frequencies}", plan.length)
            }
            Learner::Linear { c } if classifies => format!("logistic:c={c},tol=1e-4"),
            Learner::Linear { c } if shape.is_sparse_and_wide() => {
                format!("ridge:alpha={}", rounded(1.0 / c))
            }
            Learner::Linear { .. } => "ridge:alpha=cv".to_owned(),
            Learner::Lasso { c } if classifies => format!("logistic:penalty=l1,c={c},tol=1e-3"),
            Learner::Lasso { .. } => "lasso".to_owned(),
            Learner::Glm { strength } => glm_spec(deviance?, strength, shape.rows),
            Learner::Forest { trees } => format!("extra-trees:trees={trees}"),
            Learner::Kernel { c } if classifies => format!("svc:c={c},probability=true"),
            Learner::Kernel { c } => format!("kernel-ridge:alpha={}", rounded(1.0 / c)),
        };
        let learner =
            if recipe.settings.is_empty() { learner } else { format!("{learner},{}", recipe.settings) };
        Some(Plan { spec: self.pipeline(learner, &features), is_screened, ..plan })
    }

    /// Sets the rounds, rate and stopping of boosting, and returns their keys.
    fn schedule(&self, plan: &mut Plan, least_rate: f64, affordable: f64) -> Option<String> {
        let storable = (MAX_MEMBER_BYTES / self.n_fits as f64 / plan.cost.stage_bytes).floor();
        let rounds = affordable.min(storable).min(MAX_ROUNDS);
        if rounds < MIN_ROUNDS {
            return None;
        }
        let rate = rounded((PATH_MARGIN * self.path(plan.family) / rounds).clamp(least_rate, MAX_RATE));
        let stride = (STRIDE_SECONDS / plan.cost.stage).min(0.3 / rate).clamp(1.0, MAX_STRIDE);
        plan.length = rounds;
        plan.pace = Pace::Rate(rate);
        plan.stopping =
            Stopping { stride: stride as usize, patience: Patience::Stages((PATIENT_PATH / rate) as usize) };
        Some(format!("rounds={rounds},learning_rate={rate}"))
    }
}
