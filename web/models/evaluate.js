// Scores a model on a file of evolutions, beside the formula.

import { DataSource, listFileActions, renderColumnPicker } from "../components/column-picker.js";
import { renderButton, renderFacts } from "../components/controls.js";
import { renderTaskResult, renderWarnings } from "../components/feedback.js";
import { renderFilePicker } from "../components/file-picker.js";
import { FORMULA_ID, findModel, formatModelName, hasFormula } from "../core/catalog.js";
import { buildFormData, downloadFile, encodeCsv } from "../core/files.js";
import { html } from "../core/html.js";
import { formatField, formatMetric, formatPercent, getText, joinParts } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { TRAINING_TIMEOUT_MS } from "../core/request.js";
import { Task } from "../core/task.js";
import { renderAuthorizedProblem, sendAuthorizedRequest } from "./auth.js";
import { loadReport } from "./reports.js";
import { renderErrorBars } from "./summary.js";

/** @import { Evaluation, ModelEntry, Schemas } from "../types.js" */

/** @type {Task<Evaluation>} */
const evaluationTask = new Task("status.scoring");
/** @type {Task<void>} */
const residualsTask = new Task("status.scoring");
/** The file is kept when another model is opened, so that models can be compared on it. */
const source = new DataSource("evaluation-file", () => residualsTask.reset());

/** Returns the errors that the evaluation draws as bars. */
export function listComparedErrors() {
  return evaluationTask.value?.comparison?.models.flatMap((it) => it.errors?.mae ?? []);
}

export function clearEvaluation() {
  evaluationTask.reset();
  source.selectFile(undefined);
}

/**
 * @param {string} modelId
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @returns {Promise<Evaluation>}
 */
async function evaluateModel(modelId, query, signal) {
  return sendAuthorizedRequest(`models/${modelId}/evaluate`, {
    signal,
    query: { ...query, ...source.query },
    body: await buildFormData({ data: source.file }),
    timeoutMs: TRAINING_TIMEOUT_MS,
    onUploadProgress: evaluationTask.setProgress,
  });
}

/** @param {string} modelId */
function downloadResiduals(modelId) {
  residualsTask.run(async (signal) => {
    const { residuals } = await evaluateModel(modelId, { residuals: "true" }, signal);
    const predictedLabel = getText("evaluate.predicted");
    const headers = [
      getText("download.line"),
      formatField("species"),
      getText("evaluate.actual"),
      predictedLabel,
      getText("download.low", { name: predictedLabel }),
      getText("download.high", { name: predictedLabel }),
      getText("download.warnings"),
    ];
    const rows = (residuals ?? []).map(({ line, species, actual, predicted, low, high, error }) => [
      ...[line, species, actual, predicted, low, high],
      error && describeProblem(error),
    ]);
    downloadFile("residuals.csv", encodeCsv([headers, ...rows]));
  });
}

/** @param {Schemas["ScoredCounts"]} counts */
export function describeScoredRows({ used, skipped, refused }) {
  return joinParts([
    getText("evaluate.used", { count: used, total: used + skipped + refused }),
    skipped && getText("models.skippedCount", { count: skipped }),
    refused && getText("evaluate.refused", { count: refused }),
  ]);
}

/**
 * Warns that training rows favour a fit: prominently if the file has the training file's name or
 * row count.
 * @param {ModelEntry | undefined} model
 * @param {Schemas["ScoredCounts"]} scored
 */
function renderTrainingCaveat(model, scored) {
  if (!model?.rows) return false;
  const { used, skipped, outliers } = model.rows;
  const isTrainingFile =
    loadReport(model)?.value?.file_name === source.file?.name ||
    used + skipped + outliers === scored.used + scored.skipped + scored.refused;
  return isTrainingFile
    ? html`<p class="notice">${getText("evaluate.trainingFile")}</p>`
    : html`<p class="secondary">${getText("evaluate.trainingRows")}</p>`;
}

/** @param {Evaluation} evaluation */
function renderEvaluation({ model, rows, errors, coverage, comparison, warnings }) {
  /** @type {[string, number][]} */
  const comparedErrors = (comparison?.models ?? []).flatMap((it) =>
    it.errors ? [[formatModelName(findModel(it.model)), it.errors.mae]] : [],
  );
  return [
    renderTrainingCaveat(findModel(model), rows),
    renderFacts([
      [getText("models.rows"), describeScoredRows(rows)],
      [getText("models.meanError"), errors && `±${formatMetric(errors.mae)}`],
      [getText("evaluate.coverage"), coverage !== null && formatPercent(coverage)],
    ]),
    hasFormula(findModel(model)) &&
      html`<p class="secondary">${getText("evaluate.usesDetails")}</p>`,
    comparedErrors.length > 0 && [
      html`<p class="secondary">${getText("evaluate.comparison", { count: comparison?.rows })}</p>`,
      renderErrorBars(comparedErrors),
    ],
    renderWarnings("evaluation-warnings", warnings),
    renderButton(getText("evaluate.download"), () => downloadResiduals(model)),
    renderAuthorizedProblem(residualsTask),
  ];
}

/** @param {ModelEntry} model */
export function renderEvaluationCard(model) {
  const { id, file, mapping, sheet, selectFile } = source;
  const formulaId = model.baseline?.model ?? FORMULA_ID;
  const compare = model.target === "cp_new" && model.id !== formulaId ? formulaId : "";
  if (!file || (evaluationTask.value?.model ?? model.id) !== model.id) evaluationTask.reset();
  if (file) {
    evaluationTask.load([model.id, file, mapping, sheet], (signal) =>
      evaluateModel(model.id, { compare }, signal),
    );
  }
  return html`<section class="card" aria-labelledby="evaluate-title">
    <h2 id="evaluate-title">${getText("evaluate.title")}</h2>
    ${renderFilePicker({
      id,
      file,
      title: getText("evaluate.chooseFile"),
      hint: getText("train.fileHint"),
      onSelect: selectFile,
      isCompact: true,
    })}
    ${renderAuthorizedProblem(evaluationTask, (problem) => listFileActions(source, problem))}
    ${renderTaskResult(evaluationTask, renderEvaluation)}
    ${renderColumnPicker(source)}
  </section>`;
}
