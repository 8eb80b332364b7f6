// The Models view: the panels for the models, the drift and the game tables, or the model that the address opens.

import {
  renderButton,
  renderPagedList,
  renderPhrases,
  renderToggle,
  renderViewHeader,
} from "../components/controls.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { createChooseFileAction, renderFilePicker } from "../components/file-picker.js";
import {
  buildUrl,
  getEnumParam,
  getParam,
  getViewName,
  navigateTo,
  pushParams,
} from "../core/address.js";
import {
  catalogTask,
  FORMULA_ID,
  findModel,
  formatModelName,
  invalidateCatalog,
} from "../core/catalog.js";
import { readFile } from "../core/files.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { BATCH_TIMEOUT_MS } from "../core/request.js";
import { getToken, setToken } from "../core/storage.js";
import { Task } from "../core/task.js";
import { renderRollback } from "./actions.js";
import { renderAuthorizedProblem, sendAuthorizedRequest, signIn } from "./auth.js";
import { renderModelDetail } from "./detail.js";
import { renderDriftPanel } from "./drift.js";
import { clearEvaluation } from "./evaluate.js";
import { confirmName } from "./names.js";
import { loadReport } from "./reports.js";
import { describeModel, renderBaseline, renderDefaultBadge } from "./summary.js";
import { renderTablesPanel, selectGameMaster } from "./tables.js";
import { renderFileTrainForm } from "./train.js";

/** @import { ModelEntry, Schemas } from "../types.js" */

const PANEL_NAMES = /** @type {const} */ (["list", "drift", "tables"]);
const PANELS = { list: renderListPanel, drift: renderDriftPanel, tables: renderTablesPanel };
const IMPORT_FILE_ID = "import-file";
const MODEL_PAGE_SIZE = 10;
/** @type {Task<void>} */
const importTask = new Task();

/** @param {File | undefined} file */
function importModel(file) {
  if (!file) return;
  importTask.run(async (signal) => {
    const body = new Blob([await readFile(file)], { type: "application/json" });
    // The service words the problem of an invalid document.
    const modelDocument = await new Response(body).json().catch(() => undefined);
    await confirmName(modelDocument ?? {}, signal);
    const { id } = await sendAuthorizedRequest("models/import", {
      signal,
      scope: "admin",
      body,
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
    selectGameMaster(undefined);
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

/** @param {Schemas["ModelList"]} list Newest first. */
function renderList({ models }) {
  const getPriority = (/** @type {ModelEntry} */ { id, is_default }) =>
    is_default ? 2 : +(id === FORMULA_ID);
  const sortedModels = models.toSorted((left, right) => getPriority(right) - getPriority(left));
  return renderPagedList("model-list", sortedModels, renderListEntry, MODEL_PAGE_SIZE);
}

function renderListPanel() {
  return html`<div class="split reversed">
    <section class="card">
      <h2>${getText("models.all")}</h2>
      ${renderRollback()}
      ${renderTaskResult(catalogTask, renderList)}
      ${renderFilePicker({
        id: IMPORT_FILE_ID,
        title: getText("models.import"),
        hint: getText("models.importHint"),
        onSelect: importModel,
        isCompact: true,
      })}
      ${renderAuthorizedProblem(importTask, () => [createChooseFileAction(IMPORT_FILE_ID)])}
    </section>
    ${renderFileTrainForm()}
  </div>`;
}

function renderOverview() {
  const currentPanel = getEnumParam("panel", PANEL_NAMES);
  const tabs = PANEL_NAMES.map((panel) =>
    renderToggle({
      type: "radio",
      name: "panel",
      label: getText(`panel.${panel}`),
      isChecked: panel === currentPanel,
      onChange: () => {
        pushParams({ panel });
        invalidateCatalog();
      },
    }),
  );
  return html`<div class="stack">
    <div class="heading">
      <h1 tabindex="-1">${getText("models.title")}</h1>
      ${renderSessionButton()}
    </div>
    <fieldset class="segments tabs" aria-label=${getText("nav.models")}>${tabs}</fieldset>
    ${renderTaskProblem(catalogTask)}
    ${PANELS[currentPanel]()}
  </div>`;
}

export function renderModelsView() {
  const id = getParam("open");
  if (!id) return renderOverview();
  const model = findModel(id);
  const isMissing = !model && !catalogTask.isPending && !catalogTask.problem;
  return html`<div class="stack">
    <div class="heading">
      <a class="back-link" href=${buildUrl({ open: "", panel: "" })}>← ${getText("models.all")}</a>
      ${renderSessionButton()}
    </div>
    ${renderTaskProblem(catalogTask)}
    ${model && renderModelDetail(model)}
    ${isMissing && renderViewHeader(getText("model.unknown"), getText("problem.model_not_found"))}
  </div>`;
}

// Other clients change the models, observations and tables. Every panel reloads with the catalog.
addEventListener("focus", () => getViewName() === "models" && invalidateCatalog());
