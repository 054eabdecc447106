//! What members cost, in seconds of one core of the reference processor (AMD Zen 3), from the table's shape alone.
//!
//! The constants are nanoseconds, fitted to timings of each learner. They need only be right within about a half: under a
//! budget the clock corrects them.

use super::portfolio::{Feature, Learner};
use super::shape::Shape;

const NANOSECOND: f64 = 1e-9;
/// The rounds of a quick fit.
const QUICK_ROUNDS: f64 = 150.0;
/// The columns that `arithmetic` and `cross` add.
pub(super) const ARITHMETIC_COLUMNS: usize = 16;
pub(super) const CROSS_COLUMNS: usize = 8;
/// The epochs that a network needs, until one has shown it.
pub(super) const USUAL_EPOCHS: f64 = 20.0;
/// About the sample in which `arithmetic` and `cross` search.
const SEARCHED_ROWS: f64 = 5000.0;

/// The costs of one fold's model.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    /// Of the fit, apart from its rounds or epochs.
    pub(super) fixed: f64,
    /// Of a round or epoch.
    pub(super) stage: f64,
    /// Of predicting a row, apart from the rounds.
    pub(super) row: f64,
    /// Of predicting a row, for each round.
    pub(super) row_stage: f64,
    /// The bytes that each round adds to the file.
    pub(super) stage_bytes: f64,
}

fn usual_net(shape: &Shape) -> Cost {
    of(Learner::Net { width: 128, layers: 2, frequencies: 8, length: 1.0 }, &[], &shape.narrowed())
}

/// A modest fit of the cheapest strong learner, by which the folds and rows are planned.
pub(super) fn quick_fit(shape: &Shape) -> f64 {
    let narrowed = shape.narrowed();
    let leafwise = of(Learner::Leafwise { leaves: 24, bins: 255, rate: 0.1 }, &[], &narrowed);
    let symmetric = of(Learner::Symmetric { depth: 6, bins: 64, columns: 1.0, rate: 0.1 }, &[], &narrowed);
    let stage = leafwise.stage.min(2.0 * symmetric.stage);
    leafwise.fixed + (QUICK_ROUNDS * stage).min(0.5 * USUAL_EPOCHS * usual_net(shape).stage)
}

/// A quick fit and a usual network.
pub(super) fn usual_fits(shape: &Shape) -> f64 {
    quick_fit(shape) + USUAL_EPOCHS * usual_net(shape).stage
}

/// The working memory of one fold's fit.
pub(super) fn fold_bytes(shape: &Shape) -> f64 {
    shape.rows as f64
        * (200.0 + 16.0 * shape.narrowed().entries + 32.0 * shape.scores() as f64 + 8.0 * shape.text_bytes)
}

/// Screening one row's columns for `n_fits` fits.
pub(super) fn screening_row(shape: &Shape, n_fits: usize) -> f64 {
    NANOSECOND * shape.columns as f64 * (8.0 + 2.5 * n_fits as f64)
}

/// The columns that `feature` usually adds, and its cost for a row.
fn of_feature(feature: Feature, shape: &Shape) -> (f64, f64) {
    let means = shape.scores().min(8) as f64;
    let encoded = shape.categories.iter().filter(|&&categories| categories > 2).count() as f64;
    // Crosses and arithmetic search a sample of the rows, and keep about a third of the columns that they may.
    let searched = (SEARCHED_ROWS / shape.rows as f64).min(1.0) * shape.columns.min(24) as f64;
    match feature {
        Feature::Statistics => (encoded * means, 30.0 * encoded * means),
        Feature::Crosses => {
            let crosses = CROSS_COLUMNS as f64 / 3.0;
            ((encoded + crosses) * means + crosses, 60.0 * searched + 30.0 * (encoded + crosses) * means)
        }
        Feature::Arithmetic => (ARITHMETIC_COLUMNS as f64 / 3.0, 150.0 * searched),
        Feature::LogTarget => (0.0, 100.0),
        Feature::Phrases | Feature::Deviance => (0.0, 0.0),
    }
}

pub(super) fn of(learner: Learner, features: &[Feature], shape: &Shape) -> Cost {
    let n = shape.rows as f64;
    let added: f64 = features.iter().map(|&feature| of_feature(feature, shape).0).sum();
    let preparing: f64 = features.iter().map(|&feature| of_feature(feature, shape).1).sum();
    let d = shape.columns as f64 + added;
    let scores = shape.scores() as f64;
    let cells = |bins: usize| shape.columns as f64 * shape.mean_bins(bins) + added * n.min(bins as f64);
    let own = match learner {
        Learner::Leafwise { leaves, bins, .. } => {
            let leaves = (leaves as f64).min(n / 10.0).max(2.0);
            Cost {
                fixed: 35.0 * n * d,
                stage: scores
                    * (n * (18.0 + 0.22 * d * leaves.log2()) + leaves * (1000.0 + 2.8 * cells(bins))),
                row: 8.0 * d,
                row_stage: scores * (0.6 + 0.03 * leaves),
                stage_bytes: scores * 40.0 * leaves,
            }
        }
        Learner::Symmetric { depth, bins, columns, .. } => {
            let leaves = (depth as f64).exp2();
            let sketch = scores.min(4.0);
            let counting = 0.06 * n * columns * d * (depth + 1) as f64 * (sketch + 1.0);
            let scanning = 0.75 * sketch * columns * cells(bins) * leaves / (1.0 + 2.0 * leaves / n);
            Cost {
                fixed: 35.0 * n * d,
                stage: 5800.0 + n * (5.0 + 4.0 * scores) + counting + scanning,
                row: 8.0 * d,
                row_stage: 0.5 + 0.3 * scores,
                stage_bytes: leaves * (4.0 * scores + 2.0),
            }
        }
        Learner::Net { width, layers, frequencies, .. } => {
            let width = width as f64;
            let units = width * layers as f64;
            let embedded: usize =
                shape.categories.iter().map(|&count| if count > 12 { 8 } else { count }).sum();
            let numeric = shape.numeric_columns() as f64 + added;
            let periodic = if frequencies > 0 { numeric.min(32.0) } else { 0.0 };
            let waves = periodic * frequencies as f64;
            let weights = width * (embedded as f64 + numeric + 3.0 * periodic + units - width + scores);
            let batch = n.sqrt().clamp(32.0, 256.0);
            let training =
                weights * (0.061 + 0.64 / batch) + 0.047 * periodic * width + 2.7 * units + 1.6 * waves;
            let row = 0.025 * weights + 0.2 * units + 0.53 * waves + 6.0 * d + 13.0 * scores;
            Cost {
                fixed: 50.0 * n * d,
                stage: n * (training + d + 20.0 * scores + row / 7.0),
                row,
                ..Cost::default()
            }
        }
        Learner::Linear { .. } | Learner::Lasso { .. } => {
            let entries = shape.entries + added + shape.text_bytes;
            let solving = if shape.classes == 0 && !shape.is_sparse_and_wide() {
                let width = (shape.encoded_columns() as f64 + added).min(500.0 + d);
                n * (500.0 + 0.3 * width * width.min(n)) + 3.0 * width.min(n).powi(3)
            } else {
                25.0 * scores.powf(0.8) * (n * (10.0 + entries) + 20.0 * shape.encoded_columns() as f64)
            };
            Cost { fixed: 60.0 * n * entries + solving, row: entries * (20.0 + scores), ..Cost::default() }
        }
        Learner::Glm { .. } => {
            // About six Gram matrices, in which a category is one entry; or else some hundred passes of L-BFGS.
            let entries = shape.entries + shape.text_bytes;
            let width = shape.encoded_columns() as f64;
            let solving = if width > 2000.0 || shape.text_bytes > 0.0 {
                150.0 * (n * (10.0 + 2.0 * entries) + 40.0 * width)
            } else {
                let pairs = 0.6 * shape.categories.len() as f64 * entries + 0.04 * entries * entries;
                6.0 * (n * (20.0 + 3.0 * entries + pairs) + 10.0 * width * width + 0.02 * width.powi(3))
            };
            Cost { fixed: 30.0 * n * entries + solving, row: 20.0 * entries, ..Cost::default() }
        }
        Learner::Forest { trees } => {
            let drawn = if shape.classes == 0 { 0.5 * d } else { d.sqrt() };
            let depth = n.max(2.0).log2();
            let fixed = trees as f64 * n * (depth * (12.0 + 4.0 * drawn) + 10.0 * scores);
            Cost { fixed, row: trees as f64 * (6.0 * depth + scores), ..Cost::default() }
        }
        Learner::Kernel { .. } => {
            let pair = 4.0 + 0.15 * (shape.encoded_columns() as f64 + added);
            let solving = if shape.classes == 0 {
                0.02 * n.powi(3)
            } else {
                4.0 * n * n * pair + 1e5 * scores * scores
            };
            Cost { fixed: n * n * pair + solving, row: 0.5 * n * pair, ..Cost::default() }
        }
    };
    let reading = shape.text_bytes * if matches!(learner, Learner::Linear { .. }) { 100.0 } else { 300.0 };
    Cost {
        fixed: NANOSECOND * (2e5 + 5000.0 * d + own.fixed + n * (preparing + reading)),
        stage: NANOSECOND * own.stage,
        row: NANOSECOND * (own.row + 0.1 * preparing + 0.3 * reading),
        row_stage: NANOSECOND * own.row_stage,
        stage_bytes: own.stage_bytes,
    }
}
