//! `rust-peers METHOD SETTINGS TRAIN TEST LIMIT`: times one method of linfa or smartcore, and prints JSON.
//!
//! `SETTINGS` is a JSON object from `xtask/python/peers/rivals.py`, and `LIMIT` is in seconds.

mod data;
mod job;
mod linfa_clusters;
mod linfa_neighbors;
mod linfa_supervised;
mod smartcore_methods;

use data::Table;
use job::{Job, Outcome};

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [method, settings, train, test, limit] = arguments.as_slice() else {
        return Err("usage: rust-peers METHOD SETTINGS TRAIN TEST LIMIT".into());
    };
    let job = Job::new(Table::read(train)?, Table::read(test)?, settings, limit.parse()?)?;
    let figures = match method.as_str() {
        "linfa.ols" => linfa_supervised::ols(&job),
        "linfa.lasso" => linfa_supervised::lasso(&job),
        "linfa.logistic" => linfa_supervised::logistic(&job),
        "linfa.gnb" => linfa_supervised::gaussian_nb(&job),
        "linfa.tree" => linfa_supervised::tree(&job),
        "linfa.forest" => linfa_supervised::forest(&job),
        "linfa.svc" => linfa_supervised::svc(&job),
        "linfa.knn" => linfa_neighbors::knn(&job),
        "linfa.kmeans" => linfa_clusters::kmeans(&job),
        "linfa.gmm" => linfa_clusters::gmm(&job),
        "smartcore.ols" => smartcore_methods::ols(&job),
        "smartcore.lasso" => smartcore_methods::lasso(&job),
        "smartcore.logistic" => smartcore_methods::logistic(&job),
        "smartcore.gnb" => smartcore_methods::gaussian_nb(&job),
        "smartcore.tree" => smartcore_methods::tree(&job),
        "smartcore.forest" => smartcore_methods::forest(&job),
        "smartcore.gbt" => smartcore_methods::boosting(&job),
        "smartcore.svc" => smartcore_methods::svc(&job),
        "smartcore.knn" => smartcore_methods::knn(&job),
        "smartcore.kmeans" => smartcore_methods::kmeans(&job),
        _ => Err(format!("no method {method}").into()),
    }?;
    println!("{figures}");
    Ok(())
}
