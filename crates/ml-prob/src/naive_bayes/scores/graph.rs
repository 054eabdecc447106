//! The scores of naive Bayes as a graph.

use ml_core::graph::{Reduction, Values};
use ml_core::{Matrix, Schema};

use super::{Bell, Scorer, Term};

/// Up to this many terms are added one by one, so that classes which nearly tie are ordered as in `predict`.
const MAX_ORDERED_TERMS: usize = 128;

/// The columns whose terms have one form, with the parameters of each class in each of them.
struct Group<'g, P> {
    columns: Vec<usize>,
    /// Each column's value, once for every class.
    values: Values<'g>,
    parameters: Vec<P>,
}

impl<'g, P: Copy> Group<'g, P> {
    fn new(scorer: &Scorer, x: Values<'g>, of_term: impl Fn(&Term) -> Option<&Vec<P>>) -> Self {
        let columns: Vec<usize> =
            (0..scorer.terms.len()).filter(|&j| of_term(&scorer.terms[j]).is_some()).collect();
        let values = x.pick(columns.iter().flat_map(|&j| std::iter::repeat_n(j, scorer.log_priors.len())));
        Self {
            columns,
            values,
            parameters: scorer.terms.iter().filter_map(of_term).flatten().copied().collect(),
        }
    }

    fn each(&self, parameter: impl Fn(&P) -> f64) -> Vec<f64> {
        self.parameters.iter().map(parameter).collect()
    }

    /// Each column with its part of `terms`, which are 0 where it is missing.
    fn split(&self, terms: Values<'g>, k: usize) -> impl Iterator<Item = (usize, Values<'g>)> {
        let terms = self.values.is_missing().select(0.0, terms);
        self.columns.iter().enumerate().map(move |(at, &j)| (j, terms.pick(at * k..(at + 1) * k)))
    }
}

/// The term of each class for one `value`, which is 0 unless the value is `known`.
fn from_table<'g>(
    value: Values<'g>,
    known: &[f64],
    logs: &Matrix,
    n_categories: Option<usize>,
) -> Values<'g> {
    let (index, positions): (_, Vec<Option<usize>>) = match n_categories {
        Some(count) => {
            let position = |code| known.binary_search_by(|own| own.total_cmp(&(code as f64))).ok();
            (value, (0..=count).map(position).chain([None]).collect())
        }
        None => (value.position(known), (0..known.len()).map(Some).chain([None]).collect()),
    };
    let log = |i: usize, class: usize| positions[i].map_or(0.0, |at| logs[(class, at)]);
    index.lookup(Matrix::from_fn(positions.len(), logs.n_rows(), log))
}

/// The term of each class for the whole part of one `value`, which is 0 unless `logs` has that code.
fn from_codes<'g>(value: Values<'g>, logs: &Matrix) -> Values<'g> {
    let n_codes = logs.n_columns();
    let edges = Vec::from_iter((0..=n_codes).map(|code| code as f64));
    // Code k has rank k + 1.
    let log =
        |rank: usize, class: usize| if (1..=n_codes).contains(&rank) { logs[(class, rank - 1)] } else { 0.0 };
    value.rank(&edges).lookup(Matrix::from_fn(n_codes + 2, logs.n_rows(), log))
}

impl Scorer {
    /// [`scores`](Self::scores) for one row of a graph.
    pub(in crate::naive_bayes) fn graph<'g>(&self, x: Values<'g>, schema: &Schema) -> Values<'g> {
        let k = self.log_priors.len();
        let mut terms = Vec::new();

        let bells: Group<Bell> =
            Group::new(self, x, |term| if let Term::Gaussian(own) = term { Some(own) } else { None });
        let centred = bells.values - bells.each(|bell| bell.origin) - bells.each(|bell| bell.offset);
        let z = centred * bells.each(|bell| bell.factor);
        terms.extend(bells.split(-(z * z) + bells.each(|bell| bell.peak), k));

        let flags =
            Group::new(self, x, |term| if let Term::Bernoulli(own) = term { Some(own) } else { None });
        let is_above = flags.values.greater(self.threshold);
        terms.extend(flags.split(is_above.select(flags.each(|logs| logs[1]), flags.each(|logs| logs[0])), k));

        let counts =
            Group::new(self, x, |term| if let Term::Multinomial(own) = term { Some(own) } else { None });
        x.pick(counts.columns.iter().copied()).less(0.0).select(f64::NAN, 0.0).require_finite();
        terms.extend(
            counts.split(counts.values.greater(0.0).select(counts.values * &counts.parameters, 0.0), k),
        );

        for (j, term) in self.terms.iter().enumerate() {
            match term {
                Term::Categorical(known, logs) => {
                    let n_categories = schema.categories(j).map(<[String]>::len);
                    terms.push((j, from_table(x.at(j), known, logs, n_categories)));
                }
                Term::Codes(logs) => terms.push((j, from_codes(x.at(j), logs))),
                _ => {}
            }
        }

        terms.sort_by_key(|&(j, _)| j);
        let count = terms.len();
        let terms = terms.into_iter().map(|(_, term)| term);
        let sums = if count <= MAX_ORDERED_TERMS {
            terms.reduce(|sum, term| sum + term).unwrap_or(x.builder().constant(vec![0.0; k]))
        } else {
            let by_class = (0..k).flat_map(|class| (0..count).map(move |at| at * k + class));
            x.builder().concat(terms).pick(by_class).reduce(Reduction::Sum, count)
        };
        let scores = sums + &self.log_priors;
        scores.max().require_finite();
        scores
    }
}
