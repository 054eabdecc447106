//! Path-dependent TreeSHAP by quadrature, for a tile of rows at a time.
//!
//! On the path to a leaf, let zⱼ be the product of the weight fractions of player j's edges, and oⱼ be 1 if the row follows
//! them all. With fⱼ(t) = zⱼ (1 − t) + oⱼ t and G = ∏ fⱼ, a leaf of value v gives player i
//!
//! v ∫₀¹ G(t) sᵢ(t) dt, where sᵢ = (oᵢ − zᵢ) / fᵢ,
//!
//! since ∫ tᵃ (1 − t)ᵇ dt is Shapley's weight. For m players the integrand has degree m − 1, so ⌈m / 2⌉ points are exact. G is
//! carried down the tree and H = Σ v G up. Each edge adds ∫ H (s − s′), with s′ that of its player's previous edge, so that
//! only the last on a path remains. Where o = 0, s = −1 / (1 − t) whatever z is, so a weight of 0 needs no care.

use std::ops::Range;

use ml_core::internal::linalg::vectorize;

use super::gauss::{self, Point};
use super::local::{LocalTree, Node};
use super::{Kernel, LANES, Lanes};

/// Exact for 128 players on a path, and within rounding for several times as many.
const MAX_POINTS: usize = 64;

/// All ones or all zeros, for each row.
type Mask = [u64; LANES];

/// An edge of the tree. Its depth is that of its lower end.
struct Edge {
    depth: usize,
    /// The depth of its player's previous edge, or 0.
    previous: usize,
    player: usize,
    /// `None` for a right edge, which takes the rows that its sibling left.
    test: Option<usize>,
    /// Its fraction of the parent's weight, and z.
    fraction: f64,
    cover: f64,
    /// The terms of its lower end, if that is a leaf.
    terms: Option<Range<usize>>,
}

/// The numbers of an edge at one point.
#[derive(Clone, Copy, Default)]
struct Factors {
    /// 1 / f and s, for o = 1.
    inverse: f64,
    slope: f64,
    /// The point's weight times s − s′, for the rows that are on and off.
    gains: [f64; 2],
}

/// The edge at one depth of the current path.
#[derive(Clone)]
#[repr(align(64))]
struct Level {
    /// The rows with o = 1, and those whose o has just become 0.
    on: Mask,
    off: Mask,
    player: usize,
    factors: Vec<Factors>,
    /// G at each point.
    products: Vec<Lanes>,
    /// For each score H at each point, which is stale unless the score is in `live`.
    sums: Vec<Vec<Lanes>>,
    is_live: Vec<bool>,
    live: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Quadrature {
    /// In preorder.
    edges: Vec<Edge>,
    rules: Vec<Vec<Point>>,
    n_points: usize,
    levels: Vec<Level>,
}

impl Level {
    fn new() -> Self {
        let on = [u64::MAX; LANES];
        let off = [0; LANES];
        Self {
            on,
            off,
            player: 0,
            factors: vec![],
            products: vec![],
            sums: vec![],
            is_live: vec![],
            live: vec![],
        }
    }

    /// Marks `score` as live, and says whether it was.
    #[inline(always)]
    fn touch(&mut self, score: usize) -> bool {
        let was_live = std::mem::replace(&mut self.is_live[score], true);
        if !was_live {
            self.live.push(score);
        }
        was_live
    }

    /// Σ over the points of `sums` times the weighted s − s′.
    #[inline(always)]
    fn integral(&self, sums: &[Lanes]) -> Lanes {
        let mut total = Lanes::ZERO;
        for (factors, sum) in self.factors.iter().zip(sums) {
            let on = factors.gains[0].to_bits();
            let off = factors.gains[1].to_bits();
            for l in 0..LANES {
                total.0[l] += sum.0[l] * f64::from_bits(self.on[l] & on | self.off[l] & off);
            }
        }
        total
    }
}

impl Quadrature {
    /// Lists the edges and adds the tree's mean to `base`. Returns the most players on a path.
    fn list_edges(&mut self, tree: &LocalTree, base: &mut [f64]) -> usize {
        struct Step {
            player: usize,
            previous: usize,
            cover: f64,
            reach: f64,
            n_players: usize,
        }
        let mut path = vec![Step { player: 0, previous: 0, cover: 1.0, reach: 1.0, n_players: 0 }];
        let mut latest = vec![0; tree.players.members.len()];
        let mut most_players = 0;
        self.edges.clear();
        // A parent, its side, and the child's depth.
        let mut pending = vec![(0, 1, 1), (0, 0, 1)];
        while let Some((parent, side, depth)) = pending.pop() {
            let Node::Split { test, player, left } = tree.nodes[parent] else { continue };
            path.drain(depth..).rev().for_each(|step| latest[step.player] = step.previous);
            let node = left + side;
            // A node that no training row reached has nothing to tell its sides apart.
            let fraction =
                if tree.weights[parent] > 0.0 { tree.weights[node] / tree.weights[parent] } else { 0.5 };
            let previous = std::mem::replace(&mut latest[player], depth);
            let cover = path[previous].cover * fraction;
            let reach = path[depth - 1].reach * fraction;
            let n_players = path[depth - 1].n_players + usize::from(previous == 0);
            most_players = most_players.max(n_players);
            path.push(Step { player, previous, cover, reach, n_players });
            let terms = if let Node::Leaf(terms) = &tree.nodes[node] { Some(terms.clone()) } else { None };
            match &terms {
                Some(own) => {
                    tree.terms[own.clone()].iter().for_each(|&(score, value)| base[score] += reach * value)
                }
                None => pending.extend([(node, 1, depth + 1), (node, 0, depth + 1)]),
            }
            let test = (side == 0).then_some(test);
            self.edges.push(Edge { depth, previous, player, test, fraction, cover, terms });
        }
        most_players
    }

    #[inline(always)]
    fn walk(&mut self, tree: &LocalTree, cells: &[Lanes], out: &mut [Lanes]) {
        let Self { edges, rules, n_points, levels } = self;
        let points = &rules[*n_points][..];
        let n_players = tree.players.members.len();
        // The depth of the deepest edge whose subtree is still being walked.
        let mut open = 0;
        for edge in &*edges {
            while open >= edge.depth {
                close(levels, open, n_players, out);
                open -= 1;
            }
            let (above, below) = levels.split_at_mut(edge.depth);
            let level = &mut below[0];
            match edge.test {
                Some(test) => {
                    let test = &tree.tests[test];
                    test.apply(&cells[test.column].0, &mut level.off, |mask, right| {
                        *mask = u64::from(right).wrapping_neg()
                    });
                    let earlier = &above[edge.previous].on;
                    for ((on, off), earlier) in level.on.iter_mut().zip(&mut level.off).zip(earlier) {
                        *on = earlier & !*off;
                        *off &= earlier;
                    }
                }
                None => std::mem::swap(&mut level.on, &mut level.off),
            }
            let Some(terms) = &edge.terms else {
                descend(edge, points, above, level);
                open = edge.depth;
                continue;
            };
            if !terms.is_empty() {
                descend(edge, points, above, level);
                let integral = level.integral(&level.products);
                for &(score, value) in &tree.terms[terms.clone()] {
                    out[score * n_players + edge.player].add(value, &integral);
                    gather_leaf(&mut above[edge.depth - 1], score, value, &level.products);
                }
            }
        }
        for depth in (1..=open).rev() {
            close(levels, depth, n_players, out);
        }
        let root = &mut levels[0];
        root.live.drain(..).for_each(|score| root.is_live[score] = false);
    }
}

/// Sets the factors and G of `level`, whose masks are those of `edge`.
#[inline(always)]
fn descend(edge: &Edge, points: &[Point], above: &[Level], level: &mut Level) {
    let Level { on, off, player, factors, products, .. } = level;
    *player = edge.player;
    let inputs = points.iter().zip(&above[edge.previous].factors).zip(&above[edge.depth - 1].products);
    for (((point, earlier), parent), (factors, product)) in inputs.zip(factors.iter_mut().zip(products)) {
        let unfollowed = edge.cover * (1.0 - point.t);
        let inverse = 1.0 / (unfollowed + point.t);
        let slope = (1.0 - edge.cover) * inverse;
        let gains =
            [point.weight * (slope - earlier.slope), -point.weight * (point.inverse_rest + earlier.slope)];
        *factors = Factors { inverse, slope, gains };
        // f / f′ is one of three numbers, which the masks pick by their bits.
        let other = edge.fraction.to_bits();
        let if_on = ((unfollowed + point.t) * earlier.inverse).to_bits() ^ other;
        let if_off = (unfollowed * earlier.inverse).to_bits() ^ other;
        let mut own = Lanes::ZERO;
        for l in 0..LANES {
            own.0[l] = parent.0[l] * f64::from_bits(other ^ (on[l] & if_on) ^ (off[l] & if_off));
        }
        *product = own;
    }
}

#[inline(always)]
fn gather_leaf(parent: &mut Level, score: usize, value: f64, products: &[Lanes]) {
    let was_live = parent.touch(score);
    let sums = &mut parent.sums[score];
    if sums.len() != products.len() {
        sums.resize(products.len(), Lanes::ZERO);
    }
    for (sum, product) in sums.iter_mut().zip(products) {
        if was_live { sum.add(value, product) } else { sum.set(value, product) }
    }
}

/// Credits the edge at `depth`, whose subtree is done, and passes its sums to the parent.
#[inline(always)]
fn close(levels: &mut [Level], depth: usize, n_players: usize, out: &mut [Lanes]) {
    let (above, below) = levels.split_at_mut(depth);
    let parent = &mut above[depth - 1];
    let level = &mut below[0];
    while let Some(score) = level.live.pop() {
        level.is_live[score] = false;
        out[score * n_players + level.player].add(1.0, &level.integral(&level.sums[score]));
        if parent.touch(score) {
            for (sum, own) in parent.sums[score].iter_mut().zip(&level.sums[score]) {
                sum.add(1.0, own);
            }
        } else {
            std::mem::swap(&mut parent.sums[score], &mut level.sums[score]);
        }
    }
}

impl Kernel for Quadrature {
    fn load(&mut self, tree: &LocalTree, base: &mut [f64]) {
        let n_points = self.list_edges(tree, base).div_ceil(2).min(MAX_POINTS);
        self.n_points = n_points;
        self.rules.resize(self.rules.len().max(n_points + 1), Vec::new());
        if self.rules[n_points].is_empty() {
            self.rules[n_points] = gauss::rule(n_points);
        }
        let n_levels = self.edges.iter().map(|edge| edge.depth).max().unwrap_or(0) + 1;
        self.levels.resize_with(self.levels.len().max(n_levels), Level::new);
        for level in &mut self.levels[..n_levels] {
            // Only the root keeps these starting values.
            level.factors.resize(n_points, Factors { inverse: 1.0, ..Factors::default() });
            level.products.resize(n_points, Lanes([1.0; LANES]));
            level.sums.resize(level.sums.len().max(base.len()), Vec::new());
            level.is_live.resize(level.sums.len(), false);
        }
    }

    fn explain(&mut self, tree: &LocalTree, cells: &[Lanes], _n_rows: usize, out: &mut [Lanes]) {
        vectorize(
            #[inline(always)]
            || self.walk(tree, cells, out),
        );
    }
}
