// Words problems and warnings from their `code` and `params`. The service's `detail` is never shown.
// The message keys are `problem.CODE.REASON` and `problem.CODE`, and likewise `warning.…`.

import { formatPresetName } from "./catalog.js";
import { findText, formatField, getText } from "./i18n.js";

/** @import { Problem, Warning } from "../types.js" */

/**
 * Returns the `reason`, split where the page words its cases differently.
 * @param {NonNullable<Problem["params"]>} params
 */
function getReason({ reason, field, min, max }) {
  if (reason !== "range") return reason;
  if (field === "cp") return "cp_range";
  return min === max ? "exact" : reason;
}

/**
 * @param {"problem" | "warning"} kind
 * @param {Pick<Warning, "code" | "field" | "line" | "params">} report
 */
function describeReport(kind, { code, field, line, params = {} }) {
  const fieldName = params.field ?? field;
  const values = {
    ...params,
    path: field,
    field: fieldName && formatField(fieldName),
    presets: params.presets?.map(formatPresetName),
    fields: params.fields?.map?.(formatField),
  };
  const keys = [`${kind}.${code}.${getReason(params)}`, `${kind}.${code}`, `${kind}.other`];
  const message = findText(keys, values) ?? "";
  const text = line ? getText("report.atLine", { line, text: message }) : message;
  return params.part === "test set" ? getText("report.inTestFile", { text }) : text;
}

/** @param {Pick<Problem, "code" | "field" | "line" | "params">} problem */
export function describeProblem(problem) {
  const count = problem.params?.cell_count;
  return count > 1 ? getText("report.badCells", { count }) : describeReport("problem", problem);
}

/**
 * Returns a message for each bad cell of an upload that has several.
 * @param {Problem} problem
 * @returns {string[]}
 */
export function listCellErrors({ params }) {
  if (!(params?.cell_count > 1)) return [];
  return params?.cells.map((/** @type {{ line: number }} */ cell) =>
    describeReport("problem", { code: "invalid_value", line: cell.line, params: cell }),
  );
}

/** @param {Warning} warning */
export function describeWarning(warning) {
  const { total, lines, dropped, cause, part: _, ...params } = warning.params ?? {};
  const reason = warning.code === "refused_row" && describeProblem({ code: cause, params });
  const overflow = total && findText(["report.allLines", "report.total"], { total, lines });
  const effect = dropped !== undefined && getText(dropped ? "report.dropped" : "report.kept");
  return [describeReport("warning", warning), reason, effect, overflow].filter(Boolean).join(" ");
}
