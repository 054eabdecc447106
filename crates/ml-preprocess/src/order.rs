//! Weighted order statistics. Gaps are skipped, and a weight counts as that many rows.

/// The distinct values in rising order, each with its total weight.
fn tally(values: &[f64], weights: Option<&[f64]>) -> Vec<(f64, f64)> {
    let weighted =
        values.iter().enumerate().map(|(i, &v)| (v + 0.0, weights.map_or(1.0, |weights| weights[i])));
    let mut present: Vec<(f64, f64)> = weighted.filter(|(v, _)| !v.is_nan()).collect();
    present.sort_by(|a, b| a.0.total_cmp(&b.0));
    present.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|(_, w)| w).sum())).collect()
}

/// The value with half the weight on either side; the midpoint where two share that place.
pub(crate) fn median(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    if weights.is_none() {
        let mut present: Vec<f64> = values.iter().copied().filter(|v| !v.is_nan()).collect();
        let n = present.len();
        let (below, &mut middle, _) =
            (n > 0).then(|| present.select_nth_unstable_by(n / 2, f64::total_cmp))?;
        let lower = if n.is_multiple_of(2) {
            below.iter().copied().fold(f64::NEG_INFINITY, f64::max)
        } else {
            middle
        };
        return Some(lower.midpoint(middle));
    }
    let tally = tally(values, weights);
    let half = tally.iter().map(|(_, w)| w).sum::<f64>() / 2.0;
    let mut below = 0.0;
    let k = tally.iter().position(|(_, w)| {
        below += w;
        below >= half
    })?;
    Some(tally.get(k + 1).filter(|_| below == half).map_or(tally[k].0, |next| tally[k].0.midpoint(next.0)))
}

/// The value of greatest weight; a tie goes to the smallest.
pub(crate) fn mode(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    tally(values, weights)
        .into_iter()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|(v, _)| v)
}
