// Names the model behind a result, unless it is today's formula.

import { getParam, setParams } from "../core/address.js";
import { FORMULA_ID, findModel, formatModelName } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, getText } from "../core/i18n.js";
import { renderButton } from "./controls.js";

/**
 * @import { Problem, Warning } from "../types.js"
 * @import { Action } from "./controls.js"
 */

const MODEL_REASONS = ["final_in_version", "small_group", "no_formula"];

/**
 * Returns the action that leaves the selected model: for the default, or for the formula if the
 * default is the selected one.
 * @returns {Action}
 */
export function createLeaveModelAction() {
  return getParam("model")
    ? { label: getText("model.useDefault"), run: () => setParams({ model: "" }) }
    : { label: getText("model.useFormula"), run: () => setParams({ model: FORMULA_ID }) };
}

/**
 * @param {string[]} modelIds The models that gave the result. Empty if there is no result.
 * @param {Warning[]} warnings Its warnings, of which `inputs_ignored` is shown here.
 */
export function renderModelNotice(modelIds, warnings) {
  const selectedId = getParam("model");
  const references = modelIds.length > 0 ? modelIds : [selectedId || FORMULA_ID];
  if (!selectedId && references.every((id) => id === FORMULA_ID)) return false;
  const names = references.map((id) => formatModelName(findModel(id)));
  const ignoredFields = new Set(
    warnings.filter(isIgnoredInputsWarning).flatMap(({ params }) => params?.fields ?? []),
  );
  const fields = [...ignoredFields].map(formatField);
  const { label, run } = createLeaveModelAction();
  return html`<div class="model-notice">
    <p>
      <strong>${getText("model.used", { names })}</strong>
      ${fields.length > 0 && html`<span>${getText("model.ignoredInputs", { fields })}</span>`}
    </p>
    ${renderButton(label, run, "quiet")}
  </div>`;
}

/**
 * Returns whether another model would resolve `problem`.
 * @param {Problem} problem
 */
export function isModelProblem({ code, params }) {
  return code.includes("model") || MODEL_REASONS.includes(params?.reason);
}

/** @param {Warning} warning */
export function isIgnoredInputsWarning({ code }) {
  return code === "inputs_ignored";
}
