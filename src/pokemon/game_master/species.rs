//! Derives a row of `species.csv` for each form that differs in more than its appearance.

use super::supplement::Supplement;
use super::templates::{Constant, PokemonSettings, SpeciesTemplates};
use super::{DerivedRow, SkippedEntry, format_flag, format_option};
use crate::pokemon::tables::{MAX_STAT, SIZE_RANGE, convert_to_title};

pub(super) const REGIONS: [&str; 4] = ["alola", "galar", "hisui", "paldea"];

#[derive(Clone)]
pub(super) struct Form {
    pub id: String,
    pub dex: u16,
    pub pokemon: Constant,
    /// Empty for the default form.
    pub form: String,
    /// The game master's forms that share this row, such as `MEOWTH_GALARIAN`.
    pub constants: Vec<String>,
    names: Vec<String>,
    pub settings: PokemonSettings,
    /// The id of the base form, and the energy.
    mega: Option<(String, u32)>,
}

/// Returns the forms of one Pokédex number, the default form first.
pub(super) fn derive_forms(
    dex: u16,
    templates: &SpeciesTemplates,
    supplement: &Supplement,
    skipped: &mut Vec<SkippedEntry>,
) -> Vec<Form> {
    let pokemon = &templates.pokemon;
    let built_in = supplement.built_in.get(&dex).map_or(&[][..], Vec::as_slice);
    let species_id = built_in
        .first()
        .map_or_else(|| slugify(&pokemon.to_id("")), |row| row.id.clone());
    let mut candidates: Vec<_> = list_constants(templates, supplement)
        .into_iter()
        .map(|constant| (constant, get_form_names(pokemon, constant, supplement)))
        .collect();
    // The built-in order keeps the default form, and so every id, when a game master reorders forms.
    candidates.sort_by_key(|(_, names)| {
        let label = names.split('|').next();
        let index = built_in
            .iter()
            .position(|row| row.form_names.split('|').next() == label);
        (!names.is_empty(), index.unwrap_or(usize::MAX))
    });

    let is_cosmetic = supplement.cosmetic_species.contains(&pokemon.0);
    let mut forms = Vec::<Form>::new();
    for (constant, names) in candidates {
        let settings = match read_settings(constant, templates, supplement) {
            Ok(settings) => settings,
            // No other form may take the id of the default form.
            Err(reason) if forms.is_empty() => {
                let reason = format!("{reason}; the species' other forms are skipped with it");
                skipped.push(SkippedEntry::new(constant, reason));
                break;
            }
            Err(reason) => {
                skipped.push(SkippedEntry::new(constant, reason));
                continue;
            }
        };
        let names: Vec<_> = names.split_terminator('|').map(str::to_owned).collect();
        let label = names.first().filter(|_| !forms.is_empty());
        let form = label.map(|label| slugify(label)).unwrap_or_default();
        let is_same = |it: &&mut Form| {
            it.form == form || (is_cosmetic && it.settings.stats == settings.stats)
        };
        if let Some(shared) = forms.iter_mut().find(is_same) {
            if shared.settings.stats == settings.stats {
                shared.constants.push(constant.to_owned());
                shared.names.extend(names);
            } else {
                skipped.push(SkippedEntry::new(constant, "the form has no distinct name"));
            }
            continue;
        }
        forms.push(Form {
            id: format!("{species_id}-{form}")
                .trim_end_matches('-')
                .to_owned(),
            dex,
            pokemon: pokemon.clone(),
            form,
            constants: vec![constant.to_owned()],
            names,
            settings,
            mega: None,
        });
    }
    if forms
        .iter()
        .any(|it| REGIONS.iter().any(|region| it.form.starts_with(region)))
    {
        let origin = supplement
            .origin_regions
            .iter()
            .find(|(last_dex, _)| dex <= *last_dex);
        forms[0]
            .names
            .extend(origin.map(|(_, names)| names.clone()));
    }
    forms
}

/// Returns the constants of the forms that are not costumes, or else that of the species.
fn list_constants<'a>(templates: &'a SpeciesTemplates, supplement: &'a Supplement) -> Vec<&'a str> {
    let listed = templates.forms.iter().filter(|it| {
        // Some costumes lack `isCostume`, but end in a year.
        let year = it.form.0.rsplit('_').next().and_then(|it| it.parse().ok());
        !(it.is_costume
            || it.form.0.is_empty()
            || matches!(year, Some(2016..2100))
            || supplement.omitted_forms.contains(&it.form.0))
    });
    let mut constants: Vec<_> = listed.map(|it| it.form.0.as_str()).collect();
    if constants.is_empty() {
        constants.push(&templates.pokemon.0);
    }
    let prefix = format!("{}_", templates.pokemon.0);
    for constant in supplement.unlisted_forms.keys() {
        if constant.starts_with(&prefix) && !constants.contains(&constant.as_str()) {
            constants.push(constant);
        }
    }
    constants
}

/// Returns the display name of a form and its aliases, separated by `|`; empty if it has no name.
fn get_form_names(pokemon: &Constant, constant: &str, supplement: &Supplement) -> String {
    let suffix = constant
        .trim_start_matches(&pokemon.0)
        .trim_start_matches('_');
    match supplement.form_names.get(constant) {
        Some(names) => names.clone(),
        None if suffix.ends_with("NORMAL") || suffix == "MALE" || suffix.parse::<u32>().is_ok() => {
            String::new()
        }
        None => convert_to_title(
            &suffix
                .replace("GALARIAN", "GALAR")
                .replace("HISUIAN", "HISUI"),
        ),
    }
}

fn slugify(name: &str) -> String {
    let name = name.to_lowercase().replace(' ', "-");
    name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "")
}

/// Returns the form's own settings, or else those of its species.
fn read_settings(
    constant: &str,
    templates: &SpeciesTemplates,
    supplement: &Supplement,
) -> Result<PokemonSettings, String> {
    let own = templates.settings.get(constant);
    let mut settings = match own.or(templates.settings.get("")) {
        Some(json) => serde_json::from_str(json.get()).map_err(|error| error.to_string())?,
        None => supplement
            .missing_settings
            .get(&templates.pokemon.0)
            .ok_or("it has no `pokemonSettings`")?
            .clone(),
    };
    if let (None, Some(unlisted)) = (own, supplement.unlisted_forms.get(constant)) {
        settings.stats = unlisted.stats.unwrap_or(settings.stats);
        if let Some((first, second)) = unlisted.types.as_ref().and_then(|it| it.split_once('|')) {
            [settings.type1, settings.type2] = [first, second].map(|it| Constant(it.to_owned()));
        }
        settings.evolution_branch.clear();
        settings.temp_evo_overrides.clear();
    }
    validate_settings(&settings)?;
    Ok(settings)
}

fn validate_settings(settings: &PokemonSettings) -> Result<(), String> {
    let stats = [
        settings.stats.base_attack,
        settings.stats.base_defense,
        settings.stats.base_stamina,
    ];
    let sizes = [settings.pokedex_weight_kg, settings.pokedex_height_m];
    if !stats.iter().all(|stat| (1..=MAX_STAT).contains(stat)) {
        Err(format!(
            "its `stats` are missing or not from 1 to {MAX_STAT}"
        ))
    } else if !sizes.iter().all(|size| SIZE_RANGE.contains(size)) {
        Err(format!(
            "its weight or height is missing or not in {SIZE_RANGE:?}"
        ))
    } else {
        Ok(())
    }
}

impl Form {
    pub fn derive_megas(&self, skipped: &mut Vec<SkippedEntry>) -> Vec<Self> {
        let mut megas = Vec::new();
        for settings in &self.settings.temp_evo_overrides {
            let form = slugify(&settings.temp_evo_id.to_id("TEMP_EVOLUTION_"));
            // An element without an id only adjusts the camera.
            if form.is_empty() {
                continue;
            }
            let id = format!("{}-{form}", self.id);
            let mut branches = self.settings.evolution_branch.iter();
            let branch = branches.find(|it| it.temporary_evolution == settings.temp_evo_id);
            let branch = branch.ok_or_else(|| "no `evolutionBranch` has its energy".to_owned());
            match validate_settings(settings).and(branch) {
                Err(reason) => skipped.push(SkippedEntry::new(&id, reason)),
                Ok(branch) => megas.push(Self {
                    id,
                    dex: self.dex,
                    pokemon: self.pokemon.clone(),
                    names: vec![convert_to_title(&form)],
                    form,
                    constants: Vec::new(),
                    settings: PokemonSettings {
                        family_id: self.settings.family_id.clone(),
                        ..settings.clone()
                    },
                    mega: Some((self.id.clone(), branch.temporary_evolution_energy_cost)),
                }),
            }
        }
        megas
    }

    pub fn to_record(&self, forms: &[Self], supplement: &Supplement) -> DerivedRow {
        let settings = &self.settings;
        let family = forms
            .iter()
            .find(|it| it.settings.family_id == settings.family_id)
            .unwrap_or(self);
        let family_name = settings.family_id.0.trim_start_matches("FAMILY_");
        let namesake = forms
            .iter()
            .find(|it| it.pokemon.0 == family_name)
            .filter(|it| it.id != family.id);
        let types = [&settings.type1, &settings.type2].map(|it| it.to_id("POKEMON_TYPE_"));
        vec![
            ("id", self.id.clone()),
            ("dex", self.dex.to_string()),
            ("form", self.form.clone()),
            ("attack", settings.stats.base_attack.to_string()),
            ("defense", settings.stats.base_defense.to_string()),
            ("stamina", settings.stats.base_stamina.to_string()),
            ("weight", settings.pokedex_weight_kg.to_string()),
            ("height", settings.pokedex_height_m.to_string()),
            ("form_names", self.names.join("|")),
            ("family", family.id.clone()),
            (
                "ambiguous",
                format_flag(supplement.ambiguous_species.contains(&self.id)),
            ),
            ("family_namesake", format_option(namesake.map(|it| &it.id))),
            ("types", types.join("|").trim_matches('|').to_owned()),
            (
                "purification_stardust",
                format_option(settings.shadow.purification_stardust_needed),
            ),
            (
                "purification_candy",
                format_option(settings.shadow.purification_candy_needed),
            ),
            (
                "mega_of",
                format_option(self.mega.as_ref().map(|(base, _)| base)),
            ),
            (
                "mega_energy",
                format_option(self.mega.as_ref().map(|(_, energy)| energy)),
            ),
        ]
    }
}
