//! Naming the terms of an unpenalised fit that have no estimate.

use ml_core::linalg::max_abs;
use ml_core::{Schema, StopReason};

use super::effects::level_name;
use super::fit::Fitting;
use super::newton::Solution;
use super::separation::levels_at;
use crate::family::Family;
use crate::inference::{Caveat, INTERCEPT};

/// A coefficient is infinite if it has this fraction of the greatest in a direction of escape.
const ESCAPING: f64 = 1e-3;

impl Fitting<'_> {
    fn name(&self, schema: &Schema, j: usize) -> String {
        let design = self.problem.design;
        if let Some(number) = design.numbers.get(j) {
            return schema.name(number.column).into_owned();
        }
        match design.factors.iter().find(|factor| factor.levels.contains(&j)) {
            Some(factor) => level_name(schema, factor.column, j - factor.levels.start),
            None => INTERCEPT.to_owned(),
        }
    }

    /// For each unknown, whether its coefficient in the columns' own units goes to infinity along `direction`.
    fn escaping(&self, direction: &[f64]) -> Vec<bool> {
        let mut direction = direction.to_vec();
        let least = ESCAPING * max_abs(&direction);
        let intercept = self.problem.design.intercept();
        for (j, own) in self.problem.design.numbers.iter().enumerate() {
            if direction[j].abs() > least {
                direction[intercept] -= direction[j] * own.shift / own.scale;
            }
        }
        direction.iter().map(|change| change.abs() > least).collect()
    }

    /// What is amiss in an unpenalised fit, and for each unknown whether it has an estimate.
    pub(super) fn diagnose(&self, solution: &mut Solution) -> (Vec<Caveat>, Vec<bool>) {
        let schema = self.data.features().schema();
        let names = |unknowns: Vec<usize>| Vec::from_iter(unknowns.into_iter().map(|j| self.name(schema, j)));
        let terms_where =
            |holds: &dyn Fn(usize) -> bool| Vec::from_iter(self.terms.iter().copied().filter(|&j| holds(j)));
        let mut is_estimated = vec![false; solution.point.len()];
        self.unknowns.free.iter().for_each(|&j| is_estimated[j] = true);
        let mut caveats = vec![Caveat::Collinear(names(terms_where(&|j| !is_estimated[j])))];

        let response = self.problem.response;
        let mut bounded = Vec::new();
        if response.is_bounded_by_zero() {
            bounded.push(Caveat::OnlyZeros(names(levels_at(&self.problem, 0.0, &self.fractions))));
        }
        if response.family == Family::Binomial {
            bounded.push(Caveat::OnlyOnes(names(levels_at(&self.problem, 1.0, &self.fractions))));
        }
        if bounded.iter().any(|caveat| !caveat.terms().is_empty()) {
            solution.stop = StopReason::Separable;
        }
        caveats.extend(bounded);
        if let Some(direction) = &solution.escape {
            let escaping = self.escaping(direction);
            caveats.push(Caveat::Separated(names(terms_where(&|j| escaping[j]))));
            is_estimated.iter_mut().zip(escaping).for_each(|(own, escapes)| *own &= !escapes);
        }
        caveats.retain(|caveat| !caveat.terms().is_empty());
        (caveats, is_estimated)
    }
}
