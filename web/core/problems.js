// Words problems and warnings from their `code` and `params`. The service's `detail` is never shown.
// The first usable key of `problem.CODE.REASON.VARIANT`, `problem.CODE.REASON`, `problem.CODE` and
// `problem.other` is used, and likewise for `warning.…`.

import { formatPresetName } from "./catalog.js";
import { findText, formatField, getText } from "./i18n.js";

/** @import { Problem, Warning } from "../types.js" */

/**
 * Distinguishes a range of one value, and a range of CP, which depends on the level and the IVs.
 * @param {NonNullable<Problem["params"]>} params
 */
function getRangeVariant({ field, min, max }) {
  if (field === "cp") return min === max ? "exact_cp" : "cp";
  return min === max ? "exact" : undefined;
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
  const reasonKey = `${kind}.${code}.${params.reason}`;
  const variantKey = `${reasonKey}.${getRangeVariant(params)}`;
  const keys = [variantKey, reasonKey, `${kind}.${code}`, `${kind}.other`];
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
  const { dropped, cause, part: _, ...params } = warning.params ?? {};
  if (params.reason === "total") return getText("warning.total", params);
  const reason = warning.code === "refused_row" && describeProblem({ code: cause, params });
  const effect = dropped !== undefined && getText(dropped ? "report.dropped" : "report.kept");
  return [describeReport("warning", warning), reason, effect].filter(Boolean).join(" ");
}
