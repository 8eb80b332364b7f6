// Renders a prediction: its league and level controls, and a row for each outcome.

import {
  renderActions,
  renderButton,
  renderPhrases,
  renderSelect,
  renderToggle,
} from "../components/controls.js";
import { closeDialog, openDialog } from "../components/dialog.js";
import {
  describeCost,
  describeMatches,
  formatCpRange,
  LEAGUES,
  renderEvolutionRow,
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
  formatPercent,
  formatPrecise,
  getText,
  joinParts,
} from "../core/i18n.js";
import { scheduleRender } from "../core/scheduler.js";
import { formatStars } from "./form.js";
import { formatFormName, getFormInput, groupOutcomes } from "./outcomes.js";
import { getLeague, getTargetLevel, isShadow, OPTIONAL_FIELDS, TARGET_LEVELS } from "./state.js";

/**
 * @import { Evolution, Prediction } from "../types.js"
 * @import { Result } from "./state.js"
 */

let copiedUrl = "";

/** @param {Result} result */
export function renderPrediction({ inputs, prediction }) {
  const { name, cp, matches, warnings } = prediction;
  const { outcomes, megas, openForms } = groupOutcomes(prediction);
  const hasProjections = outcomes.some(({ power_up }) => power_up);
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
    openForms.length > 0 && renderFormChoice(openForms, prediction),
    hasProjections && renderProjectionSelects(),
    hasProjections && isShadow() && renderPurifySwitch(prediction),
    outcomes.length > 0 ? renderRows(outcomes, prediction) : renderEstimateCard(prediction),
    megas.length > 0 && [html`<h3>${getText("predict.megas")}</h3>`, renderRows(megas, prediction)],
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
 * @param {Evolution[]} evolutions
 * @param {Prediction} prediction
 */
function renderRows(evolutions, { purification }) {
  const rows = evolutions.map((evolution) =>
    renderEvolutionRow({
      id: `evolution-${evolution.species}`,
      evolution: { ...evolution, name: formatFormName(evolution), purification },
    }),
  );
  return html`<div class="evolutions">${rows}</div>`;
}

/**
 * @param {Evolution[]} openForms
 * @param {Prediction} prediction
 */
function renderFormChoice(openForms, prediction) {
  const actions = openForms.map((form) => ({
    label: formatFormName(form),
    run: () => setParams({ species: getFormInput(form) }),
  }));
  return html`<div class="notice">
    <p>${getText("predict.openForm", { range: formatInterval(prediction) })}</p>
    ${renderActions(actions)}
  </div>`;
}

/** @param {Prediction} prediction */
function renderPurifySwitch({ purification }) {
  const toInterval = (/** @type {number} */ count) => ({ low: count, high: count });
  const cost =
    purification &&
    describeCost({
      stardust: toInterval(purification.stardust),
      candy: toInterval(purification.candy),
    });
  return renderToggle({
    type: "switch",
    name: "purify",
    label: html`<span>${getText("predict.purify")} <span class="secondary phrase">${cost}</span></span>`,
    isChecked: getParam("purify") === "true",
    onChange: (isChecked) => setParams({ purify: isChecked ? "true" : "" }),
  });
}

/**
 * The result of a fit that does not know the evolution, or that predicts another column than CP.
 * @param {Prediction} prediction
 */
function renderEstimateCard(prediction) {
  const { model, predicted_cp, raw, low } = prediction;
  const unit = predicted_cp ? getText("unit.cp") : formatField(findModel(model)?.target ?? "");
  const value = formatPrecise(predicted_cp ?? raw ?? low);
  return html`<div class="card heading">
    <p class="estimate"><span class="secondary">${unit}</span> <strong>${value}</strong></p>
    <p class="secondary">${formatCpRange(prediction)}</p>
  </div>`;
}

export function renderLeagueSelect() {
  return renderSelect({
    label: getText("predict.league"),
    value: getLeague(),
    options: LEAGUES.map((league) => [league, getText(`league.${league}`)]),
    onChange: (league) => setParams({ league }),
  });
}

function renderProjectionSelects() {
  return html`<div class="fields">
    ${renderLeagueSelect()}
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
