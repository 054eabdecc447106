//! One part of a saved model.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Provenance, codec};
use crate::text::quoted;
use crate::{Error, ErrorKind, Result};

/// A kind, its version, the bytes of its wire struct, and member models.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) kind: String,
    pub(super) version: u32,
    pub(super) bytes: Vec<u8>,
    pub(super) children: Vec<Node>,
    pub(super) provenance: Option<Arc<Provenance>>,
    pub(super) attachment: Option<Arc<dyn Any + Send + Sync>>,
}

/// Equal in all that is saved.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.version == other.version
            && self.bytes == other.bytes
            && self.children == other.children
            && self.provenance == other.provenance
    }
}

impl Eq for Node {}

impl Node {
    /// The kind of a pipeline.
    pub const CHAIN: &str = "chain";

    /// A node that holds `wire`.
    pub fn new<W: Serialize + ?Sized>(kind: &str, version: u32, wire: &W) -> Result<Self> {
        Ok(Self {
            kind: kind.to_owned(),
            version,
            bytes: codec::encode(wire)?,
            children: Vec::new(),
            provenance: None,
            attachment: None,
        })
    }

    /// The same node with member models.
    #[must_use]
    pub fn with_children(self, children: Vec<Node>) -> Self {
        Self { children, ..self }
    }

    /// The same node with a record of where it came from. Only that of a file's root is saved.
    #[must_use]
    pub fn with_provenance(self, provenance: Option<Arc<Provenance>>) -> Self {
        Self { provenance, ..self }
    }

    /// Where the model came from, if that was recorded.
    pub fn provenance(&self) -> Option<&Arc<Provenance>> {
        self.provenance.as_ref()
    }

    /// A pipeline of `parts`, with pipelines among them flattened. A single step stands for itself.
    pub fn chain(parts: Vec<Node>) -> Self {
        let steps: Vec<Node> = parts.into_iter().flat_map(Self::into_steps).collect();
        match <[Node; 1]>::try_from(steps) {
            Ok([step]) => step,
            Err(children) => Self {
                kind: Self::CHAIN.to_owned(),
                version: 1,
                bytes: Vec::new(),
                children,
                provenance: None,
                attachment: None,
            },
        }
    }

    /// The steps of a pipeline; any other node is a single step.
    pub fn into_steps(self) -> Vec<Node> {
        if self.kind == Self::CHAIN && self.version == 1 { self.children } else { vec![self] }
    }

    /// The name of the kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The version of the kind, by which a loader chooses the wire struct to migrate from.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The member models.
    pub fn into_children(self) -> Vec<Node> {
        self.children
    }

    /// Gives this node and all below it something that their loaders need, such as a registry of kinds. It is not saved.
    pub fn attach(&mut self, attachment: &Arc<dyn Any + Send + Sync>) {
        self.attachment = Some(Arc::clone(attachment));
        self.children.iter_mut().for_each(|child| child.attach(attachment));
    }

    /// What was [attached](Self::attach), if it is a `T`.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_deref()?.downcast_ref()
    }

    /// The wire struct, provided that the node has this `kind` and `version`.
    pub fn decode<W: DeserializeOwned>(&self, kind: &str, version: u32) -> Result<W> {
        if self.kind != kind {
            return Err(Self::other_kind(&self.kind, &quoted(kind)));
        }
        if self.version > version {
            let found = self.version;
            let message = format!(
                "`{kind}` is saved in version {found}, newer than this release's {version}; upgrade to read it"
            );
            return Err(Error::new(ErrorKind::ModelFile, message));
        }
        super::require(self.version == version, "a part has an unknown version")?;
        codec::decode(&self.bytes)
    }

    /// The wire bytes of this node or of one below it; `choose(n)` picks one of n.
    #[cfg(feature = "conformance")]
    pub(crate) fn pick_bytes(&mut self, choose: &mut dyn FnMut(usize) -> usize) -> &mut [u8] {
        let descend = !self.children.is_empty() && (self.bytes.is_empty() || choose(2) == 1);
        if !descend {
            return &mut self.bytes;
        }
        let child = choose(self.children.len());
        self.children[child].pick_bytes(choose)
    }

    pub(crate) fn other_kind(found: &str, wanted: &str) -> Error {
        let message = format!(
            "the file holds {}, not {wanted}; load it as its own type or as an `AnyModel`",
            quoted(found)
        );
        Error::new(ErrorKind::ModelFile, message)
    }
}
