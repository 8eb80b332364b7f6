// The player's box: its file, which is kept on the device, and the predictions for its rows.

import { DataSource } from "../components/column-picker.js";
import { LEAGUES } from "../components/evolution.js";
import { getEnumParam, getParam } from "../core/address.js";
import { catalogTask, findSelectedModel, getPredictionToken, hasFormula } from "../core/catalog.js";
import { buildFormData, readFile } from "../core/files.js";
import { parseCount } from "../core/i18n.js";
import { BATCH_TIMEOUT_MS, sendRequest } from "../core/request.js";
import {
  getMapping,
  getSheet,
  readRecord,
  setMapping,
  setSheet,
  writeRecord,
} from "../core/storage.js";
import { Task } from "../core/task.js";
import { clearMarks } from "./inventory.js";

/**
 * @import { League, PredictedRow, RejectedRow } from "../types.js"
 * @typedef {object} Box
 * @property {File} file
 * @property {string} model The `model` parameter of the request.
 * @property {League | ""} league
 * @property {PredictedRow[]} predictions
 * @property {RejectedRow[]} failures
 */

const RECORD_KEY = "box";

export const boxSource = new DataSource("box-file", () => {
  boxTask.reset();
  setMapping(boxSource.mapping);
  setSheet(boxSource.sheet);
});
/** @type {Task<Box>} */
export const boxTask = new Task("status.predicting");
/** @type {Task<void>} */
export const fileTask = new Task();

/**
 * Uses a copy of `file`, so that later requests send the same rows even if it is edited.
 * @param {File | undefined} file
 */
export function selectBoxFile(file) {
  fileTask.reset();
  fileTask.run(async () => {
    const copy = file && (await readFile(file));
    // Awaited, so that a box that is on screen survives a reload.
    await writeRecord(RECORD_KEY, copy);
    clearMarks();
    boxSource.selectFile(copy);
  });
}

export function restoreBox() {
  fileTask.run(async (signal) => {
    const file = await readRecord(RECORD_KEY);
    if (signal.aborted || !file) return;
    Object.assign(boxSource, { file, mapping: getMapping(), sheet: getSheet() });
  });
}

export function getBoxLeague() {
  return hasFormula(findSelectedModel()) ? getEnumParam("box_league", ["", ...LEAGUES]) : "";
}

/**
 * A regression rejects a final form. Returns such a row as a prediction with its unchanged CP, so
 * that it is ranked, and any other row as it is.
 * @param {PredictedRow | RejectedRow} batchRow
 * @param {string} model The id of the selected model.
 * @returns {PredictedRow | RejectedRow}
 */
function acceptFinalForm(batchRow, model) {
  if (!("error" in batchRow)) return batchRow;
  const { row, input, error } = batchRow;
  const { reason, species, name } = error.params ?? {};
  const cp = parseCount(input?.cp ?? "");
  if (error.code !== "final_form" || reason !== "no_evolution" || !cp) return batchRow;
  const outcome = {
    species,
    name,
    predicted_cp: cp,
    low: cp,
    high: cp,
    candy: 0,
    cp_per_candy: null,
  };
  const source = { row, input, model, cp, family: null, evolves_to: species, coverage: 1 };
  return { ...source, ...outcome, evolutions: [{ ...outcome, stage: 0 }], warnings: [] };
}

export function loadBox() {
  const { file } = boxSource;
  if (!file || !catalogTask.value) return;
  const selectedModel = findSelectedModel();
  const model = getParam("model");
  const league = getBoxLeague();
  const query = {
    ...boxSource.query,
    model,
    echo: "true",
    leagues: league,
    include: hasFormula(selectedModel) ? "current,matches" : "",
  };
  const token = getPredictionToken();
  boxTask.load([file, JSON.stringify(query), selectedModel?.id, token], async (signal) => {
    /** @type {(PredictedRow | RejectedRow)[]} */
    const batchRows = await sendRequest("predict/batch", {
      signal,
      query,
      token,
      body: await buildFormData({ data: file }),
      timeoutMs: BATCH_TIMEOUT_MS,
      onUploadProgress: boxTask.setProgress,
    });
    const rows = batchRows.map((row) => acceptFinalForm(row, selectedModel?.id ?? model));
    return {
      file,
      model,
      league,
      predictions: rows.filter((row) => "evolutions" in row),
      failures: rows.filter((row) => "error" in row),
    };
  });
}
