// Requests the plans of a box's families. A request has only the families whose inputs changed.

import { LEAGUES } from "../components/evolution.js";
import { getPredictionToken } from "../core/catalog.js";
import { buildFormData } from "../core/files.js";
import { BATCH_TIMEOUT_MS, sendRequest } from "../core/request.js";
import { memoizeLast, Task } from "../core/task.js";
import { getFamilyStocks, Inventory, STARDUST } from "./inventory.js";

/**
 * @import { FamilyPlan, Plan, PredictedRow } from "../types.js"
 * @import { Box } from "./state.js"
 * @typedef {object} Family
 * @property {string} id
 * @property {PredictedRow[]} members
 * @property {string[]} names Those of the members and their evolutions.
 * @property {number} maxCp
 * @property {FamilyResult} [result] The last plan.
 * @typedef {object} FamilyResult
 * @property {string} key The inputs that it was computed from.
 * @property {FamilyPlan | undefined} plan
 * @property {Plan} response
 * @property {PredictedRow[]} rows The request's rows, which `row` in `response` counts from 1.
 */

const DEBOUNCE_MS = 150;

/** @type {Task<void>} */
export const planTask = new Task("status.planning");

/** @param {string} goal */
export function isLeagueGoal(goal) {
  return LEAGUES.some((league) => league === goal);
}

/** Families with candy come first. The order is computed once, so that typing moves no field. */
export const listFamilies = memoizeLast((/** @type {Box} */ { predictions }) => {
  const inventory = new Inventory();
  const groups = Map.groupBy(predictions, ({ family }) => family ?? "");
  groups.delete("");
  /** @type {Family[]} */
  const families = Array.from(groups, ([id, members]) => {
    const evolutions = members.flatMap((member) => member.evolutions);
    const names = new Set([...members, ...evolutions].map(({ name }) => name ?? ""));
    const maxCp = evolutions.reduce((max, { predicted_cp }) => Math.max(max, predicted_cp), 0);
    return { id, members, names: [id, ...names], maxCp };
  });
  const lacksCandy = (/** @type {Family} */ { id }) =>
    +!inventory.getText(getFamilyStocks(id).candy);
  return families.sort(
    (left, right) => lacksCandy(left) - lacksCandy(right) || right.maxCp - left.maxCp,
  );
});

/**
 * Returns the members that `goal` can use: a final form only for a league.
 * @param {Family} family
 * @param {string} goal
 */
export function listCandidates({ members }, goal) {
  return isLeagueGoal(goal)
    ? members
    : members.filter(({ evolutions }) => evolutions.some(({ stage }) => stage > 0));
}

/**
 * Updates the `result` of each family that has a candy amount, and returns those that are outdated.
 * @param {Box} box
 * @param {string} goal
 * @param {Inventory} inventory
 */
export function loadPlans(box, goal, inventory) {
  const isLeague = isLeagueGoal(goal);
  const stardust = isLeague ? inventory.getAmount(STARDUST) : undefined;
  const inputs = listFamilies(box).flatMap((family) => {
    const stocks = getFamilyStocks(family.id);
    const candy = inventory.getAmount(stocks.candy);
    const candidates = candy === undefined ? [] : listCandidates(family, goal);
    const rows = candidates.filter((row) => !inventory.findMark(row));
    if (rows.length === 0) family.result = undefined;
    const xlCandy = inventory.getAmount(stocks.xlCandy) ?? 0;
    const key = JSON.stringify([goal, stardust, candy, xlCandy, rows.map(({ row }) => row)]);
    return rows.length > 0 ? [{ family, rows, candy, xlCandy, key }] : [];
  });
  // A stardust budget is shared, so each family's plan then depends on the inputs of all.
  const sharedKey = stardust !== undefined && inputs.map(({ key }) => key).join();
  const changes = inputs.filter(({ family, key }) => family.result?.key !== (sharedKey || key));

  const requestPlans = async (/** @type {AbortSignal} */ signal) => {
    const rows = changes.flatMap((change) => change.rows);
    const listAmounts = (/** @type {"candy" | "xlCandy"} */ name) =>
      Object.fromEntries(changes.map((change) => [change.family.id, change[name]]));
    const xl_candy = isLeague ? listAmounts("xlCandy") : undefined;
    const plan = JSON.stringify({ goal, stardust, candy: listAmounts("candy"), xl_candy });
    const data = new File([JSON.stringify(rows.map(({ input }) => input?.fields))], "box.json");
    /** @type {Plan} */
    const response = await sendRequest("plan", {
      signal,
      query: { model: box.model },
      token: getPredictionToken(),
      body: await buildFormData({ plan, data }),
      timeoutMs: BATCH_TIMEOUT_MS,
    });
    signal.throwIfAborted();
    for (const { family, key } of changes) {
      const plan = response.families.find((it) => it.family === family.id);
      family.result = { key: sharedKey || key, plan, response, rows };
    }
  };
  if (changes.length === 0) planTask.reset();
  else planTask.load([box, ...changes.map(({ key }) => key)], requestPlans, DEBOUNCE_MS);
  return new Set(changes.map(({ family }) => family));
}
