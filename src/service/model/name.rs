//! Model ids and names, whose syntaxes are disjoint.

use crate::pokemon::GameVersion;
use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};

/// The reference that resolves to the default model.
pub const DEFAULT_REFERENCE: &str = "default";
/// The reference that resolves to the model that was the default before this one.
pub(super) const PREVIOUS_REFERENCE: &str = "previous";
/// `/models/import` is a route.
const IMPORT_SEGMENT: &str = "import";
const ID_LENGTH: usize = 16;
const MAX_NAME_LENGTH: usize = 64;

pub(super) fn generate_id() -> String {
    format!("{:0ID_LENGTH$x}", rand::random::<u64>())
}

pub(super) fn has_id_syntax(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A valid name for a new model.
#[derive(Debug)]
pub struct ModelName(pub(super) String);

impl TryFrom<String> for ModelName {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self, Problem> {
        let built_in_ids = GameVersion::ALL.map(GameVersion::get_model_id);
        let mut reserved_names =
            built_in_ids
                .into_iter()
                .chain([DEFAULT_REFERENCE, PREVIOUS_REFERENCE, IMPORT_SEGMENT]);
        let quoted = Quoted(&name);
        let message = if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) {
            message!(name_length: "The name {name} must have 1 to {max} characters.",
                name = quoted, max = MAX_NAME_LENGTH)
        } else if name.trim() != name || name.contains(char::is_control) {
            message!(name_character: "The name {name} must not contain a control character, or \
                start or end with whitespace.", name = quoted)
        } else if name.contains('/') || name.chars().all(|c| c == '.') {
            message!(name_path: "The name {name} must not contain `/` or consist of dots, because \
                it is used in URL paths.", name = quoted)
        } else if reserved_names.any(|reserved| reserved.eq_ignore_ascii_case(&name)) {
            message!(name_reserved: "The name {name} is reserved. Choose another.", name = quoted)
        } else if has_id_syntax(&name) {
            message!(name_id: "The name {name} has the syntax of a model id. Choose another.",
                name = quoted)
        } else {
            return Ok(Self(name));
        };
        Err(Problem::new(Code::InvalidParameter, message).with_field("name"))
    }
}
