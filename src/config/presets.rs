//! Resolves a partial spec and its preset to the candidate specs to fit.

use std::collections::BTreeMap;

use anyhow::Context;
use serde::Deserialize;

use super::spec_request::{DEFAULT_TARGET, SpecRequest};
use crate::problem::message::{List, Message, Quoted, message};
use crate::problem::{Code, Problem};
use crate::regression::{BaseModel, FitLimits, Spec, SpecError, ValidatedSpec};

/// One entry of the setting `presets`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Preset {
    pub description: String,
    pub definition: PresetDefinition,
}

#[derive(Clone, Debug)]
pub enum PresetDefinition {
    Spec(Box<SpecRequest>),
    /// Selects among these presets by validation error.
    ChooseFrom(Vec<String>),
}

impl TryFrom<toml::Table> for Preset {
    type Error = String;

    fn try_from(mut table: toml::Table) -> Result<Self, String> {
        let to_message = |error: toml::de::Error| error.message().to_owned();
        let description = table.remove("description").map(toml::Value::try_into);
        let definition = match table.remove("choose_from") {
            Some(_) if !table.is_empty() => return Err("`choose_from` excludes spec keys".into()),
            Some(names) => PresetDefinition::ChooseFrom(names.try_into().map_err(to_message)?),
            None if table.contains_key("preset") => {
                return Err("a preset cannot have the key `preset`".into());
            }
            None => PresetDefinition::Spec(table.try_into().map_err(to_message)?),
        };
        let description = description.transpose().map_err(to_message)?;
        Ok(Self {
            description: description.unwrap_or_default(),
            definition,
        })
    }
}

/// A spec to fit, and the preset that it extends.
pub struct CandidateSpec {
    pub preset: Option<String>,
    pub validated: ValidatedSpec,
    has_preset_terms: bool,
}

impl CandidateSpec {
    /// Returns `None` if the request changed the preset's groups, terms or base.
    pub fn get_unmodified_preset(&self) -> Option<String> {
        self.preset.clone().filter(|_| self.has_preset_terms)
    }
}

fn have_equal_terms(a: &Spec, b: &Spec) -> bool {
    (&a.group_by, &a.per_group, &a.shared, a.intercept, a.base)
        == (&b.group_by, &b.per_group, &b.shared, b.intercept, b.base)
}

/// A calibrated model must require the same fields as its formula.
fn check_base(spec: &Spec) -> Result<(), SpecError> {
    let is_compatible = spec.target == DEFAULT_TARGET
        && (spec.group_by.iter().filter(|name| *name != "evolves_to")).eq(["species"])
        && spec.per_group.keys().eq(["cp"])
        && spec.shared.is_empty();
    (spec.base.is_none() || is_compatible).ok_or(SpecError::IncompatibleBase)
}

/// The presets, each of which resolves to at least one valid spec.
pub struct Presets {
    by_name: BTreeMap<String, Preset>,
    limits: FitLimits,
}

impl Presets {
    /// Fails on a preset that is invalid under any limits. A built-in preset may exceed `limits`.
    pub fn new(by_name: BTreeMap<String, Preset>, limits: FitLimits) -> anyhow::Result<Self> {
        let unlimited = Self {
            by_name,
            limits: FitLimits::UNLIMITED,
        };
        for name in unlimited.by_name.keys() {
            let request = SpecRequest {
                preset: Some(name.clone()),
                ..SpecRequest::default()
            };
            unlimited
                .resolve_candidates(&request)
                .with_context(|| format!("bad setting `presets.{name}`"))?;
        }
        Ok(Self {
            limits,
            ..unlimited
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Preset)> {
        self.by_name.iter()
    }

    /// Returns at least one candidate. Fails on an unknown preset, or if no candidate is valid.
    pub fn resolve_candidates(&self, request: &SpecRequest) -> Result<Vec<CandidateSpec>, Problem> {
        let build_candidate = |preset: Option<&str>, base: &SpecRequest| {
            let spec = request.clone().merge_over(base.clone()).into_spec();
            check_base(&spec)?;
            ValidatedSpec::new(spec, self.limits).map(|validated| CandidateSpec {
                preset: preset.map(str::to_owned),
                has_preset_terms: have_equal_terms(validated.get_spec(), &base.clone().into_spec()),
                validated,
            })
        };
        let default_name = (!request.has_terms()).then_some(match request.base {
            None => "auto",
            Some(BaseModel::Game) => "calibrated",
            Some(BaseModel::Game2016) => "calibrated-2016",
        });
        let Some(name) = request.preset.as_deref().or(default_name) else {
            return Ok(vec![build_candidate(None, &SpecRequest::default())?]);
        };
        let names = match self.get_definition(name)? {
            PresetDefinition::Spec(base) => return Ok(vec![build_candidate(Some(name), base)?]),
            PresetDefinition::ChooseFrom(names) => names,
        };
        let (mut candidates, mut first_error) = (Vec::new(), None);
        for name in names {
            let PresetDefinition::Spec(base) = self.get_definition(name)? else {
                return Err(reject_preset(message!(
                    "`choose_from` lists `{name}`, which has a `choose_from` itself.",
                    name
                )));
            };
            // A `target` of `hp` invalidates only the presets that have `hp` as an input.
            match build_candidate(Some(name), base) {
                Ok(candidate) => candidates.push(candidate),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if candidates.is_empty() {
            return Err(first_error.map_or_else(
                || reject_preset(message!("`choose_from` is empty.")),
                Problem::from,
            ));
        }
        Ok(candidates)
    }

    fn get_definition(&self, name: &str) -> Result<&PresetDefinition, Problem> {
        let preset = self.by_name.get(name).ok_or_else(|| {
            reject_preset(
                message!(unknown_preset: "No preset is named {preset}. Use {presets}.",
                preset = Quoted(name), presets = List::with_or(self.by_name.keys())),
            )
        })?;
        Ok(&preset.definition)
    }
}

fn reject_preset(message: Message) -> Problem {
    Problem::new(Code::InvalidSpec, message).with_field("preset")
}
