// Describes a model from its public list entry.

import { findModel, formatModelName, formatPresetName, listModels } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatDate, formatField, formatMetric, getText, joinParts } from "../core/i18n.js";
import { isNameSuperseded } from "./names.js";

/** @import { ModelEntry } from "../types.js" */

/** A smaller relative difference between two errors is reported as a tie. */
const TIE_TOLERANCE = 0.02;

/**
 * @param {ModelEntry} model
 * @param {string | null} [fileName] The training file, which is known only with the token.
 */
export function describeModel(model, fileName) {
  const { damage, kind, groups, preset, target, rows, created_at } = model;
  if (damage) return getText("problem.model_damaged");
  if (kind === "formula") return getText("models.builtIn", { count: groups });
  return joinParts([
    preset ? formatPresetName(preset) : getText("models.customSpec"),
    target && target !== "cp_new" && getText("models.predicts", { target: formatField(target) }),
    fileName,
    rows && getText("models.rowCount", { count: rows.used }),
    created_at && formatDate(created_at),
    isNameSuperseded(model) && getText("name.superseded"),
  ]);
}

/** @param {ModelEntry} model */
export function renderDefaultBadge({ is_default }) {
  return is_default && html`<span class="badge">${getText("models.default")}</span>`;
}

/**
 * @param {number} fitError
 * @param {number} formulaError
 */
export function compareErrors(fitError, formulaError) {
  if (Math.abs(fitError - formulaError) <= TIE_TOLERANCE * formulaError) return "tie";
  return fitError < formulaError ? "better" : "worse";
}

/**
 * Returns the errors that `renderBaseline` draws for `model`: its own, then the formula's.
 * @param {ModelEntry} model
 */
function listErrors({ baseline, errors }) {
  if (baseline) return [baseline.fit_mae, baseline.mae];
  return errors?.validation ? [errors.validation.mae] : [];
}

/**
 * Labelled bars of errors in CP, on the scale that all models share.
 * @param {[label: string, error: number][]} errors
 * @param {number[]} [otherErrors] Errors of the same page that the catalog lacks.
 */
export function renderErrorBars(errors, otherErrors = []) {
  const cpModels = listModels().filter(({ target }) => target === "cp_new");
  const scaleMax = Math.max(
    ...cpModels.flatMap(listErrors),
    ...errors.map(([, error]) => error),
    ...otherErrors,
  );
  const cells = errors.map(([label, error]) => {
    const share = `${(100 * error) / scaleMax || 0}%`;
    return [
      html`<span>${label}</span>`,
      html`<span class="bar" --low=${share} --high=${share}></span>`,
      html`<strong>±${formatMetric(error)}</strong>`,
    ];
  });
  return html`<span class="error-bars">${cells}</span>`;
}

/**
 * Returns the caveat that the baseline errors used inputs that a request may omit, if they did.
 * @param {ModelEntry} model
 */
export function describeOptionalInputs({ baseline, inputs }) {
  const fields = (baseline?.optional_inputs ?? []).filter((field) => !inputs.includes(field));
  return fields.length > 0 && getText("models.measuredWith", { fields: fields.map(formatField) });
}

/**
 * The fit's held-out error beside the formula's on the same rows.
 * @param {ModelEntry} model
 * @param {number[]} [otherErrors] As for `renderErrorBars`.
 */
export function renderBaseline(model, otherErrors) {
  const { baseline, target } = model;
  const [fitError] = listErrors(model);
  if (fitError === undefined) return false;
  // The error of another target is not in CP, so it has no bar.
  if (target !== "cp_new") {
    return html`<span class="verdict">${`${getText("models.meanError")} ±${formatMetric(fitError)}`}</span>`;
  }
  if (!baseline) return renderErrorBars([[getText("models.thisFit"), fitError]], otherErrors);
  const verdict = compareErrors(fitError, baseline.mae);
  const formulaName = formatModelName(findModel(baseline.model));
  const caveat = describeOptionalInputs(model);
  return [
    renderErrorBars(
      [
        [getText("models.thisFit"), fitError],
        [formulaName, baseline.mae],
      ],
      otherErrors,
    ),
    html`<span class=${`verdict ${verdict}`}>${getText(`verdict.${verdict}`, { count: baseline.rows, name: formulaName })}</span>`,
    caveat && html`<span class="caution">${caveat}</span>`,
  ];
}
