//! Lost partitions, damaged replies and bad cells.

use ml_catalog::ml_core::{ErrorKind, Result};
use ml_catalog::prelude::*;

use super::cluster::{Case, Cluster, rows};

const EACH_KIND: [Case; 10] = [
    Case("ridge", "value", false),
    Case("naive-bayes", "class", false),
    Case("pca", "", false),
    Case("logistic", "top", false),
    Case("glm:family=poisson,alpha=0.01", "count", false),
    Case("kmeans:clusters=3", "", false),
    Case("gmm:restarts=2,max_iter=5", "", false),
    Case("forest:trees=4", "class", false),
    Case("gradient-boosting:rounds=3,subsample=0.7", "class", true),
    Case("gradient-boosting:rounds=2,max_leaves=4,early_stopping=true", "value", false),
];

#[test]
fn losing_partitions_changes_no_byte() -> Result<()> {
    let rows = rows(400, 0);
    for case in EACH_KIND {
        let expected = case.fit(&mut Cluster::new(case, &rows))?.to_bytes()?;
        for period in [1, 3] {
            let mut cluster = Cluster::new(case, &rows);
            cluster.loss_period = period;
            assert!(case.fit(&mut cluster)?.to_bytes()? == expected, "{case:?}");
        }
    }
    Ok(())
}

#[test]
fn a_damaged_reply_never_panics_and_a_short_one_is_an_error() -> Result<()> {
    let rows = rows(120, 0);
    for case in EACH_KIND {
        let mut whole = Cluster::new(case, &rows);
        case.fit(&mut whole)?;
        // Only what is held is damaged, which is nothing in the first round, nor among a forest's new partitions.
        let last = if case.0.starts_with("forest") { 3 } else { whole.rounds };
        for round in (2..=last).filter(|&round| round < 12 || round + 3 > last) {
            let mut cluster = Cluster::new(case, &rows);
            cluster.damage =
                Box::new(move |now, reply| reply.truncate(reply.len() - usize::from(now == round)));
            assert_eq!(case.fit(&mut cluster).unwrap_err().kind(), ErrorKind::Parse, "{case:?}, {round}");
            for place in [16, 24, 41] {
                let mut cluster = Cluster::new(case, &rows);
                cluster.damage = Box::new(move |now, reply| {
                    reply.iter_mut().skip(place).take(usize::from(now == round)).for_each(|byte| *byte ^= 1);
                });
                // A changed number may well give a model.
                drop(case.fit(&mut cluster));
            }
        }
    }
    Ok(())
}

#[test]
fn a_bad_cell_is_named_by_partition_row_and_column() {
    let mut rows = rows(400, 0);
    rows[206].numbers[2] = f64::INFINITY;
    for case in EACH_KIND.map(|case| Case(case.0, case.1, false)) {
        let error = case.fit(&mut Cluster::new(case, &rows)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Data);
        assert!(error.to_string().starts_with("partition 4: row 7, column `c`"), "{error}");
    }
    let case = Case("glm:family=gamma", "value", false);
    let error = case.fit(&mut Cluster::new(case, &rows)).unwrap_err().to_string();
    assert!(error.starts_with("partition 1: the target of row 1 is -"), "{error}");
}
