//! The list of presets.

use serde::Serialize;
use utoipa::ToSchema;

use crate::config::presets::{PresetDefinition, Presets};
use crate::regression::Spec;

/// The presets that a training may name.
#[derive(Serialize, ToSchema)]
pub struct PresetList<'a> {
    /// The built-in presets and those of the settings.
    presets: Vec<PresetView<'a>>,
}

/// A preset.
#[derive(Serialize, ToSchema)]
struct PresetView<'a> {
    /// The value for `preset`.
    #[schema(example = "species")]
    name: &'a str,
    /// What it fits, in a sentence.
    description: &'a str,
    /// Null if it selects among other presets.
    #[schema(required)]
    spec: Option<Spec>,
    /// The presets that it selects among.
    choose_from: &'a [String],
}

impl<'a> PresetList<'a> {
    pub fn new(presets: &'a Presets) -> Self {
        let views = presets.iter().map(|(name, preset)| {
            let (spec, choose_from) = match &preset.definition {
                PresetDefinition::Spec(spec) => (Some(spec.clone().into_spec()), &[][..]),
                PresetDefinition::ChooseFrom(names) => (None, names.as_slice()),
            };
            PresetView {
                name,
                description: &preset.description,
                spec,
                choose_from,
            }
        });
        Self {
            presets: views.collect(),
        }
    }
}
