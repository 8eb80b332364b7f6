//! Replaces the schemas that generators mishandle with others for the same JSON.

use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{ObjectBuilder, Type};

use super::normalize::{Schemas, resolve_object};

/// The fields of `Pokemon` that the presets train on.
const LABELLED_ROW_FIELDS: [&str; 7] = [
    "species",
    "form",
    "evolves_to",
    "cp",
    "hp",
    "weight",
    "height",
];

pub(super) fn apply_overrides(schemas: &mut Schemas) {
    let lambda = ObjectBuilder::new()
        .schema_type(SchemaType::AnyValue)
        .description(Some(
            "The ridge penalty λ: a number, an array of numbers to choose from by \
             cross-validation, or `\"auto\"` to choose from a grid.",
        ))
        .examples([0.1]);
    schemas.insert("Lambda".to_owned(), lambda.into());
    schemas.remove("Auto");

    if let Some(settings) = schemas.remove("DescentSettings") {
        let method = ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(["exact", "gradient_descent", "adagrad"]))
            .description(Some(
                "`exact` solves the normal equations, and takes no other key.",
            ));
        let solver = ObjectBuilder::from(resolve_object(&settings, schemas))
            .description(Some("How the loss is minimised."))
            .property("method", method)
            .required("method");
        schemas.insert("Solver".to_owned(), solver.into());
    }

    // The Dart client does not compile with an array of maps.
    if let (Some(row), Some(pokemon)) = (schemas.get("LabelledRow"), schemas.get("Pokemon")) {
        let mut row = resolve_object(row, schemas);
        row.additional_properties = None;
        row.properties = resolve_object(pokemon, schemas).properties;
        row.properties
            .retain(|name, _| LABELLED_ROW_FIELDS.contains(&name.as_str()));
        let cp_new = ObjectBuilder::new()
            .schema_type(Type::Integer)
            .description(Some("The CP after evolution."));
        row.properties.insert("cp_new".to_owned(), cp_new.into());
        for (name, description) in [
            (
                "id",
                "Identifies an observation, so that it is stored once.",
            ),
            ("reporter", "Identifies the player who observed it."),
            ("observed_at", "A date or a timestamp."),
        ] {
            let text = ObjectBuilder::new().schema_type(Type::String);
            let text = text.description(Some(description));
            row.properties.insert(name.to_owned(), text.into());
        }
        schemas.insert("LabelledRow".to_owned(), row.into());
    }

    if let Some(row) = schemas.get("BatchRow") {
        let mut row = resolve_object(row, schemas);
        row.required = vec!["row".to_owned()];
        schemas.insert("BatchRow".to_owned(), row.into());
    }
}
