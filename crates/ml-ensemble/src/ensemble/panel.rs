//! What every ensemble has: members that read the same rows and answer in the same terms.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::internal::text::quoted;
use ml_core::linalg::argmax;
use ml_core::persist::{Node, require};
use ml_core::split::inner_folds;
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, ErrorKind, Features, Fit, Labels, Matrix, Output, Persist,
    Predict, Prediction, Probabilities, Result, Schema, Task, parallel, validate,
};
use ml_eval::{out_of_fold_predictions, out_of_fold_probabilities};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The tasks whose answers can be averaged.
pub(super) const TASKS: [Task; 3] = [Task::Classify, Task::Regress, Task::MultiOutput];

/// What an ensemble of `learners` takes: that which all of them do, among `tasks`.
pub(super) fn common<L: Fit>(learners: &[L], tasks: &[Task]) -> Capabilities {
    let each: Vec<Capabilities> = learners.iter().map(Fit::capabilities).collect();
    let all = |has: &dyn Fn(&Capabilities) -> bool| each.iter().all(has);
    let tasks: Vec<Task> = tasks.iter().copied().filter(|&task| all(&|own| own.supports(task))).collect();
    Capabilities::new(&tasks)
        .gaps(all(&|own| own.gaps))
        .encodes_missing_categories(all(&|own| own.gaps || own.encodes_missing_categories))
        .categories(all(&|own| own.categories))
        .sparse(all(&|own| own.sparse))
        .weights(all(&|own| own.weights))
        .wants_scaling(!all(&|own| !own.wants_scaling))
        .wants_few_columns(each.iter().any(|own| own.wants_few_columns))
        .skips_gaps(each.iter().any(|own| own.skips_gaps))
        .probabilities(tasks.contains(&Task::Classify))
}

/// Admits `data` and checks every cell, since no member need see them all.
pub(super) fn admit<'a>(data: &Dataset<'a>, who: &str, capabilities: &Capabilities) -> Result<Dataset<'a>> {
    if capabilities.tasks().next().is_none() {
        return Err(Error::unsupported(format!("{who} has no task that all its learners do; choose others")));
    }
    let data = data.admit(who, capabilities)?;
    let x = data.features();
    if capabilities.gaps {
        x.require_no_infinity()?;
    } else if capabilities.encodes_missing_categories && x.schema().categorical_columns().next().is_some() {
        let numeric = Vec::from_iter((0..x.n_columns()).filter(|&j| x.schema().categories(j).is_none()));
        x.select_columns(&numeric)?.require_finite(who)?;
    } else {
        x.require_finite(who)?;
    }
    Ok(data)
}

/// Runs `fit` for `count` members in parallel, each with a context of its own.
pub(super) fn each_member<T: Send>(
    count: usize,
    context: &Context,
    fit: impl Fn(usize, &Context) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    let finished = AtomicUsize::new(0);
    let first_failure = AtomicUsize::new(usize::MAX);
    let fitted = parallel::try_map(count, |m| {
        if m > first_failure.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let member = fit(m, &context.member(m)).map_err(|e| e.at(format!("member {}", m + 1)));
        let report = |member| {
            context
                .progress("member", finished.fetch_add(1, Ordering::Relaxed) + 1, count, None)
                .map(|()| Some(member))
        };
        member.and_then(report).inspect_err(|_| _ = first_failure.fetch_min(m, Ordering::Relaxed))
    })?;
    Ok(fitted.into_iter().flatten().collect())
}

/// Values as they are, and classes as a 1 in their column of `output`.
pub(super) fn as_matrix(prediction: &Prediction, output: &Output) -> Result<Matrix> {
    let Some(classes) = output.classes() else { return prediction.matrix().cloned() };
    let labels = prediction.labels()?.recoded(classes)?;
    let mut votes = zeros(labels.n_rows(), output)?;
    labels.codes().iter().enumerate().for_each(|(i, &code)| votes[(i, code as usize)] = 1.0);
    Ok(votes)
}

pub(super) fn zeros(n_rows: usize, output: &Output) -> Result<Matrix> {
    validate::matrix_size("the answers", n_rows, output.width(), "predict fewer rows at a time")?;
    Ok(Matrix::zeros(n_rows, output.width()))
}

/// A member's values, or its probabilities if `soft` and it has them, or else its votes, with the columns of `output`.
pub(super) fn answers(member: &impl Predict, x: &Features, output: &Output, soft: bool) -> Result<Matrix> {
    let soft_classes = if soft { output.classes() } else { None };
    let answers = match soft_classes.map(|classes| (classes, member.predict_proba(x))) {
        Some((classes, Ok(own))) if own.classes() == classes => own.into_matrix(),
        Some((classes, Ok(own))) => {
            let mut all = zeros(own.matrix().n_rows(), output)?;
            for (k, class) in own.classes().iter().enumerate() {
                let column = classes.require(class)? as usize;
                own.matrix().rows().enumerate().for_each(|(i, row)| all[(i, column)] = row[k]);
            }
            all
        }
        Some((_, Err(error))) if error.kind() != ErrorKind::Unsupported => return Err(error),
        _ => as_matrix(&member.predict(x)?, output)?,
    };
    if (answers.n_rows(), answers.n_columns()) != (x.n_rows(), output.width()) {
        return Err(Error::data(
            "a member's answers do not have the shape of its output; correct its `predict`",
        ));
    }
    Ok(answers)
}

/// Each learner's soft [`answers`] for rows that it was not fitted on, on the same folds, and its fit on all rows.
pub(super) fn cross_fit<L: Fit<Model: Predict>>(
    learners: &[L],
    data: &Dataset,
    folds: usize,
    context: &Context,
) -> Result<(Vec<Matrix>, Vec<L::Model>)> {
    let splits = inner_folds(data, folds, context)?;
    let both = each_member(learners.len(), context, |m, context| {
        let learner = &learners[m];
        let unseen = if data.task() == Task::Classify && learner.capabilities().probabilities {
            out_of_fold_probabilities(learner, data, splits.clone(), context)?.into_matrix()
        } else {
            as_matrix(&out_of_fold_predictions(learner, data, splits.clone(), context)?, &data.output())?
        };
        Ok((unseen, learner.fit_with(data, context)?))
    })?;
    Ok(both.into_iter().unzip())
}

/// Weighted means of answers, row by row.
pub(super) struct Tally {
    /// Probabilities are summed, which keeps tied votes tied. Values keep a running mean, which cannot overflow or drift.
    classifies: bool,
    cells: Matrix,
    pub(super) weights: Vec<f64>,
}

impl Tally {
    pub(super) fn new(n_rows: usize, output: &Output) -> Result<Self> {
        Ok(Self {
            classifies: output.classes().is_some(),
            cells: zeros(n_rows, output)?,
            weights: vec![0.0; n_rows],
        })
    }

    pub(super) fn add(&mut self, rows: impl Iterator<Item = usize>, answers: &Matrix, weight: f64) {
        for (i, answers) in rows.zip(answers.rows()) {
            self.weights[i] += weight;
            let fraction = weight / self.weights[i];
            for (cell, answer) in self.cells.row_mut(i).iter_mut().zip(answers) {
                *cell += if self.classifies { weight * answer } else { fraction * answer - fraction * *cell };
            }
        }
    }

    /// Rows without weight are NaN or 0.
    pub(super) fn into_means(mut self) -> Matrix {
        if self.classifies {
            for (i, total) in self.weights.iter().enumerate() {
                self.cells.row_mut(i).iter_mut().for_each(|cell| *cell /= total);
            }
        }
        self.cells
    }
}

/// Asks members `0..count` a few at a time in parallel, and hands their answers to `take` in order.
pub(super) fn in_turn<T: Send>(
    count: usize,
    ask: impl Fn(usize) -> Result<T> + Sync + Send,
    mut take: impl FnMut(usize, T),
) -> Result<()> {
    parallel::blocks(0..count, 2 * rayon::current_num_threads()).try_for_each(|group| {
        let answers = parallel::try_map(group.len(), |k| ask(group.start + k))?;
        group.zip(answers).for_each(|(m, answer)| take(m, answer));
        Ok(())
    })
}

/// The values themselves, or the class of each row's largest number, the first in a tie.
pub(super) fn decide(output: &Output, numbers: Matrix) -> Result<Prediction> {
    let Some(classes) = output.classes() else { return Ok(numbers.into()) };
    Ok(Labels::from_codes(classes.clone(), numbers.rows().map(|row| argmax(row) as u32).collect())?.into())
}

pub(super) fn probabilities(
    output: &Output,
    fractions: impl FnOnce() -> Result<Matrix>,
) -> Result<Probabilities> {
    let refusal =
        || Error::unsupported("an ensemble for regression gives no probabilities; use its predictions");
    Probabilities::new(output.classes().ok_or_else(refusal)?.clone(), fractions()?)
}

/// At least one member, each of which predicts some of the classes, or all of the values, of `output`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Panel<M> {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) members: Vec<M>,
}

impl<M: Predict> Panel<M> {
    pub(super) fn new(data: &Dataset, members: Vec<M>) -> Self {
        Self { schema: data.features().schema().clone(), output: data.output(), members }
    }

    /// Models fitted apart. The panel has all their columns, categories and classes.
    pub(super) fn of_fitted(members: Vec<M>) -> Result<Self> {
        let first =
            members.first().ok_or_else(|| Error::setting("members", "empty", "at least one model"))?.output();
        let classes =
            members.iter().filter_map(|member| member.output().classes().cloned()).reduce(|a, b| a.union(&b));
        let output = match classes {
            Some(classes) if first.task() == Task::Classify => first.with_classes(classes),
            _ => first.clone(),
        };
        let panel = Self { schema: joint_schema(&members)?, output, members };
        if !panel.agrees() {
            return Err(Error::data(
                "the models must all classify, or all predict the same number of real values",
            ));
        }
        Ok(panel)
    }

    fn agrees(&self) -> bool {
        let agrees = |own: &Output| {
            own.task() == self.output.task()
                && match own.classes().zip(self.output.classes()) {
                    Some((own, all)) => own.iter().all(|class| all.code(class).is_some()),
                    None => own.width() == self.output.width(),
                }
        };
        TASKS.contains(&self.output.task()) && self.members.iter().all(|member| agrees(member.output()))
    }

    /// The mean of `ask(member)` under `weights`, of which some are positive.
    pub(super) fn mean(
        &self,
        n_rows: usize,
        weights: &[f64],
        ask: impl Fn(usize) -> Result<Matrix> + Sync + Send,
    ) -> Result<Matrix> {
        let counted: Vec<usize> = (0..weights.len()).filter(|&m| weights[m] > 0.0).collect();
        let mut tally = Tally::new(n_rows, &self.output)?;
        in_turn(
            counted.len(),
            |k| ask(counted[k]),
            |k, answers| tally.add(0..n_rows, &answers, weights[counted[k]]),
        )?;
        Ok(tally.into_means())
    }
}

impl<M: Predict + Persist> Panel<M> {
    /// `own` is the rest of the ensemble's wire struct. The members are the children.
    pub(super) fn to_node(&self, kind: &str, own: &impl Serialize) -> Result<Node> {
        let children = self.members.iter().map(Persist::to_node).collect::<Result<_>>()?;
        Ok(Node::new(kind, 1, &(own, &self.schema, &self.output))?.with_children(children))
    }

    pub(super) fn from_node<W: DeserializeOwned>(node: Node, kind: &str) -> Result<(Self, W)> {
        let (own, schema, output) = node.decode(kind, 1)?;
        let members = node.into_children().into_iter().map(M::from_node).collect::<Result<_>>()?;
        let panel = Self { schema, output, members };
        require(!panel.members.is_empty() && panel.agrees(), "the members do not suit the target")?;
        Ok((panel, own))
    }
}

fn joint_schema(members: &[impl Predict]) -> Result<Schema> {
    let mut columns = Vec::<Column>::new();
    let mut positions = HashMap::new();
    let named = members.iter().map(Predict::schema).filter(|schema| !schema.is_anonymous());
    for column in named.flat_map(|schema| (0..schema.n_columns()).map(|j| schema.column(j))) {
        let at = *positions.entry(column.name().to_owned()).or_insert(columns.len());
        match (columns.get(at).map(Column::categories), column.categories()) {
            (None, _) => columns.push(column),
            (Some(None), None) => {}
            (Some(Some(known)), Some(own)) if known == own => {}
            (Some(Some(known)), Some(own)) => {
                let all: BTreeSet<String> = known.iter().chain(own).cloned().collect();
                columns[at] = columns[at].clone().with_categories(all);
            }
            _ => {
                return Err(Error::data(format!(
                    "column {} is numeric for one model and categorical for another; fit them on the same kinds",
                    quoted(column.name())
                )));
            }
        }
    }
    let joint = if columns.is_empty() { members[0].schema().clone() } else { Schema::new(columns)? };
    if members
        .iter()
        .any(|member| member.schema().is_anonymous() && member.schema().n_columns() != joint.n_columns())
    {
        return Err(Error::data("the models read different numbers of unnamed columns; name the columns"));
    }
    Ok(joint)
}
