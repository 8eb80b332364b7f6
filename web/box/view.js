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
 * @import { PredictedRow, Problem, Warning } from "../types.js"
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
  const fileWarnings = warnings.filter((it) => !isIgnoredInputsWarning(it));
  return html`<div class="stack box" data-filled=${Boolean(file)}>
    ${renderViewHeader(getText("box.title"), getText("box.subtitle"))}
    <div class="split">
      <div class="stack box-source">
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
        <div class="box-sections">
          ${renderColumnPicker(boxSource)}
          ${boxTask.value && renderFileIssues(boxTask.value, fileWarnings)}
        </div>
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

/**
 * A section with the rejected rows, and the warnings about columns.
 * @param {Box} box
 * @param {Warning[]} warnings
 */
function renderFileIssues({ failures }, warnings) {
  const count = failures.length;
  if (count + warnings.length === 0) return false;
  const title = getText(count > 0 ? "box.failures" : "box.hasWarnings", { count });
  return renderSection("failures", html`<span class="caution">${title}</span>`, () => {
    const actions = [createOpenColumnsAction(boxSource), createChooseFileAction(boxSource.id)];
    const needsFormula = failures.some(
      ({ error }) => isModelProblem(error) || error.code === "final_form",
    );
    return [
      renderWarnings("file-warnings", warnings),
      renderActions(needsFormula ? [createLeaveModelAction(), ...actions] : actions),
      renderPagedList("failure-rows", failures, renderRejectedRow),
    ];
  });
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
  const sortKey = getSortKey(box);
  return html`<div class="stack">
    ${renderToolbar(box)}
    <div class="heading">
      <p role="status" class="secondary">${getText("box.rowCount", { count: rows.length, total: box.predictions.length })}</p>
      ${rows.length > 0 && renderButton(getText("box.download"), () => downloadRanking(box), "quiet")}
    </div>
    ${rows.length > 0 ? renderPagedList("ranking", rows, (row) => renderRankedRow(row, sortKey)) : placeholder}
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
