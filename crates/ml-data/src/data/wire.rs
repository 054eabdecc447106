//! Schemas and outputs as model files hold them.
//!
//! They are embedded in the wire struct of every kind, a user's own included, so they carry their version themselves: the
//! encoding stores the position of an enum's variant, and each format adds its variants at the end.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::free_text::Texts;
use super::output::Shape;
use super::schema::Kind;
use super::{Classes, Column, Output, Schema};
use crate::notation::{DateOrder, DecimalMark, MissingWords, Notation};

#[derive(Serialize, Deserialize)]
enum SchemaWire {
    Anonymous(usize),
    Named(Arc<[Column]>),
}

#[derive(Serialize, Deserialize)]
struct ColumnWire {
    name: String,
    kind: KindWire,
}

#[derive(Serialize, Deserialize)]
enum KindWire {
    // Format 1, and since then columns that no file described.
    Numbers,
    Categories(Arc<[String]>),
    Dates,
    // Format 2.
    Times,
    NumbersWith(NotationWire),
    CategoriesWith(Arc<[String]>, NotationWire),
    DatesWith(NotationWire),
    TimesWith(NotationWire),
    Text,
    TextWith(NotationWire),
}

#[derive(Serialize, Deserialize)]
struct NotationWire {
    missing_words: Vec<String>,
    usual_missing_words: bool,
    missing_unless_quoted: Vec<String>,
    empty: bool,
    decimal_comma: bool,
    grouped: bool,
    unit: String,
    fractions: bool,
    day_first: Option<bool>,
    first_year: Option<i16>,
    timed: bool,
}

#[derive(Serialize, Deserialize)]
struct OutputWire {
    name: Option<String>,
    shape: ShapeWire,
}

#[derive(Serialize, Deserialize)]
enum ShapeWire {
    // Format 1, and since then targets that no file described.
    None,
    Values(usize),
    Classes(Classes),
    LabelSets(Classes),
    // Format 2.
    ValuesWith(KindWire),
    ClassesWith(Classes, KindWire),
}

impl From<&Notation> for NotationWire {
    fn from(notation: &Notation) -> Self {
        Self {
            missing_words: notation.missing.named.clone(),
            usual_missing_words: notation.missing.usual,
            missing_unless_quoted: notation.missing_unless_quoted.clone(),
            empty: notation.empty,
            decimal_comma: notation.decimal == DecimalMark::Comma,
            grouped: notation.grouped,
            unit: notation.unit.clone(),
            fractions: notation.fractions,
            day_first: notation.date_order.map(|order| order == DateOrder::DayFirst),
            first_year: notation.first_year,
            timed: notation.timed,
        }
    }
}

impl From<NotationWire> for Notation {
    fn from(wire: NotationWire) -> Self {
        let order = |day_first| if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        Self {
            missing: MissingWords { named: wire.missing_words, usual: wire.usual_missing_words },
            missing_unless_quoted: wire.missing_unless_quoted,
            empty: wire.empty,
            decimal: if wire.decimal_comma { DecimalMark::Comma } else { DecimalMark::Point },
            grouped: wire.grouped,
            unit: wire.unit,
            fractions: wire.fractions,
            date_order: wire.day_first.map(order),
            first_year: wire.first_year,
            timed: wire.timed,
            spellings: Vec::new(),
            stored: None,
        }
    }
}

impl KindWire {
    fn of(column: &Column) -> Self {
        match (column.kind().clone(), column.notation().map(NotationWire::from)) {
            (Kind::Numbers, None) => Self::Numbers,
            (Kind::Categories(categories), None) => Self::Categories(categories),
            (Kind::Dates, None) => Self::Dates,
            (Kind::Times, None) => Self::Times,
            (Kind::Numbers, Some(notation)) => Self::NumbersWith(notation),
            (Kind::Categories(categories), Some(notation)) => Self::CategoriesWith(categories, notation),
            (Kind::Dates, Some(notation)) => Self::DatesWith(notation),
            (Kind::Times, Some(notation)) => Self::TimesWith(notation),
            (Kind::Text(_), None) => Self::Text,
            (Kind::Text(_), Some(notation)) => Self::TextWith(notation),
        }
    }

    fn into_column(self, name: String) -> Column {
        let (kind, notation) = match self {
            Self::Numbers => (Kind::Numbers, None),
            Self::Categories(categories) => (Kind::Categories(categories), None),
            Self::Dates => (Kind::Dates, None),
            Self::Times => (Kind::Times, None),
            Self::NumbersWith(notation) => (Kind::Numbers, Some(notation)),
            Self::CategoriesWith(categories, notation) => (Kind::Categories(categories), Some(notation)),
            Self::DatesWith(notation) => (Kind::Dates, Some(notation)),
            Self::TimesWith(notation) => (Kind::Times, Some(notation)),
            Self::Text => (Kind::Text(Texts::default()), None),
            Self::TextWith(notation) => (Kind::Text(Texts::default()), Some(notation)),
        };
        let column = Column::new(name, kind);
        match notation {
            Some(notation) => column.with_notation(Notation::from(notation)),
            None => column,
        }
    }
}

impl Serialize for Column {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ColumnWire { name: self.name().to_owned(), kind: KindWire::of(self) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ColumnWire { name, kind } = ColumnWire::deserialize(deserializer)?;
        Ok(kind.into_column(name))
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.named_columns() {
            Some(columns) => SchemaWire::Named(columns.clone()).serialize(serializer),
            None => SchemaWire::Anonymous(self.n_columns()).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match SchemaWire::deserialize(deserializer)? {
            SchemaWire::Anonymous(n_columns) => Ok(Self::anonymous(n_columns)),
            SchemaWire::Named(columns) => Self::checked(columns).map_err(serde::de::Error::custom),
        }
    }
}

impl Serialize for Output {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let described = self.source.as_ref().filter(|column| !column.is_plain());
        let shape = match (self.shape.clone(), described) {
            (Shape::Values(1), Some(column)) => ShapeWire::ValuesWith(KindWire::of(column)),
            (Shape::Classes(classes), Some(column)) => ShapeWire::ClassesWith(classes, KindWire::of(column)),
            (Shape::None, _) => ShapeWire::None,
            (Shape::Values(width), _) => ShapeWire::Values(width),
            (Shape::Classes(classes), None) => ShapeWire::Classes(classes),
            (Shape::LabelSets(classes), _) => ShapeWire::LabelSets(classes),
        };
        OutputWire { name: self.name().map(str::to_owned), shape }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Output {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let OutputWire { name, shape } = OutputWire::deserialize(deserializer)?;
        let (shape, kind) = match shape {
            ShapeWire::None => (Shape::None, KindWire::Numbers),
            ShapeWire::Values(width) => (Shape::Values(width), KindWire::Numbers),
            ShapeWire::Classes(classes) => (Shape::Classes(classes), KindWire::Numbers),
            ShapeWire::LabelSets(classes) => (Shape::LabelSets(classes), KindWire::Numbers),
            ShapeWire::ValuesWith(kind) => (Shape::Values(1), kind),
            ShapeWire::ClassesWith(classes, kind) => (Shape::Classes(classes), kind),
        };
        Ok(Self { source: name.map(|name| kind.into_column(name)), shape })
    }
}
