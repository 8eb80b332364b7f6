// Compares the locales with what the service can send. These tests start no browser.

import { readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import {
  listEvolutionValues,
  listFields,
  listMessages,
  listPageCodes,
  listRequirementKinds,
  listServiceCodes,
  type Message,
} from "./sources.ts";

/**
 * Code → the reasons that have no wording of their own, because the code's wording is true of them.
 * A code of this list that has no wording uses `problem.other`: the page's user cannot act on it.
 */
const GENERAL_WORDING: Record<string, string> = {
  "problem.bad_request": `cancelled invalid_gzip invalid_host invalid_http invalid_multipart
    invalid_path truncated_body`,
  "problem.database_unavailable": "file_corrupt file_inaccessible file_read_only file_replaced",
  "problem.final_form": "no_evolution",
  "problem.headers_too_large": "",
  "problem.impossible_evolution": "condition_not_met not_a_descendant",
  "problem.internal": "",
  "problem.invalid_game_master": "game_master",
  "problem.invalid_json": "model_document",
  "problem.invalid_model":
    "invalid_structure invalid_value not_a_model unknown_key unsupported_format",
  "problem.invalid_parameter": `integer_range invalid_level league_goal_only no_deletion_filter
    no_league not_a_column since_without_data two_sources unknown_value`,
  "problem.invalid_rows": `invalid_key no_data not_an_array not_an_object single_line
    unequal_columns unexpected_test unknown_part`,
  "problem.invalid_spec": `duplicate_column incompatible_base lambda_count negative no_terms
    not_positive reserved_name target_as_input too_many_terms unknown_mapped_field unknown_term`,
  "problem.invalid_value": `control_character invalid_id invalid_key invalid_observed_at nested
    no_league not_finite overflow too_long two_boxes undecodable unknown_row`,
  "problem.method_not_allowed": "",
  "problem.missing_column": "no_match",
  "problem.missing_input": "no_box observation_field wrapped_in_data",
  "problem.model_damaged": "corrupt newer_format",
  "problem.model_too_large": "too_many_groups too_many_iterations too_many_sums",
  "problem.not_in_model": "branch group",
  "problem.plot_not_found": `built_in no_descent no_numeric_input no_prior no_sample single_lambda
    single_preset unknown_plot`,
  "problem.route_not_found": "",
  "problem.too_few_rows": "no_complete_rows no_formula_rows no_rows no_scored_rows",
  "problem.too_large": `body_bytes columns game_master key_bytes model_values observation_bytes
    row_bytes spec_bytes too_many_residuals unpacked_bytes workbook_cells`,
  "problem.too_slow": "batch body headers",
  "problem.unauthorized": "invalid_token",
  "problem.unreadable_file": "invalid_gzip invalid_workbook not_text unknown_charset",
  "problem.unsupported_encoding": "",
  "warning.ignored_field": "invalid_id misspelt model query_parameter",
  "warning.impossible_evolution": "final_form not_a_descendant",
  "warning.odd_row": "contradicts_formula",
  "warning.preset_left_out": "ignores_species interpolating sparse_column too_few_rows",
  "warning.unknown_branch": "no_branch partial pooled",
};
/** Code or reason → another file that contributes to its params. */
const PARAM_SOURCES: Record<string, string> = {
  sparse_column: "src/service/train/groups.rs",
  "warning.event_only": "src/problem/game.rs",
  "warning.odd_row": "src/service/train/outlier.rs",
  "warning.unknown_species": "src/problem/game.rs",
};
/** The page takes these from the `field` of a problem or a warning. */
const FIELD_PARAMS = ["field", "path"];
/** Keys that serve any code. `total` is the reason of the last warning of a truncated list. */
const SHARED_KEYS = ["problem.other", "warning.other", "warning.total"];

const LOCALES = new URL("../../web/locales/", import.meta.url);
const english = await loadLocale("en.js");
const messages = listMessages().filter(({ reason }) => reason !== "total");
const serviceCodes = listServiceCodes();
const codes = [...serviceCodes, ...listPageCodes()];
/** Each code and reason that the page expects, with the key of its wording. */
const wordings = [
  ...Object.keys(english)
    .filter((key) => /^(problem|warning)\./.test(key) && !SHARED_KEYS.includes(key))
    .map((key) => ({ key, code: key.split(".", 2).join("."), reason: key.split(".")[2] })),
  ...Object.entries(GENERAL_WORDING).flatMap(([code, reasons]) =>
    (reasons.match(/\w+/g) ?? [undefined]).map((reason) => ({ key: code, code, reason })),
  ),
];

type Wording = (typeof wordings)[number];

async function loadLocale(fileName: string): Promise<Record<string, string>> {
  return (await import(new URL(fileName, LOCALES).href)).default;
}

function listPlaceholders(text = ""): string[] {
  return [...new Set(text.match(/(?<=\{)\w+(?=\})/g))].sort();
}

/** The source does not pair a reason with a code, so any code that its file names is accepted. */
function isWordingOf({ code, reason }: Wording, message: Message): boolean {
  if (!reason) return message.codes.includes(code);
  return reason === message.reason && (message.hasExternalCode || message.codes.includes(code));
}

/** Returns the params of the matching messages, and of the reasonless sentences in their files. */
function listSuppliedParams(wording: Wording): string[] {
  const matches = messages.filter((message) => isWordingOf(wording, message));
  const paths = matches.map(({ path }) => path);
  const sentences = messages.filter(
    ({ path, reason }) =>
      (!reason && paths.includes(path)) || path === PARAM_SOURCES[wording.reason ?? wording.code],
  );
  return [...FIELD_PARAMS, ...[...matches, ...sentences].flatMap(({ params }) => params)];
}

test("each code has wording", () => {
  expect(codes).toEqual(expect.arrayContaining(["problem.busy", "warning.odd_row"]));
  expect(codes.filter((code) => !(code in english || code in GENERAL_WORDING))).toEqual([]);
});

test("each reason has wording", () => {
  const missing = messages.filter(
    (message) =>
      message.reason && !wordings.some((entry) => entry.reason && isWordingOf(entry, message)),
  );
  expect(missing.map(({ path, reason }) => `${path}: ${reason}`)).toEqual([]);
});

test("each wording has a code and a reason that can be sent", () => {
  const unused = wordings.filter(
    (entry) =>
      !codes.includes(entry.code) ||
      (entry.reason && !messages.some((message) => isWordingOf(entry, message))),
  );
  expect(unused).toEqual([]);
});

test("each placeholder is a param of its message", () => {
  const missing = wordings
    .filter(({ code }) => serviceCodes.includes(code))
    .flatMap((entry) => {
      const params = listSuppliedParams(entry);
      return listPlaceholders(english[entry.key])
        .filter((name) => !params.includes(name))
        .map((name) => ({ ...entry, name }));
    });
  expect(missing).toEqual([]);
});

test("each field and requirement has wording", () => {
  const listKeys = (prefix: string, column: string) =>
    listEvolutionValues(column).map((value) => `${prefix}.${value}`);
  const valueKeys = [
    ...listKeys("item", "item"),
    ...listKeys("lure", "lure"),
    ...listKeys("type", "quest_types"),
    ...listKeys("requirement.time", "time"),
    ...listKeys("requirement.quest", "quest"),
    ...listKeys("requirement.gender", "condition").map((key) =>
      key.replace("gender.highest-iv-", "highest_iv."),
    ),
  ];
  const kindKeys = listRequirementKinds()
    .map((kind) => `requirement.${kind}`)
    .filter((key) => !valueKeys.some((valueKey) => valueKey.startsWith(`${key}.`)));
  const keys = [...valueKeys, ...kindKeys, ...listFields().map((name) => `field.${name}`)];
  expect(keys).toEqual(expect.arrayContaining(["requirement.buddy_km", "field.attack_iv"]));
  expect(keys.filter((key) => !(key in english))).toEqual([]);
});

for (const fileName of readdirSync(LOCALES).filter((name) => /^(?!en\.).+\.js$/.test(name))) {
  test(`${fileName} has the keys and placeholders of en.js`, async () => {
    const mapPlaceholders = (locale: Record<string, string>) =>
      Object.fromEntries(
        Object.entries(locale).map(([key, text]) => [key, listPlaceholders(text)]),
      );
    expect(mapPlaceholders(await loadLocale(fileName))).toEqual(mapPlaceholders(english));
  });
}
