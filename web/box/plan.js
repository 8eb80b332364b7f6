// The Plan tab: the goal, the player's stocks for each family, and the plans that spend them.

import {
  renderButton,
  renderPagedList,
  renderSelect,
  renderTextField,
} from "../components/controls.js";
import { LEAGUES } from "../components/evolution.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { createLeaveModelAction, isModelProblem } from "../components/model-notice.js";
import { getEnumParam, getParam, setParams } from "../core/address.js";
import { findSelectedModel, findSpecies, hasFormula } from "../core/catalog.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { getFamilyStocks, Inventory, STARDUST } from "./inventory.js";
import { isLeagueGoal, listCandidates, listFamilies, loadPlans, planTask } from "./planner.js";
import { createNameFilter } from "./ranking.js";
import { formatPokemon } from "./row.js";
import { renderFamilyPlan, STEP_PAGE_SIZE } from "./step.js";

/**
 * @import { Option } from "../components/controls.js"
 * @import { Content } from "../core/html.js"
 * @import { Stock } from "./inventory.js"
 * @import { Family } from "./planner.js"
 * @import { Box } from "./state.js"
 * @typedef {{ goal: string, inventory: Inventory, outdatedFamilies: Set<Family> }} PlanState
 */

const CANDY_GOALS = /** @type {const} */ (["strongest", "cp_gain", "count"]);
const FAMILY_PAGE_SIZE = 20;
/** Family id → the species that its candy is named after. Predictions have only the id. */
const NAMESAKE_IDS = new Map([["hitmonlee", "tyrogue"]]);

/** @param {Box} box */
export function renderPlan(box) {
  const leagues = hasFormula(findSelectedModel()) ? LEAGUES : [];
  const goal = getEnumParam("goal", [...CANDY_GOALS, ...leagues]);
  const inventory = new Inventory();
  const state = { goal, inventory, outdatedFamilies: loadPlans(box, goal, inventory) };
  const matchesName = createNameFilter(getParam("family_filter"));
  const families = listFamilies(box).filter(
    (family) => family.names.some(matchesName) && listCandidates(family, goal).length > 0,
  );
  const options = /** @type {Option[]} */ ([
    ...CANDY_GOALS.map((name) => [name, getText(`goal.${name}`)]),
    ...leagues.map((name) => [name, getText(`league.${name}`)]),
  ]);
  const result = listFamilies(box).find((family) => family.result)?.result;
  const left = result ? result.response.stardust_left : null;
  return html`<div class="stack">
    <div class="toolbar">
      ${renderTextField({
        label: getText("plan.findFamily"),
        value: getParam("family_filter"),
        inputMode: "search",
        onInput: (family_filter) => setParams({ family_filter }),
      })}
      ${renderSelect({
        label: getText("plan.goal"),
        value: goal,
        options,
        onChange: (goal) => setParams({ goal }),
      })}
    </div>
    ${isLeagueGoal(goal) && renderStock(inventory, STARDUST, getText("plan.stardust"), getText("plan.noLimit"))}
    <p class="secondary">${left === null ? getText("plan.hint") : getText("plan.stardustLeft", { left })}</p>
    ${families.length === 0 && html`<p class="placeholder">${getText("box.noMatch")}</p>`}
    ${renderPagedList("families", families, (family) => renderFamily(family, state), FAMILY_PAGE_SIZE)}
  </div>`;
}

/**
 * @param {Inventory} inventory
 * @param {Stock} stock
 * @param {Content} label
 * @param {string} [placeholder]
 */
function renderStock(inventory, stock, label, placeholder) {
  const value = inventory.getText(stock);
  const isInvalid = value.trim() !== "" && inventory.getAmount(stock) === undefined;
  const errorId = isInvalid && `stock-error-${stock.key}`;
  const onInput = (/** @type {string} */ text) => inventory.setText(stock, text);
  return html`<div class="stock">
    ${renderTextField({ label, value, inputMode: "numeric", placeholder, errorId, onInput })}
    ${errorId && html`<p id=${errorId} class="problem">${getText("plan.invalidCandy", stock)}</p>`}
  </div>`;
}

/**
 * @param {Family} family
 * @param {PlanState} state
 */
function renderFamily(family, { goal, inventory, outdatedFamilies }) {
  const { id, members, result } = family;
  const { candy, xlCandy } = getFamilyStocks(id);
  const namesakeId = NAMESAKE_IDS.get(id) ?? id;
  const namesake = members.find(({ species }) => species === namesakeId) ?? findSpecies(namesakeId);
  const name = namesake?.name ?? "…";
  const label = html`<span>
    <strong>${getText("plan.candyOf", { name })}</strong>
    <span class="secondary">${getText("plan.memberCount", { count: listCandidates(family, goal).length })}</span>
  </span>`;
  const hasXlField = isLeagueGoal(goal) && inventory.getText(candy) !== "";
  // The problem is shown at each family that was edited, where the player is looking.
  const isOutdated = outdatedFamilies.has(family);
  const status = isOutdated ? planTask : { problem: undefined, isPending: false };
  const { problem, isPending } = status;
  return html`<div class="family">
    ${renderStock(inventory, candy, label)}
    ${hasXlField && renderStock(inventory, xlCandy, getText("plan.xlCandy"), "0")}
    ${isOutdated && renderTaskProblem(planTask, (it) => (isModelProblem(it) ? [createLeaveModelAction()] : []))}
    ${renderTaskResult({ value: result, problem, isPending }, (it) => renderFamilyPlan(id, it, inventory))}
    ${renderMarks(family, inventory)}
  </div>`;
}

/**
 * Lists the members that are done or skipped.
 * @param {Family} family
 * @param {Inventory} inventory
 */
function renderMarks({ id, members }, inventory) {
  const items = members.flatMap((member) => {
    const mark = inventory.findMark(member);
    if (!mark) return [];
    return html`<p class="heading mark">
      <span class="secondary">${getText(`plan.marked${mark.status}`, { name: formatPokemon(member) })}</span>
      ${renderButton(getText("plan.undo"), () => inventory.setMark(member, undefined), "quiet")}
    </p>`;
  });
  return items.length > 0 && renderPagedList(`marks-${id}`, items, (it) => it, STEP_PAGE_SIZE);
}
