//! Giving a learner what it needs.

use ml_core::{Capabilities, Features};
use ml_preprocess::{Impute, OneHot, Standardize};

use crate::erased::Learner;

/// The most indicator columns that one categorical column becomes.
pub(crate) const MOST_INDICATORS: usize = 50;

/// The steps that make `x` fit for a learner with these `needs`.
///
/// Gaps are filled even if `x` has none, since new rows may. Scaling comes before encoding, so that indicators stay
/// 0 and 1. Sparse features are left as they are.
pub(crate) fn steps(needs: &Capabilities, x: &Features) -> Vec<Learner> {
    let encode = !needs.categories && x.schema().categorical_columns().next().is_some();
    let wanted = [
        (!needs.gaps, Learner::step(Impute::median())),
        (needs.wants_scaling, Learner::step(Standardize::new())),
        (encode, Learner::step(OneHot::new().max_categories(MOST_INDICATORS))),
    ];
    wanted.into_iter().filter_map(|(wanted, step)| (wanted && !x.is_sparse()).then_some(step)).collect()
}
