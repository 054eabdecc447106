//! Combinators that have no spec. They are fitted in Rust, and their files load like any other.

use ml_core::OneVsRestModel;
use ml_eval::{BinaryRelevanceModel, LabelPowersetModel};

use super::committees::roster;
use crate::AnyModel;
use crate::description::{Describe, Description};
use crate::entry::Loader;
use crate::erased::load_predictor;

pub(super) const LOADERS: &[Loader] = &[
    ("one-vs-rest", load_predictor::<OneVsRestModel<AnyModel>>),
    ("binary-relevance", load_predictor::<BinaryRelevanceModel<AnyModel>>),
    ("label-powerset", load_predictor::<LabelPowersetModel<AnyModel>>),
];

impl Describe for OneVsRestModel<AnyModel> {
    fn describe(&self) -> Description {
        let (text, facts) = roster(self.members(), &[]);
        Description::new(text, facts)
    }
}

impl Describe for BinaryRelevanceModel<AnyModel> {
    fn describe(&self) -> Description {
        let (text, facts) = roster(&Vec::from_iter(self.members().flatten().cloned()), &[]);
        Description::new(text, facts)
    }
}

impl Describe for LabelPowersetModel<AnyModel> {
    fn describe(&self) -> Description {
        self.inner().describe()
    }
}
