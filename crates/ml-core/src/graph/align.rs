//! Handing values to a part of a model, with the matching of [`Schema::align`].

use super::{Answers, Values};
use crate::internal::{column_positions, missing_numbers};
use crate::persist::require;
use crate::text::quoted;
use crate::{Error, Features, Predict, Result, Schema, Transform};

impl<'g> Values<'g> {
    /// The answers of `model` for these values, which have the columns of `schema`.
    pub fn answered(self, schema: &Schema, model: &dyn Predict) -> Result<Answers<'g>> {
        let answers = model.graph(self.aligned(schema, model.schema())?)?;
        let output = model.output();
        let suits = answers.prediction.width() == output.classes().map_or(output.width(), |_| 1)
            && answers.probabilities.is_none_or(|own| own.width() == output.width())
            && answers.scores.is_none_or(|own| own.width() > 0);
        require(suits, "a graph does not suit its target")?;
        Ok(answers)
    }

    /// The output of `step` for these values, which have the columns of `schema`.
    pub fn transformed(self, schema: &Schema, step: &dyn Transform) -> Result<Self> {
        let output = step.graph(self.aligned(schema, step.input_schema())?)?;
        require(output.width() == step.output_schema().n_columns(), "a graph does not suit its columns")?;
        Ok(output)
    }

    /// These values of the `given` columns, arranged as the `wanted` ones.
    pub fn aligned(self, given: &Schema, wanted: &Schema) -> Result<Self> {
        if given.is_anonymous() || wanted.is_anonymous() {
            require(self.width() == wanted.n_columns(), "a part has another number of columns")?;
            return Ok(self);
        }
        let positions = column_positions(given, wanted)?;
        let column = |(k, &j): (usize, &usize)| self.at(j).recoded(given, j, wanted, k);
        Ok(self.builder().concat(positions.iter().enumerate().map(column).collect::<Result<Vec<_>>>()?))
    }

    /// This value of column `j` of `given`, as one of column `k` of `wanted`.
    fn recoded(self, given: &Schema, j: usize, wanted: &Schema, k: usize) -> Result<Self> {
        let from = given.column(j);
        let to = wanted.column(k);
        match (from.categories(), to.categories()) {
            _ if to.holds_text() => Ok(self),
            (Some(own), Some(known)) if own == known => Ok(self),
            (Some(own), Some(_)) => {
                let codes = Vec::from_iter((0..=own.len()).map(|code| code as f64));
                let all = Features::from_column(&codes).with_schema(given.select(&[j])?)?;
                let recoded = wanted.select(&[k])?.align(&all)?;
                Ok(self.entry(recoded.column(0).iter().copied().chain([f64::NAN])))
            }
            (None, None) if !from.holds_text() => {
                let masked = missing_numbers(&from);
                let mut missing = missing_numbers(&to);
                missing.retain(|number| !masked.contains(number));
                Ok(self.masked(&missing))
            }
            _ => Err(Error::unsupported(format!(
                "the parts of the model take column {} as different kinds; fit them on the same table",
                quoted(to.name())
            ))),
        }
    }
}
