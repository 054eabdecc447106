//! Any model, by its answers alone: the players join in random orders, each followed by its reverse.
//!
//! Along an order the gains telescope, so the values sum to the output however few orders there are. An order and its
//! reverse are exact for interactions of two players. Every row gets the same orders, and goes to the model by itself.

mod game;

use ml_core::linalg::axpy;
use ml_core::rand::RngExt;
use ml_core::{Features, Matrix, Predict, Result, Rng, Schema, Transform, parallel};

use self::game::Game;
use crate::Method;
use crate::attribution::Attribution;
use crate::frame::{Frame, Players};
use crate::part::{Part, Wanted, transformed};
use crate::reading::Reading;
use crate::rows::{Batcher, Entries, Texts};

/// The members of an ensemble share this many times the effort for one model.
const ENSEMBLE_EFFORT: f64 = 4.0;
/// So many coalitions are always worth trying all of.
const FEW_COALITIONS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The pairs of orders for a whole model.
    pub(crate) pairs: usize,
    /// This part's fraction of the model.
    pub(crate) weight: f64,
}

impl Effort {
    fn part_of(self, count: usize, least: usize) -> usize {
        ((count as f64 * (ENSEMBLE_EFFORT * self.weight).min(1.0)).ceil() as usize).max(least)
    }
}

struct Sampler<'m> {
    steps: Vec<&'m dyn Transform>,
    model: &'m dyn Predict,
    reading: Reading,
    schema: Schema,
    players: Players,
    references: Vec<Entries>,
    texts: Texts,
    /// The answers for the references.
    starts: Matrix,
    /// For each reference, a key for each of its pairs of orders.
    keys: Vec<Vec<u64>>,
}

/// The sums, for each player and score, of some estimates and of their squares.
struct Tally {
    count: usize,
    sums: Matrix,
    squares: Matrix,
    is_exact: bool,
}

impl Tally {
    fn add(&mut self, player: usize, score: usize, estimate: f64) {
        self.sums[(player, score)] += estimate;
        self.squares[(player, score)] += estimate * estimate;
    }

    /// The mean of the estimates, and its variance.
    fn mean(&self, player: usize, score: usize) -> (f64, f64) {
        let count = self.count as f64;
        let mean = self.sums[(player, score)] / count;
        let spread = (self.squares[(player, score)] / count - mean * mean).max(0.0);
        (mean, if self.is_exact { 0.0 } else { spread / (count - 1.0) })
    }
}

/// `model` reads what `steps` make of the columns of `frame`.
pub(crate) fn part<'m>(
    steps: Vec<&'m dyn Transform>,
    model: &'m dyn Predict,
    frame: &Frame,
    wanted: Wanted,
    effort: Effort,
    mut rng: Rng,
) -> Result<Part<'m>> {
    let all = frame.rows()?;
    let count = effort.part_of(all.n_rows(), 1);
    let shift = rng.random_range(0..all.n_rows() as u64) as usize;
    let chosen = (0..count).map(|k| (k * all.n_rows() / count + shift) % all.n_rows());
    let rows = all.select_rows(&Vec::from_iter(chosen))?;
    let first = transformed(&steps, &rows).and_then(|rows| Reading::first(model, &rows, wanted));
    let (reading, starts) = first.map_err(|error| frame.refusal(error))?;
    let mut texts = Texts::new(&frame.schema);
    let references = (0..count).map(|i| texts.adopt(&rows, i)).collect();
    // A standard error needs two pairs.
    let pairs_each = effort.part_of(effort.pairs, 2).div_ceil(count);
    let keys = (0..count).map(|_| (0..pairs_each).map(|_| rng.random()).collect()).collect();
    let scores = reading.scores.clone();
    let schema = frame.schema.clone();
    let sampler =
        Sampler { steps, model, reading, schema, players: frame.players(), references, texts, starts, keys };
    let is_exact = count == all.n_rows() && sampler.enumerates(sampler.players.inputs.len());
    let method = if is_exact { sampler.players.method() } else { Method::Sampled };
    Ok(Part::new(scores, method, vec![frame.reference], move |x| sampler.attribute(x)))
}

impl Sampler<'_> {
    /// Whether all the coalitions of so many players cost no more than the orders would.
    fn enumerates(&self, n_players: usize) -> bool {
        n_players < 24 && 1 << n_players <= (2 * n_players * self.keys[0].len()).max(FEW_COALITIONS)
    }

    fn attribute(&self, x: &Features) -> Result<Attribution> {
        let x = self.schema.align(x)?;
        let mut base = vec![0.0; self.starts.n_columns()];
        self.starts.rows().for_each(|start| axpy(1.0 / self.starts.n_rows() as f64, start, &mut base));
        let mut values = Attribution::zeros(base, self.players.n_inputs, x.n_rows());
        let mut variances = values.values.clone();
        for (i, tally) in parallel::try_map(x.n_rows(), |i| self.tally(&x, i))?.iter().enumerate() {
            for player in 0..self.players.inputs.len() {
                for score in 0..values.base.len() {
                    let (mean, variance) = tally.mean(player, score);
                    for (input, share) in self.players.shares(player) {
                        let at = values.span(score, input).start + i;
                        values.values[at] += share * mean;
                        variances[at] += share * share * variance;
                    }
                }
            }
        }
        Ok(Attribution { variances: Some(variances), ..values })
    }

    fn tally(&self, x: &Features, i: usize) -> Result<Tally> {
        let mut texts = self.texts.clone();
        let row = texts.adopt(x, i);
        let game = |reference| Game::new(reference, &row, &self.players.of_column);
        let games: Vec<Game> = self.references.iter().map(game).collect();
        let answer = |rows: &Features| self.reading.read(self.model, &transformed(&self.steps, rows)?);
        let mut batcher = Batcher::new(texts.in_schema(&self.schema)?, x.is_sparse(), answer);
        batcher.push(row.iter().copied())?;
        let sums = Matrix::zeros(self.players.inputs.len(), self.starts.n_columns());
        let is_exact = games.iter().all(|game| self.enumerates(game.players.len()));
        let mut tally = Tally { count: 0, squares: sums.clone(), sums, is_exact };
        if is_exact {
            self.by_coalitions(&games, batcher, &mut tally)?;
        } else {
            self.by_orders(&games, batcher, &mut tally)?;
        }
        Ok(tally)
    }

    /// `batcher` already has the row itself.
    fn by_orders(
        &self,
        games: &[Game],
        mut batcher: Batcher<impl Fn(&Features) -> Result<Matrix>>,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut orders = Vec::new();
        for ((game, keys), start) in games.iter().zip(&self.keys).zip(self.starts.rows()) {
            for &key in keys {
                let positions = game.positions(key);
                for size in 1..positions.len() {
                    batcher.push(game.row(|place| positions[place] < size))?;
                    batcher.push(game.row(|place| positions[place] >= size))?;
                }
                orders.push((game, positions, start));
            }
        }
        let answers = batcher.finish()?;
        let n_scores = self.starts.n_columns();
        let (end, mut rest) = answers.split_at(n_scores);
        for (game, positions, start) in orders {
            let own;
            (own, rest) = rest.split_at(2 * n_scores * positions.len().saturating_sub(1));
            // The worth of the first `size` players less that of the others.
            let lead = |size: usize, k: usize| match size {
                0 => start[k] - end[k],
                _ if size == positions.len() => end[k] - start[k],
                _ => own[(2 * size - 2) * n_scores + k] - own[(2 * size - 1) * n_scores + k],
            };
            for (&player, &position) in game.players.iter().zip(&positions) {
                (0..n_scores)
                    .for_each(|k| tally.add(player, k, (lead(position + 1, k) - lead(position, k)) / 2.0));
            }
            tally.count += 1;
        }
        Ok(())
    }

    /// Shapley's formula: of m players, the gain from joining a coalition of s has the weight s! (m − 1 − s)! / m!.
    fn by_coalitions(
        &self,
        games: &[Game],
        mut batcher: Batcher<impl Fn(&Features) -> Result<Matrix>>,
        tally: &mut Tally,
    ) -> Result<()> {
        let everyone = |game: &Game| (1usize << game.players.len()) - 1;
        for game in games {
            (1..everyone(game))
                .try_for_each(|members| batcher.push(game.row(|place| members >> place & 1 == 1)))?;
        }
        let answers = batcher.finish()?;
        let n_scores = self.starts.n_columns();
        let (end, mut rest) = answers.split_at(n_scores);
        for (game, start) in games.iter().zip(self.starts.rows()) {
            let own;
            (own, rest) = rest.split_at(n_scores * everyone(game).saturating_sub(1));
            let worth = |members: usize, k: usize| match members {
                0 => start[k],
                _ if members == everyone(game) => end[k],
                _ => own[(members - 1) * n_scores + k],
            };
            let m = game.players.len();
            let mut weights = vec![1.0 / m as f64];
            (1..m).for_each(|size| weights.push(weights[size - 1] * size as f64 / (m - size) as f64));
            for (place, &player) in game.players.iter().enumerate() {
                for k in 0..n_scores {
                    let others = (0..everyone(game)).filter(|members| members >> place & 1 == 0);
                    let gains = others.map(|members| {
                        weights[members.count_ones() as usize]
                            * (worth(members | 1 << place, k) - worth(members, k))
                    });
                    tally.add(player, k, gains.sum());
                }
            }
            tally.count += 1;
        }
        Ok(())
    }
}
