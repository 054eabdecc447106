//! Functions that are composed of the basic operations.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use super::{Operand, Reduction, TreeSum, Values};
use crate::Matrix;
use crate::structure::{Branching, PlainTree, TreeNode};

impl<'g> Values<'g> {
    /// Their sum, in any order.
    pub fn sum(self) -> Self {
        match self.width() {
            0 => self.builder.constant(0.0),
            1 => self,
            width => self.reduce(Reduction::Sum, width),
        }
    }

    /// The greatest.
    pub fn max(self) -> Self {
        self.reduce(Reduction::Max, self.width())
    }

    /// The index of the first of the greatest.
    pub fn argmax(self) -> Self {
        self.reduce(Reduction::ArgMax, self.width())
    }

    /// Each raised to `low`. A missing value stays missing.
    pub fn at_least(self, low: impl Operand<'g>) -> Self {
        let low = low.values(self.builder);
        self.less(low).select(low, self)
    }

    /// Each lowered to `high`. A missing value stays missing.
    pub fn at_most(self, high: impl Operand<'g>) -> Self {
        let high = high.values(self.builder);
        self.greater(high).select(high, self)
    }

    /// Each moved into the range from `low` to `high`. A missing value stays missing.
    pub fn clamp(self, low: impl Operand<'g>, high: impl Operand<'g>) -> Self {
        self.at_least(low).at_most(high)
    }

    /// With `fill` for each missing value.
    pub fn fill_missing(self, fill: impl Operand<'g>) -> Self {
        self.is_missing().select(fill, self)
    }

    /// With a missing value for each of the `numbers`.
    pub(super) fn masked(self, numbers: &[f64]) -> Self {
        numbers.iter().fold(self, |values, &number| values.equal(number).select(f64::NAN, values))
    }

    /// 1 / (1 + e⁻ˣ).
    pub fn sigmoid(self) -> Self {
        1.0 / ((-self).exp() + 1.0)
    }

    /// Probabilities in proportion to eˣ.
    pub fn softmax(self) -> Self {
        let powers = (self - self.max()).exp();
        powers / powers.sum()
    }

    /// Φ(x), the distribution function of the standard normal.
    pub fn normal_cdf(self) -> Self {
        // erfc z = (2z/π) e^(−z²) ∫₀^∞ e^(−t²) / (t² + z²) dt. The midpoint rule with step h is within e^(−π²/h²) of it,
        // once the residue of the pole at t = iz is added for z < π/h.
        const STEP: f64 = 0.5;
        let squares: Vec<f64> = (0..14).map(|k| ((f64::from(k) + 0.5) * STEP).powi(2)).collect();
        let heights: Vec<f64> = squares.iter().map(|square| (-square).exp()).collect();
        self.map_columns(|_, x| {
            let z = (x.abs() * FRAC_1_SQRT_2).at_most(40.0);
            let integral = (self.builder.constant(&heights) / (z * z + &squares)).sum();
            let residue = z.less(PI / STEP).select((z * (-TAU / STEP)).sigmoid(), 0.0);
            let tail = z * (STEP / PI) * (-(z * z)).exp() * integral + residue;
            x.less(0.0).select(tail, 1.0 - tail)
        })
    }

    /// For these probabilities, the first class of least expected cost. `costs` has a row for each true class.
    pub fn least_expected_cost(self, costs: &Matrix) -> Self {
        let terms = costs.rows().enumerate().map(|(k, row)| self.at(k) * row);
        (-terms.fold(self.builder.constant(0.0), |risks, term| term + risks)).argmax()
    }

    /// `width` values: these at the indices `codes`, and `absent` elsewhere.
    pub fn spread(self, codes: &[u32], width: usize, absent: f64) -> Self {
        self.builder.constant(vec![absent; width]).replaced(codes.iter().map(|&code| code as usize), self)
    }

    /// `width` truth values, of which the one at this index is 1.
    pub fn one_hot(self, width: usize) -> Self {
        self.equal(Vec::from_iter((0..width).map(|k| k as f64)))
    }

    /// The entry of `table` at this index, as in [`lookup`](Self::lookup).
    pub fn entry(self, table: impl IntoIterator<Item = f64>) -> Self {
        self.lookup(Matrix::from_column(table.into_iter().collect()))
    }

    /// How many of the sorted `edges` are at most this one value; 0 if it is missing.
    pub fn rank(self, edges: &[f64]) -> Self {
        let unset = TreeNode::Leaf { terms: 0..0, weight: 0.0 };
        let mut tree = PlainTree { nodes: vec![unset.clone()], terms: Vec::new() };
        let mut pending = vec![(0, 0..edges.len())];
        while let Some((at, open)) = pending.pop() {
            if open.is_empty() {
                tree.nodes[at] = tree.new_leaf([(0, open.start as f64)], 0.0);
                continue;
            }
            let middle = open.start.midpoint(open.end);
            let left = tree.nodes.len();
            let branching = Branching::Threshold(edges[middle].next_down());
            tree.nodes[at] = TreeNode::Split { column: 0, branching, missing_right: false, left };
            tree.nodes.extend([unset.clone(), unset.clone()]);
            pending.extend([(left, open.start..middle), (left + 1, middle + 1..open.end)]);
        }
        self.through_trees(TreeSum::new(1, [tree]))
    }

    /// The index of this one value among the sorted `known` ones, or else their number.
    pub fn position(self, known: &[f64]) -> Self {
        let rank = self.rank(known);
        let below = rank.entry([f64::NAN].into_iter().chain(known.iter().copied()));
        self.equal(below).select(rank - 1.0, known.len() as f64)
    }
}
