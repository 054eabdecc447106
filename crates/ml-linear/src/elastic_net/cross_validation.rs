//! Choosing alpha along the path.

use ml_core::linalg::argmax;
use ml_core::split::{KFold, Splitter};
use ml_core::{Capabilities, Context, Dataset, Fit, Result, parallel, validate};

use super::{ElasticNet, ElasticNetModel};

/// A lasso or elastic net with the alpha of least cross-validated squared error, the largest on a tie.
///
/// Made by [`Lasso::cross_validated`](super::Lasso::cross_validated) or [`ElasticNet::cross_validated`]. Each fold follows
/// the whole path with warm starts, the folds in parallel and shuffled by the context's seed.
///
/// ```
/// use ml_linear::{Lasso, prelude::*};
///
/// let data = ml_core::generate::linear(200, &[3.0, 0.0, 0.0, -2.0], 0.0, 0.5, 0)?;
/// let model = Lasso::new().cross_validated().fit(&data)?;
/// assert!(model.alpha() < 0.1 && (model.coefficients()[0] - 3.0).abs() < 0.2);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ElasticNetCv {
    net: ElasticNet,
    folds: usize,
    n_alphas: usize,
    alphas: Option<Vec<f64>>,
}

impl ElasticNetCv {
    pub(super) fn new(net: ElasticNet) -> Self {
        Self { net, folds: 5, n_alphas: 100, alphas: None }
    }

    ml_core::setters! {
        /// The number of folds (default 5).
        folds: usize;
        /// The number of candidates, spaced as in [`ElasticNet::alphas`] (default 100).
        n_alphas: usize;
    }

    /// Candidates of your own.
    #[must_use]
    pub fn alphas(self, alphas: impl Into<Vec<f64>>) -> Self {
        Self { alphas: Some(alphas.into()), ..self }
    }

    /// Each candidate alpha, falling, with its mean squared error over all held-out rows.
    pub fn errors(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Vec<(f64, f64)>> {
        let data = self.net.admit(data)?;
        let mut alphas = self.alphas.clone().map_or_else(|| self.net.alphas(&data, self.n_alphas), Ok)?;
        validate::at_least("alphas", alphas.len(), 1)?;
        alphas.iter().try_for_each(|&alpha| validate::positive("alphas", alpha))?;
        alphas.sort_by(|a, b| b.total_cmp(a));
        data.features().require_finite(self.net.name())?;
        let splits = KFold::new(self.folds).seed(context.seed()).splits(&data)?;
        let by_fold = parallel::try_map(splits.len(), |fold| {
            let ((train, test), mut squares) = (splits[fold].apply(&data)?, Vec::new());
            self.net.follow_path(&train, &alphas, context, &mut |model| {
                let predicted = model.map.apply(test.features(), self.net.name())?;
                let errors = predicted.as_slice().iter().zip(test.values()?).map(|(p, y)| (p - y).powi(2));
                squares.push(
                    errors
                        .enumerate()
                        .map(|(i, square)| square * test.weights().map_or(1.0, |w| w[i]))
                        .sum::<f64>(),
                );
                Ok(())
            })?;
            Ok(squares)
        })?;
        let total = data.total_weight();
        Ok(alphas
            .iter()
            .enumerate()
            .map(|(k, &alpha)| (alpha, by_fold.iter().map(|fold| fold[k]).sum::<f64>() / total))
            .collect())
    }
}

impl Fit for ElasticNetCv {
    type Model = ElasticNetModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<ElasticNetModel> {
        let (alphas, merits): (Vec<f64>, Vec<f64>) =
            self.errors(data, context)?.into_iter().map(|(alpha, error)| (alpha, -error)).unzip();
        self.net.end_of_path(data, &[alphas[argmax(&merits)]], context)
    }

    fn capabilities(&self) -> Capabilities {
        self.net.capabilities()
    }
}
