//! The components of rows that are spread over partitions.

use ml_core::linalg::Moments;
use ml_core::{Context, Matrix, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, require};

use super::axes::{Centred, Rows, stacked};
use super::{Pca, PcaModel, Size};

struct Remote<'a, 'e> {
    partitions: &'a Partitions<'e>,
    moments: &'a [Moments],
    total_weight: f64,
}

impl Rows for Remote<'_, '_> {
    fn covariance(&self) -> Result<Matrix> {
        let d = self.moments.len();
        Matrix::new(d, d, self.partitions.sum(&(self.moments, self.total_weight, false), d * d)?)
    }

    fn root(&self) -> Result<Matrix> {
        let d = self.moments.len();
        let roots: Vec<Matrix> = self.partitions.ask(&(self.moments, self.total_weight, true))?;
        let suits = |root: &Matrix| root.n_rows() > 0 && root.n_columns() == d && root.is_finite();
        require(!roots.is_empty() && roots.iter().all(suits), "a factor does not suit the columns")?;
        Ok(roots.into_iter().fold(Matrix::zeros(0, d), stacked))
    }
}

impl FitPartitions for Pca {
    fn fit_partitions(&self, partitions: &Partitions<'_>, context: &Context<'_>) -> Result<PcaModel> {
        let outline = self.admit(partitions.outline())?;
        let summary = partitions.summary()?;
        let size = Size { n_rows: summary.n_rows, weight: summary.weight, observation: summary.least_weight };
        let _memory = self.reserve(size.n_rows, outline.n_columns(), context)?;
        let remote = Remote { partitions, moments: &summary.columns, total_weight: summary.weight };
        self.solve(&outline, size, &summary.columns, Some(&remote))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (moments, total_weight, wants_root): (Vec<Moments>, f64, bool) = request.read()?;
        let rows = local.rows()?;
        require(moments.len() == rows.n_columns(), "the moments do not suit the columns")?;
        let centred = Centred::new(rows, &moments, total_weight);
        if wants_root { State::of(&centred.root()?) } else { State::of(&centred.covariance()?.into_vec()) }
    }
}
