//! How a file wrote the cells of a column. A model keeps this, and reads new rows the same way.

use crate::stored_type::StoredType;
use crate::text::quoted;

/// How `01/02/2024` is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(not(feature = "read"), expect(unreachable_pub, reason = "only the reader exports it"))]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    #[default]
    Point,
    Comma,
}

/// The cells that stand for a missing value, beside the empty one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MissingWords {
    /// Those that the user named. They are missing even in quotes.
    pub(crate) named: Vec<String>,
    /// Whether `NA`, `?` and the other [usual words](is_usual_missing_word) count.
    pub(crate) usual: bool,
}

impl Default for MissingWords {
    fn default() -> Self {
        Self { named: Vec::new(), usual: true }
    }
}

impl MissingWords {
    /// Whether `cell`, which is trimmed, is missing.
    pub(crate) fn contains(&self, cell: &str) -> bool {
        cell.is_empty() || self.is_named(cell) || (self.usual && is_usual_missing_word(cell))
    }

    /// A named number is missing in any spelling: `-999` covers `-999.0`.
    pub(crate) fn is_named(&self, cell: &str) -> bool {
        let same_number = |word: &str| plain_number(word).is_some_and(|own| plain_number(cell) == Some(own));
        self.named.iter().any(|word| word == cell || same_number(word))
    }

    /// The named words that are numbers.
    pub(crate) fn numbers(&self) -> Vec<f64> {
        self.named.iter().filter_map(|word| plain_number(word)).collect()
    }
}

/// `007` is a code, and not the number 7.
fn plain_number(text: &str) -> Option<f64> {
    if is_code(text) { None } else { text.replace(',', ".").parse().ok() }
}

/// Whole numbers up to 2⁵³ are exact in `f64`.
pub(crate) fn is_whole(value: f64) -> bool {
    value.abs() <= 2f64.powi(53) && value == (value as i64) as f64
}

/// Whether any of `values` is finite and not whole. `fract` would be a library call for each on x86-64.
pub(crate) fn has_fractions(values: &[f64]) -> bool {
    // From 2⁵² on every number is whole, so adding that rounds.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let is_fraction = |size: f64| (size < WHOLE) & ((size + WHOLE) - WHOLE != size);
    values.chunks(256).any(|run| run.iter().fold(false, |found, value| found | is_fraction(value.abs())))
}

/// Whether `cell` is digits that a number would not give back: `02134`, `+14155550100`, or more than 2⁵³.
pub(crate) fn is_code(cell: &str) -> bool {
    let digits = cell.strip_prefix(['+', '-']).unwrap_or(cell);
    if digits.len() < 2 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let telephone = cell.starts_with('+') && digits.len() >= 10;
    let inexact = !digits.parse::<u64>().is_ok_and(|number| number <= 1 << 53);
    cell.starts_with('0') || telephone || inexact
}

pub(crate) const USUAL_MISSING_WORDS: [&str; 11] =
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "?", "\\N", "null", "NULL", "NaN", "nan"];
pub(crate) const SPREADSHEET_ERRORS: [&str; 8] =
    ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];

pub(crate) fn is_usual_missing_word(cell: &str) -> bool {
    USUAL_MISSING_WORDS.contains(&cell) || is_spreadsheet_error(cell)
}

pub(crate) fn is_spreadsheet_error(cell: &str) -> bool {
    SPREADSHEET_ERRORS.contains(&cell)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    pub(crate) missing: MissingWords,
    /// Usual missing words that the column had both in quotes, as a category, and bare, as a missing value.
    pub(crate) missing_unless_quoted: Vec<String>,
    /// Whether every cell was missing, so that a model learned nothing from the column.
    pub(crate) empty: bool,
    pub(crate) decimal: DecimalMark,
    /// Whether the other mark is known to group thousands.
    pub(crate) grouped: bool,
    /// `%`, a currency, a unit of measure, or empty for bare numbers.
    pub(crate) unit: String,
    /// Whether every value lay between -1 and 1, as fractions do and percentage points do not.
    pub(crate) fractions: bool,
    pub(crate) date_order: Option<DateOrder>,
    /// The first of the hundred years that two digits stand for.
    pub(crate) first_year: Option<i16>,
    /// Whether some date had a time of day.
    pub(crate) timed: bool,
    /// Values with the way they were written, such as `+1`, sorted by value. They are not saved with a model.
    pub(crate) spellings: Vec<(f64, String)>,
    /// The type that a typed format had, or should get. It is not saved with a model.
    #[cfg_attr(
        not(any(feature = "arrow", feature = "jsonl")),
        expect(dead_code, reason = "only typed formats read it")
    )]
    pub(crate) stored: Option<StoredType>,
}

impl Notation {
    /// How the file wrote `value`, if that is known.
    pub(crate) fn spelling(&self, value: f64) -> Option<&str> {
        let position = self.spellings.binary_search_by(|(own, _)| own.total_cmp(&value)).ok()?;
        Some(&self.spellings[position].1)
    }

    /// What is wrong with numbers in `unit` in a column of this notation, to follow "but", if they may be on another scale.
    pub(crate) fn unit_conflict(&self, unit: &str) -> Option<String> {
        let compatible = match (self.unit.as_str(), unit) {
            ("%", "") => false,
            (_, "") => true,
            ("", "%") => self.fractions,
            ("", other) => is_currency(other),
            (own, other) => is_same_unit(own, other),
        };
        if compatible {
            return None;
        }
        let example = match self.unit.as_str() {
            "" => "bare numbers, such as `20`".to_owned(),
            "%" => "percentages, such as `20%`".to_owned(),
            own => format!("numbers such as {}", quoted(&format!("20 {own}"))),
        };
        Some(format!("its training rows had {example}; write the column as they did"))
    }
}

/// A sign comes after the longer ones that end in it.
pub(crate) const CURRENCIES: [&str; 20] = [
    "US$", "R$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "zł", "Kč", "kr", "USD", "EUR", "GBP",
    "CHF", "JPY",
];

pub(crate) fn is_currency(unit: &str) -> bool {
    CURRENCIES.contains(&unit)
}

/// Whether `a` and `b` differ only as `€` and `EUR` do, or `year` and `years`.
pub(crate) fn is_same_unit(a: &str, b: &str) -> bool {
    fn standard(unit: &str) -> &str {
        match unit {
            "US$" | "USD" => "$",
            "EUR" => "€",
            "GBP" => "£",
            "JPY" | "￥" => "¥",
            "Kg" | "KG" => "kg",
            "Km" | "KM" => "km",
            // `ms` is no plural.
            _ if unit.len() > 2 => unit.strip_suffix('s').unwrap_or(unit),
            _ => unit,
        }
    }
    standard(a) == standard(b)
}
