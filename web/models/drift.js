// The default model's errors on recent observations, by evolution.

import {
  renderButton,
  renderFacts,
  renderPagedList,
  renderPhrases,
  renderSelect,
} from "../components/controls.js";
import { renderTaskResult } from "../components/feedback.js";
import { getEnumParam, pushParams, setParams } from "../core/address.js";
import { catalogTask, findModel, formatModelName } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatMetric, formatPercent, getText, joinParts } from "../core/i18n.js";
import { BATCH_TIMEOUT_MS } from "../core/request.js";
import { getToken } from "../core/storage.js";
import { Task } from "../core/task.js";
import { renderAuthorizedProblem, renderSignInPrompt, sendAuthorizedRequest } from "./auth.js";
import { describeScoredRows } from "./evaluate.js";
import { formatEvolution } from "./species.js";
import { renderObservationTrainForm } from "./train.js";

/**
 * @import { Evaluation, Schemas } from "../types.js"
 * @typedef {Schemas["EvolutionScore"]} EvolutionScore
 */

const PERIOD_DAYS = /** @type {const} */ (["7", "1", "30", "90"]);
const CHART_BAR_COUNT = 6;
const LIST_PAGE_SIZE = 5;

/** @type {Task<Evaluation>} */
const driftTask = new Task("status.scoring");

/**
 * Bars that diverge from zero, for the contradicted evolutions and then the most biased ones.
 * @param {EvolutionScore[]} groups
 */
function renderChart(groups) {
  const bars = groups
    .flatMap((group) => (group.bias === null ? [] : [{ ...group, residual: -group.bias }]))
    .toSorted(
      (left, right) =>
        +right.contradicted - +left.contradicted ||
        Math.abs(right.residual) - Math.abs(left.residual),
    )
    .slice(0, CHART_BAR_COUNT);
  const scaleMax = Math.max(1, ...bars.map(({ residual }) => Math.abs(residual)));
  const rows = bars.map((bar) => {
    const endPercent = 50 + (50 * bar.residual) / scaleMax;
    const cp = Math.round(bar.residual);
    return html`<li data-contradicted=${bar.contradicted}>
      <span>${formatEvolution(bar)}</span>
      <strong>${`${["−", "", "+"][Math.sign(cp) + 1]}${Math.abs(cp)}`}</strong>
      <span class="diverging-bar" --low=${`${Math.min(50, endPercent)}%`}
        --high=${`${Math.max(50, endPercent)}%`}></span>
    </li>`;
  });
  return (
    rows.length > 0 &&
    html`<figure class="drift-chart">
      <figcaption class="secondary">${getText("drift.chart")}</figcaption>
      <ul>${rows}</ul>
      <p class="heading secondary"><span>← ${getText("drift.lower")}</span><span>${getText("drift.higher")} →</span></p>
    </figure>`
  );
}

/** @param {EvolutionScore} group */
function renderGroup(group) {
  const { rows, reporters, mae, coverage, contradicted } = group;
  const details = joinParts([
    getText("models.rowCount", { count: rows }),
    reporters && getText("drift.reporterCount", { count: reporters }),
    coverage !== null && getText("drift.coverage", { percent: formatPercent(coverage) }),
  ]);
  return html`<div class="row">
    <strong>${formatEvolution(group)}</strong>
    <span class="row-value">${mae !== null && `±${formatMetric(mae)}`}</span>
    <span class="secondary">${renderPhrases(details)}</span>
    ${contradicted && html`<span class="caution">${getText("drift.contradicted")}</span>`}
  </div>`;
}

/** @param {Schemas["UnknownSpecies"][]} species */
function renderUnknownSpecies(species) {
  const renderItem = (/** @type {Schemas["UnknownSpecies"]} */ { name, rows }) =>
    joinParts([name, getText("models.rowCount", { count: rows })]);
  return html`<div class="notice">
    <strong>${getText("drift.unknownSpecies")}</strong>
    ${renderPagedList("unknown-species", species, renderItem, LIST_PAGE_SIZE)}
    ${renderButton(getText("drift.updateTables"), () => pushParams({ panel: "tables" }))}
  </div>`;
}

/** @param {Evaluation} evaluation */
function renderDrift(evaluation) {
  const { model, rows, errors, coverage, unknown_species } = evaluation;
  const groups = evaluation.groups ?? [];
  if (rows.used + rows.skipped + rows.refused === 0) {
    return html`<p class="placeholder">${getText("drift.empty")}</p>`;
  }
  const count = groups.filter((group) => group.contradicted).length;
  return [
    count > 0
      ? html`<p class="notice">${getText("drift.found", { count })}</p>`
      : errors && html`<p>${getText("drift.none")}</p>`,
    renderChart(groups),
    renderFacts([
      [getText("field.model"), formatModelName(findModel(model))],
      [getText("models.rows"), describeScoredRows(rows)],
      [getText("models.meanError"), errors && `±${formatMetric(errors.mae)}`],
      [getText("evaluate.coverage"), coverage !== null && formatPercent(coverage)],
    ]),
    groups.length > 0 && renderPagedList("drift-list", groups, renderGroup, LIST_PAGE_SIZE),
    unknown_species?.[0] && renderUnknownSpecies(unknown_species),
  ];
}

export function renderDriftPanel() {
  const days = getEnumParam("days", PERIOD_DAYS);
  if (!getToken()) driftTask.reset();
  else if (!catalogTask.isPending) {
    driftTask.load([days, catalogTask.value], (signal) =>
      sendAuthorizedRequest("drift", { signal, query: { days }, timeoutMs: BATCH_TIMEOUT_MS }),
    );
  }
  const periodSelect = renderSelect({
    label: getText("drift.period"),
    value: days,
    options: PERIOD_DAYS.toSorted((left, right) => +left - +right).map((count) => [
      count,
      getText("drift.days", { count: +count }),
    ]),
    onChange: (value) => setParams({ days: value }),
  });
  return html`<div class="split reversed">
    <section class="card" aria-labelledby="drift-title">
      <h2 id="drift-title">${getText("drift.title")}</h2>
      ${getToken() ? periodSelect : renderSignInPrompt("auth.driftHint")}
      ${renderAuthorizedProblem(driftTask)}
      ${renderTaskResult(driftTask, renderDrift)}
    </section>
    ${renderObservationTrainForm(+days)}
  </div>`;
}
