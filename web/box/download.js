// Saves the ranking as it is on screen: the same rows, order, evolutions and language.

import {
  describeLeagueResult,
  describeTotalCost,
  listConditions,
} from "../components/evolution.js";
import { findModel, formatModelName } from "../core/catalog.js";
import { downloadFile, encodeCsv } from "../core/files.js";
import { formatField, getText, joinParts } from "../core/i18n.js";
import { describeWarning } from "../core/problems.js";
import { listRankedRows } from "./ranking.js";
import { getLineNumber } from "./row.js";

/**
 * @import { Cell } from "../core/files.js"
 * @import { Interval } from "../core/i18n.js"
 * @import { RankedRow } from "./ranking.js"
 * @import { Box } from "./state.js"
 * @typedef {[header: string, getCell: (row: RankedRow) => Cell]} Column
 */

/**
 * An interval takes two columns, because a spreadsheet reads text such as `1-12` as a date.
 * @param {string} name
 * @param {(row: RankedRow) => Interval | null | undefined} getInterval
 * @returns {Column[]}
 */
function listIntervalColumns(name, getInterval) {
  return [
    [getText("download.low", { name }), (row) => getInterval(row)?.low],
    [getText("download.high", { name }), (row) => getInterval(row)?.high],
  ];
}

/**
 * @param {Box} box
 * @returns {Column[]}
 */
function listLeagueColumns({ league }) {
  if (!league) return [];
  const getResult = (/** @type {RankedRow} */ { evolution }) => evolution.leagues?.[league];
  const describeResult = (/** @type {RankedRow} */ row) => {
    const result = getResult(row);
    const cost = result?.rank && describeTotalCost(row.evolution, result);
    return result && joinParts([describeLeagueResult(result), cost]);
  };
  return [
    [getText("sort.rank"), (row) => getResult(row)?.rank?.estimate],
    [getText(`league.${league}`), describeResult],
  ];
}

/**
 * @param {Box} box
 * @returns {Column[]}
 */
function listColumns(box) {
  return [
    [getText("download.line"), ({ prediction }) => getLineNumber(prediction)],
    [formatField("species"), ({ prediction }) => prediction.name],
    [formatField("cp"), ({ prediction }) => prediction.cp],
    [formatField("evolves_to"), ({ evolution }) => (evolution.stage ? evolution.name : null)],
    [getText("sort.cp"), ({ evolution }) => evolution.predicted_cp],
    ...listIntervalColumns(getText("sort.cp"), ({ evolution }) => evolution),
    [getText("download.candy"), ({ evolution }) => (evolution.stage ? evolution.candy : null)],
    [getText("sort.cp_per_candy"), ({ evolution }) => evolution.cp_per_candy],
    [getText("download.conditions"), ({ evolution }) => joinParts(listConditions(evolution))],
    ...listLeagueColumns(box),
    ...listIntervalColumns(formatField("level"), ({ prediction }) => prediction.matches?.level),
    ...listIntervalColumns("IV %", ({ prediction }) => prediction.matches?.iv_percent),
    [
      getText("predict.flags"),
      ({ prediction }) => joinParts([prediction.input?.flags?.map(formatField)]),
    ],
    [formatField("model"), ({ prediction }) => formatModelName(findModel(prediction.model))],
    [
      getText("download.warnings"),
      ({ prediction }) => prediction.warnings.map(describeWarning).join(" "),
    ],
  ];
}

/** @param {Box} box */
export function downloadRanking(box) {
  const columns = listColumns(box);
  const rows = listRankedRows(box).map((row) => columns.map(([, getCell]) => getCell(row)));
  const name = `${box.file.name.replace(/\.[^.]*$/, "")}-ranked.csv`;
  downloadFile(name, encodeCsv([columns.map(([header]) => header), ...rows]));
}
