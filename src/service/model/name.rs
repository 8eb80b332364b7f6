//! Model ids and names, whose syntaxes are disjoint.

use super::error::{ModelError, ModelNameError};
use crate::pokemon::GameVersion;

/// The reference that resolves to the default model.
pub const DEFAULT_REFERENCE: &str = "default";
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
    type Error = ModelError;

    fn try_from(name: String) -> Result<Self, ModelError> {
        let built_in_ids = GameVersion::ALL.map(GameVersion::get_model_id);
        let mut reserved_names = built_in_ids
            .into_iter()
            .chain([DEFAULT_REFERENCE, IMPORT_SEGMENT]);
        let cause = if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) {
            let max = MAX_NAME_LENGTH;
            ModelNameError::InvalidLength { max }
        } else if name.trim() != name || name.contains(char::is_control) {
            ModelNameError::InvalidCharacter
        } else if name.contains('/') || name.chars().all(|c| c == '.') {
            ModelNameError::PathSyntax
        } else if reserved_names.any(|reserved| reserved.eq_ignore_ascii_case(&name)) {
            ModelNameError::Reserved
        } else if has_id_syntax(&name) {
            ModelNameError::IdSyntax
        } else {
            return Ok(Self(name));
        };
        Err(ModelError::InvalidName { name, cause })
    }
}
