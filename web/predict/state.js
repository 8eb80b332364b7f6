// The inputs of the Predict view, which are in the address, and the prediction that follows them.

import { FLAGS, LEAGUES } from "../components/evolution.js";
import { getEnumParam, getParam, pushParams, setParams } from "../core/address.js";
import { catalogTask, findSelectedModel, getPredictionToken, hasFormula } from "../core/catalog.js";
import { sendRequest } from "../core/request.js";
import { scheduleRender } from "../core/scheduler.js";
import { Task } from "../core/task.js";

/**
 * @import { Prediction } from "../types.js"
 * @typedef {{ inputs: Record<string, string>, prediction: Prediction }} Result
 */

export const IV_FIELDS = ["attack_iv", "defense_iv", "stamina_iv"];
export const OPTIONAL_FIELDS = [
  "hp",
  "stardust",
  "level",
  "stars",
  ...IV_FIELDS,
  ...FLAGS,
  "gender",
];
export const TARGET_LEVELS = /** @type {const} */ (["40", "20", "25", "30", "35", "45", "50"]);

const DEBOUNCE_MS = 250;
/** How long after the last keystroke a value counts as complete, so that its error is shown. */
const TYPING_TIMEOUT_MS = 1500;
/** The digit count of the smallest valid value. A shorter value is incomplete until it is blurred. */
const MIN_DIGIT_COUNTS = new Map([
  ["cp", 2],
  ["hp", 2],
  ["stardust", 3],
]);

/** @type {Task<Result>} */
export const predictionTask = new Task();
let isTyping = false;
let typingTimer = 0;
/** Whether the species and the CP are being entered, so that editing them starts no other Pokémon. */
let isEnteringPokemon = false;

export const getLeague = () => getEnumParam("league", LEAGUES);
export const getTargetLevel = () => getEnumParam("target_level", TARGET_LEVELS);

export function listRequiredFields() {
  return findSelectedModel()?.inputs ?? ["species", "cp"];
}

/** Returns the required fields without a value. For a formula, the three IVs replace the CP. */
export function listMissingFields() {
  const inputs = readInputs();
  const isCpOptional = hasFormula(findSelectedModel()) && IV_FIELDS.every((field) => inputs[field]);
  return listRequiredFields().filter(
    (field) => !inputs[field] && !(field === "cp" && isCpOptional),
  );
}

/** Returns the fields other than species and CP: the optional ones, and any that a fit requires. */
function listDetailFields() {
  const fields = new Set([...OPTIONAL_FIELDS, "purify", ...listRequiredFields()]);
  return [...fields].filter((field) => field !== "species" && field !== "cp");
}

/** The service also reads the status from a name such as "Shadow Zubat". */
export function isShadow() {
  return getParam("shadow") === "true" || /\bshadow\b(?!.rider)/i.test(getParam("species"));
}

/** Returns the request fields that have a value. */
export function readInputs() {
  const entries = ["species", "cp", ...listDetailFields()]
    .filter((field) => field !== "purify" || isShadow())
    .map((field) => [field, getParam(field).trim()]);
  return /** @type {Record<string, string>} */ (
    Object.fromEntries(entries.filter(([, value]) => value))
  );
}

export function clearDetails() {
  setParams(Object.fromEntries(listDetailFields().map((field) => [field, ""])));
}

/** Starts a history entry for another Pokémon, without the details of the previous one. */
function startPokemon() {
  pushParams({});
  clearDetails();
}

/** Starts another Pokémon, unless the user is about to correct a name that was rejected. */
export function editSpecies() {
  if (getParam("species") && predictionTask.problem?.field !== "species") startPokemon();
  isEnteringPokemon = true;
}

/** @param {string} species */
export function setSpecies(species) {
  if (species !== getParam("species")) predictionTask.reset();
  setParams({ species });
}

/**
 * @param {string} field
 * @param {string} text
 */
export function typeValue(field, text) {
  if (field === "cp") {
    // While there is a problem, an edit is a correction.
    if (!isEnteringPokemon && getParam("cp") && !predictionTask.problem) startPokemon();
    isEnteringPokemon = true;
  }
  isTyping = true;
  clearTimeout(typingTimer);
  const isTooShort = /^\d+$/.test(text) && text.length < (MIN_DIGIT_COUNTS.get(field) ?? 0);
  if (!isTooShort) typingTimer = setTimeout(finishTyping, TYPING_TIMEOUT_MS);
  setParams({ [field]: text });
}

function finishTyping() {
  isTyping = false;
  scheduleRender();
}

/** @param {Event} event The event with which the user leaves a field or the history entry. */
export function finishEditing({ target }) {
  if (!(target instanceof Element && target.matches("[name=species]"))) isEnteringPokemon = false;
  finishTyping();
}

/** Returns the problem of the prediction, unless it is about a value that is still to be typed. */
export function getVisibleProblem() {
  const { problem } = predictionTask;
  if (problem?.code === "missing_input") return undefined;
  const isAboutValue = problem?.code === "invalid_value" || problem?.code === "impossible_clues";
  return isTyping && isAboutValue ? undefined : problem;
}

/** A species without a CP is requested too, so that an unknown name is reported at once. */
export function loadPrediction() {
  if (!catalogTask.value) return;
  const inputs = readInputs();
  if (!listRequiredFields().some((field) => inputs[field])) return predictionTask.reset();
  const model = findSelectedModel();
  const projections = {
    include: "matches,hp,current,mega",
    leagues: getLeague(),
    target_level: getTargetLevel(),
  };
  const query = { model: getParam("model"), ...(hasFormula(model) && projections) };
  const token = getPredictionToken();
  predictionTask.load(
    [JSON.stringify([inputs, query]), model?.id, token],
    async (signal) => ({
      inputs,
      prediction: await sendRequest("predict", { signal, query, token, body: inputs }),
    }),
    isTyping ? DEBOUNCE_MS : 0,
  );
}

addEventListener("popstate", finishEditing);
