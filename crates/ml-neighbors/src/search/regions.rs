//! Boxes around projected rows, by which a query passes over whole segments.
//!
//! The leading coordinates of a projection hold most of the variance, so a few median cuts there separate the rows well.

use ml_core::linalg::argmax;

use super::sketch::sample;

/// A projection has more coordinates than this.
const LEADING: usize = 16;

/// The leading coordinates of a sketch.
pub(super) type Head = [f32; LEADING];

pub(super) fn head_of(sketch: &[f32]) -> Head {
    std::array::from_fn(|j| sketch[j])
}

#[derive(Debug)]
pub(super) struct Region {
    low: Head,
    high: Head,
    centre: Head,
}

impl Region {
    /// Around at least one of `heads`.
    pub(super) fn around(heads: &[Head]) -> Self {
        let coordinates = |j: usize| heads.iter().map(move |head| head[j]);
        Self {
            low: std::array::from_fn(|j| coordinates(j).fold(f32::INFINITY, f32::min)),
            high: std::array::from_fn(|j| coordinates(j).fold(f32::NEG_INFINITY, f32::max)),
            centre: std::array::from_fn(|j| coordinates(j).sum::<f32>() / heads.len() as f32),
        }
    }

    /// Up to rounding, at most the squared distance from `head` to any row here.
    #[inline]
    pub(super) fn squared_distance(&self, head: &Head) -> f32 {
        let positive = |value: f32| if value > 0.0 { value } else { 0.0 };
        sum_of_squares(std::array::from_fn(|j| {
            positive(self.low[j] - head[j]) + positive(head[j] - self.high[j])
        }))
    }

    #[inline]
    pub(super) fn squared_distance_to_centre(&self, head: &Head) -> f32 {
        sum_of_squares(std::array::from_fn(|j| self.centre[j] - head[j]))
    }
}

#[inline]
fn sum_of_squares(values: Head) -> f32 {
    let mut sums = [0.0; 4];
    for run in values.as_chunks::<4>().0 {
        sums.iter_mut().zip(run).for_each(|(sum, value)| *sum += value * value);
    }
    sums.iter().sum()
}

/// Orders `rows` so that each run of `length` is a cell of a k-d tree over their `heads`.
pub(super) fn arrange(rows: &mut [usize], heads: &[Head], length: usize) {
    if rows.len() <= length {
        return;
    }
    let sampled = Vec::from_iter(sample(rows.len(), 128).into_iter().map(|at| heads[rows[at]]));
    let centre = Region::around(&sampled).centre;
    let spread = |j: usize| sampled.iter().map(|head| f64::from(head[j] - centre[j]).powi(2)).sum();
    let widest = argmax(&Vec::from_iter((0..LEADING).map(spread)));
    let cut = rows.len().div_ceil(length) / 2 * length;
    rows.select_nth_unstable_by(cut, |&a, &b| heads[a][widest].total_cmp(&heads[b][widest]).then(a.cmp(&b)));
    let (first, second) = rows.split_at_mut(cut);
    rayon::join(|| arrange(first, heads, length), || arrange(second, heads, length));
}
