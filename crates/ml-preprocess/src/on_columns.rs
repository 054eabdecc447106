//! A step for some columns only.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Form, Settings, Value, ValueType, syntax};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
};

use crate::join::{Source, join};
use crate::step::{admit, aligned};

const KIND: &str = "on-columns";

#[derive(Clone, Debug, PartialEq)]
enum Columns {
    Named(Vec<String>),
    Numeric,
    Categorical,
}

impl Value for Columns {
    fn value_type() -> ValueType {
        ValueType::from(Form::Text).or_word("numeric").or_word("categorical")
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        Ok(match text {
            "numeric" => Self::Numeric,
            "categorical" => Self::Categorical,
            "none" => Self::Named(Vec::new()),
            _ => Self::Named(syntax::list(key, text)?.into_iter().map(String::from).collect()),
        })
    }

    fn text(&self) -> String {
        match self {
            Self::Numeric => "numeric".to_owned(),
            Self::Categorical => "categorical".to_owned(),
            Self::Named(names) if names.is_empty() => "none".to_owned(),
            Self::Named(names) => format!("[{}]", names.join(",")),
        }
    }
}

/// Applies a step to chosen columns, and passes the others through.
///
/// If the step writes as many columns as it reads, each takes the place of its input. Otherwise they all stand where
/// the first chosen column stood. Sparse output of the step stays sparse. The columns of a plain matrix are called `c1`, `c2`, ….
///
/// ```
/// use ml_preprocess::{MinMax, OnColumns, prelude::*};
///
/// let table = Table::new().with_numeric("age", [20.0, 60.0])?.with_numeric("pay", [1e4, 5e4])?;
/// let model = OnColumns::new(["pay"], MinMax::new()).fit(&Roles::new().apply(&table)?)?;
/// assert_eq!(model.transform(table.features())?.to_matrix().row(1), [60.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct OnColumns<S> {
    /// The columns: `numeric`, `categorical`, or names as `[A,B,...]`.
    #[setting(default = Columns::Numeric, no_setter)]
    columns: Columns,
    /// The step, as `[SPEC]`.
    #[setting(required)]
    step: S,
}

impl<S> OnColumns<S> {
    /// Applies `step` to the columns with these `names`.
    pub fn new<N: Into<String>>(names: impl IntoIterator<Item = N>, step: S) -> Self {
        Self { columns: Columns::Named(names.into_iter().map(Into::into).collect()), step }
    }

    /// Applies `step` to the numeric columns, if there are any.
    pub fn numeric(step: S) -> Self {
        Self::with_defaults(step)
    }

    /// Applies `step` to the categorical columns, if there are any.
    pub fn categorical(step: S) -> Self {
        Self { columns: Columns::Categorical, step }
    }
}

/// The `chosen` columns of `x`, under the names that they have there even if it is anonymous.
fn pick<'a>(x: &Features<'a>, chosen: &[usize]) -> Result<Features<'a>> {
    x.select_columns(chosen)?
        .with_schema(Schema::new(chosen.iter().map(|&j| x.schema().column(j)).collect())?)
}

impl<S: Fit<Model: Transform>> Fit for OnColumns<S> {
    type Model = OnColumnsModel<S::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        Ok(self.fit_step(data, context)?.0)
    }

    fn fit_step(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<(Self::Model, Option<Vec<usize>>)> {
        // The step is given every row, since the rows that it keeps are counted among them.
        let input = admit("on-columns", self, data)?.features().schema().clone();
        let chosen: Vec<usize> = match &self.columns {
            Columns::Named(names) => names.iter().map(|name| input.index_of(name)).collect::<Result<_>>()?,
            Columns::Numeric => (0..input.n_columns()).filter(|&j| input.dictionary(j).is_none()).collect(),
            Columns::Categorical => input.categorical_columns().collect(),
        };
        if chosen.is_empty() {
            return Ok((OnColumnsModel::new(input, chosen, None)?, None));
        }
        let narrowed = |data: &Dataset| {
            data.with_features(pick(&input.align(data.features())?, &chosen)?.to_owned_features())
        };
        let context = context.clone().with_validation(context.validation().map(narrowed).transpose()?);
        let (step, rows) =
            self.step.fit_step(&data.with_features(pick(data.features(), &chosen)?)?, &context)?;
        // Categories that the step reads as text must not be saved, nor hide new strings from it.
        let texts: Vec<usize> =
            step.input_schema().text_columns().filter_map(|k| chosen.get(k).copied()).collect();
        Ok((OnColumnsModel::new(input.with_text_columns(&texts)?, chosen, Some(step))?, rows))
    }

    fn capabilities(&self) -> Capabilities {
        let own = self.step.capabilities();
        own.categories(true)
            .sparse(false)
            .text(true)
            .encodes_text(own.encodes_text && matches!(self.columns, Columns::Named(_)))
            .fills_gaps(false)
            .encodes_categories(own.encodes_categories && self.columns == Columns::Categorical)
            .scales(own.scales && self.columns == Columns::Numeric)
    }
}

/// The tables that are joined.
const INPUT: usize = 0;
const WRITTEN: usize = 1;

/// A fitted [`OnColumns`].
#[derive(Clone, Debug, PartialEq)]
pub struct OnColumnsModel<M> {
    input: Schema,
    output: Schema,
    chosen: Vec<usize>,
    step: Option<M>,
    /// One for each output column.
    sources: Vec<Source>,
}

impl<M: Transform> OnColumnsModel<M> {
    fn new(input: Schema, chosen: Vec<usize>, step: Option<M>) -> Result<Self> {
        let Some(written) = step.as_ref().map(Transform::output_schema) else {
            return Ok(Self { output: input.clone(), input, chosen, step, sources: Vec::new() });
        };
        let mut places: Vec<Vec<Source>> =
            (0..input.n_columns()).map(|j| vec![Source { table: INPUT, column: j }]).collect();
        chosen.iter().for_each(|&j| places[j].clear());
        let first = chosen.iter().copied().min().unwrap_or(0);
        for k in 0..written.n_columns() {
            places[if written.n_columns() == chosen.len() { chosen[k] } else { first }]
                .push(Source { table: WRITTEN, column: k });
        }
        let sources = places.concat();
        let column = |source: &Source| [&input, written][source.table].column(source.column);
        Ok(Self {
            output: Schema::derived(sources.iter().map(column).collect())?,
            input,
            chosen,
            step,
            sources,
        })
    }

    /// The fitted step, unless no column was chosen.
    pub fn inner(&self) -> Option<&M> {
        self.step.as_ref()
    }
}

impl<M: Transform> Transform for OnColumnsModel<M> {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let Some(step) = &self.step else { return Ok(x) };
        let chosen = Schema::new(self.chosen.iter().map(|&j| self.input.column(j)).collect())?;
        let written = x.pick(self.chosen.iter().copied()).transformed(&chosen, step)?;
        Ok(x.builder().concat(self.sources.iter().map(|own| [x, written][own.table].at(own.column))))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        let Some(step) = &self.step else { return Ok(x.to_owned_features()) };
        let written = step.transform(&pick(&x, &self.chosen)?)?;
        join(&[x, written], &self.sources, &self.output)
    }

    fn transform_training(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, data.features())?;
        let Some(step) = &self.step else { return Ok(x.to_owned_features()) };
        let written = step.transform_training(&data.with_features(pick(&x, &self.chosen)?)?, context)?;
        join(&[x, written], &self.sources, &self.output)
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        let Some(step) = &self.step else { return Some(ml_core::structure::one_to_one(&self.input)) };
        let chosen: Vec<Vec<usize>> = self.chosen.iter().map(|&j| vec![j]).collect();
        let written = ml_core::structure::traced_sources(&step.sources()?, &chosen)?;
        let trace = |source: &Source| match source.table {
            INPUT => Some(vec![source.column]),
            _ => written.get(source.column).cloned(),
        };
        self.sources.iter().map(trace).collect()
    }
}

impl<M: Transform + Persist> Persist for OnColumnsModel<M> {
    fn to_node(&self) -> Result<Node> {
        let mut ranks = vec![None; self.input.n_columns()];
        self.chosen.iter().enumerate().for_each(|(rank, &j)| ranks[j] = Some(rank));
        let children = self.step.iter().map(Persist::to_node).collect::<Result<_>>()?;
        Ok(Node::new(KIND, 1, &(&self.input, ranks))?.with_children(children))
    }

    fn from_node(node: Node) -> Result<Self> {
        // A rank for every column, so that a small file cannot claim a huge table.
        let (input, ranks): (Schema, Vec<Option<usize>>) = node.decode(KIND, 1)?;
        let mut chosen: Vec<usize> = (0..ranks.len()).filter(|&j| ranks[j].is_some()).collect();
        chosen.sort_by_key(|&j| ranks[j]);
        let step = node.into_children().pop().map(M::from_node).transpose()?;
        let read = step.as_ref().map_or(0, |step| step.input_schema().n_columns());
        require(
            ranks.len() == input.n_columns() && read == chosen.len() && step.is_some() == (read > 0),
            "the step does not suit the columns",
        )?;
        Self::new(input, chosen, step)
    }
}

impl<M: Transform + Describe> Describe for OnColumnsModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        let facts = self.inner().map(|step| step.describe().facts().clone());
        describe_step(self, json!({ "step": facts }))
    }
}
