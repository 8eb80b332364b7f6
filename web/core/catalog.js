// The models and species that the views refer to by id.

import { getParam, getViewName } from "./address.js";
import { findText, getText } from "./i18n.js";
import { sendRequest } from "./request.js";
import { scheduleRender } from "./scheduler.js";
import { getToken } from "./storage.js";
import { Task } from "./task.js";

/** @import { ModelEntry, Schemas, Species } from "../types.js" */

export const FORMULA_ID = "game";
export const FORMULA_2016_ID = "game-2016";
/** The largest `limit` that `/models` accepts. */
const MAX_MODEL_COUNT = "2000";
const SHORT_ID_LENGTH = 6;

/** @type {Task<Schemas["ModelList"]>} */
export const catalogTask = new Task();
let revision = 0;
/** @type {Map<string, Species | undefined>} Has a key for each species that has been requested. */
const speciesById = new Map();

/**
 * Returns the species `id` once it is loaded. The first call requests it. It supplies only a name
 * or a colour, so a failed request is not reported.
 * @param {string} id
 */
export function findSpecies(id) {
  if (id && !speciesById.has(id)) {
    speciesById.set(id, undefined);
    sendRequest(`species/${encodeURIComponent(id)}`, { signal: new AbortController().signal })
      .then((species) => speciesById.set(id, species))
      .then(scheduleRender, () => {});
  }
  return speciesById.get(id);
}

/** Loads the list newest first, for each view and model that is opened, since other clients change it too. */
export function loadCatalog() {
  catalogTask.load([getViewName(), getParam("open"), revision], (signal) =>
    sendRequest("models", { signal, query: { limit: MAX_MODEL_COUNT } }),
  );
}

export function invalidateCatalog() {
  revision += 1;
  scheduleRender();
}

export function listModels() {
  return catalogTask.value?.models ?? [];
}

/** @param {string} reference An id or a name; the empty string means the default model. */
export function findModel(reference) {
  const id = reference || catalogTask.value?.default;
  return listModels().find((it) => it.id === id) ?? listModels().find((it) => it.name === id);
}

/** Returns the model that predictions use: the one in the address, or the default. */
export function findSelectedModel() {
  return findModel(getParam("model"));
}

/** Returns the token if the address selects a model: a fit requires it for its small groups. */
export function getPredictionToken() {
  return getParam("model") ? getToken() : "";
}

/**
 * Returns whether `model` infers levels and IVs, which matches, leagues and power-ups require.
 * @param {ModelEntry | undefined} model
 */
export function hasFormula(model) {
  return model?.kind === "formula" || Boolean(model?.base);
}

/** @param {string} preset */
export function formatPresetName(preset) {
  return findText([`preset.${preset}`]) ?? preset;
}

/** @param {ModelEntry | undefined} model */
export function formatModelName(model) {
  if (!model) return getText("model.unknown");
  if (model.kind === "formula") return findText([`model.${model.id}`]) ?? model.id;
  if (model.name) return model.name;
  if (!model.created_at) return getText("model.damaged");
  return getText("model.unnamed", { id: model.id.slice(0, SHORT_ID_LENGTH) });
}
