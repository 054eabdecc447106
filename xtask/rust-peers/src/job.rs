//! One method's data and settings, and the clock around it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use serde_json::{Value, json};

use crate::data::Table;

pub type Outcome<T = Value> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// No further run starts after this long.
const ENOUGH: Duration = Duration::from_secs(2);

pub struct Job {
    pub train: Table,
    pub test: Table,
    settings: Value,
    limit: Duration,
}

impl Job {
    pub fn new(train: Table, test: Table, settings: &str, limit: f64) -> Outcome<Self> {
        let (settings, limit) = (serde_json::from_str(settings)?, Duration::try_from_secs_f64(limit)?);
        Ok(Self { train, test, settings, limit })
    }

    pub fn flag(&self, key: &str) -> bool {
        self.settings[key] == true
    }

    pub fn number(&self, key: &str) -> Outcome<f64> {
        self.settings[key].as_f64().ok_or_else(|| format!("the settings lack the number {key}").into())
    }

    pub fn count(&self, key: &str) -> Outcome<usize> {
        Ok(self.number(key)? as usize)
    }

    /// The best seconds of up to three runs, and the score, which is taken off the clock.
    pub fn time<M, P>(
        &self,
        fit: impl Fn() -> Outcome<M>,
        predict: impl Fn(&M) -> Outcome<P>,
        score: impl Fn(&M, P) -> Outcome<f64>,
    ) -> Outcome {
        let (start, mut best, mut quality) = (Instant::now(), [f64::INFINITY; 3], f64::NAN);
        for _ in 0..3 {
            let (model, fitting) = self.within_limit(&fit, None)?;
            let (guesses, predicting) = self.within_limit(|| predict(&model), Some(fitting))?;
            for (best, seconds) in best.iter_mut().zip([fitting, predicting, fitting + predicting]) {
                *best = best.min(seconds);
            }
            quality = score(&model, guesses)?;
            if start.elapsed() > ENOUGH {
                break;
            }
        }
        if !quality.is_finite() {
            return Err("the score is not a number".into());
        }
        Ok(json!({ "fit": best[0], "predict": best[1], "total": best[2], "score": quality }))
    }

    /// Times one phase. If it passes the limit, prints that with the seconds of a finished fit, and ends the process.
    fn within_limit<T>(&self, phase: impl Fn() -> Outcome<T>, fit: Option<f64>) -> Outcome<(T, f64)> {
        let ((_running, ended), limit) = (mpsc::channel::<()>(), self.limit);
        thread::spawn(move || {
            if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                println!("{}", json!({ "stopped": limit.as_secs_f64(), "fit": fit }));
                process::exit(0);
            }
        });
        let start = Instant::now();
        Ok((phase()?, start.elapsed().as_secs_f64()))
    }
}
