//! Exposures and offsets that are read from a column, in training and from new rows.

mod columns;
mod model;

pub use columns::OffsetColumns;
use ml_core::{BoxedFit, Capabilities, Context, Dataset, Error, Fit, Predict, Result, Schema};
pub use model::OffsetModel;

use crate::Link;

const NAME: &str = "offset";

/// Takes an exposure or an offset out of the columns, and fits any learner or pipeline with a link beside it.
///
/// The model reads the same column from new rows, and adds it to the score. So twice the exposure gives twice the prediction.
/// [`Glm`](crate::Glm) has an example. Unlike [`Dataset::with_offsets`], this works in cross-validation and ensembles.
#[derive(Clone, Debug, PartialEq)]
pub struct Offset<L> {
    inner: L,
    columns: OffsetColumns,
    link: Option<Link>,
}

impl<L> Offset<L> {
    /// `learner` with these `columns`.
    pub fn new(learner: L, columns: OffsetColumns) -> Self {
        Self { inner: learner, columns, link: None }
    }

    /// `learner`, whose link must be the logarithm, with the exposure in `column`.
    pub fn exposure(learner: L, column: &str) -> Self {
        Self::new(learner, OffsetColumns::new(Some(column), None))
    }

    /// `learner` with the offset in `column`.
    pub fn column(learner: L, column: &str) -> Self {
        Self::new(learner, OffsetColumns::new(None, Some(column)))
    }

    /// Names the link of a learner whose model's [structure](Predict::structure) does not show it.
    #[must_use]
    pub fn link(self, link: Link) -> Self {
        Self { link: Some(link), ..self }
    }
}

impl<L: Fit<Model: Predict + 'static>> Offset<L> {
    /// For rows that are not in one place: the model of the columns of `schema`, around the one that `fit` makes of the
    /// [other columns and the offsets](OffsetColumns::apply).
    pub fn fit_by(
        &self,
        schema: &Schema,
        fit: impl FnOnce() -> Result<L::Model>,
    ) -> Result<OffsetModel<L::Model>> {
        self.frame(schema)?.around(fit()?)
    }

    fn frame(&self, schema: &Schema) -> Result<model::Frame> {
        if !self.inner.capabilities().offsets {
            return Err(Error::unsupported(
                "this learner cannot take an offset or exposure; use `glm` or `gradient-boosting`, which have a link",
            ));
        }
        Ok(model::Frame { places: self.columns.places(schema)?, schema: schema.clone(), link: self.link })
    }

    /// The data and context for the learner, and what turns its model into this one's.
    fn prepare<'a, 'c>(
        &self,
        data: &Dataset<'a>,
        context: &Context<'c>,
    ) -> Result<(Dataset<'a>, Context<'c>, model::Frame)> {
        if data.offsets().is_some() {
            return Err(Error::unsupported(
                "the data have offsets already; give them as a column or as values, not both",
            ));
        }
        let schema = data.features().schema();
        let frame = self.frame(schema)?;
        let aligned =
            |rows: &Dataset<'c>| self.columns.apply(&rows.with_features(schema.align(rows.features())?)?);
        let validation =
            context.validation().map(aligned).transpose().map_err(|error| error.at("validation rows"))?;
        Ok((self.columns.apply(data)?, context.clone().with_validation(validation), frame))
    }
}

impl<L: Fit<Model: Predict + 'static>> Fit for Offset<L> {
    type Model = OffsetModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let (training, context, frame) = self.prepare(data, context)?;
        frame.around(self.inner.fit_with(&training, &context)?)
    }

    fn fit_in_stages(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Option<BoxedFit<Self::Model>>> {
        let (training, context, frame) = self.prepare(data, context)?;
        Ok(self
            .inner
            .fit_in_stages(&training, &context)?
            .map(|fit| fit.map(move |inner| frame.around(inner))))
    }

    fn capabilities(&self) -> Capabilities {
        self.inner.capabilities().offsets(false)
    }
}
