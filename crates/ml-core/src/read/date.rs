//! Dates and times, as days since 1970-01-01.

use super::number::Readings;
use crate::calendar::days;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The value of `cell` if the day comes before the month, and if it comes after. A time is a fraction of a day.
pub(super) fn dated(cell: &str) -> Readings {
    if !(6..=48).contains(&cell.len()) || !cell.is_ascii() || !cell.contains(|c: char| c.is_ascii_digit()) {
        return [None; 2];
    }
    let (date, time) = match cell.find(':').and_then(|colon| cell[..colon].rfind([' ', 'T'])) {
        Some(cut) => (&cell[..cut], seconds(&cell[cut + 1..].to_ascii_uppercase())),
        None => (cell, Some(0.0)),
    };
    calendar(date).map(|days| Some(days? + time? / 86_400.0))
}

fn calendar(date: &str) -> Readings {
    let fields: Vec<&str> = date.split(['-', '/', '.', ' ', ',']).filter(|field| !field.is_empty()).collect();
    let [a, b, c] = fields[..] else { return [None; 2] };
    let joined_by = |mark: char| date.matches(mark).count() == 2;
    let numeric = |y, m, d| days(year(y)?, small(m)?, small(d)?);
    let named = |y, m, d: &str| {
        let d = ["st", "nd", "rd", "th"].iter().find_map(|ending| d.strip_suffix(ending)).unwrap_or(d);
        days(year(y)?, month(m)?, small(d)?)
    };
    if month(a).is_some() {
        [named(c, a, b); 2]
    } else if month(b).is_some() {
        [if a.len() == 4 && year(a).is_some() { named(a, b, c) } else { named(c, b, a) }; 2]
    } else if a.len() == 4 && ['-', '/', '.'].into_iter().any(joined_by) {
        [numeric(a, b, c); 2]
    } else if joined_by('/') || joined_by('-') && c.len() == 4 {
        [numeric(c, b, a), numeric(c, a, b)]
    } else if joined_by('.') && (c.len() == 4 || a.len() + b.len() == 4) {
        // Those who write dots put the day first. Shorter fields are more likely a version number.
        [numeric(c, b, a); 2]
    } else {
        [None; 2]
    }
}

fn digits(field: &str) -> Option<i64> {
    field.parse().ok().filter(|_| field.bytes().all(|byte| byte.is_ascii_digit()))
}

fn small(field: &str) -> Option<i64> {
    digits(field).filter(|_| field.len() <= 2)
}

/// Two digits stand for 1969 to 2068, as in POSIX.
fn year(field: &str) -> Option<i64> {
    match (digits(field)?, field.len()) {
        (year, 4) => Some(year),
        (year, 2) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    }
}

fn month(field: &str) -> Option<i64> {
    let begins = |name: &&str| name.get(..field.len()).is_some_and(|start| start.eq_ignore_ascii_case(field));
    MONTHS.iter().position(begins).filter(|_| field.len() >= 3).map(|k| k as i64 + 1)
}

/// The seconds after midnight UTC of `H:MM[:SS[.f]] [AM|PM] [Z|UTC|±HH[:MM]]`.
fn seconds(time: &str) -> Option<f64> {
    let (time, offset) = match time.find(['+', '-']) {
        Some(sign) => {
            let zone = format!("{:0<4}", time[sign + 1..].replace(':', ""));
            let minutes = 60 * small(&zone[..2])? + small(&zone[2..])?;
            (&time[..sign], if time[sign..].starts_with('-') { -minutes } else { minutes })
        }
        None => (["Z", "UTC", "GMT"].iter().find_map(|zone| time.strip_suffix(zone)).unwrap_or(time), 0),
    };
    let time = time.trim_end();
    let half =
        [("AM", 0), ("PM", 12)].into_iter().find_map(|(mark, add)| Some((time.strip_suffix(mark)?, add)));
    let mut fields = half.map_or(time, |(clock, _)| clock.trim_end()).splitn(3, ':');
    let (hour, minute) = (small(fields.next()?)?, small(fields.next()?)?);
    let second: f64 = fields.next().map_or(Some(0.0), |field| field.parse().ok())?;
    let valid = hour <= if half.is_some() { 12 } else { 24 } && minute < 60 && (0.0..61.0).contains(&second);
    let hour = half.map_or(hour, |(_, add)| hour % 12 + add);
    valid.then_some((3600 * hour + 60 * (minute - offset)) as f64 + second)
}

/// The value of `cell` under the Java date `pattern` of an ARFF attribute, such as `dd/MM/yyyy HH:mm`.
pub(super) fn by_pattern(cell: &str, pattern: &str) -> Option<f64> {
    if pattern.starts_with("yyyy-MM-dd") || pattern.contains("MMM") {
        return dated(cell)[0];
    }
    let (mut rest, mut fields, mut fraction) = (cell, [1970, 1, 1, 0, 0, 0], 0.0);
    let runs: Vec<&[u8]> = pattern.as_bytes().chunk_by(|a, b| a == b).filter(|run| run[0] != b'\'').collect();
    let slot = |run: &[u8]| b"yMdHmsS".iter().position(|&letter| letter == run[0]);
    for (k, run) in runs.iter().enumerate() {
        let Some(field) = slot(run) else {
            rest = rest.strip_prefix(std::str::from_utf8(run).ok()?)?;
            continue;
        };
        // Only between two numbers does the pattern's length say where one ends.
        let packed = runs.get(k + 1).is_some_and(|next| slot(next).is_some());
        let length = if packed { run.len() } else { rest.bytes().take_while(u8::is_ascii_digit).count() };
        let (text, after) = rest.split_at_checked(length)?;
        match field {
            0 => fields[0] = year(text)?,
            6 => fraction = digits(text)? as f64 / 1000.0,
            _ => fields[field] = small(text)?,
        }
        rest = after;
    }
    let [y, m, d, hour, minute, second] = fields;
    let time = (3600 * hour + 60 * minute + second) as f64 + fraction;
    Some(days(y, m, d)? + time / 86_400.0).filter(|_| rest.is_empty())
}
