// One Pokémon of a box: what identifies it, and its evolutions.

import { renderButton } from "../components/controls.js";
import {
  describeMatches,
  listConditions,
  renderEvolutionRow,
  sortStrongestFirst,
} from "../components/evolution.js";
import { renderWarnings } from "../components/feedback.js";
import { buildUrl, navigateTo } from "../core/address.js";
import { FORMULA_ID, findModel, formatModelName } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, formatNumber, getText, joinParts } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";

/**
 * @import { Evolution, PredictedRow, RejectedRow, Warning } from "../types.js"
 * @import { RankedRow, SortKey } from "./ranking.js"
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
export function describeIdentity({ matches, input }) {
  return joinParts([input?.flags?.map(formatField), matches && describeMatches(matches)]);
}

/** @param {PredictedRow | RejectedRow} row */
export function formatLine(row) {
  return getText("box.line", { line: getLineNumber(row) });
}

/**
 * Returns the name and the CP, on one line.
 * @param {PredictedRow} prediction
 */
export function formatPokemon({ name, cp }) {
  return [name, cp].filter(Boolean).join("\u00a0");
}

/**
 * @param {PredictedRow} prediction
 * @param {Pick<Evolution, "species" | "name">} outcome An evolution, or the Pokémon as it is.
 */
export function renderRowTitle(prediction, { species, name }) {
  const origin = formatPokemon(prediction);
  return species === prediction.species
    ? html`<strong class="row-title">${origin}</strong>`
    : html`<span class="row-title">${origin}${"\u00a0→ "}<strong>${name}</strong></span>`;
}

/**
 * @param {string} id The id of the enclosing row.
 * @param {Evolution[]} evolutions
 */
export function renderBranches(id, evolutions) {
  const rows = sortStrongestFirst(evolutions).map((evolution) =>
    renderEvolutionRow({ id: `${id}-${evolution.species}`, evolution }),
  );
  return rows.length > 0 && html`<div class="evolutions">${rows}</div>`;
}

/**
 * Returns the number that the ranking is sorted by, unless the row shows it by default.
 * @param {RankedRow} row
 * @param {SortKey} sortKey
 */
function formatSortValue({ evolution, score }, sortKey) {
  const { stage, predicted_cp, cp_per_candy } = evolution;
  const secondary = getText("evolution.cp", { cp: predicted_cp });
  if (sortKey === "cp_gain") {
    return { primary: `${score > 0 ? "+" : ""}${formatNumber(score)}`, secondary };
  }
  if (sortKey !== "cp_per_candy") return undefined;
  return { primary: stage > 0 && cp_per_candy !== null ? formatNumber(score) : "–", secondary };
}

/**
 * @param {RankedRow} rankedRow
 * @param {SortKey} sortKey
 */
export function renderRankedRow(rankedRow, sortKey) {
  const { prediction, evolution } = rankedRow;
  const { row, model, name, family, evolutions } = prediction;
  const id = `row-${row}`;
  const warnings = prediction.warnings.filter((it) => !isFileWarning(it));
  const [league] = Object.keys(evolution.leagues ?? {});
  const isPlannable = family && (league || evolutions.some(({ stage }) => stage > 0));
  const openPlan = () =>
    navigateTo(
      buildUrl({ tab: "plan", family_filter: name ?? "", ...(league && { goal: league }) }),
    );
  const modelText =
    model !== FORMULA_ID && getText("model.used", { names: [formatModelName(findModel(model))] });
  // The details list all conditions.
  const [condition, ...otherConditions] = listConditions(evolution);
  const renderDetails = () => [
    renderWarnings(`${id}-warnings`, warnings),
    renderBranches(
      id,
      evolutions.filter((it) => it !== evolution),
    ),
    html`<p class="secondary">${joinParts([formatLine(prediction), modelText])}</p>`,
    isPlannable && renderButton(getText("box.planFamily"), openPlan),
  ];
  return renderEvolutionRow({
    id,
    evolution,
    title: renderRowTitle(prediction, evolution),
    value: formatSortValue(rankedRow, sortKey),
    notes: [
      describeIdentity(prediction),
      joinParts([
        otherConditions.length > 0 ? `${condition}\u00a0…` : condition,
        warnings.length > 0 && getText("box.hasWarnings"),
      ]),
    ],
    renderDetails,
  });
}

/** @param {RejectedRow} row */
export function renderRejectedRow(row) {
  const title = [row.input?.species, row.input?.cp].filter(Boolean).join(" ");
  return html`<div class="row">
    <strong>${title || getText("box.unnamed")}</strong>
    <span class="secondary row-value">${formatLine(row)}</span>
    <span class="secondary">${describeProblem({ ...row.error, line: undefined })}</span>
  </div>`;
}
