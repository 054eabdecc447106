//! Giving a learner what it needs.

use std::cmp::Reverse;

use ml_core::{Capabilities, Context, Dataset, Features, Fit, Result};
use ml_preprocess::{Impute, OneHot, OneHotModel, Standardize};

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
        (encode, Learner::step(FrequentOneHot)),
    ];
    wanted.into_iter().filter_map(|(wanted, step)| (wanted && !x.is_sparse()).then_some(step)).collect()
}

/// [`OneHot`] for the most frequent categories, the earlier on a tie. The others are 0 throughout, like unseen ones.
struct FrequentOneHot;

impl Fit for FrequentOneHot {
    type Model = OneHotModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OneHotModel> {
        let (x, schema) = (data.features(), data.features().schema());
        let without_rare = |j: usize| {
            let Some(count) =
                schema.categories(j).map(<[String]>::len).filter(|&count| count > MOST_INDICATORS)
            else {
                return x.shared_column(j);
            };
            let (codes, mut totals) = (x.column(j), vec![0.0; count + 1]);
            for (i, &code) in codes.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
                totals[code as usize] += data.weights().map_or(1.0, |weights| weights[i]);
            }
            // The bits of numbers that are not negative sort as the numbers do.
            let mut order: Vec<usize> = (0..count).collect();
            order.sort_by_key(|&k| Reverse(totals[k].to_bits()));
            order[MOST_INDICATORS..].iter().for_each(|&k| totals[k] = 0.0);
            codes
                .iter()
                .map(|&code| if totals[code as usize] > 0.0 { code } else { f64::NAN })
                .collect::<Vec<_>>()
                .into()
        };
        let masked = Features::from_columns(x.n_rows(), (0..x.n_columns()).map(without_rare))?;
        OneHot::new().fit_with(&data.with_features(masked.with_schema(schema.clone())?)?, context)
    }

    fn capabilities(&self) -> Capabilities {
        OneHot::new().capabilities()
    }
}
