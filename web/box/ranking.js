// Filters and sorts a box on the device. Each row is represented by one evolution, or as it is.

import { getEnumParam, getParam } from "../core/address.js";
import { getText, parseCount } from "../core/i18n.js";
import { memoizeLast } from "../core/task.js";

/**
 * @import { Evolution, League, PredictedRow } from "../types.js"
 * @import { Box } from "./state.js"
 * @typedef {{ prediction: PredictedRow, evolution: Evolution, score: number }} RankedRow
 * @typedef {"rank" | "cp" | "cp_gain" | "cp_per_candy"} SortKey
 * @typedef {(evolution: Evolution, prediction: PredictedRow, league: League | "") => number} Scorer
 */

/** The worst league rank: the number of sets of IVs. */
const MAX_RANK = 4096;

/** @type {Record<SortKey, Scorer>} A higher score sorts first. */
const SCORERS = {
  rank: ({ leagues, stage }, { evolutions }, league) => {
    const result = league ? leagues?.[league] : undefined;
    if (!result?.rank) return -Number.MAX_VALUE;
    // A rank compares IVs within one species, so it is high even for a weak species.
    const isUnevolved = league === "master" && evolutions.some((it) => it.stage > stage);
    const isSuitable = result.reaches_cap && result.eligible >= 0.5 && !isUnevolved;
    return -result.rank.estimate - (isSuitable ? 0 : MAX_RANK);
  },
  cp: ({ predicted_cp }) => predicted_cp,
  cp_gain: ({ predicted_cp }, { cp }) => predicted_cp - (cp ?? 0),
  cp_per_candy: ({ cp_per_candy }) => cp_per_candy ?? -Number.MAX_VALUE,
};

/**
 * @param {Box} box
 * @returns {[SortKey, ...SortKey[]]}
 */
export function listSortKeys({ league }) {
  return league ? ["rank", "cp", "cp_gain", "cp_per_candy"] : ["cp", "cp_gain", "cp_per_candy"];
}

/** @param {Box} box */
export function getSortKey(box) {
  return getEnumParam("sort", listSortKeys(box));
}

/**
 * Returns a predicate for names that contain `query`. It ignores case, accents, punctuation,
 * character width, and the difference between hiragana and katakana.
 * @param {string} query
 */
export function createNameFilter(query) {
  const normalizedQuery = normalizeName(query);
  /** @type {Map<string, boolean>} */
  const cache = new Map();
  return (/** @type {string} */ name) => {
    if (!cache.has(name)) cache.set(name, normalizeName(name).includes(normalizedQuery));
    return cache.get(name) === true;
  };
}

/** @param {string} name */
function normalizeName(name) {
  return name
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll(/[\p{M}\p{P}\s]/gu, "")
    .replaceAll(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60));
}

/**
 * Returns the evolutions of `prediction`, or its estimate if the fit does not know the evolution.
 * @param {PredictedRow} prediction
 * @returns {Evolution[]}
 */
export function listOutcomes({ evolutions, predicted_cp, raw, low, high }) {
  if (evolutions.length > 0) return evolutions;
  const estimate = { predicted_cp: predicted_cp ?? raw ?? low, low, high, cp_per_candy: null };
  return [{ species: "", name: getText("predict.estimate"), stage: 0, candy: 0, ...estimate }];
}

const rankRows = memoizeLast(
  /**
   * @param {Box} box
   * @param {SortKey} sortKey
   * @param {string} query
   * @param {number | undefined} minCp
   */
  ({ predictions, league }, sortKey, query, minCp = -Infinity) => {
    const matchesName = createNameFilter(query);
    /** @type {(left: RankedRow, right: RankedRow) => number} */
    const compareRows = (left, right) =>
      right.score - left.score || right.evolution.predicted_cp - left.evolution.predicted_cp;
    const rows = predictions.flatMap((prediction) => {
      const matchesSpecies = matchesName(prediction.name ?? "");
      return listOutcomes(prediction)
        .filter(({ name }) => matchesSpecies || matchesName(name))
        .filter(({ predicted_cp }) => predicted_cp >= minCp)
        .map((evolution) => {
          const score = SCORERS[sortKey](evolution, prediction, league);
          return { prediction, evolution, score };
        })
        .sort(compareRows)
        .slice(0, 1);
    });
    return rows.sort(compareRows);
  },
);

/**
 * Returns the rows that pass the address's filters, each with its best evolution that does.
 * @param {Box} box
 */
export function listRankedRows(box) {
  return rankRows(box, getSortKey(box), getParam("filter"), parseCount(getParam("min_cp")));
}
