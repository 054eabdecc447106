//! Reading a tree: its nodes, conditions, rules, text and drawing.

mod condition;
mod node;
mod rules;
mod text;

pub use condition::Condition;
pub use node::TreeNode;
pub use rules::{Rule, Rules};
