//! A stable, branchless partition of a list in two.

/// Moves the `rows` that go left to the front, keeping the order on both sides, and returns the two counts.
///
/// `spare` must be as long as `rows`.
#[inline]
pub fn partition_in_two(rows: &mut [u32], spare: &mut [u32], goes_left: impl Fn(u32) -> bool) -> [usize; 2] {
    partition_and_map(rows, spare, |row| (goes_left(row), row))
}

/// As [`partition_in_two`], where `route` also gives each item's new form.
#[inline(always)]
pub(super) fn partition_and_map(
    items: &mut [u32],
    spare: &mut [u32],
    route: impl FnMut(u32) -> (bool, u32),
) -> [usize; 2] {
    #[cfg(target_arch = "x86_64")]
    if items.len() >= shuffled::WORTH_VECTORS
        && let Some(simd) = ml_core::internal::linalg::avx2()
    {
        return simd.vectorize(
            #[inline(always)]
            || shuffled::part(simd, items, spare, route),
        );
    }
    partition_one_by_one(items, spare, route)
}

/// The sides fill `spare` from its two ends, so that no load waits for a store.
#[inline(always)]
fn partition_one_by_one(
    items: &mut [u32],
    spare: &mut [u32],
    mut route: impl FnMut(u32) -> (bool, u32),
) -> [usize; 2] {
    let spare = &mut spare[..items.len()];
    let mut left = 0;
    for (&item, unread) in items.iter().zip((0..items.len()).rev()) {
        let (goes_left, item) = route(item);
        spare[left + std::hint::select_unpredictable(goes_left, 0, unread)] = item;
        left += usize::from(goes_left);
    }
    items[..left].copy_from_slice(&spare[..left]);
    items[left..].iter_mut().zip(spare[left..].iter().rev()).for_each(|(item, &moved)| *item = moved);
    [left, items.len() - left]
}

#[cfg(target_arch = "x86_64")]
mod shuffled {
    use pulp::cast;
    use pulp::x86::V3;

    pub(super) const WORTH_VECTORS: usize = 48;

    /// For each set of eight lanes, the shuffle that brings them to the front.
    static TO_FRONT: [[u32; 8]; 256] = {
        let mut shuffles = [[0; 8]; 256];
        let mut set = 0usize;
        while set < 256 {
            let mut rest = set;
            let mut place = 0;
            while rest != 0 {
                shuffles[set][place] = rest.trailing_zeros();
                (rest, place) = (rest & (rest - 1), place + 1);
            }
            set += 1;
        }
        shuffles
    };

    /// Eight items at a time. Each side stores a whole vector, whose surplus the next store covers; the left side never
    /// reaches an item that is still unread.
    #[inline(always)]
    pub(super) fn part(
        simd: V3,
        items: &mut [u32],
        spare: &mut [u32],
        mut route: impl FnMut(u32) -> (bool, u32),
    ) -> [usize; 2] {
        let whole = items.len() / 8 * 8;
        let mut left = 0;
        let mut right = 0;
        for start in (0..whole).step_by(8) {
            let mut group = [0; 8];
            let mut lefts = 0u8;
            for (k, (new, &item)) in group.iter_mut().zip(&items[start..start + 8]).enumerate() {
                let goes_left;
                (goes_left, *new) = route(item);
                lefts |= u8::from(goes_left) << k;
            }
            let shuffles = (TO_FRONT[usize::from(lefts)], TO_FRONT[usize::from(!lefts)]);
            let to_left: [u32; 8] =
                cast(simd.avx2._mm256_permutevar8x32_epi32(cast(group), cast(shuffles.0)));
            let to_right: [u32; 8] =
                cast(simd.avx2._mm256_permutevar8x32_epi32(cast(group), cast(shuffles.1)));
            items[left..left + 8].copy_from_slice(&to_left);
            spare[right..right + 8].copy_from_slice(&to_right);
            left += lefts.count_ones() as usize;
            right = start + 8 - left;
        }
        for k in whole..items.len() {
            let (goes_left, item) = route(items[k]);
            (items[left], spare[right]) = (item, item);
            (left, right) = (left + usize::from(goes_left), right + usize::from(!goes_left));
        }
        items[left..].copy_from_slice(&spare[..right]);
        [left, right]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_length_is_partitioned_as_a_plain_filter_would() {
        for (n, every) in (0..150).flat_map(|n| [1, 2, 3, 11, 1000].map(|every| (n, every))) {
            let route = |item: u32| ((item * item / 7 + 1).is_multiple_of(every), item + 1000);
            let side = |left: bool| (0..n).map(route).filter(move |own| own.0 == left).map(|own| own.1);
            let mut items = Vec::from_iter(0..n);
            let counts = super::partition_and_map(&mut items, &mut vec![0; n as usize], route);
            assert_eq!(items, Vec::from_iter(side(true).chain(side(false))));
            assert_eq!(counts, [side(true).count(), side(false).count()]);
        }
    }
}
