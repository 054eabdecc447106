//! One value that serde writes, as a cell.

use std::fmt;

use ml_core::{Error, Result};
use serde::ser::{self, Impossible, Serialize, Serializer};

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Missing,
    Integer(i128),
    Number(f64),
    Text(&'a str),
}

/// An [`Error`] as serde needs it.
#[derive(Debug)]
pub(super) enum Failure {
    /// The value is not of the shape that the serializer takes.
    Shape,
    Other(Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape => f.write_str("the value has the wrong shape"),
            Self::Other(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Other(Error::data(format!("the row cannot be serialised: {message}")))
    }
}

impl Failure {
    /// The error, which `of_shape` words if the shape was wrong.
    pub(super) fn or_shape(self, of_shape: impl FnOnce() -> String) -> Error {
        match self {
            Self::Shape => Error::data(of_shape()),
            Self::Other(error) => error,
        }
    }
}

/// Methods of a `Serializer` that fail with [`Failure::Shape`].
macro_rules! refuse {
    ($($method:ident($($argument:ty),*) -> $output:ident;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self::$output, Failure> {
            Err(Failure::Shape)
        }
    )*};
}
pub(super) use refuse;

/// Hands a number, truth value, text, unit variant or absence to its function.
pub(super) struct WithCell<F>(pub(super) F);

impl<T, F: FnOnce(Cell) -> Result<T>> WithCell<F> {
    fn call(self, cell: Cell) -> Result<T, Failure> {
        (self.0)(cell).map_err(Failure::Other)
    }
}

macro_rules! integers {
    ($($method:ident($integer:ty)),*) => {$(
        fn $method(self, value: $integer) -> Result<T, Failure> {
            self.call(Cell::Integer(value.into()))
        }
    )*};
}

impl<T, F: FnOnce(Cell) -> Result<T>> Serializer for WithCell<F> {
    type Ok = T;
    type Error = Failure;
    type SerializeSeq = Impossible<T, Failure>;
    type SerializeTuple = Impossible<T, Failure>;
    type SerializeTupleStruct = Impossible<T, Failure>;
    type SerializeTupleVariant = Impossible<T, Failure>;
    type SerializeMap = Impossible<T, Failure>;
    type SerializeStruct = Impossible<T, Failure>;
    type SerializeStructVariant = Impossible<T, Failure>;

    integers!(
        serialize_i8(i8),
        serialize_i16(i16),
        serialize_i32(i32),
        serialize_i64(i64),
        serialize_i128(i128)
    );
    integers!(serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));

    fn serialize_u128(self, value: u128) -> Result<T, Failure> {
        self.call(Cell::Text(&value.to_string()))
    }

    fn serialize_bool(self, value: bool) -> Result<T, Failure> {
        self.call(Cell::Text(if value { "true" } else { "false" }))
    }

    /// As a file or JSON would have it: 0.1 and not 0.10000000149.
    fn serialize_f32(self, value: f32) -> Result<T, Failure> {
        self.call(Cell::Number(value.to_string().parse().unwrap_or(value.into())))
    }

    fn serialize_f64(self, value: f64) -> Result<T, Failure> {
        self.call(Cell::Number(value))
    }

    fn serialize_char(self, value: char) -> Result<T, Failure> {
        self.call(Cell::Text(value.encode_utf8(&mut [0; 4])))
    }

    fn serialize_str(self, value: &str) -> Result<T, Failure> {
        self.call(Cell::Text(value))
    }

    fn serialize_none(self) -> Result<T, Failure> {
        self.call(Cell::Missing)
    }

    fn serialize_some<V: Serialize + ?Sized>(self, value: &V) -> Result<T, Failure> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<T, Failure> {
        self.call(Cell::Missing)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<T, Failure> {
        self.call(Cell::Text(variant))
    }

    fn serialize_newtype_struct<V: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &V,
    ) -> Result<T, Failure> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<V: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &V,
    ) -> Result<T, Failure> {
        Err(Failure::Shape)
    }

    refuse! {
        serialize_bytes(&[u8]) -> Ok;
        serialize_unit_struct(&'static str) -> Ok;
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&'static str, usize) -> SerializeStruct;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant;
    }
}
