//! The messages of `onnx.proto` that an export needs, with their field numbers.

use prost::Message;

/// `TensorProto.DataType`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Element {
    Byte = 2,
    Integer = 7,
    Text = 8,
    Truth = 9,
    Double = 11,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Model {
    #[prost(int64, tag = "1")]
    pub(crate) ir_version: i64,
    #[prost(string, tag = "2")]
    pub(crate) producer_name: String,
    #[prost(string, tag = "3")]
    pub(crate) producer_version: String,
    #[prost(message, optional, tag = "7")]
    pub(crate) graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub(crate) opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub(crate) metadata_props: Vec<Entry>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct OperatorSet {
    #[prost(string, required, tag = "1")]
    pub(crate) domain: String,
    #[prost(int64, tag = "2")]
    pub(crate) version: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Entry {
    #[prost(string, tag = "1")]
    pub(crate) key: String,
    #[prost(string, tag = "2")]
    pub(crate) value: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub(crate) node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub(crate) name: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub(crate) input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub(crate) output: Vec<ValueInfo>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub(crate) input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub(crate) output: Vec<String>,
    #[prost(string, tag = "4")]
    pub(crate) op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub(crate) domain: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(message, optional, tag = "5")]
    t: Option<Tensor>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    strings: Vec<String>,
    /// `AttributeType`.
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    pub(crate) fn integer(name: &str, value: i64) -> Self {
        Self { name: name.into(), kind: 2, i: Some(value), ..Self::default() }
    }

    pub(crate) fn tensor(name: &str, value: Tensor) -> Self {
        Self { name: name.into(), kind: 4, t: Some(value), ..Self::default() }
    }

    pub(crate) fn integers(name: &str, ints: Vec<i64>) -> Self {
        Self { name: name.into(), kind: 7, ints, ..Self::default() }
    }

    pub(crate) fn texts(name: &str, strings: Vec<String>) -> Self {
        Self { name: name.into(), kind: 8, strings, ..Self::default() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Message)]
pub(crate) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, repeated, tag = "6")]
    string_data: Vec<String>,
    #[prost(string, tag = "8")]
    pub(crate) name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

impl Tensor {
    fn new(element: Element, dims: &[usize], raw_data: Vec<u8>) -> Self {
        let dims = dims.iter().map(|&length| length as i64).collect();
        Self { dims, data_type: element as i32, raw_data, ..Self::default() }
    }

    pub(crate) fn doubles(dims: &[usize], values: &[f64]) -> Self {
        Self::new(Element::Double, dims, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub(crate) fn integers(dims: &[usize], values: &[usize]) -> Self {
        Self::new(
            Element::Integer,
            dims,
            values.iter().flat_map(|&value| (value as i64).to_le_bytes()).collect(),
        )
    }

    /// The shape of a matrix with `count` rows of any length.
    pub(crate) fn shape_with_rows(count: usize) -> Self {
        Self::new(Element::Integer, &[2], [count as i64, -1].map(i64::to_le_bytes).concat())
    }

    pub(crate) fn bytes(values: Vec<u8>) -> Self {
        Self::new(Element::Byte, &[values.len()], values)
    }

    pub(crate) fn texts(string_data: Vec<String>) -> Self {
        let empty = Self::new(Element::Text, &[string_data.len()], Vec::new());
        Self { string_data, ..empty }
    }
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ValueInfo {
    #[prost(string, tag = "1")]
    pub(crate) name: String,
    #[prost(message, optional, tag = "2")]
    value_type: Option<Type>,
    #[prost(string, tag = "3")]
    doc_string: String,
}

impl ValueInfo {
    /// A tensor with any number of rows, and with a second dimension if it has a `width`.
    pub(crate) fn new(name: &str, element: Element, width: Option<usize>, meaning: &str) -> Self {
        let rows = Dimension { dim_value: None, dim_param: Some("rows".into()) };
        let columns = width.map(|width| Dimension { dim_value: Some(width as i64), dim_param: None });
        let shape = Shape { dim: [rows].into_iter().chain(columns).collect() };
        let tensor_type = Some(TensorType { elem_type: element as i32, shape: Some(shape) });
        Self { name: name.into(), value_type: Some(Type { tensor_type }), doc_string: meaning.into() }
    }
}

#[derive(Clone, PartialEq, Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor_type: Option<TensorType>,
}

#[derive(Clone, PartialEq, Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Clone, PartialEq, Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Clone, PartialEq, Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    dim_value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    dim_param: Option<String>,
}
