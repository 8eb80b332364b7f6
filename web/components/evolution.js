// Describes evolutions, matches and league results, for the Predict and the Box view.

import { findSpecies } from "../core/catalog.js";
import { html } from "../core/html.js";
import {
  findText,
  formatField,
  formatInterval,
  formatNumber,
  formatPercent,
  getText,
  joinParts,
} from "../core/i18n.js";
import { renderFacts, renderPhrases, renderSection } from "./controls.js";

/**
 * @import { Interval } from "../core/i18n.js"
 * @import { Content } from "../core/html.js"
 * @import { Evolution, LeagueResult, Matches, Prediction, Requirement } from "../types.js"
 * @typedef {{ stardust?: Interval | null, candy?: Interval | null, xl_candy?: Interval | null }} Cost
 * @typedef {Omit<Evolution, "cp_per_candy"> & { cp_per_candy?: number | null } & Pick<Prediction, "purification">} RowEvolution
 */

export const LEAGUES = /** @type {const} */ (["great", "ultra", "master", "little"]);
export const FLAGS = /** @type {const} */ (["shadow", "purified", "lucky", "traded", "best_buddy"]);
/** A wider range of ranks says nothing about the Pokémon, and is left to the details. */
const MAX_SUMMARY_RANK_SPAN = 1000;

/** @param {string} type */
function formatType(type) {
  return findText([`type.${type}`]) ?? type;
}

/** @param {Evolution[]} evolutions */
export function sortStrongestFirst(evolutions) {
  return evolutions.toSorted((left, right) => right.predicted_cp - left.predicted_cp);
}

/** @param {Interval} interval */
export function formatCpRange(interval) {
  const key = interval.low === interval.high ? "evolution.exact" : "evolution.range";
  return getText(key, interval);
}

/** @param {{ candy: number, stage?: number }} evolution */
export function formatCandy({ candy, stage = 1 }) {
  return getText(stage > 1 ? "evolution.totalCandy" : "cost.candy", { count: candy, stage });
}

/**
 * Returns the odds and the requirements of `evolution`, one phrase each.
 * @param {Pick<Evolution, "chance" | "requirements">} evolution
 */
export function listConditions({ chance, requirements = [] }) {
  const conditions = requirements.map(describeRequirement);
  return chance ? [describeChance(chance), ...conditions] : conditions;
}

/** @param {number} chance */
function describeChance(chance) {
  const count = Math.round(1 / chance);
  return Math.abs(count * chance - 1) < 0.005
    ? getText("evolution.oneIn", { count })
    : getText("evolution.chance", { percent: formatPercent(chance) });
}

/** @param {Requirement} requirement */
function describeRequirement({ type, value, count, pokemon_types }) {
  const params = {
    count,
    name: findText([`${type}.${value}`]) ?? value?.replaceAll("-", " "),
    types: pokemon_types?.map(formatType).join("/") || undefined,
  };
  const key = `requirement.${type}.${value}`;
  const keys = [key, `${key}.any`, `requirement.${type}`, "requirement.other"];
  return findText(keys, params) ?? "";
}

/** @param {Pick<Evolution, "chance" | "requirements">} evolution */
function renderConditions(evolution) {
  const tags = listConditions(evolution).map((text) => html`<span>${text}</span>`);
  return tags.length > 0 && html`<span class="tags">${tags}</span>`;
}

/** @param {Matches} matches */
export function describeMatches({ level, attack_iv, defense_iv, stamina_iv, iv_percent }) {
  const ivs = [attack_iv, defense_iv, stamina_iv];
  const percent = formatInterval(iv_percent, (value) => formatNumber(Math.round(value)));
  return [
    getText("matches.level", { level: formatInterval(level) }),
    ivs.every(({ low, high }) => low === high)
      ? getText("matches.exactIvs", { ivs: ivs.map(({ low }) => low).join("/"), percent })
      : getText("matches.ivs", { percent }),
  ];
}

/** @param {Cost} cost */
export function describeCost(cost) {
  const amounts = /** @type {const} */ (["stardust", "candy", "xl_candy"]).flatMap((name) => {
    const amount = cost[name];
    return amount?.high ? [getText(`cost.${name}`, { count: formatInterval(amount) })] : [];
  });
  return joinParts(amounts) || getText("cost.none");
}

/**
 * Returns the cost of purifying, evolving and the power-ups in `powerUps`, as one labelled sum.
 * @param {Pick<RowEvolution, "candy" | "purification">} evolution
 * @param {Cost} powerUps
 */
export function describeTotalCost({ candy, purification }, powerUps) {
  const addAmount = (/** @type {Cost["candy"]} */ interval, amount = 0) => ({
    low: (interval?.low ?? 0) + amount,
    high: (interval?.high ?? 0) + amount,
  });
  const total = {
    stardust: addAmount(powerUps.stardust, purification?.stardust),
    candy: addAmount(powerUps.candy, candy + (purification?.candy ?? 0)),
    xl_candy: addAmount(powerUps.xl_candy),
  };
  const cost = describeCost(total);
  return Object.values(total).some(({ high }) => high) ? getText("cost.total", { cost }) : cost;
}

/** @param {LeagueResult} result */
function getVerdict({ eligible, reaches_cap }) {
  if (eligible === 0) return "tooStrong";
  if (eligible < 1) return "mayFit";
  return reaches_cap ? "fits" : "tooWeak";
}

/** @param {LeagueResult} result */
export function describeLeagueResult(result) {
  const { cap, eligible, rank, level, cp } = result;
  const verdict = getText(`verdict.${getVerdict(result)}`);
  if (!rank || !level || !cp) return joinParts([verdict, getText("league.overCap", { cap })]);
  // Rounding must not present an uncertain result as 0% or 100%.
  const percent = formatPercent(Math.min(0.99, Math.max(0.01, eligible)));
  return joinParts([
    verdict,
    eligible < 1 && getText("league.eligible", { percent }),
    getText("league.rank", { rank: formatInterval(rank) }),
    getText("league.cpAtLevel", { cp: formatInterval(cp), level: formatInterval(level) }),
  ]);
}

/**
 * Returns which inputs would make `result` exact, or false if it is.
 * @param {LeagueResult} result
 */
function describeMissingInputs({ rank, eligible, stardust }) {
  if (!rank || !stardust) return false;
  if (rank.low < rank.high) return getText("league.addIvs");
  return (eligible < 1 || stardust.low < stardust.high) && getText("league.addLevel");
}

/**
 * Returns the league and power-up results of `evolution`, each with its label.
 * @param {RowEvolution} evolution
 * @returns {[string, Content][]}
 */
function listProjections(evolution) {
  const { leagues, power_up } = evolution;
  const renderLines = (/** @type {(string | false | null)[]} */ ...lines) =>
    lines.map((line) => line && html`<p>${renderPhrases(line)}</p>`);
  /** @type {[string, Content][]} */
  const projections = LEAGUES.map((league) => {
    const result = leagues?.[league];
    const cost = result?.rank ? describeTotalCost(evolution, result) : false;
    return [
      getText(`league.${league}`),
      result && renderLines(describeLeagueResult(result), cost, describeMissingInputs(result)),
    ];
  });
  if (!power_up) return projections;
  // A Pokémon above the level keeps its CP, which is then not the CP at that level.
  const { level, stardust, cp } = power_up;
  const label = getText(stardust.low ? "evolution.atLevel" : "evolution.atLevelOrAbove", { level });
  const cpText = getText("evolution.cp", { cp: formatInterval(cp) });
  projections.push(
    stardust.high
      ? [label, renderLines(cpText, describeTotalCost(evolution, power_up))]
      : [getText("evolution.pastLevel", { level }), getText("cost.none")],
  );
  return projections;
}

/**
 * The verdict, and the rank if the inputs narrow it down.
 * @param {LeagueResult} result
 */
function renderVerdict(result) {
  const verdict = getVerdict(result);
  const { rank } = result;
  const isNarrow = rank && rank.high - rank.low < MAX_SUMMARY_RANK_SPAN;
  return html`<span class="secondary">
    <strong data-verdict=${verdict}>${getText(`verdict.${verdict}`)}</strong>
    ${isNarrow && ` · ${getText("league.rank", { rank: formatInterval(rank) })}`}
  </span>`;
}

/**
 * One evolution in the colour of its types, which opens to its details.
 * @param {object} row
 * @param {string} row.id The id of the section.
 * @param {RowEvolution} row.evolution
 * @param {Content} [row.title] Defaults to the name, with the conditions or else the cost.
 * @param {{ primary: string, secondary?: string }} [row.value] Defaults to the CP and its range.
 * @param {(string | false | undefined)[]} [row.notes] Further lines of the summary.
 * @param {() => Content} [row.renderDetails] Follows the evolution's own details.
 */
export function renderEvolutionRow({ id, evolution, title, value, notes = [], renderDetails }) {
  const { species, name, stage, predicted_cp, low, high, cp_per_candy, hp } = evolution;
  const types = findSpecies(species)?.types ?? [];
  const costs = [
    stage > 0 && formatCandy(evolution),
    evolution.mega_energy && getText("cost.megaEnergy", { count: evolution.mega_energy }),
  ];
  const state = evolution.purification ? "field.purified" : "evolution.current";
  const caption =
    joinParts([costs[1], listConditions(evolution)]) ||
    getText(stage > 0 ? "cost.candy" : state, { count: evolution.candy });
  const { primary, secondary } = value ?? {
    primary: formatNumber(predicted_cp),
    secondary: low < high && formatInterval(evolution),
  };
  const summary = [
    html`<span class="evolution-text">
      ${title ?? html`<span class="evolution-title"><strong>${name}</strong> <span class="secondary">${caption}</span></span>`}
      ${Object.values(evolution.leagues ?? {}).map(renderVerdict)}
      ${notes.map((note) => note && html`<span class="secondary">${renderPhrases(note)}</span>`)}
    </span>`,
    html`<span class="evolution-value">
      <strong>${primary}</strong> <span class="secondary">${secondary}</span>
    </span>`,
  ];
  const renderBody = () => {
    const facts = joinParts([
      types.map(formatType).join("/"),
      costs,
      cp_per_candy && getText("evolution.cpPerCandy", { value: formatNumber(cp_per_candy) }),
      hp && `${formatField("hp")} ${formatInterval(hp)}`,
    ]);
    return [
      html`<p>${renderPhrases(facts)}</p>`,
      renderConditions(evolution),
      renderFacts(listProjections(evolution)),
      renderDetails?.(),
    ];
  };
  const getColor = (type = "normal") => `var(--type-${type}, var(--outline))`;
  return html`<div class="evolution" --first-type=${getColor(types[0])}
    --second-type=${getColor(types.at(-1))}>${renderSection(id, summary, renderBody)}</div>`;
}
