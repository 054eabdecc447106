//! Choosing, from a model's structure, how each of its parts is explained.

use std::cell::Cell;

use ml_core::structure::{Link, Offset, Structure};
use ml_core::{Context, Predict, Result};

use crate::frame::Frame;
use crate::part::{Part, Wanted};
use crate::sampling::{self, Effort};
use crate::{Method, Scores, linear, trees};

pub(crate) struct Planner {
    seed: u64,
    /// The pairs of orders for a model that is sampled whole.
    pairs: usize,
    /// Each part that is sampled draws from a stream of its own, so that their errors are independent.
    n_sampled: Cell<usize>,
}

impl Planner {
    pub(crate) fn new(seed: u64, pairs: usize) -> Self {
        Self { seed, pairs, n_sampled: Cell::new(0) }
    }

    pub(crate) fn plan<'m>(&self, model: &'m dyn Predict, frame: &Frame, wanted: Wanted) -> Result<Part<'m>> {
        match self.by_structure(model, frame, wanted, 1.0)? {
            Some(part) => Ok(part),
            None => self.by_sampling(model, frame, wanted, 1.0),
        }
    }

    /// `None` if no part of `model` can be explained exactly. `weight` is its fraction of the whole model.
    pub(crate) fn by_structure<'m>(
        &self,
        model: &'m dyn Predict,
        frame: &Frame,
        wanted: Wanted,
        weight: f64,
    ) -> Result<Option<Part<'m>>> {
        let mut frame = frame.aligned(model.schema())?;
        let output = model.output();
        let structure = model.structure();
        let link = match &structure {
            Structure::Linear(_) | Structure::Trees(_) => structure.link(),
            _ => None,
        };
        let scores = link.as_ref().and_then(|link| Scores::of_link(link, output));
        if let (Some(Link::Logit(present) | Link::Margin(present)), Some(_)) = (&link, &scores)
            && let [only] = present[..]
        {
            return Ok(Part::certain(output, only, frame.n_inputs).converted(wanted));
        }
        let part = match (structure, scores) {
            (Structure::Chain(steps, last), _) => {
                for &step in &steps {
                    let Some(next) = frame.through(step)? else { return Ok(None) };
                    frame = next;
                }
                return Ok(self.by_structure(last, &frame, wanted, weight)?.map(|part| part.after(steps)));
            }
            (Structure::Trees(trees), Some(scores)) if wanted == Wanted::Votes => {
                let is_one_tree = trees.count == 1 && trees.link == Link::Identity;
                return is_one_tree.then(|| trees::part(trees::voting(trees), scores, &frame)).transpose();
            }
            _ if wanted == Wanted::Votes => None,
            (Structure::Trees(trees), Some(scores)) => Some(trees::part(trees, scores, &frame)?),
            (Structure::Linear(own), Some(scores)) => Some(linear::part(own, scores, &frame)?),
            (Structure::Wrapper(inner), _) => return self.by_structure(inner, &frame, wanted, weight),
            (Structure::Ensemble(ensemble), _) => self.ensemble(ensemble, output, &frame, weight)?,
            (Structure::Offset(offset), _) => self.offset(offset, &frame, weight)?,
            _ => None,
        };
        Ok(part.and_then(|part| part.converted(wanted)))
    }

    /// The steps that keep the inputs apart run once, and the rest of the model for every coalition.
    pub(crate) fn by_sampling<'m>(
        &self,
        mut model: &'m dyn Predict,
        frame: &Frame,
        wanted: Wanted,
        weight: f64,
    ) -> Result<Part<'m>> {
        let mut frame = frame.aligned(model.schema())?;
        let mut steps = Vec::new();
        while let Structure::Chain(more, last) = model.structure() {
            steps.extend(more);
            model = last;
        }
        let mut n_once = 0;
        for &step in &steps {
            let Some(next) = frame.through(step)?.filter(|next| !next.has_shared_columns()) else { break };
            frame = next;
            n_once += 1;
        }
        let rest = steps.split_off(n_once);
        let stream = self.n_sampled.replace(self.n_sampled.get() + 1);
        let rng = Context::new().with_seed(self.seed).rng(stream as u64 + 1);
        let effort = Effort { pairs: self.pairs, weight };
        Ok(sampling::part(rest, model, &frame, wanted, effort, rng)?.after(steps))
    }

    /// The offset is measured from its mean in the background, or else from 0.
    fn offset<'m>(&self, offset: Offset<'m>, frame: &Frame, weight: f64) -> Result<Option<Part<'m>>> {
        let Offset { base, column, is_logged } = offset;
        if base.structure().link().is_none() || column >= frame.schema.n_columns() {
            return Ok(None);
        }
        let part = self.by_structure(base, frame, Wanted::Any, weight)?;
        let Some(part) = part.filter(|part| part.legend.scores.count() == 1) else { return Ok(None) };
        let term = move |value: f64| if is_logged { value.ln() } else { value };
        let centre = frame.background().map_or(0.0, |rows| {
            rows.column(column).iter().map(|&value| term(value) / rows.n_rows() as f64).sum()
        });
        let players = frame.players();
        let schema = frame.schema.clone();
        let scores = part.legend.scores.clone();
        Ok(Some(part.then(scores, Method::Exact, move |values, x| {
            let x = schema.align(x)?;
            values.base[0] += centre;
            for (input, share) in players.shares(players.of_column[column]) {
                for (value, &cell) in values.column_mut(0, input).iter_mut().zip(x.column(column).iter()) {
                    *value += share * (term(cell) - centre);
                }
            }
            Ok(())
        })))
    }
}
