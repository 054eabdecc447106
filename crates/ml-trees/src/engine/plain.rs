//! A tree in the form that explanation and export read.

use ml_core::structure::{Branching, PlainTree, TreeNode};

use super::{Test, Tree};

impl Tree {
    /// This tree with binary splits only. `leaf(plain, node)` makes the leaf for `node`.
    ///
    /// A split with a branch for each category becomes a run of splits.
    #[doc(hidden)]
    pub fn to_plain(&self, mut leaf: impl FnMut(&mut PlainTree, usize) -> TreeNode) -> PlainTree {
        let unset = || TreeNode::Leaf { terms: 0..0, weight: 0.0 };
        let mut plain = PlainTree { nodes: vec![unset()], terms: Vec::new() };
        let split = |plain: &mut PlainTree, at: usize, column, branching, missing_right| {
            let left = plain.nodes.len();
            plain.nodes.extend([unset(), unset()]);
            plain.nodes[at] = TreeNode::Split { column, branching, missing_right, left };
            left
        };
        let mut pending = vec![(0, 0)];
        while let Some((node, mut at)) = pending.pop() {
            let Some((column, test)) = self.test(node) else {
                plain.nodes[at] = leaf(&mut plain, node);
                continue;
            };
            let first = self.children(node).start;
            let (branching, missing_right) = match test.into_owned() {
                Test::Threshold { threshold, gaps_right } => (Branching::Threshold(threshold), gaps_right),
                Test::Subset { categories, gaps_right } => (Branching::Subset(categories), gaps_right),
                Test::Each { categories, gaps, others } => {
                    for (branch, &category) in (0..).zip(&categories).filter(|&(branch, _)| branch != others)
                    {
                        let left =
                            split(&mut plain, at, column, Branching::Subset(vec![category]), branch != gaps);
                        pending.push((first + branch as usize, left));
                        at = left + 1;
                    }
                    pending.push((first + others as usize, at));
                    continue;
                }
            };
            let left = split(&mut plain, at, column, branching, missing_right);
            pending.extend([(first + 1, left + 1), (first, left)]);
        }
        plain
    }
}
