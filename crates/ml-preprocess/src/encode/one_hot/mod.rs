//! Categories as indicator columns.

mod encoding;
mod independence;
mod model;
mod partitioned;
mod shrinkage;

use encoding::Encoding;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Fit, Result, Schema};
pub use model::OneHotModel;

use crate::step::{admit, any_table, category_weights};

/// Replaces each categorical column by a 0/1 column, `name=category`, for every category in the training rows.
///
/// Rare categories can be pooled in a column `name=(other)`. An unseen category joins that pool if there is one, and is
/// otherwise 0 throughout. A missing value is missing in all of them. Numbers and free text pass through. Sparse features stay sparse.
///
/// ```
/// use ml_preprocess::{OneHot, prelude::*};
///
/// let train = Table::new().with_categorical("sky", ["rain", "sun", "sun", "hail"])?;
/// let new = Table::new().with_categorical("sky", ["sun", "fog"])?;
/// let model = OneHot::new().min_count(2).fit(&Roles::new().apply(&train)?)?;
/// assert!(model.output_schema().names().eq(["sky=sun", "sky=(other)"]));
/// assert_eq!(model.transform(new.features())?.to_matrix(), Matrix::identity(2));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct OneHot {
    /// Pool the categories that have fewer rows than this, whatever their weights.
    #[setting(default = 0)]
    min_count: usize,
    /// Pool the rarest categories, so that a column becomes at most this many, the pool included. `none` is no limit.
    ///
    /// Of equally rare categories the later is pooled.
    #[setting(range = at_least(2))]
    max_categories: Option<usize>,
    /// Whether to leave out each column's first category, so that the indicators and an intercept are not collinear.
    #[setting(default = false)]
    drop_first: bool,
    /// As `drop_first`, but only in the columns that would have two indicators.
    #[setting(default = false)]
    drop_binary: bool,
    /// As `drop_first`, and also leave out every indicator that the columns before it determine.
    ///
    /// An unpenalised linear model then has standard errors. Zeros stand for the first category, so an unseen one gets
    /// each indicator's training mean.
    #[setting(default = false)]
    independent: bool,
    /// For a real target, lower the indicators of a column with more categories than this, as far as their effects
    /// are noise. `none` is never.
    ///
    /// They go from 1 to τ / σ, though not below 0.1. τ is the deviation of the categories' effects and σ that of the
    /// noise, in a linear model of all the columns. A ridge penalty of 1 then shrinks each effect as a random-effects
    /// model does.
    shrink_above: Option<usize>,
    /// Whether to write sparse features, whose size does not grow with the number of categories.
    #[setting(default = false)]
    sparse: bool,
}

impl OneHot {
    /// A dense column for every category.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out of the `encodings` what the settings say to. `weights` are those of each one's categories.
    fn model(
        &self,
        input: Schema,
        mut encodings: Vec<Encoding>,
        weights: &[Vec<f64>],
        omit_dependent: impl FnOnce(&mut [Encoding]) -> Result<()>,
    ) -> Result<OneHotModel> {
        // A learner needs a column, so a table of nothing but single categories keeps them.
        let has_contrast = encodings.len() < input.n_columns() || encodings.iter().any(|own| own.width() > 1);
        let drops_all = self.drop_first || (self.independent && has_contrast);
        for encoding in &mut encodings {
            if drops_all || (self.drop_binary && encoding.width() == 2) {
                encoding.omit(|position| position == 0);
            }
        }
        if self.independent && has_contrast {
            omit_dependent(&mut encodings)?;
            encodings
                .iter_mut()
                .zip(weights)
                .for_each(|(encoding, weights)| encoding.average_unseen(weights));
        }
        OneHotModel::new(input, encodings, self.sparse)
    }

    /// From the number of rows and the weight of each category.
    fn encoding(&self, counts: &[f64], weights: &[f64]) -> Encoding {
        let mut kept: Vec<usize> = (0..counts.len()).filter(|&k| counts[k] > 0.0).collect();
        let seen = kept.len();
        kept.retain(|&k| counts[k] >= self.min_count as f64);
        if let Some(limit) =
            self.max_categories.filter(|&limit| kept.len() + usize::from(kept.len() < seen) > limit)
        {
            kept.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
            kept.truncate(limit - 1);
            kept.sort_unstable();
        }
        let pooled = kept.len() < seen;
        Encoding { kept, omitted: Vec::new(), pooled, height: 1.0, unseen: Vec::new() }
    }
}

impl Fit for OneHot {
    type Model = OneHotModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OneHotModel> {
        self.check_ranges()?;
        let data = admit("one-hot", self, data)?;
        let input = data.features().schema().clone();
        let unweighted = data.clone().without_weights();
        let weights: Vec<Vec<f64>> =
            input.categorical_columns().map(|j| category_weights(&data, j)).collect();
        let columns = input.categorical_columns().zip(&weights);
        let mut encodings: Vec<Encoding> =
            columns.map(|(j, weights)| self.encoding(&category_weights(&unweighted, j), weights)).collect();
        if let Some(limit) = self.shrink_above {
            shrinkage::set_heights(&mut encodings, limit, || {
                Ok(shrinkage::variance_ratios(&data).unwrap_or_default())
            })?;
        }
        let omit_dependent =
            |encodings: &mut [Encoding]| independence::omit_dependent(data.features(), encodings);
        let model = self.model(input, encodings, &weights, omit_dependent)?;
        model.reserve_output(data.n_rows(), context)?;
        Ok(model)
    }

    fn capabilities(&self) -> Capabilities {
        // These two settings read every column in full.
        let sparse = !self.independent && self.shrink_above.is_none();
        any_table().sparse(sparse).text(true).encodes_categories(true)
    }
}
