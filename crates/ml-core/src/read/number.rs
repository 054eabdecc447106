//! Numbers as people and spreadsheets spell them: `1.234,5`, `12%`, `($1,200)`.

/// What a cell means under each of two conventions: decimal point or comma, day or month first.
pub(super) type Readings = [Option<f64>; 2];

pub(super) const POINT: usize = 0;
pub(super) const COMMA: usize = 1;

const UNITS: [&str; 21] = [
    "%", "US$", "R$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "zł", "Kč", "kr", "USD", "EUR",
    "GBP", "CHF", "JPY",
];
const MINUS: [char; 3] = ['-', '−', '–'];

/// The values of `cell` with a decimal point and with a decimal comma, and its percent or currency sign.
pub(super) fn spelled(cell: &str) -> (Readings, &'static str) {
    let (mut body, mut negative, mut unit) = (cell.trim(), false, "");
    if body.len() > 400 || !body.bytes().any(|byte| byte.is_ascii_digit()) {
        return ([fast_float2::parse(body).ok().filter(|v: &f64| v.is_infinite()); 2], unit);
    }
    // The sign and the unit come in either order.
    for _ in 0..2 {
        let bracketed = body.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let signed = bracketed.or(body.strip_prefix(MINUS)).or(body.strip_suffix('-'));
        if let Some(rest) = signed.filter(|_| !negative) {
            (body, negative) = (rest.trim(), true);
        }
        // `USD100` and `kr7` may be codes, so letters in front need a space.
        let before = |u: &str| {
            body.strip_prefix(u).filter(|r| !u.ends_with(char::is_alphabetic) || r.starts_with(' '))
        };
        let marked = UNITS.iter().find_map(|&u| Some((before(u).or(body.strip_suffix(u))?, u)));
        if let Some((rest, found)) = marked.filter(|_| unit.is_empty()) {
            (body, unit) = (rest.trim(), found);
        }
    }
    let body = body.strip_prefix('+').filter(|_| !negative).unwrap_or(body);
    let read = |decimal| unsigned(body, decimal, unit == "%").map(|v| if negative { -v } else { v });
    match (read('.'), read(',')) {
        // Dollars and pounds are written with a point.
        (Some(value), Some(_)) if matches!(unit, "$" | "£") => ([Some(value), None], unit),
        (point, comma) => ([point, comma], unit),
    }
}

fn unsigned(body: &str, decimal: char, percent: bool) -> Option<f64> {
    let (mantissa, exponent) = match body.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (body, 0),
    };
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) || whole.len() + fraction.len() == 0 {
        return None;
    }
    // Moving the exponent keeps 12.3% the very number that 0.123 is.
    let exponent = i32::from(exponent) - if percent { 2 } else { 0 };
    fast_float2::parse(format!("0{}.{fraction}e{exponent}", ungrouped(whole)?)).ok()
}

/// The digits of a whole number that may be grouped in thousands, or in the Indian way as in 12,34,567.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else { return Some(whole.to_owned()) };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let all_of = |length| middle.iter().all(|group| group.len() == length);
    let regular = matches!(mark, ',' | '.' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || mark == ',' && first.len() < 3 && all_of(2));
    Some(groups.concat()).filter(|digits| regular && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
