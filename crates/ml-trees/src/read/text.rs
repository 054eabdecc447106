//! A tree as indented text and as a Graphviz drawing.

use std::fmt::{self, Write};

use super::TreeNode;
use super::condition::escaped;
use crate::DecisionTreeModel;

impl fmt::Display for DecisionTreeModel {
    /// A line for each branch. Very deep ones show their depth as a number, so that the text stays linear in size.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENTED: usize = 24;
        if self.root().is_leaf() {
            return writeln!(f, "{}", self.root());
        }
        self.outline().try_for_each(|(depth, _, condition, node)| {
            f.write_str(&"|   ".repeat(depth.min(INDENTED)))?;
            if depth > INDENTED {
                write!(f, "[{depth}] ")?;
            }
            if node.is_leaf() { writeln!(f, "{condition}: {node}") } else { writeln!(f, "{condition}") }
        })
    }
}

/// `text`, which has no control characters, for a quoted DOT label.
fn label(text: impl ToString) -> String {
    text.to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl DecisionTreeModel {
    /// The tree in Graphviz's DOT language, for `dot -Tsvg`.
    pub fn to_dot(&self) -> String {
        let shape =
            |node: TreeNode| match node.column().map(|column| escaped(&self.about.schema.name(column))) {
                Some(name) => format!("  n{} [label=\"{}\\n{}\"];", node.index(), label(name), label(node)),
                None => format!("  n{} [label=\"{}\", style=rounded];", node.index(), label(node)),
            };
        let mut dot = format!("digraph tree {{\n  node [shape=box];\n{}\n", shape(self.root()));
        for (_, parent, condition, node) in self.outline() {
            let _ = writeln!(
                dot,
                "{}\n  n{parent} -> n{} [label=\"{}\"];",
                shape(node),
                node.index(),
                label(condition)
            );
        }
        dot + "}\n"
    }
}
