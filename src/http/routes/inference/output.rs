//! Encodes the output tensors, and the response that contains them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tensor::DataType;
use crate::pokemon::Game;
use crate::service::model::Model;
use crate::service::predict::Summary;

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

    /// Returns the outputs of a model, by whether its target is a CP.
    pub fn list_all(predicts_cp: bool) -> &'static [Self] {
        use Output::*;
        match predicts_cp {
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

    pub fn list_defaults(predicts_cp: bool) -> &'static [Self] {
        &Self::list_all(predicts_cp)[..Self::DEFAULT_COUNT]
    }

    pub fn get_data_type(self) -> DataType {
        match self {
            Self::PredictedCp => DataType::Int64,
            Self::Low | Self::High | Self::Raw | Self::Candy => DataType::Fp64,
            Self::EvolvesTo | Self::Model | Self::Warnings | Self::Error => DataType::Bytes,
        }
    }
}

/// The values of one row. A rejected row has only `error`.
pub(super) struct RowOutputs<'a> {
    pub summary: Option<&'a Summary>,
    pub warnings: &'a str,
    pub error: &'a str,
}

/// Encodes one output row by row. A missing value is 0, NaN (`null` in JSON) or the empty string.
pub(super) struct OutputTensor {
    pub output: Output,
    is_binary: bool,
    /// In JSON, each element is followed by a comma.
    data: Vec<u8>,
}

impl OutputTensor {
    pub fn new(output: Output, is_binary: bool) -> Self {
        Self {
            output,
            is_binary,
            data: Vec::new(),
        }
    }

    /// `model` is the one that the request named.
    #[inline]
    pub fn push_row(&mut self, row: &RowOutputs<'_>, game: &Game, model: &Model) {
        let summary = row.summary;
        match self.output {
            Output::PredictedCp => {
                let cp = summary
                    .and_then(|it| it.estimate.get_cp())
                    .unwrap_or_default();
                self.push_element(cp, &[&i64::from(cp).to_le_bytes()]);
            }
            Output::Low => self.push_float(summary.map(|it| it.estimate.to_interval().low)),
            Output::High => self.push_float(summary.map(|it| it.estimate.to_interval().high)),
            Output::Raw => self.push_float(summary.and_then(|it| it.estimate.get_raw())),
            Output::Candy => self.push_float(summary.and_then(|it| it.candy)),
            Output::EvolvesTo => {
                let species = summary.and_then(|it| it.evolves_to);
                self.push_text(species.map_or("", |species| &game[species].id));
            }
            Output::Model => self.push_text(summary.map_or("", |it| it.source.get_model_id(model))),
            Output::Warnings => self.push_text(row.warnings),
            Output::Error => self.push_text(row.error),
        }
    }

    fn push_float(&mut self, value: Option<f64>) {
        self.push_element(value, &[&value.unwrap_or(f64::NAN).to_le_bytes()]);
    }

    fn push_text(&mut self, text: &str) {
        self.push_element(text, &[&(text.len() as u32).to_le_bytes(), text.as_bytes()]);
    }

    #[inline]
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
