//! Derives the terms of a spec that has only a `target` from the columns of the data.
//!
//! A column is numeric if its first 100 rows are mostly numbers, with `true` and `false` as 1 and
//! 0. Identifiers are not inputs: a blank header, `#`, `index`, `Unnamed: 0`, or one whose last
//! word is `id`.

use crate::config::presets::CandidateSpec;
use crate::config::{Presets, SpecRequest};
use crate::dataset::{ColumnPreview, Field, RowSource};
use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::context::ServiceContext;
use crate::service::input::{CP_NEW, KnownField, get_numeric_kind};

const LOG_FIELDS: [KnownField; 2] = [KnownField::Species, KnownField::Cp];

/// With no terms, preset or base, a `target` other than `cp_new` gets a linear term for each numeric
/// column. Data with both `species` and `cp` is a log of evolutions, to which `auto` applies.
pub(super) fn resolve_candidates(
    context: &ServiceContext,
    presets: &Presets,
    mut request: SpecRequest,
    data: &mut RowSource<'_>,
) -> Result<Vec<CandidateSpec>, Problem> {
    let spec = request.clone().into_spec();
    if request.has_terms()
        || request.preset.is_some()
        || spec.base.is_some()
        || spec.target == CP_NEW
    {
        return presets.resolve_candidates(&request);
    }
    let target = Field::new_required(&spec.target, get_numeric_kind(&spec.target));
    let schema = context.schemas.build_upload_schema(
        vec![target],
        &LOG_FIELDS,
        Default::default(),
        &spec.columns,
    )?;
    let columns = data.peek_preview(&schema.schema)?.columns;
    let has_field = |name| {
        columns
            .iter()
            .any(|column| column.field.as_deref() == Some(name))
    };
    if LOG_FIELDS.iter().all(|field| has_field(field.as_str())) {
        return presets.resolve_candidates(&request);
    }
    let is_input = |column: &&ColumnPreview| {
        column.field.as_ref() != Some(&spec.target)
            && column.is_numeric()
            && !is_identifier(&column.header)
    };
    let inputs = columns
        .iter()
        .filter(is_input)
        .map(|column| column.field.as_ref().unwrap_or(&column.header));
    let terms = request
        .shared
        .insert(inputs.map(|name| (name.clone(), 1)).collect());
    if terms.is_empty() {
        let message = message!(no_numeric_columns: "The data has no numeric column to predict {target} from.",
            target = Quoted(&spec.target));
        return Err(Problem::new(Code::MissingColumn, message).with_field("shared"));
    }
    presets.resolve_candidates(&request).map_err(|error| {
        error.with_context(message!(
            "The spec has no `shared` or `per_group`, so every numeric column is a term."
        ))
    })
}

/// Returns whether `header` is that of a key or a row index, such as `user_id`, `PassengerId`, or
/// pandas' blank header and `Unnamed: 0`.
fn is_identifier(header: &str) -> bool {
    let lowercase = header.to_lowercase();
    ["", "#", "index"].contains(&lowercase.as_str())
        || lowercase.starts_with("unnamed: ")
        || lowercase.rsplit([' ', '_', '-', '.']).next() == Some("id")
        || (header.strip_suffix("Id").or(header.strip_suffix("ID")))
            .is_some_and(|prefix| prefix.ends_with(char::is_lowercase))
}
