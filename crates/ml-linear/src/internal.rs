//! What only the other `ml` crates need: the families, and the specs whose keys are not the settings of one learner.

use ml_core::Result;
use ml_core::settings::{Choice, IntoLearner, Settings};

use crate::basis::radial::DEFAULT_CENTERS;
use crate::{Centers, Keep, Perceptron, RadialBasis};

/// The losses that gradient boosting shares with generalised linear models.
pub mod family {
    pub use crate::family::Response;
    pub use crate::family::terms::{Terms, binomial, gamma, gaussian, negative_binomial, poisson, tweedie};
    pub use crate::glm::{Constant, Question, best_constant, best_constant_of_partitions};
}

/// The keys of `pocket`.
#[derive(Clone, Debug, Settings)]
#[settings(no_setters)]
pub struct PocketSpec {
    /// Whether new weights must also make fewer errors, besides a longer run.
    #[setting(default = true)]
    ratchet: bool,
    #[setting(flatten)]
    perceptron: Perceptron,
}

impl IntoLearner for PocketSpec {
    type Learner = Perceptron;

    fn into_learner(self) -> Result<Perceptron> {
        Ok(self.perceptron.keep(if self.ratchet { Keep::Ratchet } else { Keep::LongestRun }))
    }
}

#[derive(Clone, Copy, Debug, Choice)]
enum Placement {
    #[choice(name = "kmeans")]
    KMeans,
    Grid,
}

/// The keys of `rbf`.
#[derive(Clone, Debug, Settings)]
#[settings(no_setters)]
pub struct RadialBasisSpec {
    /// The number of centres, or of grid points per column.
    #[setting(default = DEFAULT_CENTERS, range = at_least(1), search = log(5, 200))]
    centers: usize,
    /// Where the centres go: at those of k-means, or on a grid over the columns' ranges.
    #[setting(default = Placement::KMeans)]
    placement: Placement,
    #[setting(flatten)]
    basis: RadialBasis,
}

impl IntoLearner for RadialBasisSpec {
    type Learner = RadialBasis;

    fn into_learner(self) -> Result<RadialBasis> {
        Ok(self.basis.centers(match self.placement {
            Placement::KMeans => Centers::KMeans(self.centers),
            Placement::Grid => Centers::Grid(self.centers),
        }))
    }
}
