//! How long a cross-validation will take, from fits on a few rows.

use std::time::{Duration, Instant};

use ml_core::rand::seq::SliceRandom;
use ml_core::split::Split;
use ml_core::{Context, Dataset, Fit, Predict};

use crate::AnyLearner;

const FEWEST_ROWS: usize = 256;

/// Fits and predicts on ever twice as many rows, up to a quarter of a fold or until that takes `patience`, and extends the
/// last doubling's growth, taken to lie between linear and quadratic. Zero if the folds are too small to tell.
pub(crate) fn forecast(
    learner: &AnyLearner,
    data: &Dataset<'_>,
    splits: &[Split],
    patience: Duration,
) -> Duration {
    let Some(split) = splits.first() else { return Duration::ZERO };
    let (mut train, context) = (split.train().to_vec(), Context::new());
    train.shuffle(&mut context.rng(0));
    let seconds = |halvings: u32| {
        let test = &split.test()[..(split.test().len() >> halvings).max(1).min(split.test().len())];
        let (few, test) =
            Split::new(train[..train.len() >> halvings].to_vec(), test.to_vec()).apply(data).ok()?;
        let start = Instant::now();
        learner.fit_with(&few, &context).ok()?.predict(test.features()).ok()?;
        Some(start.elapsed().as_secs_f64())
    };
    let (mut whole, mut before) = (0.0, None);
    for halvings in (2..=(train.len() / FEWEST_ROWS).max(1).ilog2()).rev() {
        // A failure on so few rows says nothing about the real folds.
        let Some(now) = seconds(halvings) else { continue };
        let growth = before.map_or(2.0, |before: f64| (now / before.max(1e-9)).clamp(2.0, 4.0));
        whole = now * growth.powi(halvings as i32) * splits.len() as f64;
        if now > patience.as_secs_f64() && (before.is_some() || now > 4.0 * patience.as_secs_f64()) {
            break;
        }
        before = Some(now);
    }
    Duration::try_from_secs_f64(whole).unwrap_or(Duration::MAX)
}
