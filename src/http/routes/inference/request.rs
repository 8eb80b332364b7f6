//! Parses an inference request: a JSON object, followed by its binary tensors.

use axum::http::{HeaderName, HeaderValue};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use super::output::{Output, OutputTensor};
use super::tensor::{DataType, decode_binary, decode_json, deserialize_array};
use crate::dataset::ColumnData;
use crate::http::extract::format::parse_json;
use crate::problem::message::{Count, Message, Quoted, message, truncate_text};
use crate::problem::{Code, Problem};
use crate::service::model::Predictor;

/// The length of the JSON object, in a request or response that has binary tensors.
pub(super) const JSON_LENGTH_HEADER: HeaderName =
    HeaderName::from_static("inference-header-content-length");
/// Maximum number of inputs, of outputs, and of dimensions in a shape.
const MAX_LIST_LENGTH: usize = 128;
/// With more inputs, the row limit shrinks in proportion, which bounds the decoded elements.
const FULL_SIZE_INPUT_COUNT: usize = 10;

#[derive(Deserialize)]
pub(super) struct InferenceRequest<'a> {
    pub id: Option<String>,
    parameters: Option<Parameters>,
    #[serde(borrow, deserialize_with = "deserialize_list")]
    inputs: Vec<InputTensor<'a>>,
    #[serde(default, deserialize_with = "deserialize_list")]
    outputs: Vec<RequestedOutput>,
    #[serde(skip)]
    binary_data: &'a [u8],
}

#[derive(Deserialize)]
struct InputTensor<'a> {
    name: String,
    #[serde(deserialize_with = "deserialize_list")]
    shape: Vec<usize>,
    datatype: DataType,
    parameters: Option<Parameters>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct RequestedOutput {
    name: Output,
    parameters: Option<Parameters>,
}

/// The parameters of the binary extension. Others are ignored.
#[derive(Clone, Copy, Deserialize)]
struct Parameters {
    binary_data: Option<bool>,
    binary_data_output: Option<bool>,
    binary_data_size: Option<usize>,
}

fn deserialize_list<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    deserialize_array(deserializer, MAX_LIST_LENGTH)
}

/// Returns the request's JSON, and its binary data.
fn split_body<'a>(
    body: &'a [u8],
    json_length: Option<&HeaderValue>,
) -> Result<(&'a str, &'a [u8]), Problem> {
    let split_at =
        |length: &HeaderValue| body.split_at_checked(length.to_str().ok()?.parse().ok()?);
    let Some((json, binary_data)) = json_length.map_or(Some((body, &[][..])), split_at) else {
        let message = message!(invalid_json_length: "`Inference-Header-Content-Length` must be an \
            integer from 0 to the body's length, {max}.", max = body.len());
        return Err(Problem::new(Code::BadRequest, message));
    };
    let json = str::from_utf8(json).map_err(|_| {
        let message = message!(invalid_utf8: "The request is not UTF-8. Binary tensors require the \
            header `Inference-Header-Content-Length`.");
        Problem::new(Code::InvalidJson, message)
    })?;
    Ok((json, binary_data))
}

impl<'a> InferenceRequest<'a> {
    /// Does not decode the tensors. `json_length` is the value of [`JSON_LENGTH_HEADER`].
    pub fn parse_body(body: &'a [u8], json_length: Option<&HeaderValue>) -> Result<Self, Problem> {
        let (json, binary_data) = split_body(body, json_length)?;
        match parse_json(json, Code::InvalidRows, "request") {
            Ok(request) => Ok(Self {
                binary_data,
                ..request
            }),
            Err(problem) if problem.get_code() == Code::InvalidJson && json.contains("NaN") => Err(
                problem.with_context(message!(not_a_number: "JSON has no NaN. For a missing \
                    value, send `null`, or send the tensor as binary data.")),
            ),
            Err(problem) => Err(problem),
        }
    }

    /// Returns an empty tensor for each distinct requested output, or else for the defaults. Fails
    /// if the model lacks one.
    pub fn create_outputs(&self, predictor: &Predictor) -> Result<Vec<OutputTensor>, Problem> {
        let default = self.parameters.and_then(|it| it.binary_data_output);
        let mut tensors = Vec::<OutputTensor>::new();
        for &RequestedOutput { name, parameters } in &self.outputs {
            if !Output::list_all(predictor).contains(&name) {
                let message = message!(not_cp: "The model has no output {field}, because its \
                    target is not a CP. Its prediction is `raw`.", field = json!(name));
                return Err(Problem::new(Code::InvalidParameter, message));
            }
            if tensors.iter().all(|tensor| tensor.output != name) {
                let binary_data = parameters.and_then(|it| it.binary_data);
                tensors.push(OutputTensor::new(name, binary_data.or(default)));
            }
        }
        if tensors.is_empty() {
            let defaults = Output::list_defaults(predictor).iter();
            tensors.extend(defaults.map(|&output| OutputTensor::new(output, default)));
        }
        Ok(tensors)
    }

    /// Returns each input's name and elements. Fails unless all have the same row count, of at
    /// most `max_row_count`, and data that matches their shape and type.
    pub fn decode_inputs(
        &self,
        max_row_count: usize,
    ) -> Result<Vec<(&str, ColumnData<'a>)>, Problem> {
        let Some(first_input) = self.inputs.first() else {
            let message = message!(no_inputs: "`inputs` is empty.");
            return Err(Problem::new(Code::InvalidRows, message));
        };
        let row_count = first_input.shape.first().copied().unwrap_or_default();
        let input_count = self.inputs.len();
        let max = max_row_count.saturating_mul(FULL_SIZE_INPUT_COUNT)
            / input_count.max(FULL_SIZE_INPUT_COUNT);
        if row_count > max {
            let message = message!(too_many_rows: "The request has {row_count} rows; with {inputs}, \
                `limits.prediction_rows` allows {max}.", row_count, inputs = Count(input_count, "input"), max);
            return Err(Problem::new(Code::TooLarge, message));
        }
        let mut binary_data = self.binary_data;
        let mut columns = Vec::with_capacity(self.inputs.len());
        for input in &self.inputs {
            let elements = input
                .decode_data(row_count, &mut binary_data)
                .map_err(|cause| {
                    let message =
                        message!("Input {field} is invalid.", field = Quoted(&input.name));
                    Problem::new(Code::InvalidRows, message.with_sentence(cause))
                        .with_field(truncate_text(&input.name).to_string())
                })?;
            columns.push((input.name.as_str(), elements));
        }
        if !binary_data.is_empty() {
            let message = message!(trailing_bytes: "The body has {count} after the last tensor.",
                count = Count(binary_data.len(), "byte"));
            return Err(Problem::new(Code::InvalidRows, message));
        }
        Ok(columns)
    }
}

impl<'a> InputTensor<'a> {
    /// Removes the tensor's data from `binary_data`, if it is there.
    fn decode_data(
        &self,
        row_count: usize,
        binary_data: &mut &'a [u8],
    ) -> Result<ColumnData<'a>, Message> {
        if !matches!(self.shape[..], [count] | [count, 1] if count == row_count) {
            return Err(
                message!(invalid_shape: "Every `shape` must be [n] or [n, 1], with the \
                same n. The first input has n = {row_count}.", row_count),
            );
        }
        let count = Count(row_count, "element");
        match (
            self.data,
            self.parameters.and_then(|it| it.binary_data_size),
        ) {
            (Some(json), None) => (decode_json(self.datatype, json.get(), row_count).ok())
                .filter(|column| column.len() == row_count)
                .ok_or_else(|| {
                    message!(invalid_data: "`data` must be an array of {count} of this `datatype`.", count)
                }),
            (None, Some(size)) => binary_data
                .split_off(..size)
                .and_then(|bytes| decode_binary(self.datatype, bytes, row_count))
                .ok_or_else(|| {
                    message!(invalid_data: "The body does not have {count} of this `datatype` in \
                        the {size} bytes of `binary_data_size`.", count, size)
                }),
            _ => Err(message!(invalid_data: "It needs either `data` or `binary_data_size`.")),
        }
    }
}
