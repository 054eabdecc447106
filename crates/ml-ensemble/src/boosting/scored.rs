//! The rows of a fit with their scores and derivatives, whole, by score and by run of rows.

/// Sums are taken over runs of this many rows and then in order, so their bits do not depend on the threads.
pub(super) const CHUNK: usize = 1024;

/// Rows with their current scores, and the derivatives there. The last three have a vector for each score.
pub(super) struct Scored {
    /// Real values, or positions among the classes that training has.
    pub(super) y: Vec<f64>,
    pub(super) weights: Vec<f64>,
    pub(super) scores: Vec<Vec<f64>>,
    pub(super) gradients: Vec<Vec<f64>>,
    pub(super) hessians: Vec<Vec<f64>>,
}

/// All the rows, with one of their scores.
pub(super) struct OneScore<'a> {
    pub(super) y: &'a [f64],
    pub(super) weights: &'a [f64],
    pub(super) scores: &'a mut [f64],
    pub(super) gradients: &'a [f64],
    pub(super) hessians: &'a [f64],
}

/// A run of the rows, with all their scores.
pub(super) struct Part<'a> {
    pub(super) y: &'a [f64],
    pub(super) weights: &'a [f64],
    pub(super) scores: Vec<&'a [f64]>,
    pub(super) gradients: Vec<&'a mut [f64]>,
    pub(super) hessians: Vec<&'a mut [f64]>,
}

impl Scored {
    pub(super) fn new(y: Vec<f64>, weights: Vec<f64>, baseline: &[f64]) -> Self {
        let scores: Vec<Vec<f64>> = baseline.iter().map(|&score| vec![score; y.len()]).collect();
        Self { y, weights, gradients: scores.clone(), hessians: scores.clone(), scores }
    }

    /// The same with any `offsets` added to the first score.
    pub(super) fn with_offsets(mut self, offsets: Option<&[f64]>) -> Self {
        self.scores[0]
            .iter_mut()
            .zip(offsets.unwrap_or_default())
            .for_each(|(score, offset)| *score += offset);
        self
    }

    pub(super) fn each_score(&mut self) -> impl Iterator<Item = OneScore<'_>> {
        let Self { y, weights, scores, gradients, hessians } = self;
        let y = y.as_slice();
        let weights = weights.as_slice();
        let each = scores.iter_mut().zip(&*gradients).zip(&*hessians);
        each.map(move |((scores, gradients), hessians)| OneScore { y, weights, scores, gradients, hessians })
    }

    /// Runs of `length` rows.
    pub(super) fn parts(&mut self, length: usize) -> Vec<Part<'_>> {
        let part = |(y, weights)| Part {
            y,
            weights,
            scores: Vec::new(),
            gradients: Vec::new(),
            hessians: Vec::new(),
        };
        let mut parts = Vec::from_iter(self.y.chunks(length).zip(self.weights.chunks(length)).map(part));
        for ((scores, gradients), hessians) in
            self.scores.iter().zip(&mut self.gradients).zip(&mut self.hessians)
        {
            let runs =
                scores.chunks(length).zip(gradients.chunks_mut(length)).zip(hessians.chunks_mut(length));
            for (part, ((scores, gradients), hessians)) in parts.iter_mut().zip(runs) {
                part.scores.push(scores);
                part.gradients.push(gradients);
                part.hessians.push(hessians);
            }
        }
        parts
    }
}
