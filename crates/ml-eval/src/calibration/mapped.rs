//! One classifier with its maps.

use ml_core::graph::{Answers, Values};
use ml_core::persist::require;
use ml_core::structure::{Ensemble, Member, Structure};
use ml_core::{
    Dataset, Error, Features, Labels, Matrix, Predict, Prediction, Probabilities, Result, parallel,
};

use super::evidence::Evidence;
use super::map::{Example, Map};
use super::{Calibration, graph};
use crate::metrics::rows::Rows;
use crate::wrapper::{classes_of, described_by_inner};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mapped<M> {
    pub(super) inner: M,
    pub(super) evidence: Evidence,
    /// One for each column of evidence.
    pub(super) maps: Vec<Map>,
}

impl<M: Predict> Mapped<M> {
    /// From `held_out` rows that `inner` has not seen.
    pub(super) fn fit(inner: M, method: Calibration, held_out: &Dataset) -> Result<Self> {
        let x = held_out.features();
        let scores = Evidence::suiting(&inner, x)?.read(&inner, x)?;
        Self::from_scores(inner, method, &scores, held_out)
    }

    pub(super) fn from_scores(
        inner: M,
        method: Calibration,
        scores: &Matrix,
        data: &Dataset,
    ) -> Result<Self> {
        let classes = classes_of(&inner)?;
        let truth: Labels = data.labels()?.recoded(classes)?;
        let rows = Rows::new(truth.n_rows(), scores.n_rows(), data.weights())?;
        require_numbers(scores, data.features())?;
        let maps = parallel::try_map(scores.n_columns(), |k| {
            let class = if classes.len() == 2 { 1 } else { k as u32 };
            let example = |(i, weight): (usize, f64)| Example {
                score: scores[(i, k)],
                positive: truth.codes()[i] == class,
                weight,
            };
            Map::fit(method, rows.iter().map(example).collect())
        })?;
        if !maps.iter().all(Map::is_sound) {
            return Err(Error::numerical("calibration overflowed on scores this large; rescale the columns"));
        }
        let evidence = Evidence::suiting(&inner, data.features())?;
        Ok(Self { inner, evidence, maps })
    }

    pub(super) fn loaded(inner: M, evidence: Evidence, maps: Vec<Map>) -> Result<Self> {
        let needed =
            inner.output().classes().map(|classes| if classes.len() == 2 { 1 } else { classes.len() });
        require(
            Some(maps.len()) == needed && maps.iter().all(Map::is_sound),
            "the maps do not suit the classes",
        )?;
        Ok(Self { inner, evidence, maps })
    }
}

fn require_numbers(scores: &Matrix, x: &Features) -> Result<()> {
    match scores.rows().position(|row| row.iter().any(|score| score.is_nan())) {
        None => Ok(()),
        Some(i) => Err(Error::numerical(format!(
            "the classifier's score for row {} is NaN; rescale the columns",
            x.source_row(i) + 1
        ))),
    }
}

impl<M: Predict> Predict for Mapped<M> {
    described_by_inner!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let evidence = self.evidence.graph(&self.inner.graph(x)?, self.output().width())?;
        Ok(graph::calibrated(evidence, &self.maps))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let classes = classes_of(self)?;
        let scores = self.evidence.read(&self.inner, x)?;
        require_numbers(&scores, x)?;
        let mut p = Matrix::zeros(scores.n_rows(), classes.len());
        for (i, scores) in scores.rows().enumerate() {
            let row = p.row_mut(i);
            if let [first, second] = row {
                *second = self.maps[0].apply(scores[0]);
                *first = 1.0 - *second;
                continue;
            }
            row.iter_mut().zip(&self.maps).zip(scores).for_each(|((p, map), &score)| *p = map.apply(score));
            if row.iter().all(|&p| p == 0.0) {
                row.iter_mut()
                    .zip(&self.maps)
                    .for_each(|(p, map)| *p = f64::from(*map != Map::Certain(false)));
            }
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|p| *p /= total);
        }
        Probabilities::new(classes.clone(), p)
    }

    fn structure(&self) -> Structure<'_> {
        let inner = Ensemble::sum([Member::new(&self.inner, 1.0)], self.evidence.summand());
        // Two classes have one map.
        let map_of = |class: usize| &self.maps[class.min(self.maps.len() - 1)];
        Structure::Ensemble(
            inner.mapped(move |class, answer| map_of(class).apply(self.evidence.of_answer(answer))),
        )
    }
}
