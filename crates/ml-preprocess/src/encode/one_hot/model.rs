//! Writing the indicators.

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::quoted;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::{
    Column, Context, Features, Origin, OwnedFeatures, Persist, Result, Schema, Transform, matrix_bytes,
    parallel, validate,
};

use super::encoding::{Encoding, EncodingV1, Slot};
use crate::join::{self, join};
use crate::step::aligned;

/// A fitted [`OneHot`](super::OneHot).
#[derive(Clone, Debug, PartialEq)]
pub struct OneHotModel {
    input: Schema,
    output: Schema,
    /// One for each categorical column in turn.
    encodings: Vec<Encoding>,
    sparse: bool,
}

/// An input column, with its encoding and slots if it is categorical.
type Source<'a> = (Arc<Vec<f64>>, Option<(&'a Encoding, Vec<Slot>)>);

impl OneHotModel {
    pub(super) fn new(input: Schema, encodings: Vec<Encoding>, sparse: bool) -> Result<Self> {
        let mut model = Self { output: input.clone(), input, encodings, sparse };
        if !model.encodings.is_empty() {
            let columns = |(j, encoding): (usize, Option<(&Encoding, &[String])>)| {
                let Some((encoding, all)) = encoding else { return vec![model.input.column(j)] };
                let names = encoding
                    .kept
                    .iter()
                    .map(|&k| all[k].as_str())
                    .chain(encoding.pooled.then_some("(other)"));
                names.map(|name| Column::numeric(format!("{}={name}", model.input.name(j)))).collect()
            };
            model.output = Schema::derived(model.plan().flat_map(columns).collect())?;
        }
        Ok(model)
    }

    /// For each output column, the value that it has where its category is present; 1 for a numeric column.
    pub fn heights(&self) -> Vec<f64> {
        let heights = |(_, encoding): (usize, Option<(&Encoding, &[String])>)| match encoding {
            Some((encoding, _)) => vec![encoding.height; encoding.width()],
            None => vec![1.0],
        };
        self.plan().flat_map(heights).collect()
    }

    /// For each column that lacks the indicators of some training categories, its index and those categories. The
    /// first of them is its reference level.
    pub fn omitted(&self) -> Vec<(usize, Vec<&str>)> {
        let encoded = self.plan().filter_map(|(j, encoding)| Some((j, encoding?)));
        let lacking = encoded.filter(|(_, (encoding, _))| !encoding.omitted.is_empty());
        lacking
            .map(|(j, (encoding, all))| (j, encoding.omitted.iter().map(|&k| all[k].as_str()).collect()))
            .collect()
    }

    /// Each input column, with its encoding and categories if it is categorical.
    fn plan(&self) -> impl Iterator<Item = (usize, Option<(&Encoding, &[String])>)> {
        let mut encodings = self.encodings.iter();
        let encoding = move |j| (j, self.input.categories(j).and_then(|all| Some((encodings.next()?, all))));
        (0..self.input.n_columns()).map(encoding)
    }

    /// What to do about dense output that is too large; `None` if there are no columns.
    fn remedy_for_size(&self) -> Option<String> {
        let (widest, _) = self.plan().max_by_key(|(_, encoding)| encoding.map(|(e, _)| e.width()))?;
        let name = quoted(&self.input.name(widest));
        Some(format!("drop column {name}, pool its rare categories, or ask for sparse output"))
    }

    /// Reserves the dense indicators of `n_rows`. Numeric columns are shared with the input.
    pub(super) fn reserve_output(&self, n_rows: usize, context: &Context) -> Result<()> {
        let width: usize = self.encodings.iter().map(Encoding::width).sum();
        match self.remedy_for_size() {
            Some(remedy) if !self.sparse && width > 0 => {
                context.reserve_step_output("the one-hot columns", matrix_bytes(n_rows, width), &remedy)
            }
            _ => Ok(()),
        }
    }

    fn dense(&self, n_rows: usize, sources: &[Source]) -> Result<OwnedFeatures> {
        if let Some(remedy) = self.remedy_for_size() {
            validate::matrix_size("the one-hot columns", n_rows, self.output.n_columns(), &remedy)?;
        }
        let groups = parallel::try_map(sources.len(), |j| {
            let (column, Some((encoding, slots))) = &sources[j] else {
                return Ok(vec![sources[j].0.clone()]);
            };
            let mut indicators: Vec<Vec<f64>> = (0..encoding.width()).map(|_| vec![0.0; n_rows]).collect();
            for (i, &code) in column.iter().enumerate() {
                if code.is_nan() {
                    indicators.iter_mut().for_each(|indicator| indicator[i] = code);
                    continue;
                }
                match slots[code as usize] {
                    Slot::One(position) => indicators[position][i] = encoding.height,
                    Slot::Unseen => {
                        indicators.iter_mut().zip(&encoding.unseen).for_each(|(own, &mean)| own[i] = mean)
                    }
                    Slot::None => {}
                }
            }
            Ok(indicators.into_iter().map(Arc::new).collect())
        })?;
        Features::from_columns(n_rows, groups.into_iter().flatten())
    }

    fn sparse(&self, n_rows: usize, sources: &[Source]) -> Result<OwnedFeatures> {
        let entries = |(column, slots): &Source| {
            slots.as_ref().map_or(0, |(own, _)| {
                own.width().saturating_mul(column.iter().filter(|v| v.is_nan()).count())
            })
        };
        let n_missing = sources.iter().map(entries).fold(0, usize::saturating_add);
        validate::matrix_size("the gaps in the one-hot columns", n_missing, 2, "add an `impute` step first")?;
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        let mut values = Vec::new();
        for i in 0..n_rows {
            let mut first = 0;
            for (column, encoded) in sources {
                let cell = column[i];
                let width = encoded.as_ref().map_or(1, |(encoding, _)| encoding.width());
                let mut push = |position: usize, value: f64| {
                    columns.push((first + position) as u32);
                    values.push(value);
                };
                match encoded {
                    Some((encoding, slots)) if !cell.is_nan() => match slots[cell as usize] {
                        Slot::One(position) => push(position, encoding.height),
                        Slot::Unseen => {
                            encoding.unseen.iter().enumerate().for_each(|(k, &mean)| push(k, mean))
                        }
                        Slot::None => {}
                    },
                    _ if cell == 0.0 => {}
                    _ => (0..width).for_each(|position| push(position, cell)),
                }
                first += width;
            }
            offsets.push(values.len());
        }
        Features::from_owned_csr(offsets, columns, values, self.output.n_columns())
    }

    /// The indicators of the sparse `x` among its other columns, which are never made dense.
    fn among_sparse(&self, x: Features) -> Result<OwnedFeatures> {
        if self.encodings.is_empty() {
            return Ok(x.to_owned_features());
        }
        let mut categorical = Vec::new();
        let mut places = Vec::new();
        let mut n_indicators = 0;
        for (j, encoding) in self.plan() {
            let Some((encoding, all)) = encoding else {
                places.push(join::Source { table: 0, column: j });
                continue;
            };
            categorical.push((x.shared_column(j), Some((encoding, encoding.slots(all.len())))));
            places.extend((0..encoding.width()).map(|k| join::Source { table: 1, column: n_indicators + k }));
            n_indicators += encoding.width();
        }
        let indicators = self.sparse(x.n_rows(), &categorical)?;
        join(&[x, indicators], &places, &self.output)
    }
}

impl Transform for OneHotModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let column = |(j, encoding): (usize, Option<(&Encoding, &[String])>)| {
            encoding.map_or(x.at(j), |(own, all)| own.graph(x.at(j), all.len()))
        };
        Ok(x.builder().concat(self.plan().map(column)))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        if x.is_sparse() {
            return self.among_sparse(x);
        }
        let plan = self.plan().collect::<Vec<_>>();
        let sources: Vec<Source> = parallel::try_map(plan.len(), |j| {
            Ok((x.shared_column(j), plan[j].1.map(|(encoding, all)| (encoding, encoding.slots(all.len())))))
        })?;
        let encoded =
            if self.sparse { self.sparse(x.n_rows(), &sources) } else { self.dense(x.n_rows(), &sources) };
        encoded?.with_schema(self.output.with_texts_of(x.schema()))
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        let origins = self.plan().flat_map(|(j, encoding)| match encoding {
            Some((own, _)) => vec![Origin::indicator(j).rescaled(0.0, 1.0 / own.height); own.width()],
            None => vec![Origin::column(j)],
        });
        Some(origins.collect())
    }
}

impl Persist for OneHotModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 2, &(&self.input, &self.encodings, self.sparse))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, encodings, sparse): (Schema, Vec<Encoding>, bool) = if node.version() == 1 {
            let (input, encodings, sparse): (Schema, Vec<EncodingV1>, bool) = node.decode(Self::KIND, 1)?;
            (input, encodings.into_iter().map(Encoding::from).collect(), sparse)
        } else {
            node.decode(Self::KIND, 2)?
        };
        let counts: Vec<usize> =
            input.categorical_columns().filter_map(|j| input.categories(j)).map(<[String]>::len).collect();
        require(
            encodings.len() == counts.len()
                && encodings.iter().zip(&counts).all(|(own, &count)| own.suits(count)),
            "the categories do not suit the columns",
        )?;
        Self::new(input, encodings, sparse)
    }
}

impl Describe for OneHotModel {
    const KIND: &'static str = "one-hot";

    fn describe(&self) -> Description {
        let encoding = |(encoding, all): (&Encoding, &[String])| {
            let names = |codes: &[usize]| Vec::from_iter(codes.iter().map(|&code| all[code].clone()));
            json!({ "kept": names(&encoding.kept), "omitted": names(&encoding.omitted), "pooled": encoding.pooled })
        };
        let encodings = Vec::from_iter(self.plan().filter_map(|(_, own)| own).map(encoding));
        describe_step(self, json!({ "encodings": encodings }))
    }
}
