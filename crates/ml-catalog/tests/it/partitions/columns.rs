//! Identifiers, dates and exposures, beside a workflow in one process.

use ml_catalog::ml_core::Result;
use ml_catalog::ml_core::rand::RngExt;
use ml_catalog::partitioned::{Columns, Engine, Partition};
use ml_catalog::prelude::*;
use ml_catalog::{AnyLearner, AnyModel, Workflow, ml_core};

use super::answers;

/// It holds nothing between rounds.
struct Tables(Vec<Table>);

impl Engine for Tables {
    fn n_partitions(&self) -> usize {
        self.0.len()
    }

    fn ask_afresh(&mut self, request: &[u8], numbers: &[usize]) -> Result<Vec<Vec<u8>>> {
        numbers.iter().map(|&k| Partition::new(k, self.0[k].clone()).answer(request)).collect()
    }
}

/// A row for each day. Every tenth lacks its target, which follows the weekday and no other cycle.
///
/// `shop_id` has no repeats within 300 rows, so only all the rows show that it is no identifier.
fn days(target: &str) -> Result<Table> {
    const N: usize = 900;
    let mut rng = Context::new().rng(0);
    let mut draw = || Vec::from_iter((0..N).map(|_| rng.random::<f64>()));
    let [x, noise, years] = [draw(), draw(), draw()];
    let numbers = |of: &dyn Fn(usize) -> f64| Vec::from_iter((0..N).map(of));
    let count = |i: usize| (4.0 * (0.2 + years[i]) * (x[i] + f64::from(i % 7 < 2)).exp() * noise[i]).floor();
    let y = |i: usize| if target == "count" { count(i) } else { f64::from(count(i) > 3.0) };
    let dates = Features::from_columns(N, vec![numbers(&|i| 19_000.0 + i as f64)])?;
    Table::from(dates.with_schema(ml_core::Schema::new(vec![ml_core::Column::dates("day")])?)?)
        .with_numeric("order_id", numbers(&|i| i as f64))?
        .with_categorical("receipt", (0..N).map(|i| format!("r{i}")))?
        .with_numeric("shop_id", numbers(&|i| (i % 300) as f64))?
        .with_numeric("x", x.clone())?
        .with_numeric("years", numbers(&|i| 0.2 + years[i]))?
        .with_numeric(target, numbers(&|i| if i % 10 == 3 { f64::NAN } else { y(i) }))
}

fn spread(spec: &str, table: &Table, columns: &Columns) -> Result<AnyModel> {
    let part = |rows: std::ops::Range<usize>| Ok(table.features().select_rows(&Vec::from_iter(rows))?.into());
    let parts = [0..1, 1..1, 1..300, 300..600, 600..900].map(part).into_iter().collect::<Result<_>>()?;
    let learner = AnyLearner::parse(spec)?.with_automatic_preparation();
    learner.fit_partitions(&mut Tables(parts), columns, &Context::new())
}

/// Returns the model of the partitions.
fn assert_same(spec: &str, table: &Table, workflow: Workflow, columns: &Columns) -> Result<AnyModel> {
    let one = workflow.fit(&AnyLearner::parse(spec)?, table.clone(), &Context::new())?;
    let model =
        AnyModel::from_bytes(&spread(spec, table, columns).map_err(|error| error.at(spec))?.to_bytes()?)?;
    assert_eq!(one.model().schema(), model.schema(), "{spec}");
    assert_eq!(one.model().kinds()?, model.kinds()?, "{spec}");
    for (one, spread) in answers(one.model(), one.data())?.into_iter().zip(answers(&model, one.data())?) {
        assert!((one - spread).abs() <= 1e-8 * one.abs().max(1.0), "{spec}: {one} and {spread}");
    }
    Ok(model)
}

#[test]
fn identifiers_are_left_out_and_dates_taken_apart() -> Result<()> {
    let table = days("count")?;
    for spec in ["ridge", "ols", "date-parts+ridge", "gradient-boosting:rounds=5"] {
        let workflow = Workflow::new().target("count").task(Task::Regress);
        let model = assert_same(spec, &table, workflow, &Columns::new().values("count"))?;
        assert!(model.schema().names().eq(["day", "shop_id", "x", "years"]));
        assert_eq!(model.kinds()?[0] == "date-parts", spec != "ols");
    }
    let workflow = Workflow::new().target("is_busy").task(Task::Classify).categorical("receipt");
    let columns = Columns::new().classes("is_busy").categorical("receipt");
    let model = assert_same("logistic", &days("is_busy")?, workflow, &columns)?;
    assert!(model.schema().names().eq(["day", "receipt", "shop_id", "x", "years"]));
    Ok(())
}

#[test]
fn identifiers_are_told_from_a_sample_of_their_values() -> Result<()> {
    // With so many partitions, each sends 64 of its values.
    const N_PARTITIONS: usize = 1 << 13;
    let part = |k: usize| {
        let rows = || (20_000 * k..20_000 * (k + 1)).map(|i| i as f64);
        Table::new()
            .with_numeric("order_id", Vec::from_iter(rows()))?
            .with_numeric("user_id", Vec::from_iter(rows().map(|i| i % 50_000.0)))?
            .with_numeric("y", Vec::from_iter(rows().map(f64::sin)))
    };
    let mut parts = (0..5).map(part).collect::<Result<Vec<Table>>>()?;
    parts.resize(N_PARTITIONS, Table::new());
    let learner = AnyLearner::parse("gradient-boosting:rounds=1,max_leaves=2")?.with_automatic_preparation();
    let model = learner.fit_partitions(&mut Tables(parts), &Columns::new().values("y"), &Context::new())?;
    assert!(model.schema().names().eq(["user_id"]));
    Ok(())
}

#[test]
fn exposures_and_offsets_are_those_of_one_process() -> Result<()> {
    let table = days("count")?;
    let counts = || (Workflow::new().target("count").task(Task::Regress), Columns::new().values("count"));
    for spec in
        ["glm:family=poisson", "glm:family=negative-binomial", "gradient-boosting:loss=poisson,rounds=5"]
    {
        let (workflow, columns) = counts();
        assert_same(spec, &table, workflow.exposure("years"), &columns.exposure("years"))?;
    }
    for spec in ["ols", "glm", "gradient-boosting:rounds=5,early_stopping=true"] {
        let (workflow, columns) = counts();
        assert_same(spec, &table, workflow.offset("years"), &columns.offset("years"))?;
    }
    for spec in ["logistic", "glm:family=binomial", "gradient-boosting:rounds=5"] {
        let workflow = Workflow::new().target("is_busy").task(Task::Classify).offset("years");
        assert_same(spec, &days("is_busy")?, workflow, &Columns::new().classes("is_busy").offset("years"))?;
    }
    let refusal =
        |spec, exposure| spread(spec, &table, &counts().1.exposure(exposure)).unwrap_err().to_string();
    assert!(refusal("ridge", "years").contains("cannot take an offset or exposure"));
    assert!(
        refusal("glm:family=poisson", "shop_id").starts_with("partition 0: row 1, column `shop_id` is 0")
    );
    Ok(())
}

#[test]
fn free_text_is_refused_if_one_process_would_use_it() -> Result<()> {
    let table = days("count")?.with_categorical("remark", (0..900).map(|i| format!("this is remark {i}")))?;
    let columns = Columns::new().values("count");
    assert!(
        spread("ridge", &table, &columns).unwrap_err().to_string().contains("`remark` looks like free text")
    );
    assert_same("ols", &table, Workflow::new().target("count").task(Task::Regress), &columns).map(drop)
}
