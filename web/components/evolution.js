// Describes evolutions, matches and league results, for the Predict and the Box view.

import { html } from "../core/html.js";
import {
  findText,
  formatInterval,
  formatNumber,
  formatPercent,
  getText,
  joinParts,
} from "../core/i18n.js";

/**
 * @import { Interval } from "../core/i18n.js"
 * @import { Evolution, LeagueResult, Matches, Requirement } from "../types.js"
 */

export const LEAGUES = /** @type {const} */ (["great", "ultra", "master", "little"]);
export const FLAGS = /** @type {const} */ (["shadow", "purified", "lucky", "traded", "best_buddy"]);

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
    types: pokemon_types?.map((name) => findText([`type.${name}`]) ?? name).join("/") || undefined,
  };
  const keys = [`requirement.${type}.${value}`, `requirement.${type}`, "requirement.other"];
  return findText(keys, params) ?? "";
}

/** @param {Pick<Evolution, "chance" | "requirements">} evolution */
export function renderConditions(evolution) {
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

/** @param {{ stardust?: Interval | null, candy?: Interval | null, xl_candy?: Interval | null }} cost */
export function describeCost(cost) {
  const amounts = /** @type {const} */ (["stardust", "candy", "xl_candy"]).flatMap((name) => {
    const amount = cost[name];
    return amount?.high ? [getText(`cost.${name}`, { count: formatInterval(amount) })] : [];
  });
  return joinParts(amounts) || getText("cost.none");
}

/** @param {LeagueResult} result */
export function describeLeagueResult({ cap, eligible, rank, level, cp }) {
  if (!rank || !level || !cp) return getText("league.overCap", { cap });
  // Rounding must not present an uncertain result as 0% or 100%.
  const percent = formatPercent(Math.min(0.99, Math.max(0.01, eligible)));
  return joinParts([
    eligible < 1 && getText("league.eligible", { percent }),
    getText("league.rank", { rank: formatInterval(rank) }),
    getText("league.cpAtLevel", { cp: formatInterval(cp), level: formatInterval(level) }),
  ]);
}

/**
 * A bar from 0 to `scaleMax`: solid up to `low`, lighter from there to `high`.
 * @param {Interval} interval
 * @param {number} scaleMax
 */
export function renderBar({ low, high }, scaleMax) {
  const formatShare = (/** @type {number} */ value) => `${(100 * value) / scaleMax || 0}%`;
  return html`<span class="bar" --low=${formatShare(low)} --high=${formatShare(high)}></span>`;
}
