//! An engine in memory, and a table that is cut as awkwardly as can be.

use ml_catalog::ml_core::Result;
use ml_catalog::ml_core::rand::RngExt;
use ml_catalog::partitioned::{Columns, Engine, Partition};
use ml_catalog::prelude::*;
use ml_catalog::{AnyLearner, AnyModel};

#[derive(Clone)]
pub(super) struct Row {
    pub(super) numbers: [f64; 4],
    colour: Option<&'static str>,
    shop: usize,
    pub(super) value: f64,
    count: f64,
    class: &'static str,
    weight: f64,
}

/// Sorted by class and then by colour. The second number is often missing, and the third is far from 0.
pub(super) fn rows(n: usize, seed: u64) -> Vec<Row> {
    let mut rng = Context::new().with_seed(seed).rng(0);
    let row = |_| {
        let [a, b, c, noise]: [f64; 4] =
            std::array::from_fn(|_| rng.random::<f64>() + rng.random::<f64>() - 1.0);
        let shade = rng.random_range(0..4);
        let shop = rng.random_range(0..60);
        let score = 2.0 * a - b + a * c + shade as f64 / 3.0 + (shop % 5) as f64 / 8.0 + noise;
        Row {
            numbers: [
                a,
                if rng.random_bool(0.1) { f64::NAN } else { b },
                1e4 + c,
                f64::from(noise + c > 0.5),
            ],
            colour: [Some("red"), Some("green"), Some("blue"), None][shade],
            shop,
            value: score,
            count: ((score / 2.0).exp() * 3.0 * rng.random::<f64>()).floor(),
            class: ["low", "middle", "top"][usize::from(score > 0.0) + usize::from(score > 1.5)],
            weight: [0.0, 0.25, 0.5, 2.0][rng.random_range(0..4)],
        }
    };
    let mut rows = Vec::from_iter((0..n).map(row));
    rows.sort_by_key(|row| (row.class, row.colour));
    rows
}

/// What is fitted: a spec, its target, and whether the rows have weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case(pub(super) &'static str, pub(super) &'static str, pub(super) bool);

impl Case {
    fn has_classes(self) -> bool {
        matches!(self.1, "class" | "top")
    }

    pub(super) fn table(self, rows: &[Row]) -> Result<Table> {
        let numbers = |of: &dyn Fn(&Row) -> f64| Vec::from_iter(rows.iter().map(of));
        let mut table = Table::new();
        for (j, name) in ["a", "b", "c", "flag"].into_iter().enumerate() {
            table = table.with_numeric(name, numbers(&|row| row.numbers[j]))?;
        }
        if !self.1.is_empty() {
            table = table.with_categorical("colour", rows.iter().map(|row| row.colour))?;
            table = table.with_categorical("shop", rows.iter().map(|row| format!("shop {}", row.shop)))?;
            // The shops determine these two.
            table =
                table.with_categorical("town", rows.iter().map(|row| format!("town {}", row.shop / 20)))?;
            table = table.with_numeric("rent", numbers(&|row| (row.shop % 7) as f64))?;
        }
        table = match self.1 {
            "value" => table.with_numeric("value", numbers(&|row| row.value))?,
            "count" => table.with_numeric("count", numbers(&|row| row.count))?,
            "top" => table.with_numeric("top", numbers(&|row| f64::from(row.class == "top")))?,
            "class" => table.with_categorical("class", rows.iter().map(|row| row.class))?,
            _ => table,
        };
        if self.2 { table.with_numeric("weight", numbers(&|row| row.weight)) } else { Ok(table) }
    }

    pub(super) fn dataset(self, rows: &[Row]) -> Result<Dataset<'static>> {
        let task = if self.has_classes() { Task::Classify } else { Task::Regress };
        let roles = if self.1.is_empty() { Roles::new() } else { Roles::new().target(self.1).task(task) };
        if self.2 { roles.weight("weight") } else { roles }.apply(&self.table(rows)?)
    }

    pub(super) fn learner(self) -> Result<AnyLearner> {
        Ok(AnyLearner::parse(self.0)?.with_automatic_preparation())
    }

    pub(super) fn fit(self, cluster: &mut Cluster) -> Result<AnyModel> {
        let columns = match self.1 {
            "" => Columns::new(),
            target if self.has_classes() => Columns::new().classes(target),
            target => Columns::new().values(target),
        };
        let columns = if self.2 { columns.weight("weight") } else { columns };
        self.learner()?.fit_partitions(cluster, &columns, &Context::new())
    }
}

/// Changes the reply of a partition in a round.
type Damage = Box<dyn Fn(usize, &mut Vec<u8>) + Send>;

pub(super) struct Cluster {
    case: Case,
    parts: Vec<Vec<Row>>,
    held: Vec<Option<Partition>>,
    pub(super) rounds: usize,
    /// Some partitions are lost in every round that is a multiple of this.
    pub(super) loss_period: usize,
    /// The fraction of the rows that a forest's partition has room for; `None` if it cannot shuffle.
    pub(super) room: Option<f64>,
    pub(super) damage: Damage,
}

impl Cluster {
    /// Six partitions: an empty one, one of a single row, and four that lack classes and categories.
    pub(super) fn new(case: Case, rows: &[Row]) -> Self {
        let n = rows.len();
        let cuts = [0, 0, 1, n / 10, n / 2, n - n / 20, n];
        let parts = Vec::from_iter(cuts.windows(2).map(|ends| rows[ends[0]..ends[1]].to_vec()));
        let held = parts.iter().map(|_| None).collect();
        Self {
            case,
            parts,
            held,
            rounds: 0,
            loss_period: usize::MAX,
            room: Some(1.0),
            damage: Box::new(|_, _| ()),
        }
    }
}

impl Engine for Cluster {
    fn n_partitions(&self) -> usize {
        self.parts.len()
    }

    fn ask_afresh(&mut self, request: &[u8], numbers: &[usize]) -> Result<Vec<Vec<u8>>> {
        let answer = |&k: &usize| {
            self.held[k].insert(Partition::new(k, self.case.table(&self.parts[k])?)).answer(request)
        };
        numbers.iter().map(answer).collect()
    }

    fn ask_held(&mut self, request: &[u8]) -> Result<Vec<Option<Vec<u8>>>> {
        self.rounds += 1;
        if self.rounds.is_multiple_of(self.loss_period) {
            self.held.iter_mut().skip(self.rounds % 2).step_by(2).for_each(|held| *held = None);
        }
        let mut replies = Partition::answer_all(self.held.iter_mut().flatten(), request)?;
        replies.iter_mut().skip(2).take(1).for_each(|reply| (self.damage)(self.rounds, reply));
        let mut replies = replies.into_iter();
        Ok(self.held.iter().map(|held| held.as_ref().and_then(|_| replies.next())).collect())
    }

    fn shuffle(&mut self, n_partitions: usize) -> Result<bool> {
        let Some(room) = self.room else { return Ok(false) };
        let rows = self.parts.concat();
        let mut rng = Context::new().rng(0);
        let sample = |k: usize| rows.iter().filter(|_| k < 3 && rng.random_bool(room)).cloned().collect();
        self.parts = (0..n_partitions).map(sample).collect();
        self.held = self.parts.iter().map(|_| None).collect();
        Ok(true)
    }
}
