//! Encodes the output tensors, and the response that contains them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tensor::DataType;
use crate::http::response::prediction::{ColumnValue, PredictionView, ResponseColumn};
use crate::problem::Problem;
use crate::service::model::Predictor;
use crate::service::predict::PredictOptions;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Output {
    PredictedCp,
    Low,
    High,
    Raw,
    Candy,
    EvolvesTo,
    Model,
    Warnings,
    Error,
}

impl Output {
    const DEFAULT_COUNT: usize = 3;

    /// Returns the outputs of a model, which depend on whether its target is a CP.
    pub fn list_all(predictor: &Predictor) -> &'static [Self] {
        use Output::*;
        match predictor.predicts_cp() {
            true => &[
                PredictedCp,
                Low,
                High,
                Raw,
                Candy,
                EvolvesTo,
                Model,
                Warnings,
                Error,
            ],
            false => &[Raw, Low, High, Model, Warnings, Error],
        }
    }

    pub fn list_defaults(predictor: &Predictor) -> &'static [Self] {
        &Self::list_all(predictor)[..Self::DEFAULT_COUNT]
    }

    pub fn get_data_type(self) -> DataType {
        match self {
            Self::PredictedCp => DataType::Int64,
            Self::Low | Self::High | Self::Raw | Self::Candy => DataType::Fp64,
            Self::EvolvesTo | Self::Model | Self::Warnings | Self::Error => DataType::Bytes,
        }
    }
}

/// Encodes one output row by row. A missing value is 0, NaN (`null` in JSON) or the empty string.
pub(super) struct OutputTensor {
    pub output: Output,
    /// `None` for `error`.
    pub column: Option<ResponseColumn>,
    is_binary: bool,
    /// In JSON, each element is followed by a comma.
    data: Vec<u8>,
}

impl OutputTensor {
    /// `binary_data` is the protocol's parameter of that name.
    pub fn new(output: Output, binary_data: Option<bool>) -> Self {
        let mut columns = ResponseColumn::list_all(&PredictOptions::default()).into_iter();
        Self {
            output,
            column: columns.find(|it| json!(output) == it.name),
            is_binary: binary_data.unwrap_or_default(),
            data: Vec::new(),
        }
    }

    pub fn push_row(&mut self, result: Result<&PredictionView<'_>, &Problem>) {
        let value = match (&self.column, result) {
            (Some(column), Ok(prediction)) => column.get_value(prediction),
            (None, Err(problem)) => ColumnValue::Text(Some(problem.get_detail())),
            _ => ColumnValue::Text(None),
        };
        match (self.output.get_data_type(), value) {
            (_, ColumnValue::Warnings(warnings)) => {
                let codes = Vec::from_iter(warnings.iter().map(|it| json!(it.code)));
                self.push_text(&Vec::from_iter(codes.iter().filter_map(Value::as_str)).join(" "));
            }
            (DataType::Bytes, ColumnValue::Text(text)) => self.push_text(text.unwrap_or_default()),
            (DataType::Int64, _) => {
                let integer = value.to_f64().unwrap_or_default() as i64;
                self.push_element(integer, &[&integer.to_le_bytes()]);
            }
            _ => {
                let number = value.to_f64();
                self.push_element(number, &[&number.unwrap_or(f64::NAN).to_le_bytes()]);
            }
        }
    }

    fn push_text(&mut self, text: &str) {
        self.push_element(text, &[&(text.len() as u32).to_le_bytes(), text.as_bytes()]);
    }

    fn push_element(&mut self, value: impl Serialize, binary_parts: &[&[u8]]) {
        if self.is_binary {
            binary_parts
                .iter()
                .for_each(|part| self.data.extend_from_slice(part));
        } else {
            // Serializing a number or a string to a `Vec` cannot fail.
            _ = serde_json::to_writer(&mut self.data, &value);
            self.data.push(b',');
        }
    }

    fn write_json(&self, body: &mut Vec<u8>, row_count: usize) {
        let datatype = self.output.get_data_type();
        let mut keys = json!({"name": self.output, "shape": [row_count], "datatype": datatype});
        if self.is_binary {
            keys["parameters"] = json!({"binary_data_size": self.data.len()});
            body.extend(keys.to_string().as_bytes());
        } else {
            write_with_array(body, &keys, "data", |body| body.extend(&self.data));
        }
    }
}

/// Returns the response's body and, if an output is binary, the length of its JSON. `keys` is an
/// object with the response's keys other than `outputs`.
pub(super) fn encode_response(
    keys: &Value,
    tensors: Vec<OutputTensor>,
    row_count: usize,
) -> (Vec<u8>, Option<usize>) {
    let mut body = Vec::new();
    write_with_array(&mut body, keys, "outputs", |body| {
        for tensor in &tensors {
            tensor.write_json(body, row_count);
            body.push(b',');
        }
    });
    let json_length = tensors.iter().any(|it| it.is_binary).then_some(body.len());
    for tensor in tensors.iter().filter(|it| it.is_binary) {
        body.extend(&tensor.data);
    }
    (body, json_length)
}

/// Writes the non-empty object `keys` with one more key. `write_elements` ends each with a comma.
fn write_with_array(
    body: &mut Vec<u8>,
    keys: &Value,
    name: &str,
    write_elements: impl FnOnce(&mut Vec<u8>),
) {
    body.extend(keys.to_string().as_bytes());
    body.pop();
    body.extend(format!(",\"{name}\":[").as_bytes());
    write_elements(body);
    body.pop_if(|byte| *byte == b',');
    body.extend(b"]}");
}
