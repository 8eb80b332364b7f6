export default {
  "problem.ambiguous_model": "Several models are named “{name}”.",
  "problem.ambiguous_species": "“{value}” could be {female} or {male}.",
  "problem.busy": "The service is busy. Wait a moment.",
  "problem.cancelled": "Cancelled.",
  "problem.database_unavailable": "The service cannot use its database. Predictions still work.",
  "problem.disk_full":
    "The server’s disk is full, so nothing was changed. Delete a model or free some space.",
  "problem.diverged":
    "The descent diverges. Lower the learning rate to {stable_rate}, or remove it.",
  "problem.file_changed": "“{file}” has changed since you chose it. Choose it again.",
  "problem.final_form": "{name} does not evolve.",
  "problem.final_form.final_in_version": "{name} did not evolve in July 2016.",
  "problem.final_form.gender": "A {name} of this gender does not evolve.",
  "problem.impossible_clues": "No {name} matches these details.",
  "problem.impossible_clues.above_max_cp": "The CP of {name} is at most {max}.",
  "problem.impossible_clues.cp_unreachable": "No {name} has exactly CP {cp}.",
  "problem.impossible_clues.gap":
    "{field} cannot be {value} for this {name}; other values from {min} to {max} fit.",
  "problem.impossible_clues.iv_floor":
    "{field} means IVs of {min} or more, which do not match the other details.",
  "problem.impossible_clues.level_too_high": "The highest level is {max}.",
  "problem.impossible_clues.no_power_up":
    "This {name} is at the highest level, so it has no stardust cost.",
  "problem.impossible_clues.range": "{field} must be from {min} to {max} for this {name}.",
  "problem.impossible_clues.range.cp":
    "This {name} can have CP {min} to {max}, not {cp}. Check the CP, and any level or IVs.",
  "problem.impossible_clues.range.exact": "{field} must be {min} for this {name}.",
  "problem.impossible_clues.range.exact_cp":
    "With these details, {name} has CP {min}. Check the level, the IVs and the CP.",
  "problem.impossible_evolution": "This {name} cannot evolve into {evolves_to_name}.",
  "problem.impossible_evolution.shadow_mega": "A Shadow Pokémon cannot Mega Evolve.",
  "problem.insufficient_scope": "This needs a token with the scope “{scope}”.",
  "problem.invalid_game_master":
    "This file cannot be used as a game master ({cause}). The tables are unchanged.",
  "problem.invalid_json": "This is not valid JSON ({cause}).",
  "problem.invalid_json.text_before_json": "There is other text before the JSON. Remove it.",
  "problem.invalid_model": "This file is not a model that this service can import.",
  "problem.invalid_parameter": "The service does not accept one of the options.",
  "problem.invalid_parameter.name_character":
    "The name cannot start or end with a space, or contain a control character.",
  "problem.invalid_parameter.name_id": "The name “{name}” looks like a model’s ID. Choose another.",
  "problem.invalid_parameter.name_length": "The name can have at most {max} characters.",
  "problem.invalid_parameter.name_path":
    "The name “{name}” cannot be used. Use words, without slashes.",
  "problem.invalid_parameter.name_reserved": "The name “{name}” is reserved.",
  "problem.invalid_parameter.no_formula": "This model knows no levels or IVs, which this needs.",
  "problem.invalid_parameter.unknown_sheet":
    "The workbook has no sheet “{sheet}”. It has {sheets}.",
  "problem.invalid_parameter.wrong_target":
    "A plan needs a model that predicts the CP after evolution.",
  "problem.invalid_rows":
    "The rows cannot be read. The file needs a header row, and one Pokémon in each row below it.",
  "problem.invalid_rows.cell_count": "This row has {actual} cells, but the header has {expected}.",
  "problem.invalid_rows.conflicting_values": "The columns {headers} name different Pokémon.",
  "problem.invalid_rows.duplicate_field": "{field} is in several columns: {headers}.",
  "problem.invalid_rows.incompatible_unit": "The unit of “{header}” does not fit {field}.",
  "problem.invalid_rows.invalid_time": "“{value}” is not a date such as 2026-05-31.",
  "problem.invalid_rows.sparse_column":
    "“{column}” is empty in {missing_count} of {row_count} rows.",
  "problem.invalid_rows.swapped_columns": "The columns for the CP before and after look swapped.",
  "problem.invalid_spec": "The spec is invalid at “{path}”.",
  "problem.invalid_spec.degree_out_of_range": "The degree at “{path}” must be from 1 to {max}.",
  "problem.invalid_spec.invalid_key": "The spec is invalid at “{key}” ({cause}).",
  "problem.invalid_spec.unknown_preset": "There is no preset “{preset}”.",
  "problem.invalid_value": "{field} has a value that cannot be used.",
  "problem.invalid_value.ambiguous_number":
    "{field}: “{text}” could be a decimal or a thousands figure. Remove the separator.",
  "problem.invalid_value.conflicting_field":
    "The models read {field} differently. Score them separately.",
  "problem.invalid_value.conflicting_gender": "The gender differs from that in “{value}”.",
  "problem.invalid_value.different_targets":
    "The models cannot be compared: one predicts “{target}”, the other “{other_target}”.",
  "problem.invalid_value.duplicate_family": "The candy of the {name} family is given twice.",
  "problem.invalid_value.earlier_scan": "This is an earlier scan of a Pokémon in another row.",
  "problem.invalid_value.incompatible_unit": "{field}: “{text}” has a unit that does not fit.",
  "problem.invalid_value.incompatible_with_shadow": "Shadow and {field} exclude each other.",
  "problem.invalid_value.integer_range": "{field} must be a whole number from {min} to {max}.",
  "problem.invalid_value.invalid_level": "The level must be from {min} to {max}, in steps of 0.5.",
  "problem.invalid_value.invalid_word": "{field} cannot be “{value}”.",
  "problem.invalid_value.levels_reversed": "The lowest level is above the highest.",
  "problem.invalid_value.missing_cp": "Enter the CP, or all three IVs.",
  "problem.invalid_value.not_a_number": "{field}: “{text}” is not a number.",
  "problem.invalid_value.not_shadow": "Only a Shadow Pokémon can be purified.",
  "problem.invalid_value.plan_mega": "A plan does not include Mega Evolution.",
  "problem.invalid_value.plan_purify": "A plan does not include purification.",
  "problem.invalid_value.stock_too_large": "A family can have at most {max} candy.",
  "problem.invalid_value.unplanned_family": "The {name} family has XL candy. Enter its candy too.",
  "problem.invalid_value.unsaved_formula":
    "The formula in cell {text} has no saved value. Open the workbook in a spreadsheet, and save it.",
  "problem.missing_column": "The file has no column for {fields}.",
  "problem.missing_column.mapped":
    "The file has no column “{header}”, which was chosen for {field}.",
  "problem.missing_column.no_header":
    "The first row has the Pokémon “{header}”, so the header row seems to be missing. Add one.",
  "problem.missing_column.no_numeric_columns":
    "The file has no numeric column to predict “{target}” from.",
  "problem.missing_input": "{field} is missing.",
  "problem.missing_input.unknown_gender": "The evolution depends on the gender, which is unknown.",
  "problem.model_damaged":
    "This model cannot be read. Restore a backup, upgrade the service, or delete it.",
  "problem.model_id_conflict":
    "A different model with the same identity is already stored. Delete it first.",
  "problem.model_is_built_in": "A built-in model cannot be deleted or exported.",
  "problem.model_is_default": "This model is the default. Make another model the default first.",
  "problem.model_not_found": "This model does not exist. It may have been deleted.",
  "problem.model_not_found.no_previous": "No model was the default before this one.",
  "problem.model_too_large":
    "This fit is too large for the service. Use fewer groups, terms or iterations.",
  "problem.network_error": "The service cannot be reached. Check your connection.",
  "problem.no_file": "Choose a file first.",
  "problem.not_in_model": "This model was not trained on such a Pokémon or evolution.",
  "problem.not_in_model.not_in_version": "{name} was not in the game in July 2016.",
  "problem.not_in_model.species": "This model was not trained on {name}.",
  "problem.not_in_model.unknown_evolution":
    "This model does not know which evolution this is, so its cost is unknown.",
  "problem.other": "The service could not do that.",
  "problem.overflow": "The numbers are too large to fit. Check the file, or lower the degree.",
  "problem.plot_not_found": "This model has no such plot.",
  "problem.species_not_found": "There is no such Pokémon.",
  "problem.timeout": "The service took too long to respond.",
  "problem.too_few_rows": "The file has too few complete rows that the model can use.",
  "problem.too_few_rows.no_observations": "No observations are stored for this period.",
  "problem.too_few_rows.only_outliers":
    "Every row looks like a typo. Check the columns, or keep such rows under Advanced.",
  "problem.too_few_rows.underdetermined":
    "This preset needs {min_rows} rows, and the file has {row_count}.",
  "problem.too_large":
    "This is too large for the service. If it is a table, split it, or remove unused rows and columns.",
  "problem.too_large.rows": "This file has more than {max} rows. Split it.",
  "problem.too_many_connections": "The service is busy. Wait a moment.",
  "problem.too_many_models": "The limit of {max} models is reached. Delete one first.",
  "problem.too_many_observations":
    "Nothing was stored, because the service keeps at most {max} observations.",
  "problem.too_slow": "The upload was too slow. Use a faster connection or a smaller file.",
  "problem.unauthorized": "The token was not accepted.",
  "problem.unauthorized.missing_token": "This needs the token. Sign in first.",
  "problem.unauthorized.small_group":
    "This model has too few rows of this Pokémon to predict it in public.",
  "problem.unexpected_response": "The service sent an unexpected response. It may be restarting.",
  "problem.unknown_form": "{name} has no form “{value}”.",
  "problem.unknown_species": "No Pokémon is named “{value}”.",
  "problem.unreadable_file":
    "This file cannot be read. Save it as “CSV UTF-8” or as an Excel workbook without a password.",
  "problem.unreadable_file.empty": "This file is empty.",
  "problem.unreadable_file.unclosed_quote": "A quotation mark is opened and never closed.",
  "problem.wrong_target":
    "This model predicts “{target}”, not the CP after evolution, so it cannot be the default.",

  "warning.compared_on_fewer_rows":
    "The presets were compared on the {row_count} rows that all of them can use.",
  "warning.event_only": "{name} evolves into {evolves_to_name} only during some events.",
  "warning.formula_contradicted":
    "From here on, {species} → {evolves_to} differs from the formula by {change_percent}%, as after a rebalance. The model corrects it.",
  "warning.ignored_field": "The column “{path}” was not used.",
  "warning.ignored_field.branch_column":
    "The column “{header}” was not used. If it names the evolved Pokémon, choose it for the evolution.",
  "warning.ignored_field.contradicted_flag":
    "The Pokémon’s name says “{field}” and its column does not, so the name was used.",
  "warning.ignored_field.inapplicable_shadow":
    "This Pokémon cannot become “{value}”, so Shadow was not used.",
  "warning.ignored_field.missing_iv": "The file has two IV columns, but none for {field}.",
  "warning.ignored_field.superseded":
    "The column “{key}” was not used; {field} is read from “{header}”.",
  "warning.ignored_field.unknown_qualifier":
    "“{value}” is not a known form, and was not used. If it is a costume, the Pokémon may not evolve.",
  "warning.ignored_field.unreliable_lucky":
    "The Lucky column was not used, because this version of Calcy IV fills it wrongly.",
  "warning.impossible_cp": "{field} is {value}, but no CP is below {min}.",
  "warning.impossible_cp.typical_ratio":
    "No {name} has this CP, so the estimate uses the typical ratio of its evolution. Check the CP.",
  "warning.impossible_evolution": "The game has no such evolution of {species}.",
  "warning.inputs_ignored": "This model does not use: {fields}.",
  "warning.not_converged": "The descent stopped before it reached the minimum.",
  "warning.not_converged.lambda_failed": "The fit with λ = {lambda} failed, and was left out.",
  "warning.odd_row": "CP {cp} → {cp_new} fits neither the formula nor the other rows.",
  "warning.odd_row.large_residual":
    "The value is {actual}, but the other rows predict {predicted}.",
  "warning.other": "This result may be less reliable than usual.",
  "warning.outside_training_range":
    "{field} is outside the training rows’ range of {low} to {high}, so this is unreliable.",
  "warning.overfitting":
    "The fit is much worse on held-out rows (±{validation_mae}) than on its own (±{train_mae}). Add rows, or use a simpler preset.",
  "warning.possible_duplicate": "This may be a second scan of a Pokémon in an earlier step.",
  "warning.preset_left_out": "Not tried, as they do not suit these rows: {presets}.",
  "warning.preset_left_out.no_known_species":
    "The column “{header}” names no known Pokémon, so one curve is used for all.",
  "warning.preset_left_out.no_species_column":
    "No column names the Pokémon, so one curve is used for all.",
  "warning.redundant_columns": "The rows cannot tell these terms from others: {terms}.",
  "warning.refused_row": "The model has no prediction for this row.",
  "warning.repeated_rows": "Rows that repeat others start here (at least {row_count}).",
  "warning.reporter_limit":
    "From here on, some rows ({row_count}) were not used. Only a reporter’s latest rows count, at most {max_per_evolution} for each evolution.",
  "warning.skipped_row": "{field} is empty, so the row was skipped.",
  "warning.species_lost":
    "The default no longer predicts {species}.|The default no longer predicts {count} species, including {species}.",
  "warning.species_not_trained":
    "This model was not trained on this Pokémon, so this is unreliable.",
  "warning.too_few_rows": "There are few rows ({row_count}), so the model gets a simpler curve.",
  "warning.too_few_rows.dropped_terms":
    "“{group}” has few rows ({row_count}), so it gets a simpler curve.",
  "warning.too_few_rows.multiplier":
    "“{group}” has few rows ({row_count}), so it gets a single multiplier.",
  "warning.total": "There are {total} such cases in all; the first {listed} are listed.",
  "warning.uncertain_range": "The model has too few rows for a range that holds 90% of outcomes.",
  "warning.uncorrected_rows":
    "From here on, some sampled rows ({row_count}) contradict the formula, but are too few, too old or too ambiguous to correct it.",
  "warning.unknown_branch":
    "This Pokémon has several evolutions, and the model’s rows do not tell them all apart.",
  "warning.unknown_branch.later_stage":
    "These are the CPs of an evolution into {evolves_to}, and were read so.",
  "warning.unknown_branch.missing_branch":
    "Other rows of {species} name the evolution and this one does not, so no prediction uses it.",
  "warning.unknown_species":
    "“{value}” does not identify one Pokémon, so it counts as a group of its own.",
};
