// The Box view: an exported box, as a ranking or as a plan.

import {
  createOpenColumnsAction,
  listFileActions,
  renderColumnPicker,
} from "../components/column-picker.js";
import {
  renderActions,
  renderButton,
  renderPagedList,
  renderSection,
  renderSelect,
  renderTextField,
  renderToggle,
  renderViewHeader,
} from "../components/controls.js";
import { LEAGUES } from "../components/evolution.js";
import { renderTaskProblem, renderTaskResult, renderWarnings } from "../components/feedback.js";
import { createChooseFileAction, renderFilePicker } from "../components/file-picker.js";
import {
  createLeaveModelAction,
  isIgnoredInputsWarning,
  isModelProblem,
  renderModelNotice,
} from "../components/model-notice.js";
import { getEnumParam, getParam, pushParams, setParams } from "../core/address.js";
import { catalogTask, findSelectedModel, hasFormula } from "../core/catalog.js";
import { html } from "../core/html.js";
import { getText, parseCount } from "../core/i18n.js";
import { memoizeLast } from "../core/task.js";
import { downloadRanking } from "./download.js";
import { renderPlan } from "./plan.js";
import { getSortKey, listRankedRows, listSortKeys } from "./ranking.js";
import { isFileWarning, renderRankedRow, renderRejectedRow } from "./row.js";
import { boxSource, boxTask, fileTask, getBoxLeague, loadBox, selectBoxFile } from "./state.js";

/**
 * @import { Option } from "../components/controls.js"
 * @import { PredictedRow, Problem } from "../types.js"
 * @import { Box } from "./state.js"
 */

const TABS = /** @type {const} */ (["ranking", "plan"]);
const MIN_CP_ERROR_ID = "min-cp-error";

const summarizeModels = memoizeLast((/** @type {Box | undefined} */ box) => ({
  modelIds: [...new Set(box?.predictions.map(({ model }) => model))],
  warnings: listFileWarnings(box?.predictions ?? []),
}));

/**
 * Returns each distinct warning that concerns a column and not a row.
 * @param {PredictedRow[]} predictions
 */
function listFileWarnings(predictions) {
  const warnings = predictions.flatMap(({ warnings }) => warnings.filter(isFileWarning));
  return [...new Map(warnings.map((warning) => [JSON.stringify(warning), warning])).values()];
}

/** @param {Problem} problem */
function listActions(problem) {
  return isModelProblem(problem) ? [createLeaveModelAction()] : listFileActions(boxSource, problem);
}

export function renderBoxView() {
  loadBox();
  const { id, file } = boxSource;
  const { modelIds, warnings } = summarizeModels(boxTask.value);
  return html`<div class="stack">
    ${renderViewHeader(getText("box.title"), getText("box.subtitle"))}
    <div class="split">
      <div class="card">
        ${renderFilePicker({
          id,
          file,
          title: getText("box.chooseFile"),
          hint: getText("box.fileHint"),
          onSelect: selectBoxFile,
          hasSample: true,
        })}
        ${renderTaskProblem(fileTask, () => [createChooseFileAction(id)])}
        ${renderTaskProblem(boxTask, listActions)}
        ${renderWarnings(
          "file-warnings",
          warnings.filter((it) => !isIgnoredInputsWarning(it)),
        )}
        ${renderColumnPicker(boxSource)}
        ${boxTask.value && renderRejectedRows(boxTask.value)}
      </div>
      <div class="stack">
        ${renderTaskProblem(catalogTask)}
        ${boxTask.problem?.code !== "model_not_found" && renderModelNotice(modelIds, warnings)}
        ${renderTaskResult(boxTask, renderBox)}
        ${!file && html`<p class="placeholder">${getText("box.privacy")}</p>`}
      </div>
    </div>
  </div>`;
}

/** @param {Box} box */
function renderRejectedRows({ failures, finalForms }) {
  const title = html`<span class="caution">${getText("box.failures", { count: failures.length })}</span>`;
  const actions = [createOpenColumnsAction(boxSource), createChooseFileAction(boxSource.id)];
  if (failures.some(({ error }) => isModelProblem(error)))
    actions.unshift(createLeaveModelAction());
  return [
    failures.length > 0 &&
      renderSection("failures", title, () => [
        renderActions(actions),
        renderPagedList("failure-rows", failures, renderRejectedRow),
      ]),
    finalForms.length > 0 &&
      renderSection("final-forms", getText("box.finalForms", { count: finalForms.length }), () =>
        renderPagedList("final-form-rows", finalForms, renderRejectedRow),
      ),
  ];
}

/** @param {Box} box */
function renderBox(box) {
  if (box.predictions.length === 0) return html`<p class="placeholder">${getText("box.empty")}</p>`;
  const currentTab = getEnumParam("tab", TABS);
  const toggles = TABS.map((tab) =>
    renderToggle({
      type: "radio",
      name: "tab",
      label: getText(`box.${tab}`),
      isChecked: tab === currentTab,
      onChange: () => pushParams({ tab }),
    }),
  );
  return [
    html`<fieldset class="segments tabs" aria-label=${getText("nav.box")}>${toggles}</fieldset>`,
    currentTab === "plan" ? renderPlan(box) : renderRanking(box),
  ];
}

/** @param {Box} box */
function renderRanking(box) {
  const rows = listRankedRows(box);
  const clearFilters = () => setParams({ filter: "", min_cp: "" });
  const placeholder = html`<div class="placeholder">
    <p>${getText("box.noMatch")}</p>
    ${renderButton(getText("box.clearFilters"), clearFilters)}
  </div>`;
  return html`<div class="card">
    ${renderToolbar(box)}
    <div class="heading">
      <p role="status">${getText("box.rowCount", { count: rows.length, total: box.predictions.length })}</p>
      ${rows.length > 0 && renderButton(getText("box.download"), () => downloadRanking(box), "quiet")}
    </div>
    ${rows.length > 0 ? renderPagedList("ranking", rows, (row) => renderRankedRow(box, row)) : placeholder}
  </div>`;
}

/** @param {Box} box */
function renderToolbar(box) {
  const minCp = getParam("min_cp");
  // A trailing separator or an incomplete group is a number that is still being typed.
  const isInvalid = parseCount(minCp) === undefined && !/^(\d+[,.]\d{0,2})?$/.test(minCp.trim());
  /** @type {Option[]} */
  const leagueOptions = LEAGUES.map((league) => [league, getText(`league.${league}`)]);
  const leagueSelect = renderSelect({
    label: getText("predict.league"),
    value: getBoxLeague(),
    options: [["", getText("box.noLeague")], ...leagueOptions],
    onChange: (box_league) => setParams({ box_league, sort: "" }),
  });
  return [
    html`<div class="toolbar">
      ${renderTextField({
        label: getText("box.filter"),
        value: getParam("filter"),
        inputMode: "search",
        onInput: (filter) => setParams({ filter }),
      })}
      ${renderTextField({
        label: getText("box.minCp"),
        value: minCp,
        inputMode: "numeric",
        errorId: isInvalid && MIN_CP_ERROR_ID,
        onInput: (min_cp) => setParams({ min_cp }),
      })}
      ${renderSelect({
        label: getText("box.sortBy"),
        value: getSortKey(box),
        options: listSortKeys(box).map((key) => [key, getText(`sort.${key}`)]),
        onChange: (sort) => setParams({ sort }),
      })}
      ${hasFormula(findSelectedModel()) && leagueSelect}
    </div>`,
    isInvalid && html`<p id=${MIN_CP_ERROR_ID} class="problem">${getText("box.invalidMinCp")}</p>`,
  ];
}
