// What an operator can do with one model: try, activate, export and delete it.

import { renderButton } from "../components/controls.js";
import { confirmAction } from "../components/dialog.js";
import { renderWarnings } from "../components/feedback.js";
import { buildUrl, navigateTo, setParams } from "../core/address.js";
import {
  catalogTask,
  FORMULA_2016_ID,
  findModel,
  formatModelName,
  hasFormula,
  invalidateCatalog,
} from "../core/catalog.js";
import { downloadFile } from "../core/files.js";
import { html } from "../core/html.js";
import { formatField, formatMetric, getText } from "../core/i18n.js";
import { ProblemError } from "../core/request.js";
import { focusElement } from "../core/scheduler.js";
import { getToken } from "../core/storage.js";
import { Task } from "../core/task.js";
import { renderAuthorizedProblem, sendAuthorizedRequest, signIn } from "./auth.js";
import { compareErrors, describeOptionalInputs } from "./summary.js";

/** @import { ModelEntry, Warning } from "../types.js" */

/** @type {Task<Warning[] | void>} The warnings of an activation. */
const actionTask = new Task();
/** The model to which the problem of `actionTask` belongs; empty for the list. */
let currentModelId = "";
/** @type {Task<string | undefined>} The id of the previous default. */
const previousTask = new Task();

/**
 * Returns what changes for clients when `model` becomes the default.
 * @param {ModelEntry} model
 */
function listConsequences(model) {
  const { id, kind, base, baseline, inputs } = model;
  const names = { name: formatModelName(model), previous: formatModelName(findModel("")) };
  const fields = inputs.filter((field) => field !== "species" && field !== "cp").map(formatField);
  const comparison =
    baseline &&
    getText(`activate.${compareErrors(baseline.fit_mae, baseline.mae)}`, {
      name: formatModelName(findModel(baseline.model)),
      fit: formatMetric(baseline.fit_mae),
      formula: formatMetric(baseline.mae),
    });
  return [
    getText("activate.replaces", names),
    comparison,
    describeOptionalInputs(model),
    (base ?? id) === FORMULA_2016_ID && getText("activate.uses2016"),
    !base && baseline?.model === FORMULA_2016_ID && getText("activate.rows2016"),
    kind === "fit" && !base && getText("activate.fallback"),
    fields.length > 0 && getText("activate.requires", { fields }),
    !hasFormula(model) && getText("activate.noFormula"),
  ].filter((text) => typeof text === "string");
}

/** @param {ModelEntry} model */
async function activateModel(model) {
  const title = getText("activate.title", { name: formatModelName(model) });
  if (!(await signIn())) return;
  if (!(await confirmAction(title, listConsequences(model), getText("models.activate")))) return;
  actionTask.run(async (signal) => {
    const path = `models/${model.id}/activate`;
    const request = sendAuthorizedRequest(path, { signal, method: "POST" });
    const { warnings } = await request.finally(invalidateCatalog);
    focusElement("h1");
    return warnings;
  });
}

/** @param {ModelEntry} model */
async function deleteModel(model) {
  const title = getText("delete.title", { name: formatModelName(model) });
  if (!(await signIn())) return;
  if (!(await confirmAction(title, [getText("delete.permanent")], getText("models.delete"))))
    return;
  actionTask.run(async (signal) => {
    const path = `models/${model.id}`;
    await sendAuthorizedRequest(path, { signal, method: "DELETE" }).finally(invalidateCatalog);
    setParams({ open: "" });
    focusElement("h1");
  });
}

/** @param {ModelEntry} model */
function exportModel({ id, name }) {
  actionTask.run(async (signal) => {
    const blob = await sendAuthorizedRequest(`models/${id}/export`, {
      signal,
      responseType: "blob",
    });
    downloadFile(`${name ?? id}.evocp.json`, blob);
  });
}

function renderActionOutcome() {
  return [
    renderAuthorizedProblem(actionTask),
    renderWarnings("activation-warnings", actionTask.value ?? []),
  ];
}

/** @param {string} modelId */
function selectActionTarget(modelId) {
  if (modelId !== currentModelId) actionTask.reset();
  currentModelId = modelId;
}

/** @param {AbortSignal} signal */
async function fetchPreviousId(signal) {
  try {
    return (await sendAuthorizedRequest("models/previous", { signal })).id;
  } catch (error) {
    if (error instanceof ProblemError && error.problem.code === "model_not_found") return undefined;
    throw error;
  }
}

/** The button that activates the previous default, if there is one. It requires the token. */
export function renderRollback() {
  selectActionTarget("");
  if (!getToken() || !catalogTask.value) previousTask.reset();
  else previousTask.load([catalogTask.value], fetchPreviousId);
  const model = previousTask.value ? findModel(previousTask.value) : undefined;
  const label = getText("models.rollBack", { name: formatModelName(model) });
  return [
    model && !model.is_default && renderButton(label, () => activateModel(model)),
    renderAuthorizedProblem(previousTask),
    renderActionOutcome(),
  ];
}

/** @param {ModelEntry} model */
export function renderModelActions(model) {
  const { id, kind, damage, target, is_default } = model;
  selectActionTarget(id);
  const tryModel = () => navigateTo(buildUrl({ model: id, open: "" }, "predict"));
  const canActivate = !damage && !is_default && target === "cp_new";
  const canDelete = kind === "fit" && !is_default;
  return [
    html`<p class="actions">
      ${canActivate && renderButton(getText("models.activate"), () => activateModel(model), "primary")}
      ${!damage && renderButton(getText("models.try"), tryModel)}
      ${kind === "fit" && !damage && renderButton(getText("models.export"), () => exportModel(model))}
      ${canDelete && renderButton(getText("models.delete"), () => deleteModel(model), "danger")}
    </p>`,
    renderActionOutcome(),
  ];
}
