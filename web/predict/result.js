// Renders a prediction: a card for each evolution, strongest first, with bars on one scale.

import { renderButton, renderFacts, renderPhrases, renderSelect } from "../components/controls.js";
import { closeDialog, openDialog } from "../components/dialog.js";
import {
  describeCost,
  describeLeagueResult,
  describeMatches,
  formatCandy,
  formatCpRange,
  LEAGUES,
  renderBar,
  renderConditions,
  sortStrongestFirst,
} from "../components/evolution.js";
import { renderWarnings } from "../components/feedback.js";
import { isIgnoredInputsWarning } from "../components/model-notice.js";
import { getParam, setParams } from "../core/address.js";
import { findModel } from "../core/catalog.js";
import { html } from "../core/html.js";
import {
  findText,
  formatField,
  formatInterval,
  formatNumber,
  formatPercent,
  formatPrecise,
  getText,
  joinParts,
} from "../core/i18n.js";
import { scheduleRender } from "../core/scheduler.js";
import { formatStars } from "./form.js";
import { getLeague, getTargetLevel, OPTIONAL_FIELDS, TARGET_LEVELS } from "./state.js";

/**
 * @import { Content } from "../core/html.js"
 * @import { Evolution, Prediction } from "../types.js"
 * @import { Result } from "./state.js"
 */

let copiedUrl = "";

/** @param {Result} result */
export function renderPrediction({ inputs, prediction }) {
  const { name, cp, matches, warnings } = prediction;
  const evolutions = sortStrongestFirst(prediction.evolutions);
  const scaleMax = Math.max(...evolutions.map(({ high }) => high));
  const cards = evolutions.map((evolution) => renderEvolutionCard(evolution, scaleMax));
  const title = [name, cp && getText("evolution.cp", { cp })].filter(Boolean).join(", ");
  const otherWarnings = warnings.filter((warning) => !isIgnoredInputsWarning(warning));
  return [
    html`<div class="heading">
      <div>
        <h2>${title || getText("predict.estimate")}</h2>
        ${matches && html`<p class="secondary">${renderPhrases(joinParts(describeMatches(matches)))}</p>`}
      </div>
      ${renderCopyButton(inputs)}
    </div>`,
    renderActiveInputs(inputs),
    renderWarnings("prediction-warnings", otherWarnings),
    html`<ul class="evolutions">${cards.length > 0 ? cards : renderEstimateCard(prediction)}</ul>`,
    evolutions.some((evolution) => evolution.power_up) && renderProjectionSelects(),
    html`<p class="secondary">${describeCoverage(prediction)}</p>`,
  ];
}

/** @param {Prediction} prediction */
function describeCoverage({ coverage }) {
  if (coverage === 1) return getText("predict.fullCoverage");
  if (!coverage) return getText("predict.unknownCoverage");
  return getText("predict.coverage", { percent: formatPercent(coverage) });
}

/**
 * @param {string} field
 * @param {string} value
 */
function describeInput(field, value) {
  if (value === "true") return formatField(field);
  if (field === "gender") return findText([`gender.${value}`]) ?? value;
  return `${formatField(field)} ${field === "stars" ? formatStars(value) : value}`;
}

/** @param {Result["inputs"]} inputs */
function renderActiveInputs(inputs) {
  const chips = Object.entries(inputs)
    .filter(([field]) => OPTIONAL_FIELDS.includes(field))
    .map(([field, value]) => {
      const text = describeInput(field, value);
      return html`<button type="button" aria-label=${getText("predict.clearField", { field: text })}
        onclick=${() => setParams({ [field]: "" })}>${text}<span aria-hidden="true">×</span></button>`;
    });
  return chips.length > 0 && html`<p class="chips active-inputs">${chips}</p>`;
}

/**
 * @param {Evolution} evolution
 * @param {number} scaleMax
 */
function renderEvolutionCard(evolution, scaleMax) {
  const { name, predicted_cp, cp_per_candy, hp } = evolution;
  const details = [
    formatCandy(evolution),
    cp_per_candy !== null && getText("evolution.cpPerCandy", { value: formatNumber(cp_per_candy) }),
    hp && `${formatField("hp")} ${formatInterval(hp)}`,
  ];
  return html`<li class="card evolution">
    ${renderCardHeading(name, getText("unit.cp"), formatNumber(predicted_cp), formatCpRange(evolution))}
    ${renderBar(evolution, scaleMax)}
    <p class="secondary">${renderPhrases(joinParts(details))}</p>
    ${renderConditions(evolution)}
    ${renderFacts(listProjections(evolution))}
  </li>`;
}

/**
 * The result of a fit that does not know the evolution, or that predicts another column than CP.
 * @param {Prediction} prediction
 */
function renderEstimateCard(prediction) {
  const { model, predicted_cp, raw, low } = prediction;
  const unit = predicted_cp ? getText("unit.cp") : formatField(findModel(model)?.target ?? "");
  const value = formatPrecise(predicted_cp ?? raw ?? low);
  return html`<li class="card evolution">
    ${renderCardHeading(getText("predict.estimate"), unit, value, formatCpRange(prediction))}
  </li>`;
}

/**
 * @param {string} name
 * @param {string} unit
 * @param {string} value
 * @param {string} range
 */
function renderCardHeading(name, unit, value, range) {
  return html`<div class="evolution-heading">
    <h3>${name}</h3>
    <p class="estimate"><span class="secondary">${unit}</span> <strong>${value}</strong></p>
    <p class="range">${range}</p>
  </div>`;
}

/**
 * @param {Evolution} evolution
 * @returns {[string, Content][]}
 */
function listProjections({ leagues, power_up }) {
  const renderValue = (/** @type {string} */ outcome, /** @type {string} */ cost) => [
    renderPhrases(outcome),
    html`<span class="secondary">${renderPhrases(cost)}</span>`,
  ];
  /** @type {[string, Content][]} */
  const projections = [];
  for (const league of LEAGUES) {
    const result = leagues?.[league];
    if (!result) continue;
    const cost = result.eligible > 0 ? describeCost(result) : "";
    projections.push([
      getText(`league.${league}`),
      renderValue(describeLeagueResult(result), cost),
    ]);
  }
  if (power_up) {
    const outcome = getText("evolution.cp", { cp: formatInterval(power_up.cp) });
    projections.push([
      getText("predict.atLevel", { level: power_up.level }),
      renderValue(outcome, describeCost(power_up)),
    ]);
  }
  return projections;
}

function renderProjectionSelects() {
  return html`<div class="fields">
    ${renderSelect({
      label: getText("predict.league"),
      value: getLeague(),
      options: LEAGUES.map((league) => [league, getText(`league.${league}`)]),
      onChange: (league) => setParams({ league }),
    })}
    ${renderSelect({
      label: getText("predict.powerUpTo"),
      value: getTargetLevel(),
      options: TARGET_LEVELS.toSorted().map((level) => [
        level,
        getText("matches.level", { level }),
      ]),
      onChange: (target_level) => setParams({ target_level }),
    })}
  </div>`;
}

/** @param {Result["inputs"]} inputs */
function renderCopyButton(inputs) {
  const url = new URL(location.pathname, location.href);
  const options = ["model", "league", "target_level"].map((name) => [name, getParam(name)]);
  const params = [...Object.entries(inputs), ...options.filter(([, value]) => value)];
  url.search = String(new URLSearchParams(params));
  const label = getText(copiedUrl === url.href ? "predict.linkCopied" : "predict.copyLink");
  return renderButton(label, () => copyUrl(url.href), "quiet");
}

/** @param {string} url */
async function copyUrl(url) {
  try {
    await navigator.clipboard.writeText(url);
    copiedUrl = url;
    scheduleRender();
  } catch {
    // The clipboard is available only over HTTPS and on localhost.
    const selectText = (/** @type {HTMLInputElement} */ input) => input.select();
    const renderBody = () => [
      html`<input readonly aria-labelledby="dialog-title" .value=${url} ref=${selectText}/>`,
      renderButton(getText("action.close"), closeDialog),
    ];
    openDialog({ title: getText("predict.copyLink"), renderBody });
  }
}
