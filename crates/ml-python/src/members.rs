//! The parts of ensembles and trees: members, rounds, leaves and nodes.

use ml_catalog::AnyModel;
use ml_catalog::ml_ensemble::{
    AdaBoostModel, BaggingModel, GradientBoostingModel, RandomForestModel, StackingModel, VotingModel,
};
use ml_catalog::ml_eval::CalibratedModel;
use ml_catalog::ml_trees::DecisionTreeModel;
use ml_core::{Error, Features, Matrix, Predict, Result, parallel};
use pyo3::prelude::*;

use crate::answers::{lacks, prediction, prepared};
use crate::array::{Array, Values};
use crate::model::Model;
use crate::rows::Rows;

/// A member, and the columns that it reads unless it reads all.
type Member = (Model, Option<Vec<usize>>);

/// The members of an ensemble, or the models that were calibrated. The last of a stack is its combiner.
#[pyfunction]
pub(crate) fn members(py: Python<'_>, model: &Model, threads: usize) -> PyResult<Vec<Member>> {
    let whole = |member: &AnyModel| (Model::from(member.clone()), None);
    model.run(py, threads, move |model| {
        if let Some(forest) = model.downcast::<RandomForestModel>() {
            (0..).map_while(|t| forest.member(t)).map(|tree| Ok((Model::erased(&tree)?, None))).collect()
        } else if let Some(bagging) = model.downcast::<BaggingModel<AnyModel>>() {
            let members = bagging.members().iter().zip(bagging.columns());
            Ok(members.map(|(member, columns)| (member.clone().into(), columns.map(Vec::from))).collect())
        } else if let Some(boosting) = model.downcast::<AdaBoostModel<AnyModel>>() {
            Ok(boosting.members().iter().map(whole).collect())
        } else if let Some(voting) = model.downcast::<VotingModel<AnyModel>>() {
            Ok(voting.members().iter().map(whole).collect())
        } else if let Some(stack) = model.downcast::<StackingModel<AnyModel, AnyModel>>() {
            Ok(stack.members().iter().chain([stack.combiner()]).map(whole).collect())
        } else if let Some(calibrated) = model.downcast::<CalibratedModel<AnyModel>>() {
            Ok(calibrated.classifiers().map(whole).collect())
        } else {
            Err(lacks("members"))
        }
    })
}

/// What `method` gives after each of up to `count` rounds of boosting, from round `first` on.
#[pyfunction]
pub(crate) fn stages(
    py: Python<'_>,
    model: &Model,
    threads: usize,
    method: String,
    rows: Rows,
    first: usize,
    count: usize,
) -> PyResult<Vec<Array>> {
    model.run(py, threads, move |model| {
        rows.lend_for(model.schema(), |x, _| {
            let x = prepared(model, &x)?;
            let trees = model.downcast::<GradientBoostingModel>();
            let any = model.downcast::<AdaBoostModel<AnyModel>>();
            let all: Box<dyn Iterator<Item = Result<Array>>> = match (method.as_str(), trees, any) {
                ("predict", Some(own), _) => {
                    Box::new(own.staged_predict(&x)?.map(|stage| prediction(stage?)))
                }
                ("predict", _, Some(own)) => {
                    Box::new(own.staged_predict(&x)?.map(|stage| prediction(stage?)))
                }
                ("predict_proba", Some(own), _) => {
                    Box::new(own.staged_predict_proba(&x)?.map(|stage| Ok(stage?.into_matrix().into())))
                }
                _ => return Err(lacks("stages")),
            };
            // A round builds on those before it, so none may be jumped over.
            all.enumerate().filter(|(round, _)| *round >= first).take(count).map(|(_, stage)| stage).collect()
        })
    })
}

/// The leaf that each row reaches: in a tree, or in each tree of an ensemble.
pub(crate) fn leaves(model: &AnyModel, x: &Features) -> Result<Array> {
    if let Some(tree) = model.downcast::<DecisionTreeModel>() {
        return tree.apply(x).map(Array::indices);
    }
    let of_forest = model.downcast::<RandomForestModel>().map(|own| (own.trees(), own.schema()));
    let of_boosting = model.downcast::<GradientBoostingModel>().map(|own| (own.trees(), own.schema()));
    let (trees, schema) = of_forest.or(of_boosting).ok_or_else(|| lacks("apply"))?;
    ml_core::validate::matrix_size("the leaves", x.n_rows(), trees.len(), "give fewer rows at a time")?;
    let x = schema.align(x)?;
    x.require_no_infinity()?;
    let by_row = parallel::try_map(x.n_rows(), |i| {
        let mut row = vec![0.0; x.n_columns()];
        x.read_rows(i..i + 1, &mut row);
        Ok(Vec::from_iter(trees.iter().map(|tree| tree.leaf_of(&row) as i64)))
    })?;
    Ok(Array::new(Values::Integers(by_row.concat()), vec![x.n_rows(), trees.len()]))
}

/// A row for each node: its children, column and threshold, which are NaN in a leaf; its impurity and weight; and its value
/// or its probabilities.
pub(crate) fn nodes(tree: &DecisionTreeModel) -> Result<Array> {
    let mut cells = Vec::new();
    for node in (0..).map_while(|index| tree.node(index)) {
        let children = Vec::from_iter(node.branches().iter().map(|(_, child)| child.index() as f64));
        cells.extend(match (&children[..], node.column(), node.threshold()) {
            ([], ..) => [f64::NAN; 4],
            (&[left, right], Some(column), Some(threshold)) => [left, right, column as f64, threshold],
            _ => return Err(Error::unsupported("the tree splits on categories; use `describe` or `to_dot`")),
        });
        cells.extend([node.impurity(), node.weight()]);
        cells.extend(node.probabilities().unwrap_or_else(|| Vec::from_iter(node.value())));
    }
    Matrix::new(tree.n_nodes(), cells.len() / tree.n_nodes(), cells).map(Array::from)
}
