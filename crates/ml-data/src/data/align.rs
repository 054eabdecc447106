//! Matching new data to the columns that a model was fitted on.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::recode::{Recoding, category_text};
use super::schema::name_key;
use super::{Features, OwnedFeatures, Schema};
use crate::text::{counted, nearest, quoted, suggestion};
use crate::{Error, Result, parallel};

/// Fewer cells than this are recoded on the calling thread, so that one row does not queue behind a fit.
const MIN_PARALLEL_CELLS: usize = 1 << 16;

/// A category in new data that a model never saw, from [`Schema::unseen_categories`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnseenCategory {
    /// The model's name for the column.
    pub column: String,
    /// The text of the cells.
    pub category: String,
    /// The rows that have it.
    pub rows: Vec<usize>,
}

impl OwnedFeatures {
    /// These outputs of a step, with the text of each `unseen` category of its input that it passed through.
    ///
    /// A step gives all such categories one code, which a file would show as a missing value. The result is dense if any is named.
    pub fn with_unseen_named(self, unseen: &[UnseenCategory]) -> Result<Self> {
        let schema = self.schema();
        let unseen_in = |j: usize| unseen.iter().filter(move |own| own.column == schema.name(j));
        if schema.categorical_columns().all(|j| unseen_in(j).next().is_none()) {
            return Ok(self);
        }
        let mut columns = Vec::from_iter((0..self.n_columns()).map(|j| schema.column(j)));
        let mut values = Vec::from_iter((0..self.n_columns()).map(|j| self.shared_column(j)));
        for j in schema.categorical_columns() {
            let known = schema.categories(j).unwrap_or_default();
            let mut categories = known.to_vec();
            let codes = Arc::make_mut(&mut values[j]);
            for own in unseen_in(j) {
                // The step may have added that category itself.
                let code = known.iter().position(|text| *text == own.category).unwrap_or_else(|| {
                    categories.push(own.category.clone());
                    categories.len() - 1
                });
                for &i in &own.rows {
                    if let Some(cell) = codes.get_mut(i).filter(|cell| **cell == known.len() as f64) {
                        *cell = code as f64;
                    }
                }
            }
            columns[j] = schema.column(j).with_categories(categories);
        }
        Features::from_columns(self.n_rows(), values)?.with_schema(Schema::new(columns)?)
    }
}

impl Schema {
    /// `x` arranged as this schema describes. Every model calls this before it reads new data.
    ///
    /// Columns are matched by name, as in [`index_of`](Self::index_of), and extra ones ignored; if either side is
    /// anonymous they are matched by position.
    ///
    /// Cells are matched as those of a file are. A category may differ from the model's in padding, letter case, a final
    /// point or the spelling of a number or a truth value, and the training file's missing words are missing. An unseen
    /// category gets the index past the last: [`require_seen_categories`](Self::require_seen_categories) refuses it.
    /// A column of [text](super::Column::text) keeps the strings of `x`, whatever its kind there.
    ///
    /// Every table numbers its categories itself, so bare numbers are refused in place of categories. If they are this
    /// schema's own indices, say so with [`Features::with_schema`].
    pub fn align<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        if self.describes_as_is(x.schema()) {
            return Ok(x.clone());
        }
        let x = self.pick_columns(x)?;
        if x.schema().is_anonymous() {
            return self.name_anonymous(x);
        }
        let recodings = (0..self.n_columns()).map(|j| Recoding::between(&x, j, self));
        let recodings = recodings.collect::<Result<Vec<_>>>()?;
        let schema = self.with_texts_after(&recodings, x.schema());
        if recodings.iter().all(Recoding::is_identity) {
            return Ok(x.renamed(&schema));
        }
        let recoded = |j: usize| recodings[j].apply(&x, j);
        let columns = if x.n_rows() * x.n_columns() < MIN_PARALLEL_CELLS {
            (0..self.n_columns()).map(recoded).collect::<Result<_>>()?
        } else {
            parallel::try_map(self.n_columns(), recoded)?
        };
        Ok(Features::from_columns(x.n_rows(), columns)?.renamed(&schema))
    }

    /// These columns, where each of text has the strings that its recoding of the `found` column refers to.
    fn with_texts_after(&self, recodings: &[Recoding], found: &Self) -> Self {
        if self.text_columns().next().is_none() {
            return self.clone();
        }
        self.changed(|j, own| match &recodings[j] {
            Recoding::Spelled(_, texts) => Some(own.with_texts_of(texts)),
            _ => own.holds_text().then(|| own.with_texts_of(&found.column(j))),
        })
    }

    /// The categories of `x` that [`align`](Self::align) cannot match, by column and then by text.
    ///
    /// ```
    /// use ml_data::Table;
    ///
    /// let training = Table::new().with_categorical("island", ["Biscoe", "Dream"])?;
    /// let new = Table::new().with_categorical("island", ["dream ", "Anvers"])?;
    /// let unseen = training.schema().unseen_categories(new.features())?;
    /// assert_eq!((unseen.len(), &*unseen[0].category, &*unseen[0].rows), (1, "Anvers", &[1][..]));
    /// assert!(training.schema().require_seen_categories(new.features()).is_err());
    /// # Ok::<(), ml_data::Error>(())
    /// ```
    pub fn unseen_categories(&self, x: &Features<'_>) -> Result<Vec<UnseenCategory>> {
        let aligned = self.align(x)?;
        let given = self.pick_columns(x)?;
        let mut unseen = Vec::new();
        for j in self.categorical_columns() {
            let past_last = self.categories(j).map_or(0, <[String]>::len) as f64;
            let column = given.schema().column(j);
            let values = given.column(j);
            let mut rows_by_text: BTreeMap<String, Vec<usize>> = BTreeMap::new();
            for (i, _) in aligned.column(j).iter().enumerate().filter(|&(_, &code)| code == past_last) {
                rows_by_text.entry(category_text(&column, values[i]).into_owned()).or_default().push(i);
            }
            let entry =
                |(category, rows)| UnseenCategory { column: self.name(j).into_owned(), category, rows };
            unseen.extend(rows_by_text.into_iter().map(entry));
        }
        Ok(unseen)
    }

    /// Refuses `x` if it has any [`unseen_categories`](Self::unseen_categories).
    pub fn require_seen_categories(&self, x: &Features<'_>) -> Result<()> {
        let unseen = self.unseen_categories(x)?;
        let Some(UnseenCategory { column, category, rows }) = unseen.first() else { return Ok(()) };
        let known = self.categories(self.index_of(column)?).unwrap_or_default();
        Err(Error::data(format!(
            "row {}, column {} is {}, which the model never saw; {}",
            x.source_row(rows[0]) + 1,
            quoted(column),
            quoted(category),
            suggestion(category, known)
        )))
    }

    /// Whether data under `other` need no change. Those of another file may have had other missing words or units.
    fn describes_as_is(&self, other: &Self) -> bool {
        match (self.named_columns(), other.named_columns()) {
            (Some(own), Some(others)) if std::sync::Arc::ptr_eq(own, others) => true,
            (Some(own), Some(others)) => {
                own == others && own.iter().zip(&**others).all(|(a, b)| a.is_read_like(b))
            }
            _ => self == other,
        }
    }

    fn pick_columns<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        if !self.is_anonymous() && !x.schema().is_anonymous() {
            return x.select_columns(&x.schema().positions_of(self)?);
        }
        if x.n_columns() != self.n_columns() {
            let found = counted(x.n_columns(), "column");
            let fitted = self.n_columns();
            return Err(Error::data(format!(
                "the data have {found}, but the model needs the {fitted} it was fitted on"
            )));
        }
        Ok(x.clone())
    }

    fn name_anonymous<'a>(&self, x: Features<'a>) -> Result<Features<'a>> {
        if let Some(j) = self.text_columns().next() {
            let name = quoted(&self.name(j));
            return Err(Error::data(format!(
                "column {name} is text, which a matrix cannot hold; give a table"
            )));
        }
        match self.categorical_columns().next() {
            None => Ok(x.renamed(self)),
            Some(j) => Err(Error::data(format!(
                "column {} is categorical, and a matrix does not say whose category indices it holds; give a table \
                 with the categories as text, or name the schema of the indices with `with_schema`",
                quoted(&self.name(j))
            ))),
        }
    }

    /// Where each column of `model` stands among these.
    pub(crate) fn positions_of(&self, model: &Schema) -> Result<Vec<usize>> {
        let positions: HashMap<_, usize> = self.names().zip(0..).collect();
        let needed = LazyCell::new(|| model.names().collect::<HashSet<_>>());
        // The columns that no exact name claims; `None` where several are alike.
        let spare = LazyCell::new(|| {
            let mut spare = HashMap::new();
            for (j, name) in self.names().enumerate().filter(|(_, name)| !needed.contains(name)) {
                spare.entry(name_key(&name)).and_modify(|only| *only = None).or_insert(Some(j));
            }
            spare
        });
        let position = |name: Cow<str>| {
            positions.get(&*name).copied().or_else(|| *spare.get(&name_key(&name))?).ok_or_else(|| {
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
