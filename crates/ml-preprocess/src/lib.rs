//! Summaries of a table, and steps that prepare it for a learner.
//!
//! - Looking: [`Summary`], [`Correlations`], [`duplicate_rows`].
//! - Cleaning: [`Impute`], [`LearnedImpute`], [`Clip`], [`DropDuplicates`].
//! - Transforming: [`Standardize`], [`MinMax`], [`RobustScale`], [`Bins`], [`OneHot`], [`Ordinal`], [`OnColumns`].
//! - Making features: [`TargetEncode`], [`CountEncode`], [`Cross`], [`Arithmetic`], [`Terms`].
//! - Reducing: [`SelectByVariance`], [`SelectByInformation`], [`Pca`].
//! - Text and dates: [`Tfidf`], [`DateParts`].
//!
//! A step is a learner whose model is a [`Transform`](ml_core::Transform). Join steps with
//! [`then`](ml_core::Fit::then), and they are fitted on the training rows alone.
//!
//! ```
//! use ml_preprocess::{Impute, OneHot, Standardize, prelude::*};
//!
//! let table = Table::new()
//!     .with_numeric("mass", [1.0, f64::NAN, 3.0])?
//!     .with_categorical("sex", [Some("f"), Some("m"), None])?;
//! let steps = Impute::median().then(Standardize::new()).then(OneHot::new());
//! let model = steps.fit(&Roles::new().apply(&table)?)?;
//! assert!(model.output_schema().names().eq(["mass", "sex=f", "sex=m"]));
//! assert_eq!(model.transform(table.features())?.to_matrix().row(1), [0.0, 0.0, 1.0]);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod bins;
mod clip;
mod dates;
mod duplicates;
mod encode;
mod generated;
mod impute;
mod join;
mod levels;
mod on_columns;
mod order;
mod pca;
mod response;
mod scale;
mod select;
mod spec;
mod step;
mod summary;
mod terms;
mod text;

pub use bins::{BinOutput, Bins, BinsModel};
pub use clip::{Clip, ClipModel};
pub use dates::{DateParts, DatePartsModel};
pub use duplicates::{DropDuplicates, DropDuplicatesModel, duplicate_rows};
pub use encode::{
    CountEncode, CountEncodeModel, OneHot, OneHotModel, Ordinal, OrdinalModel, TargetEncode,
    TargetEncodeModel,
};
pub use generated::{Arithmetic, ArithmeticModel, Cross, CrossModel};
pub use impute::{Impute, ImputeModel, LearnedImpute, LearnedImputeModel};
pub use ml_core::{self, prelude};
pub use on_columns::{OnColumns, OnColumnsModel};
pub use pca::{Pca, PcaModel};
pub use scale::{MinMax, RobustScale, ScalerModel, Standardize, StandardizeModel};
pub use select::{SelectByInformation, SelectByVariance, SelectionModel};
pub use summary::{BoxPlot, Correlations, Summary};
pub use terms::{Terms, TermsModel};
pub use text::{Tfidf, TfidfModel};

/// For the catalogue. No promise of stability covers it.
#[doc(hidden)]
pub mod internal {
    pub use crate::spec::{CheckKeys, Checked};
}
