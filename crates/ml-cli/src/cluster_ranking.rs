//! What `ml tune` prints for a learner of clusters.

use ml_catalog::workflow::{ClusterCriterion, ClusterRanking, ClusterTrial, Note};
use ml_core::internal::text::{aligned, significant};
use serde_json::{Value, json};

use crate::terminal::error_text;

fn score_text(criterion: ClusterCriterion, score: Option<f64>) -> String {
    match score {
        None => "undefined".to_owned(),
        Some(score) if criterion == ClusterCriterion::Silhouette => format!("{score:.4}"),
        Some(score) => significant(score, 7),
    }
}

pub(crate) fn as_text(ranking: &ClusterRanking) -> String {
    let mut criteria = Vec::from_iter(ranking.trials[0].scores.iter().map(|&(criterion, _)| criterion));
    criteria.sort_by_key(|&criterion| criterion != ranking.criterion);
    let mut header = vec!["rank".to_owned(), "model".to_owned()];
    header.extend(criteria.iter().map(ToString::to_string));
    let mut rows = vec![header];
    for (k, trial) in ranking.trials.iter().enumerate() {
        let mut row = vec![(k + 1).to_string(), trial.learner.to_string()];
        row.extend(criteria.iter().map(|&criterion| score_text(criterion, trial.score(criterion))));
        row.extend(trial.is_collapsed.then(|| "collapsed".to_owned()));
        rows.push(row);
    }
    aligned(&rows, 2)
}

fn trial_json(trial: &ClusterTrial) -> Value {
    let scores: Value = trial.scores.iter().map(|&(criterion, score)| (criterion.name(), score)).collect();
    json!({ "spec": trial.learner.to_string(), "scores": scores, "collapsed": trial.is_collapsed })
}

pub(crate) fn as_json(ranking: &ClusterRanking) -> Value {
    let failed = ranking.notes.iter().filter_map(|note| match note {
        Note::Failed { learner, error } => {
            Some(json!({ "spec": learner.to_string(), "error": error_text(error) }))
        }
        _ => None,
    });
    json!({
        "metric": ranking.criterion.name(),
        "best": trial_json(&ranking.trials[0]),
        "trials": ranking.trials.iter().map(trial_json).chain(failed).collect::<Value>(),
        "seconds": ranking.elapsed.as_secs_f64(),
    })
}
