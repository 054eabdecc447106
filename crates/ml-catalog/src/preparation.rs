//! Giving a learner what it needs. The steps depend on the values of the features, and never on their storage.

use ml_core::{Capabilities, Dataset, Features, Result, Schema, Table, Task};
use ml_preprocess::{DateParts, Impute, OneHot, Standardize, Tfidf};

use crate::erased::Learner;

/// The most indicators for one column if the learner needs them dense, and if its time is cubic in their number.
pub(crate) const MAX_DENSE_INDICATORS: usize = 200;
pub(crate) const MAX_CUBIC_INDICATORS: usize = 500;
/// With more categories than this, a penalty has to suit the size of their effects.
const MANY_CATEGORIES: usize = 50;
/// Sparse storage pays below this fraction of entries that are not 0.
const SPARSE_BELOW: f64 = 0.2;
/// The most cells to make dense: 1 GiB.
const MAX_DENSE_CELLS: usize = 1 << 27;
/// A sparse table up to this wide is made dense when it is read.
const MAX_DENSE_COLUMNS: usize = 1000;
/// The training dates must span this many years, months, weeks or days for the parts of one to be added.
const MIN_CYCLES: f64 = 2.0;
/// From this many rows, trees are not misled by parts of dates that do not matter, and may use those that only interact.
const MANY_ROWS: usize = 1000;
/// A text becomes a component for so many rows, up to a limit.
const ROWS_PER_COMPONENT: usize = 10;
const MAX_COMPONENTS: usize = 64;
/// Each component has a loading for every term, so their number sets the size of the model.
const MAX_TERMS_OF_COMPONENTS: usize = 5000;
/// Components keep a small part of a text's length. At this length they weigh about as much as a few z-scores.
const NORM_OF_COMPONENTS: f64 = 5.0;
/// At length 1, the default penalty of a logistic regression leaves its probabilities far too near the base rate.
const NORM_FOR_PROBABILITIES: f64 = 2.0;

/// `table`, made dense unless it is wide and plainly numeric, or too large. Without automatic preparation, many learners
/// and steps refuse sparse storage.
pub(crate) fn dense_if_small(table: Table) -> Result<Table> {
    let x = table.features();
    if !x.is_sparse() || x.n_rows().saturating_mul(x.n_columns()) > MAX_DENSE_CELLS {
        return Ok(table);
    }
    // One categorical column may be the target.
    let needs_steps = || x.schema().categorical_columns().nth(1).is_some() || x.find(f64::is_nan).is_some();
    if x.n_columns() > MAX_DENSE_COLUMNS && !needs_steps() {
        return Ok(table);
    }
    Table::from(to_dense(x)?).with_kept(table.kept().cloned())
}

/// `data`, made dense if it is sparse, narrow and not too large.
pub(crate) fn dense_if_narrow<'a>(data: &Dataset<'a>) -> Result<Dataset<'a>> {
    let x = data.features();
    let is_small =
        x.n_columns() <= MAX_DENSE_COLUMNS && x.n_rows().saturating_mul(x.n_columns()) <= MAX_DENSE_CELLS;
    if x.is_sparse() && is_small { data.with_features(to_dense(x)?) } else { Ok(data.clone()) }
}

fn to_dense(x: &Features) -> Result<Features<'static>> {
    Features::from(x.to_matrix()).with_schema(x.schema().clone())
}

/// Whether any column of `x` is free text.
pub(crate) fn has_text(x: &Features) -> bool {
    x.schema().text_columns().next().is_some()
}

/// Whether any column of `x` holds dates.
fn has_dates(x: &Features) -> bool {
    !x.schema().is_anonymous() && (0..x.n_columns()).any(|j| x.schema().holds_dates(j))
}

/// Whether a learner gains from many derived columns. Clusters would follow them whether they matter or not, a fit without
/// a penalty would overfit them, and naive Bayes would count the same evidence many times.
fn gains_from_derived_columns(needs: &Capabilities) -> bool {
    !needs.supports(Task::Unsupervised) && !needs.wants_independent_columns && !needs.skips_gaps
}

/// Whether automatic preparation turns free text into features for a learner with these `needs`.
pub(crate) fn encodes_text_for(needs: &Capabilities) -> bool {
    !needs.text && (needs.suits_wide_sparse || gains_from_derived_columns(needs))
}

/// `data` without the free text that would hurt the learner, unless that is all there is.
fn without_unwanted_text<'a>(needs: &Capabilities, data: &Dataset<'a>) -> Result<Dataset<'a>> {
    let x = data.features();
    if !has_text(x) || needs.text || encodes_text_for(needs) {
        return Ok(data.clone());
    }
    let others: Vec<usize> = (0..x.n_columns()).filter(|&j| !x.schema().holds_text(j)).collect();
    if others.is_empty() { Ok(data.clone()) } else { data.select_columns(&others) }
}

/// `data` without unwanted text, and made dense if the learner or the steps need that or would be faster for it.
pub(crate) fn stored_for<'a>(needs: &Capabilities, data: &Dataset<'a>) -> Result<Dataset<'a>> {
    let data = without_unwanted_text(needs, data)?;
    let x = data.features();
    let Some(rows) = x.sparse_rows() else { return Ok(data.clone()) };
    let cells = x.n_rows().saturating_mul(x.n_columns());
    let sparse_pays =
        needs.sparse && !needs_encoding(needs, x) && (rows.n_entries() as f64) < SPARSE_BELOW * cells as f64;
    if sparse_pays || cells > MAX_DENSE_CELLS {
        return Ok(data.clone());
    }
    data.with_features(to_dense(x)?)
}

/// The steps that make `x` fit for a learner with these `needs`.
pub(crate) fn steps(needs: &Capabilities, x: &Features) -> Vec<Learner> {
    date_step(needs, x, x.n_rows()).into_iter().chain(steps_after_dates(needs, x)).collect()
}

/// The first of the [`steps`], if `n_rows` rows with the columns of `x` have dates to take apart.
pub(crate) fn date_step(needs: &Capabilities, x: &Features, n_rows: usize) -> Option<Learner> {
    (has_dates(x) && gains_from_derived_columns(needs))
        .then(|| Learner::partitioned_step(date_parts(needs, n_rows)))
}

/// All the [`steps`] but the one that takes dates apart.
///
/// Missing values are filled even if `x` has none, since new rows may. Scaling comes before encoding, so that
/// indicators and terms are not scaled by their rarity.
pub(crate) fn steps_after_dates(needs: &Capabilities, x: &Features) -> Vec<Learner> {
    steps_given(needs, x, x)
}

/// What the steps depend on beside the schema.
pub(crate) trait Evidence {
    fn has_missing_category(&self) -> bool;

    /// Whether the rows are mostly 0 and of length 1 or 0, as tf-idf makes them. Scaling the columns would undo that.
    fn has_normalized_sparse_rows(&self) -> bool;
}

impl Evidence for Features<'_> {
    fn has_missing_category(&self) -> bool {
        has_missing_category(self)
    }

    fn has_normalized_sparse_rows(&self) -> bool {
        nonzeros_of_normalized_rows(self)
            .is_some_and(|count| is_mostly_zero(self.schema(), self.n_rows(), count))
    }
}

/// The same for `rows` that have the columns of `x`.
pub(crate) fn steps_given(needs: &Capabilities, x: &Features, rows: &dyn Evidence) -> Vec<Learner> {
    let encodes = needs_encoding(needs, x);
    let mut steps = Vec::new();
    if !needs.gaps {
        steps.push(Learner::partitioned_step(Impute::median().missing_category(true)));
    } else if (needs.skips_gaps || encodes) && rows.has_missing_category() {
        steps.push(Learner::partitioned_step(Impute::categories_only()));
    }
    if needs.wants_scaling && !rows.has_normalized_sparse_rows() {
        steps.push(Learner::partitioned_step(Standardize::new().keep_sparse(true)));
    }
    if encodes {
        steps.push(Learner::partitioned_step(encoder(needs, x)));
    }
    if has_text(x) && !needs.text {
        steps.push(Learner::step(text_encoder(needs, x)));
    }
    steps
}

fn date_parts(needs: &Capabilities, n_rows: usize) -> DateParts {
    let splits_columns = needs.categories && !needs.wants_scaling;
    DateParts::new()
        .cyclic(!splits_columns)
        .min_cycles(MIN_CYCLES)
        .select(!splits_columns || n_rows < MANY_ROWS)
}

fn text_encoder(needs: &Capabilities, x: &Features) -> Tfidf {
    if needs.suits_wide_sparse && !needs.wants_few_columns {
        let is_penalized_likelihood = needs.probabilities && needs.wants_scaling;
        return Tfidf::new().norm(if is_penalized_likelihood { NORM_FOR_PROBABILITIES } else { 1.0 });
    }
    let count = (x.n_rows() / ROWS_PER_COMPONENT).clamp(2, MAX_COMPONENTS);
    Tfidf::new().components(Some(count)).max_terms(MAX_TERMS_OF_COMPONENTS).norm(NORM_OF_COMPONENTS)
}

fn needs_encoding(needs: &Capabilities, x: &Features) -> bool {
    !needs.categories && x.schema().categorical_columns().next().is_some()
}

pub(crate) fn has_missing_category(x: &Features) -> bool {
    x.schema().categorical_columns().any(|j| x.column(j).iter().any(|code| code.is_nan()))
}

/// The number of values that are not 0, if every row has length 1 or 0.
pub(crate) fn nonzeros_of_normalized_rows(x: &Features) -> Option<usize> {
    /// Files often keep only a few digits.
    const TOLERANCE: f64 = 1e-3;
    let mut buffer = vec![0.0; if x.is_sparse() { 0 } else { x.n_columns() }];
    let mut nonzero = 0;
    for i in 0..x.n_rows() {
        let values = match x.sparse_rows() {
            Some(rows) => rows.row(i).1,
            None => {
                x.read_rows(i..i + 1, &mut buffer);
                &buffer
            }
        };
        let squared_norm: f64 = values.iter().map(|value| value * value).sum();
        let is_normalized = squared_norm == 0.0 || (squared_norm - 1.0).abs() < TOLERANCE;
        if !is_normalized {
            return None;
        }
        nonzero += values.iter().filter(|&&value| value != 0.0).count();
    }
    Some(nonzero)
}

/// Whether the columns are all numeric, and few of their values are `nonzero`.
pub(crate) fn is_mostly_zero(schema: &Schema, n_rows: usize, nonzero: usize) -> bool {
    let is_numeric = schema.categorical_columns().next().is_none();
    is_numeric && (nonzero as f64) < SPARSE_BELOW * n_rows as f64 * schema.n_columns() as f64
}

fn encoder(needs: &Capabilities, x: &Features) -> OneHot {
    let max_categories = if !needs.sparse {
        Some(MAX_DENSE_INDICATORS)
    } else {
        needs.wants_few_columns.then_some(MAX_CUBIC_INDICATORS)
    };
    let width_of = |j: usize| {
        x.schema().categories(j).map_or(1, |all| all.len().min(max_categories.unwrap_or(usize::MAX)))
    };
    let width: usize = (0..x.n_columns()).map(width_of).sum();
    let is_mostly_zero = (x.n_columns() as f64) < SPARSE_BELOW * width as f64;
    let has_penalty_or_distance = needs.wants_scaling && !needs.supports(Task::Unsupervised);
    OneHot::new()
        .max_categories(max_categories)
        .independent(needs.wants_independent_columns)
        .shrink_above(has_penalty_or_distance.then_some(MANY_CATEGORIES))
        .sparse(needs.sparse && is_mostly_zero && width > MAX_DENSE_INDICATORS)
}
