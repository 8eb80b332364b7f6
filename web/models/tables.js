// The game tables in use, and their update from a game master.

import {
  renderButton,
  renderFacts,
  renderPagedList,
  renderSection,
} from "../components/controls.js";
import { confirmAction } from "../components/dialog.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { createChooseFileAction, renderFilePicker } from "../components/file-picker.js";
import { catalogTask, invalidateCatalog } from "../core/catalog.js";
import { compressFile } from "../core/files.js";
import { html } from "../core/html.js";
import { findText, formatNumber, getText, joinParts, language } from "../core/i18n.js";
import { BATCH_TIMEOUT_MS, sendRequest } from "../core/request.js";
import { focusElement } from "../core/scheduler.js";
import { Task } from "../core/task.js";
import { renderAuthorizedProblem, sendAuthorizedRequest } from "./auth.js";
import { formatEvolution } from "./species.js";

/**
 * @import { Schemas } from "../types.js"
 * @typedef {Schemas["TableChange"]} TableChange
 * @typedef {{ body: Blob, update: Schemas["TablesUpdate"] }} Preview
 */

const FILE_ID = "game-master-file";
const LIST_PAGE_SIZE = 10;

/** @type {Task<Schemas["TablesSummary"]>} */
const summaryTask = new Task();
/** @type {Task<Preview>} It keeps the bytes, so that exactly the previewed file is applied. */
const previewTask = new Task();
/** @type {Task<string>} The message of the last change. */
const changeTask = new Task();
/** @type {File | undefined} */
let gameMaster;

/** @param {File | undefined} file */
export function selectGameMaster(file) {
  gameMaster = file;
  previewTask.reset();
  changeTask.reset();
  if (!file) return;
  previewTask.run(async (signal) => {
    const body = await compressFile(file);
    return { body, update: await uploadTables(body, { dry_run: "true" }, previewTask, signal) };
  });
}

/**
 * @param {Blob} body
 * @param {Record<string, string>} query
 * @param {Task<any>} task Receives the progress.
 * @param {AbortSignal} signal
 * @returns {Promise<Schemas["TablesUpdate"]>}
 */
function uploadTables(body, query, task, signal) {
  return sendAuthorizedRequest("tables", {
    signal,
    method: "PUT",
    scope: "admin",
    query,
    body,
    timeoutMs: BATCH_TIMEOUT_MS,
    onUploadProgress: task.setProgress,
  });
}

/** @param {Blob} body */
function applyTables(body) {
  changeTask.run(async (signal) => {
    await uploadTables(body, {}, changeTask, signal).finally(invalidateCatalog);
    gameMaster = undefined;
    previewTask.reset();
    focusElement("#tables-title");
    return getText("tables.applied");
  });
}

async function restoreTables() {
  const label = getText("tables.restore");
  const consequences = [getText("tables.restoreEffect")];
  if (!(await confirmAction(getText("tables.restoreTitle"), consequences, label))) return;
  selectGameMaster(undefined);
  changeTask.run(async (signal) => {
    await sendAuthorizedRequest("tables", { signal, method: "DELETE" }).finally(invalidateCatalog);
    focusElement("#tables-title");
    return getText("tables.restored");
  });
}

/** @param {TableChange} change A column without a label keeps its name in the tables. */
function renderChange({ evolves_to, field, before, after }) {
  const [column, level] = field.split(/[[\]]/);
  const key = evolves_to && column === "weight" ? "tables.chance" : `tables.column.${column}`;
  const label = findText([key, `field.${column}`]) ?? html`<code>${column}</code>`;
  const values = [before, after].map((value) =>
    String(value ?? getText("tables.none")).replaceAll("|", ", "),
  );
  return html`<span class="table-change secondary">
    <span>${[level && `${getText("field.level")} ${level} · `, label]}</span>
    <span>${values[0]} → <strong>${values[1]}</strong></span>
  </span>`;
}

/** @param {TableChange[]} changes Those of one species, of one evolution, or of the levels. */
function renderEntry(changes) {
  // Every species has a `dex`, and every evolution a `candy`.
  const key = changes.find(({ field }) => field === "dex" || field === "candy");
  const status =
    (key?.before === null && getText("tables.added")) ||
    (key?.after === null && getText("tables.removed"));
  const [first] = changes;
  return html`<div class="row">
    <strong>${first?.species ? formatEvolution(first) : getText("tables.levels")}</strong>
    <span class="row-value">${status && html`<span class="badge">${status}</span>`}</span>
    ${!status && changes.map(renderChange)}
  </div>`;
}

/** @param {Schemas["SkippedEntry"]} skipped */
function renderSkippedEntry({ entry, reason }) {
  const parts = reason
    .split("`")
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
  return html`<p class="row" lang="en">
    <code>${entry}</code><span></span><span class="secondary">${parts}</span>
  </p>`;
}

/** @param {Preview} preview */
function renderPreview({ body, update: { changes, skipped } }) {
  const entries = [...Map.groupBy(changes, (it) => `${it.species}/${it.evolves_to}`).values()];
  const skippedTitle = getText("tables.skipped", { count: skipped.length });
  return [
    entries.length === 0
      ? html`<p>${getText("tables.unchanged")}</p>`
      : [
          html`<p>${getText("tables.preview", { count: entries.length })}</p>`,
          renderButton(getText("tables.apply"), () => applyTables(body), "primary"),
          renderAuthorizedProblem(changeTask),
          renderPagedList("table-changes", entries, renderEntry, LIST_PAGE_SIZE),
        ],
    skipped.length > 0 &&
      renderSection("skipped", skippedTitle, () =>
        renderPagedList("skipped-entries", skipped, renderSkippedEntry, LIST_PAGE_SIZE),
      ),
  ];
}

/** @param {Schemas["TablesSummary"]} summary */
function renderSummary({ source, updated_at, species_count, evolution_count }) {
  const isUploaded = source === "uploaded";
  // The built-in tables have a date without a time or a zone.
  const dateFormat = new Intl.DateTimeFormat(language, {
    dateStyle: "medium",
    ...(isUploaded ? { timeStyle: "short" } : { timeZone: "UTC" }),
  });
  const date = updated_at && dateFormat.format(new Date(updated_at));
  return [
    renderFacts([
      [getText("tables.source"), joinParts([findText([`tables.source.${source}`]), date])],
      [getText("tables.species"), formatNumber(species_count)],
      [getText("tables.evolutions"), formatNumber(evolution_count)],
    ]),
    isUploaded && renderButton(getText("tables.restore"), restoreTables),
  ];
}

export function renderTablesPanel() {
  if (!catalogTask.isPending) {
    summaryTask.load([catalogTask.value], (signal) => sendRequest("tables", { signal }));
  }
  return html`<div class="split">
    <section class="card" aria-labelledby="tables-title">
      <h2 id="tables-title" tabindex="-1">${getText("tables.title")}</h2>
      ${changeTask.value && html`<p role="status" class="success">${changeTask.value}</p>`}
      ${renderTaskProblem(summaryTask)}
      ${renderTaskResult(summaryTask, renderSummary)}
      ${!gameMaster && renderAuthorizedProblem(changeTask)}
    </section>
    <section class="card" aria-labelledby="update-title">
      <h2 id="update-title">${getText("tables.update")}</h2>
      ${renderFilePicker({
        id: FILE_ID,
        file: gameMaster,
        title: getText("tables.chooseFile"),
        hint: getText("tables.fileHint"),
        onSelect: selectGameMaster,
      })}
      ${renderAuthorizedProblem(previewTask, () => [createChooseFileAction(FILE_ID)])}
      ${previewTask.value && renderPreview(previewTask.value)}
    </section>
  </div>`;
}
