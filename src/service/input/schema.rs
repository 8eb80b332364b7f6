//! Builds the schema that a model, or a training, reads rows with.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use super::field::{CP_NEW, ColumnMapping, KnownField, get_numeric_kind};
use super::suggestion::GameRules;
use crate::config::Limits;
use crate::dataset::{
    Aliases, Field, FieldKind, FieldSet, Preview, ReadLimits, RowSource, Schema, ValueRules,
    is_same_header,
};
use crate::pokemon::Game;
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem};

/// A schema, and the index of each known field in it.
#[derive(Debug)]
pub struct RowSchema {
    pub schema: Schema,
    pub(super) optional_inputs: FieldSet,
    pub(super) discount_inputs: FieldSet,
    indices: [Option<usize>; KnownField::ALL.len()],
}

impl RowSchema {
    pub fn get_index(&self, field: KnownField) -> Option<usize> {
        self.indices[field as usize]
    }

    pub fn get_name(&self, index: usize) -> &str {
        &self.schema.get_fields()[index].name
    }

    pub fn list_identity_indices(&self) -> impl Iterator<Item = usize> {
        KnownField::IDENTITY
            .into_iter()
            .filter_map(|field| self.get_index(field))
    }

    fn check_mapping(self, columns: &ColumnMapping) -> Result<Self, Problem> {
        let is_known = |name: &str| {
            self.schema.find_field(name).is_some()
                || name == CP_NEW
                || name.parse::<KnownField>().is_ok()
        };
        let Some(name) = columns.keys().find(|name| !is_known(name)) else {
            return Ok(self);
        };
        let fields = self
            .schema
            .get_fields()
            .iter()
            .map(|field| Quoted(&field.name));
        let message = message!(unknown_mapped_field: "`columns` maps the unknown field {name}. It maps a field \
            ({fields}) to a header of the file, as in {{\"cp\": \"Before\"}}.",
            name = Quoted(name), fields = List::with_or(fields));
        Err(Problem::new(Code::InvalidSpec, message).with_field("columns"))
    }
}

/// The fields that a model requires.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModelFields {
    pub numeric_names: Vec<String>,
    pub text_names: Vec<String>,
    /// The mapping of its training, so that a row of that file is a valid request.
    pub columns: ColumnMapping,
}

impl ModelFields {
    pub fn to_fields(&self) -> Vec<Field> {
        let numeric = self
            .numeric_names
            .iter()
            .map(|name| Field::new_required(name, get_numeric_kind(name)));
        let text = self
            .text_names
            .iter()
            .map(|name| Field::new_required(name, FieldKind::Text));
        numeric.chain(text).collect()
    }
}

pub struct SchemaBuilder {
    aliases: Aliases,
    upload_limits: ReadLimits,
    prediction_limits: ReadLimits,
    rules: Arc<GameRules>,
    /// Most models read the same fields, and a schema is larger than a small model.
    cache: Mutex<HashMap<ModelFields, Weak<RowSchema>>>,
}

impl SchemaBuilder {
    pub fn new(aliases: Aliases, limits: Limits, game: Arc<Game>) -> Self {
        Self {
            rules: Arc::new(GameRules(game)),
            aliases,
            upload_limits: limits.to_upload_limits(),
            prediction_limits: limits.to_prediction_limits(),
            cache: Mutex::default(),
        }
    }

    /// Returns the shared schema of a prediction request that maps no columns.
    pub fn get_request_schema(&self, model: ModelFields) -> Arc<RowSchema> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        cache
            .get(&model)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                let schema =
                    Arc::new(self.build_unchecked_request_schema(&model, &ColumnMapping::new()));
                cache.retain(|_, schema| schema.strong_count() > 0);
                cache.insert(model, Arc::downgrade(&schema));
                schema
            })
    }

    /// Fails, like the other builders, if `columns` maps an unknown field.
    pub fn build_request_schema(
        &self,
        model: &ModelFields,
        columns: &ColumnMapping,
    ) -> Result<RowSchema, Problem> {
        self.build_unchecked_request_schema(model, columns)
            .check_mapping(columns)
    }

    /// Returns the schema of a training or an evaluation. A `preferred` header may be absent.
    pub fn build_upload_schema(
        &self,
        fields: Vec<Field>,
        known_fields: &[KnownField],
        preferred: ColumnMapping,
        columns: &ColumnMapping,
    ) -> Result<RowSchema, Problem> {
        let aliases = self.aliases.with_preferred(preferred);
        self.build_schema(fields, known_fields, |fields| {
            Schema::new(fields, &aliases, columns, self.upload_limits)
        })
        .check_mapping(columns)
    }

    /// Returns `schema` for a test set, whose values are converted to the units of `unit_columns`.
    pub fn build_test_schema(&self, schema: &RowSchema, unit_columns: ColumnMapping) -> RowSchema {
        let aliases = self.aliases.with_preferred(unit_columns);
        RowSchema {
            schema: schema.schema.clone().with_aliases(&aliases),
            ..*schema
        }
    }

    /// Returns the columns of `source`, and suggestions for `species`, `cp` and `cp_new`.
    pub fn preview_columns(
        &self,
        source: RowSource<'_>,
        columns: &ColumnMapping,
    ) -> Result<(Preview, ColumnMapping), Problem> {
        let fields = vec![
            Field::new_required(KnownField::Species.as_str(), FieldKind::Text),
            Field::new_required(
                KnownField::Cp.as_str(),
                get_numeric_kind(KnownField::Cp.as_str()),
            ),
            Field::new_optional(CP_NEW, get_numeric_kind(CP_NEW)),
        ];
        let mut missing_fields: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
        let schema = self.build_schema(fields, KnownField::ALL, |fields| {
            Schema::new(fields, &self.aliases, columns, self.prediction_limits)
        });
        let preview = source.read_preview(&schema.check_mapping(columns)?.schema)?;
        missing_fields.retain(|field| {
            preview
                .columns
                .iter()
                .all(|column| column.field.as_ref() != Some(field))
        });
        // A box has no `cp_new`, so its `cp` is found without one.
        let box_fields: Vec<_> = missing_fields
            .iter()
            .filter(|&field| field != CP_NEW)
            .cloned()
            .collect();
        let mut suggestions = self.rules.suggest_headers(&box_fields, &preview.columns);
        suggestions.extend(
            self.rules
                .suggest_headers(&missing_fields, &preview.columns),
        );
        Ok((preview, suggestions))
    }

    fn build_unchecked_request_schema(
        &self,
        model: &ModelFields,
        columns: &ColumnMapping,
    ) -> RowSchema {
        let aliases = self.aliases.with_preferred(model.columns.clone());
        let mut schema = self.build_schema(model.to_fields(), KnownField::ALL, |fields| {
            Schema::new(fields, &aliases, columns, self.prediction_limits)
        });
        let ivs = [
            KnownField::AttackIv,
            KnownField::DefenseIv,
            KnownField::StaminaIv,
        ]
        .into_iter()
        .map(|field| schema.get_index(field));
        schema.schema.substitutes = schema.get_index(KnownField::Cp).zip(ivs.collect());
        schema
    }

    /// Appends the `known_fields` that `fields` lacks. A field with a known field's name but another
    /// type, such as a numeric `form`, is not that known field; nor is a required `model`.
    fn build_schema(
        &self,
        mut fields: Vec<Field>,
        known_fields: &[KnownField],
        build: impl FnOnce(Vec<Field>) -> Schema,
    ) -> RowSchema {
        let mut indices = [None; KnownField::ALL.len()];
        for &known in KnownField::ALL {
            let existing = fields
                .iter()
                .position(|field| is_same_header(&field.name, known.as_str()));
            if existing.is_none() && !known_fields.contains(&known) {
                continue;
            }
            let index = existing.unwrap_or_else(|| {
                fields.push(Field::new_optional(known.as_str(), known.get_kind()));
                fields.len() - 1
            });
            let has_same_type = match known.get_kind() {
                kind if kind.is_numeric() => fields[index].kind.is_numeric(),
                kind => fields[index].kind == kind,
            };
            let is_shadowed = known == KnownField::Model && fields[index].is_required;
            indices[known as usize] = (has_same_type && !is_shadowed).then_some(index);
        }
        let schema = build(fields)
            .with_value_rules(self.rules.clone(), indices[KnownField::Species as usize]);
        let optional_inputs = KnownField::ALL
            .iter()
            .filter(|field| field.is_optional_input());
        let optional_inputs = optional_inputs
            .filter_map(|&field| indices[field as usize])
            .collect();
        RowSchema {
            schema,
            optional_inputs,
            discount_inputs: KnownField::DISCOUNTS
                .into_iter()
                .filter_map(|field| indices[field as usize])
                .collect(),
            indices,
        }
    }
}
