//! Monomials in a graph, each rounded once as `PolynomialModel::transform` rounds it.

use ml_core::graph::Values;

/// Two halves of 26 bits whose sum is `x`: Dekker (1971).
fn halves(x: Values<'_>) -> [Values<'_>; 2] {
    let scaled = x * 134_217_729.0;
    let high = scaled - (scaled - x);
    [high, x - high]
}

/// What rounding took from `a` × `b`.
fn product_error<'g>(a: Values<'g>, b: Values<'g>) -> Values<'g> {
    let [a_high, a_low] = halves(a);
    let [b_high, b_low] = halves(b);
    a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
}

/// The `monomials` of `x`, each a list of `(column, power)`. A row for which one is not finite is refused.
pub(super) fn products<'g>(x: Values<'g>, monomials: &[Vec<(usize, u32)>]) -> Values<'g> {
    let repeated = |&(j, power): &(usize, u32)| std::iter::repeat_n(j, power as usize);
    let factors: Vec<Vec<usize>> =
        monomials.iter().map(|own| own.iter().flat_map(repeated).collect()).collect();
    let degree = factors.iter().map(Vec::len).max().unwrap_or(0);
    let mut high = x.pick(factors.iter().map(|own| own[0]));
    let mut low = x.builder().constant(vec![0.0; factors.len()]);
    for level in 1..degree {
        let longer = || (0..factors.len()).filter(|&k| factors[k].len() > level);
        let so_far = high.pick(longer());
        let factor = x.pick(longer().map(|k| factors[k][level]));
        high = high.replaced(longer(), so_far * factor);
        if degree > 2 {
            low = low.replaced(longer(), product_error(so_far, factor) + factor * low.pick(longer()));
        }
    }
    let products = high + low;
    products.require_finite();
    products
}
