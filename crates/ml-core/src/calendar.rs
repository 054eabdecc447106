//! Gregorian dates, and their days since 1970-01-01.

/// The days from 1970-01-01 to a date of the Gregorian calendar, if it exists.
pub(crate) fn days(year: i64, month: i64, day: i64) -> Option<f64> {
    let leap_days_through = |y: i64| y.div_euclid(4) - y.div_euclid(100) + y.div_euclid(400);
    let february = 28 + leap_days_through(year) - leap_days_through(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, earlier) = lengths.get(..usize::try_from(month).ok()?)?.split_last()?;
    let to_year = 365 * (year - 1970) + leap_days_through(year - 1) - leap_days_through(1969);
    (1..=*length).contains(&day).then(|| (to_year + earlier.iter().sum::<i64>() + day - 1) as f64)
}

/// The year, month and day that `since_1970` falls on, if the year has at most four digits.
pub(crate) fn date_of(since_1970: f64) -> Option<[i64; 3]> {
    let begun = |year: i64, month: i64| days(year, month, 1).filter(|&first| first <= since_1970);
    let near = 1970 + (since_1970 / 365.2425).clamp(-1e4, 1e4) as i64;
    let year = (near - 2..=near + 2).rfind(|&year| begun(year, 1).is_some())?;
    let (month, first) = (1..=12).rev().find_map(|month| Some((month, begun(year, month)?)))?;
    (0..10_000).contains(&year).then(|| [year, month, 1 + (since_1970 - first) as i64])
}
