//! The file around the nodes: magic, version, length, checksum, then a flat list with children before parents.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Node, codec, require};
use crate::{Error, ErrorKind, Message, Remedy, Result};

const MAGIC: &[u8; 8] = b"\x89MLMODEL";
/// Format 2 adds to what schemas, outputs and labels can hold, so a file of format 1 is read as one of format 2.
const PLAIN_VERSION: u32 = 2;
/// Format 3 puts a provenance before the nodes.
const VERSION: u32 = 3;
const HEADER_LENGTH: usize = 24;
/// Loaders recurse over children, so depth is bounded before any of them runs.
const MAX_DEPTH: usize = 64;

#[derive(Serialize, Deserialize)]
struct FlatNode {
    kind: String,
    version: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    children: Vec<usize>,
}

pub(super) fn write(root: &Node) -> Result<Vec<u8>> {
    let mut nodes = Vec::new();
    flatten(root, 1, &mut nodes)?;
    let (version, payload) = match root.provenance() {
        Some(provenance) => (VERSION, codec::encode(&(provenance, &nodes))?),
        None => (PLAIN_VERSION, codec::encode(&nodes)?),
    };
    let length = payload.len() as u64;
    let checksum = crc32fast::hash(&payload);
    Ok([MAGIC, &version.to_le_bytes()[..], &length.to_le_bytes(), &checksum.to_le_bytes(), &payload].concat())
}

fn flatten(node: &Node, depth: usize, nodes: &mut Vec<FlatNode>) -> Result<usize> {
    if depth > MAX_DEPTH {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("models nest more than {MAX_DEPTH} deep; nest fewer"),
        ));
    }
    let children =
        node.children.iter().map(|child| flatten(child, depth + 1, nodes)).collect::<Result<_>>()?;
    nodes.push(FlatNode {
        kind: node.kind.clone(),
        version: node.version,
        bytes: node.bytes.clone(),
        children,
    });
    Ok(nodes.len() - 1)
}

/// The file's contents, or just its start if that shows it to be no model.
pub(super) fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(super) fn read(file: &[u8]) -> Result<Node> {
    let (version, payload) = payload(file)?;
    if version < VERSION {
        return unflatten(codec::decode(payload)?);
    }
    let (provenance, nodes) = codec::decode(payload)?;
    Ok(unflatten(nodes)?.with_provenance(Some(provenance)))
}

fn unflatten(nodes: Vec<FlatNode>) -> Result<Node> {
    let mut built: Vec<Option<(Node, usize)>> = Vec::new();
    for FlatNode { kind, version, bytes, children: indices } in nodes {
        let mut children = Vec::new();
        let mut depth = 1;
        for index in indices {
            let child = built.get_mut(index).and_then(Option::take);
            let (child, child_depth) = child.ok_or_else(|| Error::damaged("its parts do not form a tree"))?;
            children.push(child);
            depth = depth.max(child_depth + 1);
        }
        require(depth <= MAX_DEPTH, "its parts nest too deeply")?;
        built
            .push(Some((Node { kind, version, bytes, children, provenance: None, attachment: None }, depth)));
    }
    match built.pop().flatten() {
        Some((root, _)) if built.iter().all(Option::is_none) => Ok(root),
        _ => Err(Error::damaged("its parts do not form a tree")),
    }
}

/// The format, and the checked bytes after the header.
fn payload(file: &[u8]) -> Result<(u32, &[u8])> {
    let refuse = |message: String| Err(Error::new(ErrorKind::ModelFile, message));
    let cut_short =
        || refuse(format!("the model file is cut short at {} bytes; copy it again or fit again", file.len()));
    if !file.starts_with(MAGIC) && !MAGIC.starts_with(file) {
        let message = Message::from("this is not a model file; give a file written by ").and(Remedy::Save);
        return Err(Error::new(ErrorKind::ModelFile, message));
    }
    let Some((header, payload)) = file.split_at_checked(HEADER_LENGTH) else { return cut_short() };
    let field = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
    let version = field(&header[8..12]);
    let length = field(&header[12..20]);
    let checksum = field(&header[20..]);
    if version > u64::from(VERSION) {
        return refuse(format!(
            "the model file has format {version}, newer than this release's {VERSION}; upgrade to read it"
        ));
    }
    require(version >= 1, "its format version is unknown")?;
    let intact = checksum == u64::from(crc32fast::hash(payload));
    if (payload.len() as u64) < length && !intact {
        return cut_short();
    }
    require(payload.len() as u64 == length, "its length is wrong")?;
    require(intact, "its checksum does not match")?;
    Ok((version as u32, payload))
}
