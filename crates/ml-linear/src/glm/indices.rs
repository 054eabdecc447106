//! The unknown of each row's level in each categorical column.

use std::ops::Range;

use ml_core::Features;
use ml_core::internal::linalg::Block;
use rayon::prelude::*;

/// Row after row, in as few bytes as the number of unknowns allows.
pub(super) enum Indices {
    Narrow(Vec<u16>),
    Wide(Vec<u32>),
}

impl Indices {
    /// The bytes of one index among `width` unknowns.
    pub(super) fn size(width: usize) -> usize {
        if width <= 1 << 16 { 2 } else { 4 }
    }

    /// For `categorical` columns whose levels start at `firsts` among `width` unknowns. `None` if a category is missing.
    pub(super) fn new(categorical: &Features, firsts: &[u32], width: usize) -> Option<Self> {
        if Self::size(width) == 2 {
            collect(categorical, firsts, |index| index as u16).map(Self::Narrow)
        } else {
            collect(categorical, firsts, |index| index).map(Self::Wide)
        }
    }

    /// Those at `places`, which may be held in `scratch`.
    pub(super) fn read<'s>(&'s self, places: Range<usize>, scratch: &'s mut Vec<u32>) -> &'s [u32] {
        match self {
            Self::Wide(all) => &all[places],
            Self::Narrow(all) => {
                scratch.clear();
                scratch.extend(all[places].iter().map(|&index| u32::from(index)));
                scratch
            }
        }
    }
}

fn collect<T: Clone + Default + Send>(
    categorical: &Features,
    firsts: &[u32],
    store: impl Fn(u32) -> T + Sync,
) -> Option<Vec<T>> {
    let n_columns = firsts.len();
    let mut indices = vec![T::default(); categorical.n_rows() * n_columns];
    let fill = |codes: &mut Vec<f64>, (block, part): (usize, &mut [T])| {
        codes.resize(part.len(), 0.0);
        categorical.read_rows(block * Block::ROWS..block * Block::ROWS + part.len() / n_columns, codes);
        for (indices, codes) in part.chunks_exact_mut(n_columns).zip(codes.chunks_exact(n_columns)) {
            for ((index, &code), first) in indices.iter_mut().zip(codes).zip(firsts) {
                *index = store(first + code as u32);
            }
        }
        !codes.iter().fold(false, |any, code| any | code.is_nan())
    };
    let parts = indices.par_chunks_mut(Block::ROWS * n_columns.max(1)).enumerate();
    parts.map_init(Vec::new, fill).all(|is_complete| is_complete).then_some(indices)
}
