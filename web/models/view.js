// The Models view: the list with the training and import forms, or the model that the address opens.

import {
  renderButton,
  renderPagedList,
  renderPhrases,
  renderViewHeader,
} from "../components/controls.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { createChooseFileAction, renderFilePicker } from "../components/file-picker.js";
import { buildUrl, getParam, getViewName, navigateTo } from "../core/address.js";
import { catalogTask, findModel, formatModelName, invalidateCatalog } from "../core/catalog.js";
import { readFile } from "../core/files.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { BATCH_TIMEOUT_MS } from "../core/request.js";
import { getToken, setToken } from "../core/storage.js";
import { Task } from "../core/task.js";
import { sendAuthorizedRequest, signIn } from "./auth.js";
import { renderModelDetail } from "./detail.js";
import { clearEvaluation } from "./evaluate.js";
import { loadReport } from "./reports.js";
import { describeModel, renderBaseline, renderDefaultBadge } from "./summary.js";
import { renderTrainForm } from "./train.js";

/** @import { ModelEntry, Schemas } from "../types.js" */

const IMPORT_FILE_ID = "import-file";
const MODEL_PAGE_SIZE = 10;
/** @type {Task<void>} */
const importTask = new Task();

/** @param {File | undefined} file */
function importModel(file) {
  if (!file) return;
  importTask.run(async (signal) => {
    const { id } = await sendAuthorizedRequest("models/import", {
      signal,
      body: new Blob([await readFile(file)], { type: "application/json" }),
      timeoutMs: BATCH_TIMEOUT_MS,
      onUploadProgress: importTask.setProgress,
    }).finally(invalidateCatalog);
    if (getViewName() === "models") navigateTo(buildUrl({ open: id }));
  });
}

function renderSessionButton() {
  const signOut = () => {
    setToken("");
    clearEvaluation();
  };
  return getToken()
    ? renderButton(getText("auth.signOut"), signOut, "quiet")
    : renderButton(getText("auth.signIn"), signIn, "quiet");
}

/** @param {ModelEntry} model */
function renderListEntry(model) {
  return html`<a class="row" href=${buildUrl({ open: model.id })}>
    <strong>${formatModelName(model)}</strong>
    <span class="row-value">${renderDefaultBadge(model)}</span>
    <span class="secondary">${renderPhrases(describeModel(model, loadReport(model)?.value?.file_name))}</span>
    ${renderBaseline(model)}
  </a>`;
}

/** @param {Schemas["ModelList"]} list */
function renderList({ models }) {
  const defaultFirst = models.toSorted((left, right) => +right.is_default - +left.is_default);
  return renderPagedList("model-list", defaultFirst, renderListEntry, MODEL_PAGE_SIZE);
}

function renderOverview() {
  return html`<div class="stack">
    ${renderViewHeader(getText("models.title"), getText("models.subtitle"))}
    <div class="split reversed">
      <section class="card">
        <div class="heading"><h2>${getText("nav.models")}</h2>${renderSessionButton()}</div>
        ${renderTaskProblem(catalogTask)}
        ${renderTaskResult(catalogTask, renderList)}
        ${renderFilePicker({
          id: IMPORT_FILE_ID,
          title: getText("models.import"),
          hint: getText("models.importHint"),
          onSelect: importModel,
          isCompact: true,
        })}
        ${renderTaskProblem(importTask, () => [createChooseFileAction(IMPORT_FILE_ID)])}
      </section>
      ${renderTrainForm()}
    </div>
  </div>`;
}

export function renderModelsView() {
  const id = getParam("open");
  if (!id) return renderOverview();
  const model = findModel(id);
  const isMissing = !model && !catalogTask.isPending && !catalogTask.problem;
  return html`<div class="stack">
    <div class="heading">
      <a class="back-link" href=${buildUrl({ open: "" })}>← ${getText("models.all")}</a>
      ${renderSessionButton()}
    </div>
    ${renderTaskProblem(catalogTask)}
    ${model && renderModelDetail(model)}
    ${isMissing && renderViewHeader(getText("model.unknown"), getText("problem.model_not_found"))}
  </div>`;
}
