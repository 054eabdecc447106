//! The model file.
//!
//! A model turns itself into a tree of [`Node`]s. Each node has a kind, a version of that kind, and the bytes of a
//! *wire struct*: a plain serde type that is kept apart from the working type and validated when it is loaded.
//!
//! ```
//! use ml_core::persist::{Node, Persist, require};
//!
//! #[derive(Debug, PartialEq)]
//! struct Threshold(f64);
//!
//! impl Persist for Threshold {
//!     fn to_node(&self) -> ml_core::Result<Node> {
//!         Node::new("my-threshold", 1, &self.0)
//!     }
//!
//!     fn from_node(node: Node) -> ml_core::Result<Self> {
//!         let value: f64 = node.decode("my-threshold", 1)?;
//!         require(value.is_finite(), "the threshold is not finite")?;
//!         Ok(Self(value))
//!     }
//! }
//!
//! assert_eq!(Threshold::from_bytes(&Threshold(0.5).to_bytes()?)?, Threshold(0.5));
//! # Ok::<(), ml_core::Error>(())
//! ```
//!
//! A wire struct must not be recursive (store trees flat), and must not use serde's `skip_serializing_if`,
//! `untagged`, `tag` or `flatten`: the encoding is positional. Any change to one is a new version.

pub(crate) mod atomic;
pub(crate) mod codec;
mod container;
mod node;
mod provenance;

use std::path::Path;

pub use atomic::write_atomically;
pub use node::Node;
pub use provenance::Provenance;

use crate::{Error, Result};

/// A model that can be saved and loaded.
pub trait Persist: Sized {
    /// How many steps of a flattened pipeline this type stands for; `None` if that varies.
    const STEPS: Option<usize> = Some(1);

    /// The model as a node, with any member models as its children.
    fn to_node(&self) -> Result<Node>;

    /// The model in `node`. The node comes from a file, so every shape and index must be checked.
    fn from_node(node: Node) -> Result<Self>;

    /// The contents of a model file.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        container::write(&self.to_node()?)
    }

    /// The model in the contents of a model file.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_node(container::read(bytes)?)
    }

    /// Writes a model file. On failure an earlier file at `path` is left whole.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let bytes = self.to_bytes()?;
        write_atomically(path, |file| file.write_all(&bytes).map_err(|e| Error::io("write", path, &e)))
    }

    /// Reads a model file.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = container::read_file(path).map_err(|e| Error::io("read", path, &e))?;
        Self::from_bytes(&bytes).map_err(|e| e.at(path.display()))
    }
}

/// A model file as it is, whatever it holds.
impl Persist for Node {
    const STEPS: Option<usize> = None;

    fn to_node(&self) -> Result<Node> {
        Ok(self.clone())
    }

    fn from_node(node: Node) -> Result<Self> {
        Ok(node)
    }
}

/// For validating a loaded wire struct: fails with "damaged", and `otherwise` as the reason, unless `holds`.
pub fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::damaged(otherwise)) }
}
