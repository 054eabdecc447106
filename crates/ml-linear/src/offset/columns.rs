//! The input columns that hold an exposure and an offset.

use ml_core::internal::text::{exact, quoted};
use ml_core::{Dataset, Error, Features, Result, Schema};

/// The names of the columns whose values are added to a model's score, and are no features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OffsetColumns {
    /// The column whose logarithm is added, such as the years that a policy ran. Its values must be above 0.
    pub exposure: Option<String>,
    /// The column that is added as it is.
    pub offset: Option<String>,
}

/// Where those columns stand in a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Places {
    pub(super) exposure: Option<usize>,
    pub(super) offset: Option<usize>,
}

impl OffsetColumns {
    /// Either column, both or neither.
    pub fn new(exposure: Option<&str>, offset: Option<&str>) -> Self {
        Self { exposure: exposure.map(String::from), offset: offset.map(String::from) }
    }

    /// The names that are given.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.exposure.iter().chain(&self.offset)
    }

    /// Whether neither is given.
    pub fn is_empty(&self) -> bool {
        self.names().next().is_none()
    }

    /// `data` without these columns, and with their sum as its [offsets](Dataset::with_offsets). A value that cannot be one is
    /// an error with its row, unless that has weight 0.
    pub fn apply<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        let places = self.places(data.features().schema())?;
        let offsets = places.read(data.features(), data.weights())?;
        data.select_columns(&places.others(data.n_columns()))?.with_offsets(offsets)
    }

    pub(super) fn places(&self, schema: &Schema) -> Result<Places> {
        let place = |name: &Option<String>, role: &str| {
            let Some(name) = name else { return Ok(None) };
            let j = schema.index_of(name).map_err(|error| error.at(format!("the {role}")))?;
            if schema.dictionary(j).is_some() {
                return Err(Error::data(format!(
                    "the {role} {} is not numeric; name a column of numbers",
                    quoted(name)
                )));
            }
            Ok(Some(j))
        };
        let places =
            Places { exposure: place(&self.exposure, "exposure")?, offset: place(&self.offset, "offset")? };
        if let Some(j) = places.exposure.filter(|&j| places.offset == Some(j)) {
            let name = quoted(&schema.name(j));
            return Err(Error::data(format!(
                "column {name} is both the exposure and the offset; give it one role"
            )));
        }
        Ok(places)
    }
}

impl Places {
    /// The columns that are features.
    pub(super) fn others(&self, n_columns: usize) -> Vec<usize> {
        (0..n_columns).filter(|&j| ![self.exposure, self.offset].contains(&Some(j))).collect()
    }

    /// What each row of `x` adds to the score; 0 for a row whose weight is.
    pub(super) fn read(&self, x: &Features, weights: Option<&[f64]>) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; x.n_rows()];
        let roles = [
            (self.exposure, f64::ln as fn(f64) -> f64, "an exposure must be a finite number above 0"),
            (self.offset, std::convert::identity, "an offset must be a finite number"),
        ];
        for (place, term, rule) in roles {
            let Some(j) = place else { continue };
            for (i, &value) in
                x.column(j).iter().enumerate().filter(|&(i, _)| weights.is_none_or(|all| all[i] > 0.0))
            {
                sums[i] += term(value);
                if !sums[i].is_finite() {
                    let value = if value.is_nan() { "missing".to_owned() } else { exact(value).to_string() };
                    let place = x.place(i, j);
                    return Err(Error::data(format!(
                        "{place} is {value}, but {rule}; correct it or leave the row out"
                    )));
                }
            }
        }
        Ok(sums)
    }
}
