// A file of rows with the user's mapping of its columns, and the picker that edits the mapping.

import { buildFormData } from "../core/files.js";
import { html } from "../core/html.js";
import { formatField, getText, joinParts } from "../core/i18n.js";
import { sendRequest } from "../core/request.js";
import { focusElement, scheduleRender } from "../core/scheduler.js";
import { Task } from "../core/task.js";
import { renderButton, renderSection, renderSelect, setSectionOpen } from "./controls.js";
import { renderTaskProblem } from "./feedback.js";
import { createChooseFileAction } from "./file-picker.js";

/**
 * @import { ColumnPreview, Problem } from "../types.js"
 * @import { Action, Option } from "./controls.js"
 * @typedef {Record<string, string | null>} ColumnMapping Field → header, or null to ignore the field.
 * @typedef {ColumnPreview["columns"][number] & { selector: string }} Column
 */

/** A larger CSV file is previewed by its start, which keeps the request within the public size limit. */
const MAX_PREVIEW_BYTES = 8 << 20;
const FIELDS = [
  ...["species", "cp", "cp_new", "evolves_to", "form", "gender", "hp", "stardust", "stars"],
  ...["level", "level_min", "level_max", "attack_iv", "defense_iv", "stamina_iv"],
  ...["lucky", "shadow", "purified", "traded", "best_buddy", "weight", "height"],
  ...["shadow_purified", "reporter", "observed_at"],
];
const COLUMN_PROBLEM_CODES = ["missing_column", "invalid_value", "invalid_rows", "too_few_rows"];

export class DataSource {
  /** @type {File | undefined} */
  file;
  /** @type {ColumnMapping} Overrides of the service's detection. Replaced, never mutated. */
  mapping = {};
  /** The selected sheet of a workbook, or the empty string for the service's choice. */
  sheet = "";
  /** @type {Task<ColumnPreview>} */
  previewTask = new Task();

  /**
   * @param {string} id The id of its file picker.
   * @param {() => void} onChange
   */
  constructor(id, onChange) {
    this.id = id;
    this.onChange = onChange;
  }

  /** The value of the query parameter `columns`. */
  get columnsParam() {
    return Object.keys(this.mapping).length > 0 ? JSON.stringify(this.mapping) : undefined;
  }

  /** The query parameters that say how to read the file. */
  get query() {
    return { columns: this.columnsParam, sheet: this.sheet };
  }

  selectSheet = (/** @type {string} */ sheet) => {
    this.sheet = sheet;
    this.setMapping({});
  };

  /** The mapping is kept for a file of the same name, which is usually a corrected copy. */
  selectFile = (/** @type {File | undefined} */ file) => {
    const mapping = file?.name === this.file?.name ? this.mapping : {};
    this.file = file;
    this.sheet = "";
    this.previewTask.reset();
    this.setMapping(mapping);
  };

  /** @param {ColumnMapping} mapping */
  setMapping(mapping) {
    this.mapping = mapping;
    this.onChange();
    scheduleRender();
  }
}

/**
 * Returns the columns as the service detects them, once they are loaded.
 * @param {DataSource} source
 */
function loadPreview({ file, sheet, previewTask }) {
  if (!file) return undefined;
  previewTask.load([file, sheet], async (signal) => {
    const isCsv = /\.(csv|tsv|txt)$/i.test(file.name);
    const data = isCsv ? new File([file.slice(0, MAX_PREVIEW_BYTES)], file.name) : file;
    const body = await buildFormData({ data });
    return sendRequest("columns", { signal, query: { sheet }, body });
  });
  return previewTask.value;
}

/**
 * Adds to each column its name in a mapping: the header, or the position if that is not unique.
 * @param {ColumnPreview["columns"]} columns
 * @returns {Column[]}
 */
function addSelectors(columns) {
  const groups = Map.groupBy(columns, ({ header }) => header);
  return columns.map((column, index) => {
    const isUnique = column.header && groups.get(column.header)?.length === 1;
    return { ...column, selector: isUnique ? column.header : `#${index + 1}` };
  });
}

/** @param {DataSource} source */
export function renderColumnPicker(source) {
  const { id, file, previewTask } = source;
  if (!file) return false;
  const isWorkbook = /\.(xlsx|xls|ods)$/i.test(file.name);
  const title = getText(isWorkbook ? "columns.workbookTitle" : "columns.title");
  return renderSection(`${id}-columns`, title, () => {
    const { columns = [], sheets = [], sheet = "" } = loadPreview(source) ?? {};
    // The order depends on the detection alone, so that an edit moves no row.
    const sortedColumns = addSelectors(columns).sort((left, right) => +!left.field - +!right.field);
    return [
      sheets.length > 1 &&
        renderSelect({
          label: getText("columns.sheet"),
          value: source.sheet || sheet,
          options: sheets.map((name) => [name, name]),
          onChange: source.selectSheet,
        }),
      renderTaskProblem(previewTask, () => [createChooseFileAction(id)]),
      html`<ul class="columns">${sortedColumns.map((column) => renderColumn(source, column))}</ul>`,
      source.columnsParam && renderButton(getText("columns.reset"), () => source.setMapping({})),
    ];
  });
}

/**
 * @param {DataSource} source
 * @param {Column} column
 */
function renderColumn(source, { header, selector, field: detectedField, samples }) {
  const { mapping } = source;
  const mappedField = Object.keys(mapping).find((field) => mapping[field] === selector);
  const isOverridden = !detectedField || Object.hasOwn(mapping, detectedField);
  const currentField = mappedField ?? (isOverridden ? "" : detectedField);
  const fields = new Set(detectedField ? [...FIELDS, detectedField] : FIELDS);
  /** @type {Option[]} */
  const options = [...fields].map((field) => [field, formatField(field)]);
  const mapColumn = (/** @type {string} */ field) =>
    source.setMapping({
      ...mapping,
      ...(currentField && { [currentField]: null }),
      ...(field && { [field]: selector }),
    });
  const label = html`<span>
    <strong>${header === selector ? header : `${selector} ${header}`}</strong>
    <span class="samples">${joinParts(samples) || getText("columns.empty")}</span>
  </span>`;
  return html`<li class=${!currentField && "unused"}>
    ${renderSelect({
      label,
      value: currentField,
      options: [["", getText("columns.unused")], ...options],
      onChange: mapColumn,
    })}
  </li>`;
}

/**
 * Returns the actions that can resolve a problem with the file of `source`.
 * @param {DataSource} source
 * @param {Problem} problem
 * @returns {Action[]}
 */
export function listFileActions(source, { code, params }) {
  if (code === "unauthorized") return [];
  // The problem suggests only required fields. The preview adds the optional ones, such as `species`.
  const preview = code === "missing_column" ? loadPreview(source) : undefined;
  const optionalSuggestions = Object.entries(preview?.suggestions ?? {}).filter(
    ([field, header]) =>
      !(field in source.mapping || Object.values(source.mapping).includes(header)),
  );
  const suggestions = Object.entries({
    ...Object.fromEntries(optionalSuggestions),
    ...params?.suggestions,
  });
  const isSuggested = code === "missing_column" && !source.previewTask.isPending;
  const pairs = suggestions.map(([field, header]) =>
    getText("columns.pair", { field: formatField(field), header }),
  );
  const applySuggestions = {
    label: getText("columns.apply", { pairs }),
    run: () => source.setMapping({ ...source.mapping, ...Object.fromEntries(suggestions) }),
  };
  return [
    ...(COLUMN_PROBLEM_CODES.includes(code) ? [createOpenColumnsAction(source)] : []),
    createChooseFileAction(source.id),
    // It is added once the preview is loaded. At a lower index, it would replace a focused button.
    ...(isSuggested && pairs.length > 0 ? [applySuggestions] : []),
  ];
}

/**
 * @param {DataSource} source
 * @returns {Action}
 */
export function createOpenColumnsAction({ id }) {
  const run = () => {
    setSectionOpen(`${id}-columns`, true);
    focusElement(`#${id}-columns > summary`);
  };
  return { label: getText("columns.open"), run };
}
