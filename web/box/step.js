// A family's plan: its steps, what is left afterwards, and its search text.

import { renderActions, renderButton, renderPagedList } from "../components/controls.js";
import {
  describeTotalCost,
  formatCandy,
  listConditions,
  renderEvolutionRow,
} from "../components/evolution.js";
import { renderWarnings } from "../components/feedback.js";
import { html } from "../core/html.js";
import { formatInterval, getText, joinParts } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { scheduleRender } from "../core/scheduler.js";
import { getFamilyStocks, STARDUST } from "./inventory.js";
import {
  describeIdentity,
  formatLine,
  formatPokemon,
  getLineNumber,
  isFileWarning,
  renderBranches,
  renderRowTitle,
} from "./row.js";

/**
 * @import { Evolution, FamilyPlan, PredictedRow } from "../types.js"
 * @import { Inventory, Mark } from "./inventory.js"
 * @import { FamilyResult } from "./planner.js"
 * @typedef {FamilyPlan["steps"][number]} PlanStep
 */

export const STEP_PAGE_SIZE = 10;
let copiedSearch = "";

/**
 * Returns the results among which the game picks, and the name of the step's target.
 * @param {PlanStep} step
 * @param {PredictedRow} member
 */
function resolveTarget({ evolves_to_name, branches: ids = [] }, { evolutions }) {
  const branches = evolutions.filter(({ species }) => ids.includes(species));
  return { branches, name: evolves_to_name ?? branches.map(({ name }) => name).join(" / ") };
}

/** @param {Evolution[]} branches */
function describeBranching(branches) {
  const requirements = branches.flatMap((branch) => branch.requirements ?? []);
  const dependsOnIvs = requirements.some(({ type }) => type === "highest_iv");
  return getText(dependsOnIvs ? "plan.ivBranch" : "plan.randomBranch");
}

/**
 * Returns the net costs of `step`. Each evolution stage returns one candy.
 * @param {PlanStep} step
 * @param {PredictedRow} member
 * @returns {Mark["costs"]}
 */
function listCosts({ candy, stage, league }, { family }) {
  const stocks = getFamilyStocks(family ?? "");
  return [
    [stocks.candy, candy - stage + (league?.candy?.high ?? 0)],
    [stocks.xlCandy, league?.xl_candy?.high ?? 0],
    [STARDUST, league?.stardust?.high ?? 0],
  ];
}

/**
 * @param {PlanStep} step
 * @param {FamilyResult} result
 * @param {Inventory} inventory
 */
function renderStep(step, { rows, response }, inventory) {
  const member = rows[step.row - 1];
  // An outdated plan is still shown, and its step must not be paid for twice.
  if (!member || inventory.findMark(member)) return false;
  const id = `step-${member.row}`;
  const { league, warnings = [] } = step;
  const { branches, name } = resolveTarget(step, member);
  const leagues = league && { [response.goal]: league };
  const evolution = { ...step, species: step.evolves_to ?? "", name, leagues };
  const duplicate = warnings.find(({ code }) => code === "possible_duplicate");
  const original = rows[Number(duplicate?.params?.row) - 1];
  const otherWarnings = warnings.filter((it) => it !== duplicate && !isFileWarning(it));
  const row = renderEvolutionRow({
    id,
    evolution,
    title: renderRowTitle(member, evolution),
    // The `predicted_cp` of several branches is a mean, which none of them has.
    value: step.branches && { primary: formatInterval(step) },
    notes: [
      joinParts([describeIdentity(member), formatLine(member)]),
      joinParts([
        league ? describeTotalCost(step, league) : formatCandy(step),
        listConditions(step),
      ]),
      step.branches && describeBranching(branches),
      otherWarnings.length > 0 && getText("box.hasWarnings"),
    ],
    renderDetails: () => [
      renderWarnings(`${id}-warnings`, otherWarnings),
      renderBranches(id, branches),
    ],
  });
  // A league plan has one step for each species, but its request omits the rows that are done.
  const target = league && `${response.goal}/${evolution.species}`;
  const markDone = () =>
    inventory.setMark(member, { status: "Done", costs: listCosts(step, member), target });
  const markSkipped = () => inventory.setMark(member, { status: "Skipped", costs: [] });
  return html`<div class="step" data-range=${Boolean(step.branches)}>
    ${row}
    ${original && html`<p class="caution">${getText("plan.duplicate", { line: getLineNumber(original) })}</p>`}
    ${target && inventory.isTargetDone(target) && html`<p class="caution">${getText("plan.targetDone", { name })}</p>`}
    ${renderActions([
      { label: getText("plan.skip"), run: markSkipped },
      { label: getText("plan.done"), run: markDone },
    ])}
  </div>`;
}

/**
 * @param {FamilyPlan["next"]} next
 * @param {PredictedRow[]} rows
 */
function describeNextStep(next, rows) {
  const member = next && rows[next.row - 1];
  if (!member) return false;
  const [name, evolution] = [formatPokemon(member), resolveTarget(next, member).name];
  if (!next.league) return getText("plan.next", { count: next.candy_needed, name, evolution });
  return getText("plan.nextLeague", {
    name: next.stage > 0 ? `${name}\u00a0→ ${evolution}` : name,
    cost: describeTotalCost(next, next.league),
  });
}

/**
 * Browsers have a clipboard only over HTTPS. Without one, a tap selects the text.
 * @param {string} search
 */
function renderSearch(search) {
  const copySearch = async () => {
    copiedSearch = await navigator.clipboard.writeText(search).then(
      () => search,
      () => "",
    );
    scheduleRender();
  };
  const label = getText(copiedSearch === search ? "plan.copied" : "plan.copySearch");
  return html`<p class="heading search">
    <code>${search}</code>${isSecureContext && renderButton(label, copySearch, "quiet")}
  </p>`;
}

/**
 * @param {string} id The family's id.
 * @param {FamilyResult} result
 * @param {Inventory} inventory
 */
export function renderFamilyPlan(id, result, inventory) {
  const { plan, response, rows } = result;
  const { steps = [], next = null, search, candy_left, xl_candy_left } = plan ?? {};
  const errors = response.errors.flatMap(({ row, error }) => {
    const member = rows[row - 1];
    return member?.family === id ? describeProblem({ ...error, line: getLineNumber(member) }) : [];
  });
  const totals = [
    steps.length > 0 ? getText("plan.total", { left: candy_left }) : getText("plan.noStep"),
    steps.length > 0 && xl_candy_left && getText("plan.xlLeft", { left: xl_candy_left }),
  ];
  const renderItem = (/** @type {PlanStep} */ step) => renderStep(step, result, inventory);
  const renderError = (/** @type {string} */ text) => html`<span class="caution">${text}</span>`;
  return [
    steps.length > 0 && renderPagedList(`steps-${id}`, steps, renderItem, STEP_PAGE_SIZE),
    html`<p class="plan-total"><strong>${totals.filter(Boolean).join(" ")}</strong> ${describeNextStep(next, rows)}</p>`,
    search && renderSearch(search),
    errors.length > 0 && renderPagedList(`errors-${id}`, errors, renderError, STEP_PAGE_SIZE),
  ];
}
