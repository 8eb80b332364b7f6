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

export const getLeague = () => getEnumParam("league", LEAGUES);
export const getTargetLevel = () => getEnumParam("target_level", TARGET_LEVELS);

export function listRequiredFields() {
  return findSelectedModel()?.inputs ?? ["species", "cp"];
}

/** Returns the fields other than species and CP: the optional ones, and any that a fit requires. */
function listDetailFields() {
  const fields = new Set([...OPTIONAL_FIELDS, ...listRequiredFields()]);
  return [...fields].filter((field) => field !== "species" && field !== "cp");
}

/** Returns the request fields that have a value. */
export function readInputs() {
  const entries = ["species", "cp", ...listDetailFields()].map((field) => [
    field,
    getParam(field).trim(),
  ]);
  return /** @type {Record<string, string>} */ (
    Object.fromEntries(entries.filter(([, value]) => value))
  );
}

export function clearDetails() {
  setParams(Object.fromEntries(listDetailFields().map((field) => [field, ""])));
}

/**
 * Starts a new history entry for another Pokémon, without the details of the previous one.
 * @param {string} species
 */
export function changeSpecies(species) {
  const previous = getParam("species");
  if (species === previous) return;
  if (!previous) return setParams({ species });
  pushParams({ species });
  clearDetails();
  predictionTask.reset();
}

/**
 * @param {string} field
 * @param {string} text
 */
export function typeValue(field, text) {
  isTyping = true;
  clearTimeout(typingTimer);
  const isTooShort = /^\d+$/.test(text) && text.length < (MIN_DIGIT_COUNTS.get(field) ?? 0);
  if (!isTooShort) typingTimer = setTimeout(finishTyping, TYPING_TIMEOUT_MS);
  setParams({ [field]: text });
}

export function finishTyping() {
  isTyping = false;
  scheduleRender();
}

/** Returns the problem of the prediction, unless it is about a value that is still to be typed. */
export function getVisibleProblem() {
  const { problem } = predictionTask;
  if (problem?.code === "missing_input") return undefined;
  const isAboutValue = problem?.code === "invalid_value" || problem?.code === "impossible_clues";
  return isTyping && isAboutValue ? undefined : problem;
}

/** A species without a CP is requested too, so that a final form is reported at once. */
export function loadPrediction() {
  if (!catalogTask.value) return;
  const inputs = readInputs();
  if (!listRequiredFields().some((field) => inputs[field])) return predictionTask.reset();
  const model = findSelectedModel();
  const projections = {
    include: "matches,hp",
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
