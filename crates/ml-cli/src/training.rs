//! The flags of every command that fits.

use clap::{Args, ValueEnum};
use ml_catalog::Workflow;
use ml_catalog::workflow::{ClusterCriterion, Preparation};
use ml_core::{Result, Task};

use crate::flags::SetIfGiven;
use crate::input::{Columns, Source};
use crate::measures::Measures;
use crate::terminal;

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Classify,
    Regress,
}

#[derive(Args)]
pub(crate) struct Training {
    #[command(flatten)]
    pub(crate) source: Source,
    /// The column to predict
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Whether the target holds classes or values [default: inferred]
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// A column of row weights: 2 counts twice as much as 1, and 0 is no row
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// A column that the target is in proportion to, such as years insured; for a log link, and read from new rows too
    #[arg(long, value_name = "COL")]
    exposure: Option<String>,
    /// A column to add to the score of a learner with a link; read from new rows too
    #[arg(long, value_name = "COL")]
    offset: Option<String>,
    /// A column, such as a patient's number, whose rows every split keeps together; it is then no feature
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// A column of dates or numbers: every split tests on later rows than it trains on
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    #[command(flatten)]
    columns: Columns,
    /// Preparation: auto, none, or steps joined by + such as impute+one-hot
    #[arg(long, value_name = "STEPS", default_value = "auto")]
    prep: String,
    #[command(flatten)]
    measures: Measures,
}

impl Training {
    pub(crate) fn workflow(&self) -> Result<Workflow> {
        self.measures.configure(self.unmeasured_workflow()?)
    }

    /// The workflow for clusters, and what is to rank them.
    pub(crate) fn cluster_workflow(&self) -> Result<(Workflow, Option<ClusterCriterion>)> {
        Ok((self.unmeasured_workflow()?, self.measures.cluster_criterion()?))
    }

    fn unmeasured_workflow(&self) -> Result<Workflow> {
        let preparation = self.prep.parse::<Preparation>().map_err(|error| error.at("--prep"))?;
        let task = self.task.map(|name| match name {
            TaskName::Classify => Task::Classify,
            TaskName::Regress => Task::Regress,
        });
        let workflow = terminal::workflow()
            .preparation(preparation)
            .set_if_given(self.target.as_deref(), Workflow::target)
            .set_if_given(task, Workflow::task)
            .set_if_given(self.weight.as_deref(), Workflow::weight)
            .set_if_given(self.exposure.as_deref(), Workflow::exposure)
            .set_if_given(self.offset.as_deref(), Workflow::offset)
            .set_if_given(self.group.as_deref(), Workflow::group)
            .set_if_given(self.time.as_deref(), Workflow::time);
        Ok(self.columns.configure(workflow))
    }
}

#[derive(Args)]
pub(crate) struct Folds {
    /// The number of folds: shuffled, and stratified for classes, unless --group or --time is given
    #[arg(long = "folds", id = "folds", value_name = "K", default_value_t = 5)]
    pub(crate) count: usize,
}
