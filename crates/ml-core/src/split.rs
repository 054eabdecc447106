//! Row selections for hold-out and cross-validation.
//!
//! Splits depend on the number of rows, the classes and the seed, and on nothing else. Rows keep their order
//! within each part.

use rand::seq::SliceRandom;

use crate::text::{counted, quoted};
use crate::{Context, Dataset, Error, Result, Target, validate};

/// The rows to train on and the rows to test on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    train: Vec<usize>,
    test: Vec<usize>,
}

impl Split {
    /// A split of one's own making.
    pub fn new(train: Vec<usize>, test: Vec<usize>) -> Self {
        Self { train, test }
    }

    fn by(n_rows: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..n_rows).partition(|&i| is_test(i));
        Self { train, test }
    }

    /// The indices of the training rows.
    pub fn train(&self) -> &[usize] {
        &self.train
    }

    /// The indices of the test rows.
    pub fn test(&self) -> &[usize] {
        &self.test
    }

    /// The training and test parts of `data`, as views.
    pub fn apply<'a>(&self, data: &Dataset<'a>) -> Result<(Dataset<'a>, Dataset<'a>)> {
        Ok((data.select_rows(&self.train)?, data.select_rows(&self.test)?))
    }
}

/// A way of splitting a dataset, once or many times.
pub trait Splitter: Sync {
    /// The splits of `data`.
    fn splits(&self, data: &Dataset<'_>) -> Result<Vec<Split>>;
}

impl<S: Splitter + ?Sized> Splitter for &S {
    fn splits(&self, data: &Dataset<'_>) -> Result<Vec<Split>> {
        (**self).splits(data)
    }
}

/// Splits that were made beforehand.
impl Splitter for Vec<Split> {
    fn splits(&self, _data: &Dataset<'_>) -> Result<Vec<Split>> {
        Ok(self.clone())
    }
}

/// The rows, shuffled if there is a seed, then grouped by class if `stratified` and there are classes.
fn ordered_rows(data: &Dataset, seed: Option<u64>, stratified: bool) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..data.n_rows()).collect();
    if let Some(seed) = seed {
        rows.shuffle(&mut Context::new().with_seed(seed).rng(0));
    }
    if let (true, Target::Classes(labels)) = (stratified, data.target()) {
        rows.sort_by_key(|&i| labels.codes()[i]);
    }
    rows
}

/// The splits in which the row at each position of `order` is tested in fold `fold_at(position)`.
fn folds_of(order: &[usize], folds: usize, fold_at: impl Fn(usize) -> usize) -> Result<Vec<Split>> {
    validate::at_least("folds", folds, 2)?;
    if folds > order.len() {
        return Err(Error::data(format!(
            "{folds} folds need as many rows, but there are {}; use fewer folds",
            order.len()
        )));
    }
    let mut fold_of_row = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &row)| fold_of_row[row] = fold_at(position));
    Ok((0..folds).map(|fold| Split::by(order.len(), |i| fold_of_row[i] == fold)).collect())
}

macro_rules! shuffle_setters {
    () => {
        crate::setters! {
            /// Shuffles with this seed (default 0).
            seed: u64;
        }

        /// Keeps the rows in their order.
        #[must_use]
        pub fn unshuffled(self) -> Self {
            Self { seed: None, ..self }
        }
    };
}

/// Shuffled folds whose sizes differ by at most one. Unshuffled, they are consecutive runs, the longer ones first.
#[derive(Clone, Copy, Debug)]
pub struct KFold {
    folds: usize,
    seed: Option<u64>,
}

impl KFold {
    /// `folds` folds, at least 2.
    pub fn new(folds: usize) -> Self {
        Self { folds, seed: Some(0) }
    }

    shuffle_setters!();
}

impl Splitter for KFold {
    fn splits(&self, data: &Dataset<'_>) -> Result<Vec<Split>> {
        folds_of(&ordered_rows(data, self.seed, false), self.folds, |position| {
            let (length, longer) = (data.n_rows() / self.folds, data.n_rows() % self.folds);
            if position < longer * (length + 1) {
                position / (length + 1)
            } else {
                (position - longer) / length
            }
        })
    }
}

/// Shuffled folds in which each class's count differs by at most one.
///
/// A target without classes is split as by [`KFold`].
#[derive(Clone, Copy, Debug)]
pub struct StratifiedKFold {
    folds: usize,
    seed: Option<u64>,
    allow_rare_classes: bool,
}

impl StratifiedKFold {
    /// `folds` folds, at least 2.
    pub fn new(folds: usize) -> Self {
        Self { folds, seed: Some(0), allow_rare_classes: false }
    }

    shuffle_setters!();

    /// Accepts classes with fewer rows than there are folds, which some test folds then lack.
    #[must_use]
    pub fn allow_rare_classes(self) -> Self {
        Self { allow_rare_classes: true, ..self }
    }
}

impl Splitter for StratifiedKFold {
    fn splits(&self, data: &Dataset<'_>) -> Result<Vec<Split>> {
        let Self { folds, seed, .. } = *self;
        let Target::Classes(labels) = data.target() else { return KFold { folds, seed }.splits(data) };
        let splits = folds_of(&ordered_rows(data, seed, true), folds, |position| position % folds)?;
        let counts = labels.class_totals(None);
        match counts.iter().position(|&count| count > 0.0 && count < folds as f64) {
            Some(rare) if !self.allow_rare_classes => Err(Error::data(format!(
                "class {} has {}, too few to stratify {folds} folds; use fewer folds or allow rare classes",
                quoted(&labels.classes()[rare].to_string()),
                counted(counts[rare] as usize, "row"),
            ))),
            _ => Ok(splits),
        }
    }
}

/// One shuffled split, stratified if the target has classes. Unshuffled, it tests on the last rows.
#[derive(Clone, Copy, Debug)]
pub struct HoldOut {
    fraction: f64,
    seed: Option<u64>,
}

impl HoldOut {
    /// Holds out this `fraction` of the rows, rounded, but at least one row and never all.
    pub fn new(fraction: f64) -> Self {
        Self { fraction, seed: Some(0) }
    }

    shuffle_setters!();

    /// The one split.
    pub fn split(&self, data: &Dataset<'_>) -> Result<Split> {
        validate::open_unit_interval("fraction", self.fraction)?;
        let n = data.n_rows();
        if n < 2 {
            return Err(Error::data(format!("holding rows out needs at least 2, but the data have {n}")));
        }
        let held = ((self.fraction * n as f64).round() as usize).clamp(1, n - 1);
        if self.seed.is_none() {
            return Ok(Split::by(n, |i| i >= n - held));
        }
        // Evenly spaced picks from rows grouped by class take each class in proportion.
        let (order, mut is_test) = (ordered_rows(data, self.seed, true), vec![false; n]);
        (0..held).for_each(|k| {
            is_test[order[((2 * k as u128 + 1) * n as u128 / (2 * held as u128)) as usize]] = true
        });
        Ok(Split::by(n, |i| is_test[i]))
    }
}

impl Splitter for HoldOut {
    fn splits(&self, data: &Dataset<'_>) -> Result<Vec<Split>> {
        Ok(vec![self.split(data)?])
    }
}
