//! Rewrites utoipa's schemas into the subset of JSON Schema that client generators handle.

use std::collections::BTreeMap;
use std::mem;

use utoipa::openapi::schema::{AdditionalProperties, AllOf, ArrayItems, SchemaType};
use utoipa::openapi::{Object, RefOr, Schema, Type};

pub(super) type Schemas = BTreeMap<String, RefOr<Schema>>;

pub(super) fn normalize_components(schemas: &mut Schemas) {
    let originals = schemas.clone();
    for schema in schemas.values_mut() {
        normalize_schema(schema, &originals);
    }
}

/// Merges each `allOf` into one object, makes optional properties non-nullable, and removes
/// `default`, which generators would send in place of an omitted key. An enum's values become
/// `examples`, so that a generated client accepts a later addition.
fn normalize_schema(schema: &mut RefOr<Schema>, schemas: &Schemas) {
    let RefOr::T(schema) = schema else { return };
    if let Schema::AllOf(parts) = schema {
        *schema = Schema::Object(merge_objects(parts, schemas));
    }
    match schema {
        Schema::Object(object) => {
            object.default = None;
            object
                .examples
                .extend(object.enum_values.take().into_iter().flatten());
            object.property_names = None;
            for (name, property) in &mut object.properties {
                if !object.required.contains(name) {
                    remove_null(property);
                }
                normalize_schema(property, schemas);
            }
            if let Some(AdditionalProperties::RefOr(values)) =
                object.additional_properties.as_deref_mut()
            {
                normalize_schema(values, schemas);
            }
        }
        Schema::Array(array) => {
            array.default = None;
            if let ArrayItems::RefOrSchema(items) = &mut array.items {
                normalize_schema(items, schemas);
            }
        }
        _ => {}
    }
}

/// Returns the properties of an object, a reference to one, or an `allOf` of those.
pub(super) fn resolve_object(schema: &RefOr<Schema>, schemas: &Schemas) -> Object {
    match schema {
        RefOr::T(Schema::Object(object)) => object.clone(),
        RefOr::T(Schema::AllOf(parts)) => merge_objects(parts, schemas),
        RefOr::T(_) => Object::new(),
        RefOr::Ref(reference) => {
            let name = reference.ref_location.rsplit('/').next();
            let target = name.and_then(|name| schemas.get(name));
            target.map_or_else(Object::new, |target| resolve_object(target, schemas))
        }
    }
}

fn merge_objects(parts: &AllOf, schemas: &Schemas) -> Object {
    let mut merged = Object::new();
    merged.description.clone_from(&parts.description);
    merged.example.clone_from(&parts.example);
    for part in parts.items.iter().map(|it| resolve_object(it, schemas)) {
        merged.properties.extend(part.properties);
        merged.required.extend(part.required);
    }
    merged
}

/// Removes `null` from the values that `schema` allows. Arrays and maps keep it, because Dart
/// clients send an empty collection unless they can be given `null`.
pub(super) fn remove_null(schema: &mut RefOr<Schema>) {
    match schema {
        RefOr::T(Schema::Object(object)) => {
            if let SchemaType::Array(types) = &object.schema_type
                && let [only, Type::Null] = types.as_slice()
                && *only != Type::Object
            {
                object.schema_type = only.clone().into();
            }
        }
        RefOr::T(Schema::OneOf(union)) => {
            union.items.retain(|item| {
                !matches!(item, RefOr::T(Schema::Object(it)) if it.schema_type == Type::Null.into())
            });
            if let [only] = union.items.as_mut_slice() {
                if let RefOr::T(Schema::Object(object)) = only {
                    object.description = union.description.take().or(object.description.take());
                }
                *schema = mem::take(only);
            }
        }
        _ => {}
    }
}
