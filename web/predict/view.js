// The Predict view: one Pokémon's evolutions.

import { renderViewHeader } from "../components/controls.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { renderModelNotice } from "../components/model-notice.js";
import { buildUrl, getParam } from "../core/address.js";
import { catalogTask, FORMULA_ID, findSelectedModel } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, getText } from "../core/i18n.js";
import { renderCutoffs } from "./cutoffs.js";
import { renderPredictForm } from "./form.js";
import { describeOutcomes } from "./outcomes.js";
import { renderPrediction } from "./result.js";
import { getVisibleProblem, listMissingFields, loadPrediction, predictionTask } from "./state.js";

const EXAMPLES = /** @type {const} */ ([
  ["pidgey", "388"],
  ["eevee", "612"],
  ["magikarp", "150"],
]);

export function renderPredictView() {
  loadPrediction();
  const { value, isPending } = predictionTask;
  const problem = getVisibleProblem();
  const missingFields = listMissingFields();
  const result = missingFields.length === 0 ? value : undefined;
  // A problem that is withheld while the user types leaves the result dimmed, as if pending.
  const isBusy = isPending || predictionTask.problem !== problem;
  const { model, warnings = [] } = result?.prediction ?? {};
  const announcements = result ? describeOutcomes(result.prediction) : [];
  return html`<div class="stack">
    ${renderViewHeader(getText("predict.title"), getText("predict.subtitle"))}
    <div class="split">
      ${renderPredictForm()}
      <div id="prediction" class="stack">
        ${renderTaskProblem(catalogTask)}
        ${problem?.code !== "model_not_found" && renderModelNotice(model ? [model] : [], warnings)}
        ${renderTaskResult({ value: result, problem, isPending: isBusy }, renderPrediction)}
        ${missingFields.length > 0 && !problem && renderPlaceholder(missingFields)}
        <p class="visually-hidden" role="status">${announcements.join(". ")}</p>
      </div>
    </div>
  </div>`;
}

/** @param {string[]} missingFields */
function renderPlaceholder(missingFields) {
  const model = findSelectedModel();
  // The cut-offs come from today's tables, whichever model is selected.
  if (getParam("species").trim() && (model?.base ?? model?.id) === FORMULA_ID) {
    return [
      html`<p class="secondary">${getText("predict.enterCpOrIvs")}</p>`,
      renderCutoffs(getParam("species")),
    ];
  }
  if (getParam("species") || getParam("cp")) {
    const fields = missingFields.map(formatField);
    return html`<p class="placeholder">${getText("predict.enterFields", { fields })}</p>`;
  }
  const links = EXAMPLES.map(
    ([species, cp]) =>
      html`<a href=${buildUrl({ species, cp })}>${getText(`example.${species}`)} ${cp}</a>`,
  );
  return html`<div class="placeholder">
    <p>${getText("predict.examples")}</p>
    <p class="chips">${links}</p>
  </div>`;
}
