use ml_core::persist::{Node, write_atomically};
use ml_core::{Error, Persist, Result};

#[derive(Debug, PartialEq)]
struct Note<const VERSION: u32 = 1>(String);

impl<const VERSION: u32> Persist for Note<VERSION> {
    fn to_node(&self) -> Result<Node> {
        Node::new("note", VERSION, &self.0)
    }

    fn from_node(node: Node) -> Result<Self> {
        node.decode("note", VERSION).map(Self)
    }
}

fn file() -> Vec<u8> {
    Note::<1>("hello".to_owned()).to_bytes().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Note::<1>::from_bytes(bytes).unwrap_err().to_string()
}

/// A file with a right length and checksum around any payload.
fn sealed(payload: &[u8]) -> Vec<u8> {
    [&file()[..12], &(payload.len() as u64).to_le_bytes(), &crc32fast::hash(payload).to_le_bytes(), payload]
        .concat()
}

/// The payload of empty nodes with the given children.
fn nodes(children: &[Vec<u64>]) -> Vec<u8> {
    let node = |children: &Vec<u64>| {
        let indices = children.iter().flat_map(|index| index.to_le_bytes());
        [0; 20].into_iter().chain((children.len() as u64).to_le_bytes()).chain(indices).collect::<Vec<u8>>()
    };
    (children.len() as u64).to_le_bytes().into_iter().chain(children.iter().flat_map(node)).collect()
}

#[test]
fn a_file_cut_anywhere_is_reported_as_cut_short() {
    (0..file().len())
        .for_each(|length| assert!(refusal(&file()[..length]).contains("cut short"), "{length}"));
}

#[test]
fn every_flipped_bit_is_caught_and_named() {
    const LATEST_FORMAT: u32 = 3;
    for bit in 0..8 * file().len() {
        let mut bytes = file();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let expected = if bit < 64 {
            "not a model file"
        } else if u32::from_le_bytes(bytes[8..12].try_into().unwrap()) > LATEST_FORMAT {
            "newer"
        } else {
            "damaged"
        };
        assert!(refusal(&bytes).contains(expected), "bit {bit}: {}", refusal(&bytes));
    }
}

#[test]
fn a_newer_version_of_a_kind_asks_for_an_upgrade() {
    let message = refusal(&Note::<2>(String::new()).to_bytes().unwrap());
    assert_eq!(message, "`note` is saved in version 2, newer than this release's 1; upgrade to read it");
}

#[test]
fn malformed_contents_behind_a_valid_checksum_are_errors() {
    assert!(
        refusal(&sealed(&[1u64.to_le_bytes(), (u64::MAX / 4).to_le_bytes()].concat()))
            .contains("cannot be decoded")
    );
    assert!(refusal(&sealed(&[&file()[24..], &[0]].concat())).contains("bytes left over"));
    for children in [vec![], vec![vec![0]], vec![vec![], vec![0, 0]], vec![vec![], vec![]]] {
        assert!(refusal(&sealed(&nodes(&children))).contains("do not form a tree"), "{children:?}");
    }
    let deep: Vec<Vec<u64>> = (0..100_000u64).map(|k| k.checked_sub(1).into_iter().collect()).collect();
    assert!(refusal(&sealed(&nodes(&deep))).contains("nest too deeply"));
}

#[test]
fn a_failed_write_leaves_the_earlier_file_whole_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.model");
    Note::<1>("earlier".to_owned()).save(&path).unwrap();
    let half_written = write_atomically(&path, |file| {
        file.write_all(&[0; 100_000]).unwrap();
        Err(Error::data("the disk is full"))
    });
    assert!(half_written.is_err());
    assert_eq!(Note::<1>::load(&path).unwrap().0, "earlier");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
