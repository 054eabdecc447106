//! `ml tune`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use ml_catalog::workflow::{Grid, Ranking};
use ml_catalog::{AnyLearner, Workflow};
use ml_core::internal::text::{counted, quoted};
use ml_core::{Context, Fit, Result, Task};
use ml_eval::Trial;
use serde_json::{Value, json};

use crate::file_format::FileFormat;
use crate::flags::SetIfGiven;
use crate::output::{Format, usage};
use crate::ranking::{Seconds, ranking_json, ranking_text};
use crate::scores::{add_cross_validation, add_positive, leak_json, mean_and_sd};
use crate::terminal::error_text;
use crate::training::{Folds, Training};
use crate::{cluster_ranking, files};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml tune penguins.csv --target species --model svc --grid c=0.1,1,10 --grid gamma=0.01,0.1 -o best.model
  ml tune penguins.csv --target species --model logistic --grid c=log:0.001..1000 --random 20 --metric log_loss
  ml tune penguins.csv --target species --model calibrated:base=svc --grid base.c=1,10
  ml tune penguins.csv --drop species --model kmeans --grid clusters=2,3,4,5

The ranking is by accuracy or r2, unless --metric says otherwise. `kmeans` is ranked by silhouette, and `gmm` by
bic, aic or silhouette, on all the rows.")]
pub(crate) struct Tune {
    #[command(flatten)]
    training: Training,
    /// The learner, as NAME[:key=value,...]; `ml models NAME` lists its settings
    #[arg(long, value_name = "SPEC")]
    model: String,
    /// A setting (STEP.KEY for a step's, base.KEY for a wrapped learner's) and its values; may be repeated. With --random also LOW..HIGH or log:LOW..HIGH
    #[arg(long, value_name = "KEY=V1,V2", required = true)]
    grid: Vec<String>,
    /// Try this many random combinations, and not every one
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// End within this time, skipping the combinations that would not [default: no limit]
    #[arg(long, value_name = "SECONDS", conflicts_with = "nested")]
    budget: Option<u32>,
    #[command(flatten)]
    folds: Folds,
    /// Also cross-validate the whole search, for a score that the choice does not flatter
    #[arg(long)]
    nested: bool,
    /// Fit the best combination on all the rows, and save it
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

impl Tune {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let source = &self.training.source;
        files::check_side_outputs(&[(self.output.as_deref(), &[FileFormat::Model])], &[&source.path])?;
        let learner = AnyLearner::parse(&self.model)?;
        let budget = self.budget.map(|seconds| Duration::from_secs(seconds.into()));
        if !learner.is_step() && learner.capabilities().supports(Task::Unsupervised) {
            return self.tune_clusters(&learner, budget, context, format);
        }
        let workflow = self.training.workflow()?.set_if_given(budget, Workflow::budget);
        let workflow = workflow.folds(self.folds.count).nested(self.nested).refit(self.output.is_some());
        let ranking = workflow.tune(&learner, &self.grid()?, source.file(), context)?;
        format.print(&as_text(&ranking), &as_json(&ranking))?;
        if let Some(path) = &self.output {
            files::save_model(&ranking.fit_best(context)?, ranking.best(), path)?;
        }
        Ok(())
    }

    fn tune_clusters(
        &self,
        learner: &AnyLearner,
        budget: Option<Duration>,
        context: &Context,
        format: Format,
    ) -> Result<()> {
        if self.nested {
            return Err(usage("clusters are judged on all the rows; leave out --nested"));
        }
        let (workflow, criterion) = self.training.cluster_workflow()?;
        let workflow = workflow.set_if_given(budget, Workflow::budget);
        let source = self.training.source.file();
        let ranking = workflow.tune_clusters(learner, &self.grid()?, criterion, source, context)?;
        format.print(&cluster_ranking::as_text(&ranking), &cluster_ranking::as_json(&ranking))?;
        if let Some(path) = &self.output {
            files::save_model(&ranking.model, &ranking.trials[0].learner, path)?;
        }
        Ok(())
    }

    fn grid(&self) -> Result<Grid> {
        let mut grid = Grid::new().set_if_given(self.random, Grid::random);
        for flag in &self.grid {
            let (key, values) = flag
                .split_once('=')
                .ok_or_else(|| usage(format!("write --grid {} as KEY=V1,V2,...", quoted(flag))))?;
            grid = grid.vary(key, values);
        }
        Ok(grid)
    }
}

fn as_text(ranking: &Ranking) -> String {
    let mut text = ranking_text(ranking, Seconds::Hidden);
    if let Some(outer) = ranking.nested() {
        let metric = ranking.metric();
        let [mean, sd] = mean_and_sd(outer, metric);
        text += &format!("nested {metric} over {}: {mean}, sd {sd}\n", counted(outer.n_folds(), "fold"));
    }
    text
}

fn as_json(ranking: &Ranking) -> Value {
    let trials = ranking.trials();
    let mut json = ranking_json(ranking);
    json["best"] = trial_json(trials.best());
    json["trials"] = trials.all().iter().map(trial_json).collect();
    if let Some(baseline) = trials.baseline() {
        add_cross_validation(baseline, &mut json["baseline"]);
    }
    json["seconds"] = ranking.elapsed().as_secs_f64().into();
    add_positive(ranking.positive(), &mut json);
    json["leaks"] = ranking.leaks().map(leak_json).collect();
    if let Some(outer) = ranking.nested() {
        add_cross_validation(outer, &mut json["nested"]);
    }
    json
}

fn trial_json(trial: &Trial<AnyLearner>) -> Value {
    let mut json = json!({ "spec": trial.learner.to_string() });
    match &trial.scores {
        Ok(scores) => add_cross_validation(scores, &mut json),
        Err(error) => json["error"] = error_text(error).into(),
    }
    json
}
