// The page of one model. Its public entry is always shown; the report requires the token.

import {
  renderFacts,
  renderPagedList,
  renderSection,
  renderTable,
} from "../components/controls.js";
import { renderTaskProblem, renderWarnings } from "../components/feedback.js";
import { formatModelName } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, formatMetric, formatPrecise, getText, joinParts } from "../core/i18n.js";
import { getToken } from "../core/storage.js";
import { renderModelActions } from "./actions.js";
import { renderSignInPrompt } from "./auth.js";
import { describeScoredRows, listComparedErrors, renderEvaluationCard } from "./evaluate.js";
import { renderPlots } from "./plots.js";
import { loadReport } from "./reports.js";
import { describeModel, renderBaseline, renderDefaultBadge } from "./summary.js";

/** @import { ModelEntry, ModelView, Schemas } from "../types.js" */

const ERROR_KINDS = /** @type {const} */ (["train", "validation", "test"]);

/** @param {Schemas["Errors"]} errors */
function renderErrorTable(errors) {
  const rows = ERROR_KINDS.flatMap((kind) => {
    const metrics = errors[kind];
    if (!metrics) return [];
    const r2 = metrics.r2 === null ? "–" : formatPrecise(Number(metrics.r2.toFixed(4)));
    return [[getText(`errors.${kind}`), formatMetric(metrics.mae), formatMetric(metrics.rmse), r2]];
  });
  return renderTable([getText("models.rows"), getText("models.meanError"), "RMSE", "R²"], rows);
}

/** @param {Schemas["RowCounts"]} counts */
function describeTrainingRows({ used, skipped, outliers }) {
  return joinParts([
    getText("models.usedCount", { count: used }),
    skipped && getText("models.skippedCount", { count: skipped }),
    outliers && getText("models.outlierCount", { count: outliers }),
  ]);
}

/** @param {Schemas["Coefficient"]} coefficient */
function renderCoefficient({ group, term, value }) {
  const label = term === "intercept" ? getText("models.intercept") : formatField(term);
  return html`<p class="heading"><span>${joinParts([group, label])}</span>${formatPrecise(value)}</p>`;
}

/** @param {ModelView} report */
function renderReport({ warnings, coefficients }) {
  return [
    renderWarnings("training-warnings", warnings),
    coefficients.length > 0 &&
      renderSection("weights", getText("models.weights", { count: coefficients.length }), () =>
        renderPagedList("weight-rows", coefficients, renderCoefficient),
      ),
  ];
}

/** @param {ModelEntry} model */
function renderAccuracyCard(model) {
  const { rows, errors, inputs } = model;
  const reportTask = loadReport(model);
  const report = reportTask?.value;
  return html`<section class="card">
    <h2>${getText("models.meanError")}</h2>
    <div class="row">${renderBaseline(model, listComparedErrors())}</div>
    ${errors && renderErrorTable(errors)}
    ${renderFacts([
      [getText("models.trainingRows"), rows && describeTrainingRows(rows)],
      [getText("errors.test"), report?.test_rows && describeScoredRows(report.test_rows)],
      [getText("models.inputs"), joinParts(inputs.map(formatField))],
    ])}
    ${!getToken() && renderSignInPrompt("auth.reportHint")}
    ${reportTask && renderTaskProblem(reportTask)}
    ${report && renderReport(report)}
  </section>`;
}

/** @param {ModelEntry} model */
export function renderModelDetail(model) {
  const report = loadReport(model)?.value;
  const { kind, damage } = model;
  return [
    html`<hgroup>
      <h1 tabindex="-1">${formatModelName(model)} ${renderDefaultBadge(model)}</h1>
      <p>${describeModel(model, report?.file_name)}</p>
    </hgroup>`,
    renderModelActions(model),
    html`<div class="halves">
      ${kind === "fit" && !damage && renderAccuracyCard(model)}
      ${!damage && renderEvaluationCard(model)}
    </div>`,
    report && renderPlots(report),
  ];
}
