//! The parts of a date by arithmetic on its count of days. Whole numbers of this size are exact in `f64`.

use std::f64::consts::TAU;

use ml_core::Matrix;
use ml_core::graph::Values;

use super::parts::{Cycle, Part};

const SECONDS_PER_DAY: f64 = 86_400.0;
/// From 0000-01-01 to 1970-01-01, and to 10000-01-01.
const DAYS_TO_EPOCH: f64 = 719_528.0;
const DAYS_TO_END: f64 = 3_652_425.0;
const MONTH_LENGTHS: [[u8; 12]; 2] =
    [[31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]];

/// As `CalendarPlace`, but days count from 0. Only the fields that are used reach the graph.
struct Place<'g> {
    is_in_calendar: Values<'g>,
    year: Values<'g>,
    month: Values<'g>,
    day: Values<'g>,
    weekday: Values<'g>,
    day_of_year: Values<'g>,
    days_in_month: Values<'g>,
    days_in_year: Values<'g>,
    second: Values<'g>,
}

/// The days from 0000-01-01 to the start of `year`.
fn start_of(year: Values<'_>) -> Values<'_> {
    let multiples_before = |period: f64| ((year + (period - 1.0)) / period).floor();
    year * 365.0 + multiples_before(4.0) - multiples_before(100.0) + multiples_before(400.0)
}

/// The month, its day from 0 and its length, for each day of a common year and then of a leap year.
fn months() -> Matrix {
    let mut rows = Vec::new();
    for (month, &length) in MONTH_LENGTHS.iter().flat_map(|lengths| (1..=12).zip(lengths)) {
        rows.extend((0..length).map(|day| [month, day, length].map(f64::from)));
    }
    Matrix::from_rows(&rows)
}

impl<'g> Place<'g> {
    fn of(days: Values<'g>) -> Self {
        let unrounded = days * SECONDS_PER_DAY;
        let size = (unrounded.abs() + 0.5).floor();
        let seconds = unrounded.less(0.0).select(-size, size);
        let since_epoch = (seconds / SECONDS_PER_DAY).floor();
        let count = since_epoch + DAYS_TO_EPOCH;
        let is_in_calendar = count.greater_or_equal(0.0) * count.less(DAYS_TO_END);
        let count = is_in_calendar.select(count, 0.0);
        // A year starts within two days of its mean place, so this is the year or the next.
        let estimate = ((count + 2.0) / 365.2425).floor();
        let year = estimate - count.less(start_of(estimate));
        let day_of_year = count - start_of(year);
        let days_in_year = start_of(year + 1.0) - start_of(year);
        let in_month = (day_of_year + (days_in_year - 365.0) * 365.0).lookup(months());
        // 0000-01-01 was a Saturday.
        let since_monday = count + 5.0;
        Self {
            is_in_calendar,
            year,
            month: in_month.at(0),
            day: in_month.at(1),
            weekday: since_monday - (since_monday / 7.0).floor() * 7.0,
            day_of_year,
            days_in_month: in_month.at(2),
            days_in_year,
            second: seconds - since_epoch * SECONDS_PER_DAY,
        }
    }

    fn phase(&self, cycle: Cycle) -> Values<'g> {
        match cycle {
            Cycle::Year => self.day_of_year / self.days_in_year,
            Cycle::Month => self.day / self.days_in_month,
            Cycle::Week => self.weekday / 7.0,
            Cycle::Day => self.second / SECONDS_PER_DAY,
        }
    }
}

/// [`Part::value`] of `days` since 1970-01-01.
pub(super) fn part_of(days: Values<'_>, part: Part) -> Values<'_> {
    let place = Place::of(days);
    let value = match part {
        Part::Year => place.year,
        Part::Month => place.month,
        Part::DayOfYear => place.day_of_year + 1.0,
        Part::Day => place.day + 1.0,
        Part::Weekday => place.weekday + 1.0,
        Part::Hour => (place.second / 3600.0).floor(),
        Part::TimeOfDay => place.phase(Cycle::Day),
        Part::Sine(cycle) => (place.phase(cycle) * TAU).sin(),
        Part::Cosine(cycle) => (place.phase(cycle) * TAU).cos(),
        Part::IsWeekday(day) => place.weekday.equal(f64::from(day)),
    };
    place.is_in_calendar.select(value, f64::NAN)
}
