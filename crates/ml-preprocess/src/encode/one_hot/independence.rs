//! Finding the indicators that other columns determine, as when several columns have a category "no such service".

use ml_core::linalg::{Moments, dot};
use ml_core::{Features, Matrix, Result, validate};

use super::encoding::{Encoding, Slot};

/// A column is dependent if those before it leave less than this fraction of its squared length.
const TOLERANCE: f64 = 1e-9;

/// One categorical column.
pub(super) struct Factor {
    codes: Vec<f64>,
    slots: Vec<Slot>,
    width: usize,
}

impl Factor {
    /// Whether all rows of a category have one value, as with a number that merely recodes it.
    fn determines(&self, values: &[f64]) -> bool {
        let mut by_category = vec![None; self.slots.len()];
        let mut rows = self.codes.iter().zip(values).filter(|(code, _)| !code.is_nan());
        rows.all(|(&code, &value)| *by_category[code as usize].get_or_insert(value) == value)
    }
}

/// There is an encoding for each categorical column of `x`.
pub(super) fn factors(x: &Features, encodings: &[Encoding]) -> Vec<Factor> {
    let factor = |(j, encoding): (usize, &Encoding)| {
        let slots = encoding.slots(x.schema().categories(j).map_or(0, <[String]>::len));
        Factor { codes: x.column(j).into_owned(), slots, width: encoding.width() }
    };
    x.schema().categorical_columns().zip(encodings).map(factor).collect()
}

/// Omits each indicator that is a linear combination of a constant, of the numeric columns that some categorical
/// column determines, and of the indicators before it. There is an encoding for each categorical column of `x`.
pub(super) fn omit_dependent(x: &Features, encodings: &mut [Encoding]) -> Result<()> {
    let schema = x.schema();
    let factors = factors(x, encodings);
    let recoded = x.map_columns(|j, column| {
        let is_recoded =
            schema.dictionary(j).is_none() && factors.iter().any(|factor| factor.determines(column));
        is_recoded.then(|| z_scores(column))?
    });
    let numbers: Vec<Vec<f64>> = recoded.into_iter().flatten().collect();
    omit_by_gram(numbers.len(), encodings, |_, size| Ok(gram_matrix(x.n_rows(), size, &numbers, &factors)))
}

/// The same, where `gram(encodings, size)` gives the [`gram_matrix`] with `n_numbers` such numeric columns.
pub(super) fn omit_by_gram(
    n_numbers: usize,
    encodings: &mut [Encoding],
    gram: impl FnOnce(&[Encoding], usize) -> Result<Matrix>,
) -> Result<()> {
    if encodings.len() + n_numbers < 2 {
        return Ok(());
    }
    let mut first = 1 + n_numbers;
    let size = first + encodings.iter().map(Encoding::width).sum::<usize>();
    validate::matrix_size("the indicators' products", size, size, "lower `max_categories`")?;
    let dependent = dependent_columns(gram(encodings, size)?);
    for encoding in encodings {
        let width = encoding.width();
        encoding.omit(|position| dependent[first + position]);
        first += width;
    }
    Ok(())
}

/// `None` for a column that is constant or incomplete.
fn z_scores(column: &[f64]) -> Option<Vec<f64>> {
    let moments = Moments::of(column, None);
    let z_score = |value: &f64| (value - moments.mean()) / moments.sd();
    (moments.is_finite() && moments.sd() > 0.0).then(|| column.iter().map(z_score).collect())
}

/// The lower triangle. Positive weights do not change the rank, so there are none.
pub(super) fn gram_matrix(n_rows: usize, size: usize, numbers: &[Vec<f64>], factors: &[Factor]) -> Matrix {
    let mut gram = Matrix::zeros(size, size);
    let mut entries = Vec::new();
    for i in 0..n_rows {
        entries.clear();
        entries.push((0, 1.0));
        entries.extend((1..).zip(numbers.iter().map(|column| column[i])));
        let mut first = 1 + numbers.len();
        for factor in factors {
            let code = factor.codes[i];
            if !code.is_nan()
                && let Slot::One(position) = factor.slots[code as usize]
            {
                entries.push((first + position, 1.0));
            }
            first += factor.width;
        }
        for (k, &(a, value)) in entries.iter().enumerate() {
            let row = gram.row_mut(a);
            entries[..=k].iter().for_each(|&(b, other)| row[b] += value * other);
        }
    }
    gram
}

/// A Cholesky factorisation in place, which passes over the columns that have no pivot.
fn dependent_columns(mut gram: Matrix) -> Vec<bool> {
    let mut dependent = vec![false; gram.n_rows()];
    for a in 0..gram.n_rows() {
        for b in 0..a {
            gram[(a, b)] = if dependent[b] {
                0.0
            } else {
                (gram[(a, b)] - dot(&gram.row(a)[..b], &gram.row(b)[..b])) / gram[(b, b)]
            };
        }
        let pivot = gram[(a, a)] - dot(&gram.row(a)[..a], &gram.row(a)[..a]);
        dependent[a] = pivot <= TOLERANCE * gram[(a, a)];
        gram[(a, a)] = pivot.sqrt();
    }
    dependent
}
