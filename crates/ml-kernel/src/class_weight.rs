//! The cost of a margin violation, class by class.

use ml_core::text::quoted;
use ml_core::{Error, Label, Result, validate};

use crate::training::Training;

/// A factor on `c` for the rows of each class.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeight {
    /// 1 for every class.
    #[default]
    Uniform,
    /// Total weight / (classes × the weight of the class), so that every class counts the same.
    Balanced,
    /// See [`ClassWeight::given`].
    Given(Vec<(Label, f64)>),
}

impl ClassWeight {
    /// These factors above 0, and 1 for the classes not named.
    pub fn given<L: Into<Label>>(factors: impl IntoIterator<Item = (L, f64)>) -> Self {
        Self::Given(factors.into_iter().map(|(label, factor)| (label.into(), factor)).collect())
    }
}

/// What a classifier is to separate.
pub(crate) struct Classified {
    /// The codes of the classes that have rows; at least two.
    pub(crate) present: Vec<u32>,
    /// `c` × row weight × class weight, for each training row.
    pub(crate) costs: Vec<f64>,
}

impl Classified {
    pub(crate) fn new(who: &str, training: &Training, c: f64, class_weight: &ClassWeight) -> Result<Self> {
        let labels = training.target.labels()?;
        let totals = labels.class_totals(Some(&training.weights));
        let present: Vec<u32> =
            (0..).zip(&totals).filter(|(_, total)| **total > 0.0).map(|(code, _)| code).collect();
        let mut factors = vec![1.0; totals.len()];
        match class_weight {
            ClassWeight::Uniform => {}
            ClassWeight::Balanced => {
                let share = totals.iter().sum::<f64>() / present.len() as f64;
                factors = totals.iter().map(|total| share / total).collect();
            }
            ClassWeight::Given(given) => {
                for (label, factor) in given {
                    validate::positive("class_weight", *factor)?;
                    factors[labels.classes().require(label).map_err(|e| e.at("setting `class_weight`"))?
                        as usize] = *factor;
                }
            }
        }
        if present.len() < 2 {
            let class = quoted(&labels.get(0).to_string());
            return Err(Error::data(format!(
                "every row has class {class}; {who} needs rows of at least two classes"
            )));
        }
        let weights =
            labels.codes().iter().zip(&training.weights).map(|(&code, w)| w * factors[code as usize]);
        Ok(Self { present, costs: costs(c, weights)? })
    }
}

/// `c` times each weight. An infinite `c` is a hard margin.
pub(crate) fn costs(c: f64, weights: impl Iterator<Item = f64>) -> Result<Vec<f64>> {
    let costs: Vec<f64> = weights.map(|weight| c * weight).collect();
    if costs.iter().all(|&cost| cost > 0.0 && (cost.is_finite() || c.is_infinite())) {
        Ok(costs)
    } else {
        Err(Error::numerical("`c` times a weight is out of range; bring `c` and the weights nearer to 1"))
    }
}
