//! From a table and a target to a ranking and a fitted pipeline, with every decision that the `ml` command makes.
//!
//! ```
//! use ml_catalog::{Workflow, ml_eval::Metric, prelude::*};
//!
//! # #[cfg(feature = "read")] {
//! # let path = std::env::temp_dir().join("workflow-penguins.csv");
//! # let rows = (0..60).map(|i| format!("{i},{},{}\n", 3700 + i % 2 * 1300 + i % 7 * 50, ["Adelie", "Gentoo"][i % 2]));
//! # std::fs::write(&path, format!("id,mass,species\n{}", rows.collect::<String>())).unwrap();
//! let ranking = Workflow::new().target("species").compare(&path, &Context::new())?;
//! assert!(ranking.expected().score(Metric::Accuracy) > Some(0.95));
//! assert_eq!(ranking.notes()[1].to_string(), "left out column `id`, which looks like an identifier");
//! ranking.fit_best(&Context::new())?.save(path.with_extension("model"))?;
//! # }
//! # Ok::<(), ml_core::Error>(())
//! ```
//!
//! | method of [`Workflow`] | gives | command |
//! |---|---|---|
//! | [`auto`](Workflow::auto) | an [`Automatic`] ensemble | `ml auto` |
//! | [`compare`](Workflow::compare), [`tune`](Workflow::tune) | a [`Ranking`] | `ml compare`, `ml tune` |
//! | [`tune_clusters`](Workflow::tune_clusters) | a [`ClusterRanking`] | `ml tune` of `kmeans` or `gmm` |
//! | [`cross_validate`](Workflow::cross_validate) | a [`Validation`] | `ml cv` |
//! | [`fit`](Workflow::fit) | a [`Trained`] pipeline | `ml fit` |
//! | [`score`](Workflow::score) | [`TestScores`] | `ml score` |
//!
//! Each result holds the [`Note`]s of its run. A [`FrontEnd`] also gets them as they arise.

mod automatic;
mod budget;
mod clusters;
mod columns;
#[cfg(feature = "read")]
mod data_file;
mod fit;
mod front_end;
mod grid;
mod leak_check;
mod measures;
mod misuse;
mod note;
mod offsets;
mod options;
mod problem;
mod ranking;
mod refit;
mod score;
mod search;
mod source;
mod validation;

pub use automatic::Automatic;
pub use clusters::{ClusterCriterion, ClusterRanking, ClusterTrial};
#[cfg(feature = "read")]
pub use data_file::DataFile;
pub use fit::Trained;
pub use front_end::FrontEnd;
pub use grid::Grid;
pub use leak_check::LeakCheck;
pub use misuse::Misuse;
pub use note::Note;
pub use options::{Preparation, Workflow};
pub use ranking::Ranking;
pub use score::TestScores;
pub use source::Source;
pub use validation::Validation;

pub use crate::score_text::format_score;
