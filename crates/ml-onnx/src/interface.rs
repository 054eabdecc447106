//! The inputs, outputs and metadata around a translated graph.

use ml_core::graph::{Graph, Slot};
use ml_core::internal::CellReader;
use ml_core::internal::text::quoted;
use ml_core::serde_json::Value;
use ml_core::{Column, Error, Label, Output, Result, Schema};

use crate::messages::{self, Attribute, Element, Entry, Model, OperatorSet, Tensor, ValueInfo};
use crate::operands::Operands;
use crate::translate::translate;
use crate::writer::{ML_DOMAIN, Writer};

const IR_VERSION: i64 = 10;
/// Version 5 is the first whose trees give doubles and test sets.
const OPERATOR_SETS: [(&str, i64); 2] = [("", 21), (ML_DOMAIN, 5)];

const PREDICTION: &str = "prediction";
const PROBABILITIES: &str = "probabilities";

/// The required values are checked this many at a time.
const CHECKED_AT_ONCE: usize = 256;

pub(crate) fn model_file(graph: &Graph, schema: &Schema, output: &Output) -> Result<Model> {
    let names: Vec<String> = schema.names().map(String::from).collect();
    check_names(&names, !graph.probabilities().is_empty())?;
    let writer = Writer::new(&names);
    let mut operands = Operands::new(&writer, graph);
    let mut inputs = Vec::new();
    for j in 0..names.len() {
        let (input, values) = read_column(&writer, schema.column(j))?;
        operands.define(j as Slot..j as Slot + 1, values, false);
        inputs.push(input);
    }
    graph.nodes().iter().for_each(|node| translate(node, &mut operands));
    let classes: Option<Vec<String>> = output.classes().map(|all| all.iter().map(Label::to_string).collect());
    let outputs = write_outputs(graph, &mut operands, classes.as_deref());
    let metadata = [
        ("target", output.name().map(String::from)),
        ("classes", classes.map(|all| Value::from(all).to_string())),
    ];
    let entry = |(key, value): (&str, Option<String>)| Some(Entry { key: key.into(), value: value? });
    Ok(Model {
        ir_version: IR_VERSION,
        producer_name: env!("CARGO_PKG_NAME").into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph: Some(messages::Graph { input: inputs, output: outputs, ..writer.finish() }),
        opset_import: OPERATOR_SETS
            .map(|(domain, version)| OperatorSet { domain: domain.into(), version })
            .into(),
        metadata_props: metadata.into_iter().filter_map(entry).collect(),
    })
}

fn check_names(names: &[String], has_probabilities: bool) -> Result<()> {
    if names.is_empty() {
        return Err(Error::unsupported("an ONNX model needs an input, and this one reads no column"));
    }
    for name in names {
        let fault = if name == PREDICTION || (name == PROBABILITIES && has_probabilities) {
            "has the name of an output of the ONNX model"
        } else if name.is_empty() || name.contains('\0') {
            "has a name that an ONNX input cannot have"
        } else {
            continue;
        };
        return Err(Error::unsupported(format!("column {} {fault}; rename it and fit again", quoted(name))));
    }
    Ok(())
}

/// The input for `column`, and the tensor of its values.
fn read_column(writer: &Writer, column: Column) -> Result<(ValueInfo, String)> {
    let name = column.name().to_owned();
    if column.dictionary().is_none() {
        let meaning = match &column {
            own if own.holds_dates() => "days since 1970-01-01 UTC; NaN is missing",
            own if own.holds_times() => "a fraction of a day; NaN is missing",
            _ => "a number; NaN is missing",
        };
        return Ok((ValueInfo::new(&name, Element::Double, Some(1), meaning), name));
    }
    let reader = CellReader::new(column);
    let mut keys = Vec::new();
    let mut codes = Vec::new();
    for text in reader.common_spellings() {
        let code = reader.text(text)?;
        if code != reader.unseen_code() || text.is_empty() {
            keys.push(text.to_owned());
            codes.push(code);
        }
    }
    let attributes = vec![
        Attribute::texts("keys_strings", keys),
        Attribute::tensor("values_tensor", Tensor::doubles(&[codes.len()], &codes)),
        Attribute::tensor("default_tensor", Tensor::doubles(&[1], &[reader.unseen_code()])),
    ];
    let input = ValueInfo::new(&name, Element::Text, Some(1), "a category; the empty string is missing");
    Ok((input, writer.op_of(ML_DOMAIN, "LabelEncoder", &[&name], attributes)))
}

fn write_outputs(graph: &Graph, operands: &mut Operands, classes: Option<&[String]>) -> Vec<ValueInfo> {
    let writer = operands.writer;
    // x − x is 0 if x is finite, and otherwise NaN.
    let zero_if_finite = |slots: &[Slot]| {
        let values = operands.numbers(slots);
        writer.row_sums(&writer.op("Sub", &[&values, &values]))
    };
    let is_refused =
        writer.op("IsNaN", &[&writer.total(graph.required().chunks(CHECKED_AT_ONCE).map(zero_if_finite), 1)]);
    let mut unless_refused = |slots: &[Slot], blank: f64| {
        writer.op("Where", &[&is_refused, &writer.row(&[blank]), &operands.numbers(slots)])
    };
    let mut outputs = Vec::new();
    if let Some(classes) = classes {
        let codes = writer.reshape(&unless_refused(graph.prediction(), classes.len() as f64), &[]);
        let texts = writer.constant(Tensor::texts([classes, &[String::new()]].concat()));
        writer.publish(&writer.op("Gather", &[&texts, &writer.cast(&codes, Element::Integer)]), PREDICTION);
        outputs.push(ValueInfo::new(
            PREDICTION,
            Element::Text,
            None,
            "the class; empty if the row is refused",
        ));
    } else {
        writer.publish(&unless_refused(graph.prediction(), f64::NAN), PREDICTION);
        let width = Some(graph.prediction().len());
        outputs.push(ValueInfo::new(
            PREDICTION,
            Element::Double,
            width,
            "the value; NaN if the row is refused",
        ));
    }
    if !graph.probabilities().is_empty() {
        writer.publish(&unless_refused(graph.probabilities(), f64::NAN), PROBABILITIES);
        let width = Some(graph.probabilities().len());
        outputs.push(ValueInfo::new(
            PROBABILITIES,
            Element::Double,
            width,
            "in the order of the metadata `classes`",
        ));
    }
    outputs
}
