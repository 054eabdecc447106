//! The game between one row and one reference row: a coalition has the row's cells, and the rest the reference's.

use crate::rows::Entries;

struct Cell {
    column: u32,
    /// The reference's value and the row's.
    values: [f64; 2],
    /// Its player's place in `Game::players`, or 0 if the two values are the same.
    place: usize,
}

pub(super) struct Game {
    cells: Vec<Cell>,
    /// The sorted players in which the two rows differ. The others get nothing.
    pub(super) players: Vec<usize>,
}

impl Game {
    pub(super) fn new(reference: &Entries, row: &Entries, player_of: &[usize]) -> Self {
        let mut columns: Vec<u32> = reference.iter().chain(row).map(|entry| entry.0).collect();
        columns.sort_unstable();
        columns.dedup();
        let value_in = |entries: &Entries, column: u32| {
            entries.binary_search_by_key(&column, |entry| entry.0).map_or(0.0, |k| entries[k].1)
        };
        let cell =
            |column| Cell { column, values: [reference, row].map(|own| value_in(own, column)), place: 0 };
        let mut cells: Vec<Cell> = columns.into_iter().map(cell).collect();
        let differs = |Cell { values: [a, b], .. }: &Cell| a != b && !(a.is_nan() && b.is_nan());
        let mut players: Vec<usize> =
            cells.iter().filter(|cell| differs(cell)).map(|cell| player_of[cell.column as usize]).collect();
        players.sort_unstable();
        players.dedup();
        for cell in &mut cells {
            cell.place = players.binary_search(&player_of[cell.column as usize]).unwrap_or(0);
        }
        Self { cells, players }
    }

    /// The row of the coalition of the players whose places have `joined`.
    pub(super) fn row(&self, joined: impl Fn(usize) -> bool) -> impl Iterator<Item = (u32, f64)> {
        self.cells.iter().map(move |cell| (cell.column, cell.values[usize::from(joined(cell.place))]))
    }

    /// The position of each player in the random order for `key`. It does not depend on who else plays.
    pub(super) fn positions(&self, key: u64) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.players.len()).collect();
        order.sort_by_cached_key(|&place| split_mix(key, self.players[place] as u64));
        let mut positions = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(position, place)| positions[place] = position);
        positions
    }
}

/// Number `index` of the SplitMix64 sequence from `seed`.
fn split_mix(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
