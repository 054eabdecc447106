//! Visiting the fields of a struct, a map or a sequence that serde writes.

use ml_core::{Error, Result};
use serde::ser::{
    Impossible, Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple, Serializer,
};

use super::cell::{Cell, Failure, WithCell, refuse};

/// Takes the fields of a row in turn.
pub(super) trait Visitor {
    /// Takes the name of the next field, which in a sequence has none.
    fn name(&mut self, name: Option<&str>) -> Result<()>;

    /// Takes the value of that field.
    fn value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<()>;
}

pub(super) const NO_ROW: &str =
    "a row must be a struct, a map or a JSON object, with a field for each column";

pub(super) fn visit<R: Serialize + ?Sized>(row: &R, visitor: &mut impl Visitor) -> Result<()> {
    row.serialize(Fields(visitor)).map_err(|failure| failure.or_shape(|| NO_ROW.to_owned()))
}

struct Fields<'v, V>(&'v mut V);

impl<V: Visitor> Fields<'_, V> {
    fn field<T: Serialize + ?Sized>(&mut self, name: Option<&str>, value: &T) -> Result<(), Failure> {
        self.0.name(name).and_then(|()| self.0.value(value)).map_err(Failure::Other)
    }
}

impl<V: Visitor> Serializer for Fields<'_, V> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Impossible<(), Failure>;
    type SerializeTupleVariant = Impossible<(), Failure>;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Impossible<(), Failure>;

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Failure> {
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Failure> {
        Ok(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Failure> {
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Failure> {
        Ok(self)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, row: &T) -> Result<(), Failure> {
        row.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        row: &T,
    ) -> Result<(), Failure> {
        row.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<(), Failure> {
        Err(Failure::Shape)
    }

    refuse! {
        serialize_bool(bool) -> Ok;
        serialize_i8(i8) -> Ok;
        serialize_i16(i16) -> Ok;
        serialize_i32(i32) -> Ok;
        serialize_i64(i64) -> Ok;
        serialize_u8(u8) -> Ok;
        serialize_u16(u16) -> Ok;
        serialize_u32(u32) -> Ok;
        serialize_u64(u64) -> Ok;
        serialize_f32(f32) -> Ok;
        serialize_f64(f64) -> Ok;
        serialize_char(char) -> Ok;
        serialize_str(&str) -> Ok;
        serialize_bytes(&[u8]) -> Ok;
        serialize_none() -> Ok;
        serialize_unit() -> Ok;
        serialize_unit_struct(&'static str) -> Ok;
        serialize_unit_variant(&'static str, u32, &'static str) -> Ok;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant;
    }
}

impl<V: Visitor> SerializeStruct for Fields<'_, V> {
    type Ok = ();
    type Error = Failure;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Failure> {
        self.field(Some(name), value)
    }

    /// The struct has the field, so it is no misspelling.
    fn skip_field(&mut self, name: &'static str) -> Result<(), Failure> {
        self.field(Some(name), &())
    }

    fn end(self) -> Result<(), Failure> {
        Ok(())
    }
}

impl<V: Visitor> SerializeMap for Fields<'_, V> {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        key.serialize(WithCell(|cell: Cell| match cell {
            Cell::Text(name) => self.0.name(Some(name)),
            Cell::Integer(number) => self.0.name(Some(&number.to_string())),
            _ => Err(Error::data("the keys of a row must be the names of columns")),
        }))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        self.0.value(value).map_err(Failure::Other)
    }

    fn end(self) -> Result<(), Failure> {
        Ok(())
    }
}

macro_rules! sequences {
    ($($name:ident),*) => {$(
        impl<V: Visitor> $name for Fields<'_, V> {
            type Ok = ();
            type Error = Failure;

            fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
                self.field(None, value)
            }

            fn end(self) -> Result<(), Failure> {
                Ok(())
            }
        }
    )*};
}

sequences!(SerializeSeq, SerializeTuple);
