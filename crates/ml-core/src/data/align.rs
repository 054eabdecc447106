//! Matching new data to the columns that a model was fitted on.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::schema::loose_name;
use super::{Features, Schema};
use crate::text::{counted, nearest, quoted};
use crate::{Error, Result, parallel};

impl Schema {
    /// `x` arranged as this schema describes. Every model calls this before it reads new data.
    ///
    /// Columns are matched by name, as in [`index_of`](Self::index_of), and extra ones ignored; if either side is
    /// anonymous they are matched by position.
    /// Categories are matched by text, and an unknown one gets the index past the last.
    pub fn align<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        if x.schema() == self {
            return Ok(x.clone());
        }
        let x = if self.is_anonymous() || x.schema().is_anonymous() {
            self.by_position(x)?
        } else {
            x.select_columns(&x.schema().positions_of(self)?)?
        };
        if x.schema().is_anonymous() {
            return x.with_schema(self.clone());
        }
        self.require_same_dates(&x)?;
        if (0..self.n_columns()).all(|j| self.categories(j) == x.schema().categories(j)) {
            return Ok(x.renamed(self));
        }
        let columns = parallel::try_map(self.n_columns(), |j| recoded(&x, j, self.categories(j)))?;
        Ok(Features::from_columns(x.n_rows(), columns)?.renamed(self))
    }

    /// Nothing says from which day a plain number counts.
    fn require_same_dates(&self, x: &Features) -> Result<()> {
        let differ = |&j: &usize| {
            self.holds_dates(j) != x.schema().holds_dates(j)
                && self.categories(j).or(x.schema().categories(j)).is_none()
                && x.column(j).iter().any(|value| !value.is_nan())
        };
        let Some(j) = (0..self.n_columns()).find(differ).filter(|_| !self.is_anonymous()) else {
            return Ok(());
        };
        let conflict = match self.holds_dates(j) {
            true => {
                "plain numbers, but the model was fitted on dates; write them as dates, such as 2024-01-31"
            }
            false => "dates, but the model was fitted on plain numbers; write them as in the training data",
        };
        Err(Error::data(format!("column {} holds {conflict}", quoted(&x.schema().name(j)))))
    }

    fn by_position<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        if x.n_columns() != self.n_columns() {
            let (found, fitted) = (counted(x.n_columns(), "column"), self.n_columns());
            return Err(Error::data(format!(
                "the data have {found}, but the model needs the {fitted} it was fitted on"
            )));
        }
        Ok(x.clone())
    }

    /// Where each column of `model` stands among these.
    pub(crate) fn positions_of(&self, model: &Schema) -> Result<Vec<usize>> {
        let positions: HashMap<_, usize> = self.names().zip(0..).collect();
        let needed = LazyCell::new(|| model.names().collect::<HashSet<_>>());
        // The columns that no exact name claims; `None` where several are alike.
        let spare = LazyCell::new(|| {
            let mut spare = HashMap::new();
            for (j, name) in self.names().enumerate().filter(|(_, name)| !needed.contains(name)) {
                spare.entry(loose_name(&name)).and_modify(|only| *only = None).or_insert(Some(j));
            }
            spare
        });
        let position = |name: Cow<str>| {
            positions.get(&*name).copied().or_else(|| *spare.get(&loose_name(&name))?).ok_or_else(|| {
                let remedy = match nearest(&name, self.names().filter(|other| !needed.contains(other))) {
                    Some(other) => format!("rename {} if it is the same", quoted(&other)),
                    None => "add it".to_owned(),
                };
                Error::data(format!(
                    "the model needs column {}, which the data lack; {remedy}",
                    quoted(&name)
                ))
            })
        };
        model.names().map(position).collect()
    }
}

/// Column `j` of `x` as indices into `wanted`, or as numbers if that is `None`.
fn recoded(x: &Features, j: usize, wanted: Option<&[String]>) -> Result<Arc<Vec<f64>>> {
    let found = x.schema().categories(j);
    if found == wanted {
        return Ok(x.shared_column(j));
    }
    let column = x.column(j);
    let convert = |one: &dyn Fn(usize, f64) -> Result<f64>| {
        let cells = column.iter().enumerate().map(|(i, &v)| if v.is_nan() { Ok(v) } else { one(i, v) });
        cells.collect::<Result<Vec<f64>>>().map(Arc::new)
    };
    let Some(wanted) = wanted else {
        return convert(&|i, v| {
            let text = found.and_then(|found| found.get(v as usize)).map_or("", String::as_str);
            text.parse().map_err(|_| {
                Error::data(format!(
                    "{} is {}, but the model needs a number there",
                    x.place(i, j),
                    quoted(text)
                ))
            })
        });
    };
    let unseen = wanted.len() as f64;
    let indexed = wanted.iter().enumerate().rev().map(|(k, text)| (text.as_str(), k as f64));
    if let Some(found) = found {
        let index: HashMap<&str, f64> = indexed.collect();
        let new_index: Vec<f64> =
            found.iter().map(|text| *index.get(text.as_str()).unwrap_or(&unseen)).collect();
        convert(&|_, v| Ok(*new_index.get(v as usize).unwrap_or(&unseen)))
    } else {
        // Categories such as "1" and "2" were read as numbers. Adding 0 turns -0 into 0.
        let index: HashMap<u64, f64> =
            indexed.filter_map(|(text, k)| Some(((text.parse::<f64>().ok()? + 0.0).to_bits(), k))).collect();
        convert(&|_, v| Ok(*index.get(&(v + 0.0).to_bits()).unwrap_or(&unseen)))
    }
}
