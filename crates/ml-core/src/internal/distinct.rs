//! The distinct values of a column, in order.

/// How many distinct values there are, and their weight.
pub type Tally = (usize, f64);

/// Hands `choose` the sorted values of `column`, each with its weight. Missing values are left out.
pub fn with_distinct<T>(
    column: &[f64],
    weights: Option<&[f64]>,
    choose: impl FnOnce(&mut dyn Iterator<Item = [f64; 2]>, Tally) -> T,
) -> T {
    let present = (0..column.len()).filter(|&i| !column[i].is_nan());
    if let Some(weights) = weights {
        let mut pairs: Vec<[f64; 2]> = present.map(|i| [column[i] + 0.0, weights[i]]).collect();
        pairs.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let runs = || pairs.chunk_by(|a, b| a[0] == b[0]);
        let weight = |run: &[[f64; 2]]| run.iter().map(|pair| pair[1]).sum();
        return choose(&mut runs().map(|run| [run[0][0], weight(run)]), (runs().count(), weight(&pairs)));
    }
    // Flipping the magnitude of negative numbers makes the bits sort as the numbers do, and is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let mut keys = Vec::with_capacity(column.len());
    keys.extend(present.map(|i| flip((column[i] + 0.0).to_bits() as i64)));
    keys.sort_unstable();
    let runs = || keys.chunk_by(|a, b| a == b);
    let mut values = runs().map(|run| [f64::from_bits(flip(run[0]) as u64), run.len() as f64]);
    choose(&mut values, (runs().count(), keys.len() as f64))
}
