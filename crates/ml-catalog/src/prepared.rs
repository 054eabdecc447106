//! Putting a learner's offsets and automatic steps in their places.

use ml_core::{Dataset, Fit, Result, Transform};
use ml_linear::OffsetColumns;

use crate::entry::Placement;
use crate::erased::Learner;
use crate::offsets::behind_offsets;
use crate::pipeline::Pipeline;
use crate::{AnyLearner, preparation};

impl AnyLearner {
    /// The parts with any automatic steps among them, and `data` as the first takes it.
    pub(crate) fn prepared_for<'a>(&self, data: &Dataset<'a>) -> Result<(Vec<Learner>, Dataset<'a>)> {
        let parts = self.parts();
        let last = &parts[parts.len() - 1];
        if !self.offsets.is_empty() {
            let mut base = self.clone().with_offsets(OffsetColumns::default());
            if last.entry.placement != Placement::Inside {
                return Ok((vec![behind_offsets(base, &self.offsets)], data.clone()));
            }
            for (key, name) in [("exposure", &self.offsets.exposure), ("offset", &self.offsets.offset)] {
                if let Some(name) = name {
                    base = base.set(key, &format!("[{name}]"))?;
                }
            }
            return base.prepared_for(data);
        }
        if let Some(check) = last.entry.check_rows {
            check(last.given(), data)?;
        }
        let mut learners = self.learners();
        let data = self.with_named_text(data)?;
        let placement = parts[0].entry.placement;
        if !self.is_automatic() || placement == Placement::Inside {
            return Ok((learners, data));
        }
        let needs = Pipeline(&learners).capabilities();
        let data = preparation::stored_for(&needs, &data)?;
        match placement {
            Placement::AfterDates if learners.len() > 1 => {
                learners.splice(1..1, preparation::steps_after_dates(&needs, data.features()));
            }
            Placement::AfterOutput if learners.len() > 1 => {
                let output = Pipeline(&learners[..1]).fit(&data)?.transform(data.features())?;
                let needs = Pipeline(&learners[1..]).capabilities();
                learners.splice(1..1, preparation::steps(&needs, &output));
            }
            _ => {
                learners.splice(..0, preparation::steps(&needs, data.features()));
            }
        }
        Ok((learners, data))
    }

    /// `data`, with the categorical columns that a `tfidf` step names as text, so that the steps before it neither encode
    /// nor save them.
    fn with_named_text<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        let x = data.features();
        let is_named = |j: &usize| {
            self.parts()
                .iter()
                .any(|part| part.encodes_named_text() && part.names_column(&x.schema().name(*j)))
        };
        let named: Vec<usize> = x.schema().categorical_columns().filter(is_named).collect();
        if named.is_empty() { Ok(data.clone()) } else { data.with_features(x.with_text_columns(&named)?) }
    }
}
