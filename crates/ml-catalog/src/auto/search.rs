//! Fitting members while the allowance lasts.
//!
//! After an opening of one member of each main family, the turn goes to the family that has earned most weight in the
//! ensemble for the least of the allowance.

use std::sync::Arc;
use std::time::Instant;

use ml_core::{Context, Error, ErrorKind, Persist, Result};
use ml_eval::Scoring;

use super::bagging::{Bag, Watch, fit_bag};
use super::combination::Held;
use super::cost;
use super::fold_model::FoldModel;
use super::folds::Folds;
use super::meter::Meter;
use super::plan::{Plan, Planner};
use super::portfolio::{Family, OPENING, PORTFOLIO, Recipe, WITH_OFFSETS};
use super::screening::screen;
use super::shape::Shape;
use super::workers::Crew;
use crate::AnyLearner;
use crate::learner::BASELINE;
use crate::score_text::format_score;

/// A member may take the fraction of what is left that is its family's weight, within these bounds, but at least
/// `MIN_SHARE` of the whole.
const SHARES: (f64, f64) = (0.3, 0.6);
const MIN_SHARE: f64 = 0.1;
/// The share of the first member, which shows how many rounds the table needs.
const FIRST_SHARE: f64 = 0.12;
/// Screening takes at most this share, on a sample of the rows if need be.
const SCREENING_SHARE: f64 = 0.2;
const MIN_SCREENED_ROWS: usize = 100;
/// With less than this fraction left, the search ends.
const SPENT: f64 = 0.02;
/// Where the search for the cheapest member begins, in seconds.
const LEAST_WORK: f64 = 0.01;
/// Under a budget, a member that takes this many times its share is stopped.
const OVERRUN: f64 = 1.5;
/// The part of a member's time that is kept for predicting its held-out rows.
const PREDICTING: f64 = 0.08;
/// The weight and the use of the allowance that every family starts from.
const HEAD_START: f64 = 0.08;
/// What keeps a model fit to ship: its size, and the seconds of one core for a row.
const MAX_MODEL_BYTES: f64 = 45e6;
const MAX_ROW_WORK: f64 = 55e-6;

/// A member that was fitted.
pub(super) struct Candidate {
    pub(super) spec: String,
    family: Option<Family>,
    pub(super) models: Vec<FoldModel>,
    /// Of predicting a row with one of the models.
    pub(super) row_work: f64,
}

pub(super) struct Search<'a, 'c> {
    pub(super) folds: Folds<'a>,
    pub(super) meter: Meter,
    /// The baseline first. `held` has their answers.
    pub(super) candidates: Vec<Candidate>,
    pub(super) held: Held<'a>,
    pub(super) failures: Vec<(AnyLearner, Error)>,
    /// Where the members are fitted, if not here.
    pub(super) crew: Option<&'c dyn Crew>,
    scoring: &'c Scoring,
    /// In front of every member.
    steps: Option<&'c AnyLearner>,
    context: &'c Context<'c>,
    shape: Shape,
    /// For a wide table, the columns of each fit.
    screened: Vec<Arc<[usize]>>,
    planner: Planner,
    /// The ensemble so far, and its score.
    weights: Vec<f64>,
    score: Option<f64>,
    n_tried: usize,
}

impl<'a, 'c> Search<'a, 'c> {
    /// A search that has fitted the baseline.
    pub(super) fn new(
        folds: Folds<'a>,
        shape: &Shape,
        meter: Meter,
        scoring: &'c Scoring,
        steps: Option<&'c AnyLearner>,
        context: &'c Context<'c>,
    ) -> Result<Self> {
        let held = Held {
            data: folds.data.select_rows(&folds.held_rows)?,
            answers: Vec::new(),
            burdens: Vec::new(),
            is_proportional: shape.offsets.exposure.is_some(),
        };
        let mut search = Self {
            planner: Planner::new(shape.with_rows(folds.training_rows()), folds.n_fits(), scoring),
            shape: shape.clone(),
            screened: Vec::new(),
            folds,
            meter,
            candidates: Vec::new(),
            held,
            failures: Vec::new(),
            crew: None,
            scoring,
            steps,
            context,
            weights: Vec::new(),
            score: None,
            n_tried: 0,
        };
        let plan = Plan::given(BASELINE.to_owned());
        let watch = Watch { deadline: None, is_interrupted: &|| false, report: &|| Ok(()) };
        let baseline = AnyLearner::parse(&plan.spec)?.with_offsets(shape.offsets.clone());
        if let Some(bag) = fit_bag(&baseline, plan.stopping, &search.folds, None, &watch, None, context)? {
            search.add(&plan, None, bag)?;
        }
        Ok(search)
    }

    fn is_over(&self) -> bool {
        self.meter.is_interrupted() || self.meter.fraction_left() < SPENT
    }

    pub(super) fn has_a_member(&self) -> bool {
        self.candidates.len() > 1
    }

    /// Fits each of the user's `members`, in their order.
    pub(super) fn run_given(&mut self, members: &[AnyLearner]) -> Result<()> {
        for member in members {
            if self.is_over() {
                break;
            }
            self.fit(member.clone(), &Plan::given(member.brief_spec()), 1.0)?;
        }
        Ok(())
    }

    fn screen(&mut self) -> Result<()> {
        let start = Instant::now();
        let row_work = cost::screening_row(&self.shape, self.folds.n_fits());
        let affordable = (SCREENING_SHARE * self.meter.total_work() / row_work) as usize;
        let n_rows = affordable.max(MIN_SCREENED_ROWS).min(self.folds.data.n_rows());
        let training_sets = self.folds.fix_training_rows(n_rows, self.context);
        self.screened = screen(&self.folds.data, &training_sets)?;
        self.planner.observe_screening(self.screened.iter().map(|own| own.len()).max().unwrap_or(0));
        self.meter.record(Family::Given, n_rows as f64 * row_work, start.elapsed());
        Ok(())
    }

    fn portfolio(&self) -> &'static [Recipe] {
        if self.shape.offsets.is_empty() { PORTFOLIO } else { WITH_OFFSETS }
    }

    pub(super) fn run_portfolio(&mut self) -> Result<()> {
        // The user's steps may name any column.
        if self.shape.is_wide() && self.steps.is_none() {
            self.screen()?;
        }
        let mut waiting: Vec<&Recipe> = self.portfolio().iter().collect();
        let mut specs = Vec::new();
        while !waiting.is_empty() && !self.is_over() {
            let turn = self.portfolio().len() - waiting.len();
            let recipe = waiting.remove(if turn < OPENING { 0 } else { self.most_promising(&waiting) });
            let left = self.meter.fraction_left();
            let usual = match turn {
                // With so little work that the rows were sampled, one member is all that can be had.
                _ if self.folds.n_fits() == 1 => 0.6,
                0 => FIRST_SHARE,
                _ if turn < OPENING => SHARES.0 * left,
                _ => {
                    (self.weight_of(recipe.learner.family()).clamp(SHARES.0, SHARES.1) * left).max(MIN_SHARE)
                }
            };
            let share = usual.min(left);
            let work = self.meter.total_work_of(recipe.learner.family());
            let Some(plan) = self.planner.plan(recipe, share * work) else { continue };
            // Recipes may differ only in features that the table has no columns for.
            if !specs.contains(&plan.spec) {
                self.fit(AnyLearner::parse(&plan.spec)?, &plan, OVERRUN * share)?;
                specs.push(plan.spec);
            }
        }
        self.ensure_a_member()
    }

    /// However little the allowance, fits the cheapest member of the opening.
    fn ensure_a_member(&mut self) -> Result<()> {
        if self.has_a_member() || !self.failures.is_empty() || self.meter.is_interrupted() {
            return Ok(());
        }
        let mut works = (0..64).map(|doublings| LEAST_WORK * f64::from(doublings).exp2());
        let cheapest = works
            .find_map(|work| self.portfolio()[..OPENING].iter().find_map(|own| self.planner.plan(own, work)));
        cheapest.map_or(Ok(()), |plan| self.fit(AnyLearner::parse(&plan.spec)?, &plan, f64::INFINITY))
    }

    fn weight_of(&self, family: Family) -> f64 {
        let members = self.candidates.iter().zip(&self.weights).filter(|(own, _)| own.family == Some(family));
        members.map(|(_, weight)| weight).sum()
    }

    /// The position of the first recipe of the family whose turn it is.
    fn most_promising(&self, waiting: &[&Recipe]) -> usize {
        let promise = |recipe: &&Recipe| {
            let family = recipe.learner.family();
            (self.weight_of(family) + HEAD_START) / (self.meter.fraction_used_by(family) + HEAD_START)
        };
        ml_core::linalg::argmax(&waiting.iter().map(promise).collect::<Vec<_>>())
    }

    /// Tells the observer the percentage of the allowance that is used, and the best score.
    pub(super) fn report(&self, is_finished: bool) -> Result<()> {
        let metric = self.scoring.metrics()[0];
        let stage = format!("best so far: {metric} {}", format_score(metric, self.score));
        let used = ((1.0 - self.meter.fraction_left()) * 100.0) as usize;
        self.context.progress(&stage, if is_finished { 100 } else { used.min(99) }, 100, self.score)
    }

    /// Fits `learner`. Under a budget it is stopped after `max_share` of that, unless the share is infinite.
    fn fit(&mut self, learner: AnyLearner, plan: &Plan, max_share: f64) -> Result<()> {
        let pipeline = match self.steps {
            Some(steps) => learner.clone().after(steps)?,
            None => learner.clone(),
        };
        let pipeline = pipeline.for_scoring(&ml_eval::Metric::LogLoss.into())?.with_automatic_preparation();
        let pipeline = pipeline.with_offsets(self.shape.offsets.clone());
        let share = max_share.min(self.meter.fraction_left()) * (1.0 - PREDICTING);
        let watch = Watch {
            deadline: self.meter.deadline_after(share).filter(|_| max_share.is_finite()),
            is_interrupted: &|| self.meter.is_interrupted(),
            report: &|| self.report(false),
        };
        let screened = plan.is_screened.then_some(&self.screened[..]);
        let start = Instant::now();
        let outcome = fit_bag(
            &pipeline,
            plan.stopping,
            &self.folds,
            screened,
            &watch,
            self.crew,
            &self.context.member(self.n_tried),
        );
        self.n_tried += 1;
        let n_fits = self.folds.n_fits() as f64;
        match outcome {
            Ok(Some(bag)) => {
                self.meter.record(plan.family, n_fits * plan.work(bag.stages), start.elapsed());
                self.planner.observe(plan, bag.stages);
                self.add(plan, Some(plan.family), bag)?;
            }
            Ok(None) => self.meter.record(plan.family, 0.0, start.elapsed()),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) if error.kind() == ErrorKind::Setting && plan.family == Family::Given => {
                return Err(error.at("setting `members`"));
            }
            Err(error) => self.failures.push((learner, error)),
        }
        self.report(false)
    }

    fn add(&mut self, plan: &Plan, family: Option<Family>, bag: Bag) -> Result<()> {
        let n_models = bag.models.len() as f64;
        let bytes = n_models * bag.models[0].model.to_bytes()?.len() as f64;
        let row_work = plan.row_work(bag.stages);
        self.held.answers.push(bag.answers);
        self.held.burdens.push([bytes / MAX_MODEL_BYTES, n_models * row_work / MAX_ROW_WORK]);
        self.candidates.push(Candidate {
            spec: plan.kept_spec(bag.stages),
            family,
            models: bag.models,
            row_work,
        });
        self.weights = self.held.additive_weights(self.scoring);
        self.score = self.held.score(&self.weights, self.scoring)?;
        Ok(())
    }
}
