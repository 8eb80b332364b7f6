//! Error codes, each with its HTTP status and its entry in the OpenAPI document.

use serde::Serialize;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal, $title:literal, $description:literal;)*) => {
        /// An error code. Clients branch on its name, so a name never changes.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        pub enum Code {
            $(#[doc = $description] #[serde(rename = $name)] $variant,)*
        }

        pub const CODES: &[CodeEntry] = &[
            $(CodeEntry { name: $name, type_uri: concat!("/problems/", $name), status: $status, title: $title, description: $description },)*
        ];
    };
}

codes! {
    BadRequest = "bad_request", 400, "Unreadable request",
        "The request is truncated, or its URI, framing or compression is invalid.";
    InvalidJson = "invalid_json", 400, "Unreadable JSON",
        "The body or the spec is not JSON.";
    UnreadableFile = "unreadable_file", 400, "Unreadable file",
        "The file is empty, a workbook or not text, or has an unclosed quote.";
    Unauthorized = "unauthorized", 401, "Token required",
        "The route needs the service's bearer token, and it was missing or wrong.";
    InsufficientScope = "insufficient_scope", 403, "Scope required",
        "The token lacks the scope that the detail names.";
    RouteNotFound = "route_not_found", 404, "No such route",
        "The path is not part of the API.";
    ModelNotFound = "model_not_found", 404, "No such model",
        "No model has this id or name.";
    SpeciesNotFound = "species_not_found", 404, "No such species",
        "No single species has this id or name.";
    PlotNotFound = "plot_not_found", 404, "No such plot",
        "There is no such plot, or this model cannot have it.";
    MethodNotAllowed = "method_not_allowed", 405, "Method not allowed",
        "The route accepts only the methods in the `Allow` header.";
    TooSlow = "too_slow", 408, "Request too slow",
        "The headers or the body arrived too slowly.";
    ModelIsDefault = "model_is_default", 409, "Model is the default",
        "The default model cannot be deleted until another is activated.";
    ModelIsBuiltIn = "model_is_built_in", 409, "Model is built in",
        "A built-in model cannot be deleted or exported.";
    WrongTarget = "wrong_target", 409, "Model does not predict CP",
        "Only a model whose target is `cp_new` can be the default.";
    ModelIdConflict = "model_id_conflict", 409, "Model id is taken",
        "A different model has the id of the imported one.";
    AmbiguousModel = "ambiguous_model", 409, "Several models have this name",
        "A deletion requires the id of one of them.";
    TooManyModels = "too_many_models", 409, "Too many models",
        "The number of stored models has reached `limits.models`.";
    TooManyObservations = "too_many_observations", 409, "Too many observations",
        "The number of stored observations would exceed `limits.observations`.";
    TooLarge = "too_large", 413, "Request too large",
        "The request exceeds one of the service's limits.";
    UnsupportedEncoding = "unsupported_encoding", 415, "Unsupported content encoding",
        "The body is compressed with something other than gzip or deflate.";
    InvalidParameter = "invalid_parameter", 422, "Invalid query parameter",
        "A query parameter is unknown, repeated or has an invalid value.";
    InvalidSpec = "invalid_spec", 422, "Invalid spec",
        "A key of the spec is unknown or has an invalid value, or the preset is unknown.";
    InvalidModel = "invalid_model", 422, "Invalid model document",
        "The imported document is not a valid model of a supported format.";
    InvalidGameMaster = "invalid_game_master", 422, "Invalid game master",
        "The body is not a game master, or lacks most species.";
    InvalidRows = "invalid_rows", 422, "Invalid rows",
        "The rows are absent, or one has the wrong shape, such as more cells than the header.";
    MissingColumn = "missing_column", 422, "Missing column",
        "No header of the file names a column that the model needs.";
    MissingInput = "missing_input", 422, "Missing input",
        "The request lacks a field that the model needs.";
    InvalidValue = "invalid_value", 422, "Invalid value",
        "A value has the wrong type, is ambiguous or is out of range.";
    TooFewRows = "too_few_rows", 422, "Too few rows",
        "There are fewer usable rows than the fit or the evaluation needs.";
    ModelTooLarge = "model_too_large", 422, "Model too large",
        "The fit has more groups, sums or descent steps than the service allows.";
    Diverged = "diverged", 422, "Descent diverges",
        "The learning rate is too high. The detail names one that converges.";
    Overflow = "overflow", 422, "Numbers overflow",
        "The data's values are too large for these powers.";
    UnknownSpecies = "unknown_species", 422, "Unknown species",
        "No species has this name; see `suggestions`.";
    AmbiguousSpecies = "ambiguous_species", 422, "Ambiguous species",
        "Several species have this name; see `suggestions`.";
    UnknownForm = "unknown_form", 422, "Unknown form",
        "The species has no such form; see `suggestions`.";
    NotInModel = "not_in_model", 422, "Not known to this model",
        "The training data lacks this species, evolution or group.";
    FinalForm = "final_form", 422, "Does not evolve",
        "This Pokémon does not evolve.";
    ImpossibleEvolution = "impossible_evolution", 422, "Impossible evolution",
        "This Pokémon cannot become the one in `evolves_to`.";
    ImpossibleClues = "impossible_clues", 422, "Impossible clues",
        "No level and IVs of this species match all the inputs.";
    Busy = "busy", 429, "Busy",
        "A concurrency limit is reached. Retry after `Retry-After` seconds.";
    HeadersTooLarge = "headers_too_large", 431, "Headers too large",
        "The URI and headers exceed the size or count limit.";
    Internal = "internal", 500, "Internal error",
        "An internal error. The log has its cause and the request id.";
    ModelDamaged = "model_damaged", 503, "Model cannot be read",
        "The stored model is corrupt, or was written by a later release.";
    TooManyConnections = "too_many_connections", 503, "Too many connections",
        "The number of connections has reached `server.connections`.";
    DatabaseUnavailable = "database_unavailable", 503, "Database unavailable",
        "The database is unreachable. Predictions are served from memory.";
    DiskFull = "disk_full", 507, "Disk full",
        "The database's disk is full, and the change was not stored.";
}

pub struct CodeEntry {
    pub name: &'static str,
    pub type_uri: &'static str,
    pub status: u16,
    pub title: &'static str,
    pub description: &'static str,
}

impl Code {
    pub fn get_entry(self) -> &'static CodeEntry {
        &CODES[self as usize]
    }
}

impl PartialSchema for Code {
    fn schema() -> RefOr<Schema> {
        let rows: String = CODES
            .iter()
            .map(|code| {
                format!(
                    "| `{}` | {} | {} |\n",
                    code.name, code.status, code.description
                )
            })
            .collect();
        let heading = "| Code | Status | Meaning |\n| --- | --- | --- |";
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some(format!("The error code.\n\n{heading}\n{rows}")))
            .enum_values(Some(CODES.iter().map(|code| code.name)))
            .into()
    }
}

impl ToSchema for Code {}
