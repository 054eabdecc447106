//! From a source to the rows that learners train on.

use ml_core::{Dataset, Fit, Result, Task};
use ml_eval::{Metric, Scoring};

use super::front_end::Log;
use super::misuse::Misuse;
use super::note::Note;
use super::options::Workflow;
use super::source::Source;
use crate::AnyLearner;
use crate::screening::screen_for;

/// Training rows, and what is measured on them.
#[derive(Clone, Debug)]
pub(super) struct Problem {
    /// Without identifiers and unused free text, so that the model will not ask for them.
    pub(super) data: Dataset<'static>,
    /// With the positive class settled on all the rows.
    pub(super) scoring: Scoring,
    /// The rows of the source, those without a target included.
    pub(super) n_source_rows: usize,
}

impl Problem {
    /// Reads `source` for these `pipelines`, or for any supervised learner if there are none.
    pub(super) fn load(
        workflow: &Workflow,
        source: Source,
        pipelines: &[AnyLearner],
        log: &mut Log,
    ) -> Result<Self> {
        let columns = &workflow.columns;
        if let Some(name) = columns.needed_but_dropped() {
            return Err(workflow.error(Misuse::NeededColumnDropped(name.clone())));
        }
        let is_unsupervised = |pipeline: &AnyLearner| pipeline.capabilities().supports(Task::Unsupervised);
        let needs_target = pipelines.is_empty() || !pipelines.iter().all(is_unsupervised);
        if needs_target && columns.target.is_none() {
            return Err(workflow.error(Misuse::NoTarget));
        }
        let is_in_memory = matches!(source, Source::Table(_));
        #[cfg(feature = "read")]
        let source = source.configure(|reader| columns.configure(reader));
        let loaded = source.load(log)?;
        if is_in_memory {
            columns.check_kinds(loaded.table.schema())?;
        }

        let is_learnable = |task| {
            pipelines.is_empty() || pipelines.iter().any(|pipeline| pipeline.capabilities().supports(task))
        };
        // What has an exposure is a quantity, even if it is only ever 0 or 1.
        let has_exposure = columns.offsets.exposure.is_some();
        let is_allowed = |task| {
            is_learnable(task) && workflow.measures.suit(task) && !(has_exposure && task == Task::Classify)
        };
        let data = loaded.dataset(&columns.roles(!is_in_memory).suiting(is_allowed), log)?;
        if !columns.offsets.is_empty() {
            columns.offsets.apply(&data).map_err(|error| error.at(&loaded.name))?;
        }
        if let (Some(target), None) = (&columns.target, columns.task) {
            let n_classes = data.labels().ok().map(|labels| labels.classes().len());
            log.add(Note::InferredTask { target: target.clone(), task: data.task(), n_classes });
        }

        let exempt = columns.exempt_from_screening(loaded.table.schema());
        let screening = screen_for(&data, workflow.preparation.uses_text(pipelines), |column| {
            exempt.iter().any(|name| name == column)
                || pipelines.iter().any(|pipeline| pipeline.names_column(column))
                || workflow.preparation.names_column(column)
        })?;
        log.extend(screening.notes.into_iter().map(Note::Column));
        log.extend(screening.warnings.into_iter().map(Note::Column));

        let data = screening.data;
        let scoring = workflow.measures.scoring(data.task(), data.output().classes());
        let mut scoring = scoring.map_err(|misuse| workflow.error(misuse))?;
        if has_exposure && data.values().is_ok_and(|y| y.iter().all(|&y| y >= 0.0)) {
            scoring = scoring.or_deciding_by(Metric::PoissonDeviance);
        }
        let scoring = scoring.for_data(&data)?;
        Ok(Self { data, scoring, n_source_rows: loaded.table.n_rows() })
    }

    pub(super) fn note_rare_classes(&self, n_folds: usize, log: &mut Log) {
        let Ok(labels) = self.data.labels() else { return };
        let is_rare = |&rows: &f64| rows > 0.0 && rows < n_folds as f64;
        let n_classes = labels.class_totals(None).into_iter().filter(is_rare).count();
        // With more folds than rows, splitting fails and says so.
        if n_classes > 0 && n_folds <= self.data.n_rows() {
            log.add(Note::RareClasses { n_classes, n_folds });
        }
    }
}
