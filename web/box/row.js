// One Pokémon of a box: what identifies it, and its evolutions.

import { renderButton, renderPhrases, renderSection } from "../components/controls.js";
import {
  describeCost,
  describeLeagueResult,
  describeMatches,
  formatCandy,
  formatCpRange,
  renderBar,
  renderConditions,
  sortStrongestFirst,
} from "../components/evolution.js";
import { renderWarnings } from "../components/feedback.js";
import { buildUrl, navigateTo } from "../core/address.js";
import { FORMULA_ID, findModel, formatModelName } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, formatNumber, getText, joinParts } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { findLeagueResult, listOutcomes } from "./ranking.js";

/**
 * @import { Evolution, League, PredictedRow, RejectedRow, Warning } from "../types.js"
 * @import { RankedRow } from "./ranking.js"
 * @import { Box } from "./state.js"
 */

/** @param {Warning} warning */
export function isFileWarning({ code }) {
  return code === "ignored_field" || code === "inputs_ignored";
}

/**
 * Returns the row's number in the user's spreadsheet.
 * @param {PredictedRow | RejectedRow} row
 */
export function getLineNumber({ input, row }) {
  return input?.line ?? row;
}

/**
 * Returns what distinguishes a Pokémon from another of the same species and CP.
 * @param {PredictedRow} prediction
 */
export function describeIdentity(prediction) {
  const { matches, input } = prediction;
  return joinParts([
    input?.flags?.map(formatField),
    matches && describeMatches(matches),
    getText("box.line", { line: getLineNumber(prediction) }),
  ]);
}

/**
 * @param {PredictedRow} prediction
 * @param {string} evolutionName
 */
export function renderRowTitle({ name, cp }, evolutionName) {
  const origin = [name, cp].filter(Boolean).join("\u00a0");
  return html`<span class="row-title">${origin}${"\u00a0→ "}<strong>${evolutionName}</strong></span>`;
}

/** @param {Pick<Evolution, "predicted_cp" | "low" | "high">} estimate */
export function renderEstimate(estimate) {
  return html`<span class="row-value">
    <strong>${formatNumber(estimate.predicted_cp)}</strong>
    ${estimate.low !== estimate.high && html`<span class="secondary">${formatCpRange(estimate)}</span>`}
  </span>`;
}

/**
 * @param {Evolution} evolution
 * @param {League | ""} league
 */
function renderOutcome(evolution, league) {
  const { stage, cp_per_candy } = evolution;
  const result = findLeagueResult(evolution, league);
  const costs = [
    stage > 0 && formatCandy(evolution),
    cp_per_candy !== null && getText("evolution.cpPerCandy", { value: formatNumber(cp_per_candy) }),
  ];
  const leagueCost = result?.rank && getText("league.cost", { cost: describeCost(result) });
  return [
    html`<span class="secondary">${renderPhrases(joinParts(costs))}</span>`,
    result &&
      html`<span class="league">${renderPhrases(joinParts([describeLeagueResult(result), leagueCost]))}</span>`,
    result?.cp &&
      !result.reaches_cap &&
      html`<span class="caution">${getText("league.belowCap", result)}</span>`,
    renderConditions(evolution),
  ];
}

/**
 * @param {Box} box
 * @param {RankedRow} row
 */
export function renderRankedRow({ league }, { prediction, evolution }) {
  const hasWarnings = !prediction.warnings.every(isFileWarning);
  const summary = html`<span class="row">
    ${renderRowTitle(prediction, evolution.name)}
    ${renderEstimate(evolution)}
    <span class="secondary">${renderPhrases(describeIdentity(prediction))}</span>
    ${renderOutcome(evolution, league)}
    ${hasWarnings && html`<span class="caution">${getText("box.hasWarnings")}</span>`}
  </span>`;
  return renderSection(`row-${prediction.row}`, summary, () => renderBranches(prediction, league));
}

/**
 * @param {PredictedRow} prediction
 * @param {League | ""} league
 */
function renderBranches(prediction, league) {
  const { row, model, name, family, warnings } = prediction;
  const evolutions = sortStrongestFirst(listOutcomes(prediction));
  const scaleMax = Math.max(...evolutions.map(({ high }) => high));
  const branches = evolutions.map(
    (evolution) => html`<li class="row">
      <strong>${evolution.name}</strong>
      ${renderEstimate(evolution)}
      ${renderBar(evolution, scaleMax)}
      ${renderOutcome(evolution, league)}
    </li>`,
  );
  const names = [formatModelName(findModel(model))];
  const openPlan = () => navigateTo(buildUrl({ tab: "plan", family_filter: name ?? "" }));
  return [
    renderWarnings(
      `row-${row}-warnings`,
      warnings.filter((it) => !isFileWarning(it)),
    ),
    html`<ul class="branches">${branches}</ul>`,
    model !== FORMULA_ID && html`<p class="secondary">${getText("model.used", { names })}</p>`,
    family && renderButton(getText("box.planFamily"), openPlan),
  ];
}

/** @param {RejectedRow} row */
export function renderRejectedRow(row) {
  const title = [row.input?.species, row.input?.cp].filter(Boolean).join(" ");
  return html`<div class="row">
    <strong>${title || getText("box.unnamed")}</strong>
    <span class="secondary row-value">${getText("box.line", { line: getLineNumber(row) })}</span>
    <span class="secondary">${describeProblem({ ...row.error, line: undefined })}</span>
  </div>`;
}
