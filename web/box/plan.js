// The plan: the player's candy for each family of the box, and the evolutions to spend it on.

import {
  renderPagedList,
  renderPhrases,
  renderSelect,
  renderTextField,
} from "../components/controls.js";
import { formatCandy, renderConditions } from "../components/evolution.js";
import { renderTaskProblem, renderTaskResult, renderWarnings } from "../components/feedback.js";
import { createChooseFileAction } from "../components/file-picker.js";
import { createLeaveModelAction } from "../components/model-notice.js";
import { getEnumParam, getParam, setParams } from "../core/address.js";
import { getPredictionToken } from "../core/catalog.js";
import { buildFormData } from "../core/files.js";
import { html } from "../core/html.js";
import { getText, joinParts, parseCount } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { BATCH_TIMEOUT_MS, sendRequest } from "../core/request.js";
import { getCandyJson, setCandyJson } from "../core/storage.js";
import { memoizeLast, Task } from "../core/task.js";
import { createNameFilter } from "./ranking.js";
import {
  describeIdentity,
  getLineNumber,
  isFileWarning,
  renderEstimate,
  renderRowTitle,
} from "./row.js";
import { boxSource } from "./state.js";

/**
 * @import { FamilyPlan, Plan, PredictedRow } from "../types.js"
 * @import { Box } from "./state.js"
 * @typedef {FamilyPlan["steps"][number]} PlanStep
 * @typedef {{ id: string, members: PredictedRow[], names: string[], maxCp: number }} Family
 */

const GOALS = /** @type {const} */ (["strongest", "cp_gain", "count"]);
const DEBOUNCE_MS = 400;
const FAMILY_PAGE_SIZE = 20;
const STEP_PAGE_SIZE = 10;
/** The largest stock that `/plan` accepts. */
const MAX_CANDY = 100_000;

/** @type {Task<{ box: Box, plan: Plan }>} */
const planTask = new Task("status.planning");

/** @returns {Record<string, string>} Family id → the candy count as typed. */
function readStocks() {
  try {
    return { ...JSON.parse(getCandyJson()) };
  } catch {
    return {};
  }
}

/** @param {string | undefined} text */
function parseStock(text) {
  const count = parseCount(String(text ?? ""));
  return count !== undefined && count <= MAX_CANDY ? count : undefined;
}

/** Families with candy come first. The order is computed once, so that typing moves no field. */
const listFamilies = memoizeLast((/** @type {Box} */ { predictions }) => {
  const stocks = readStocks();
  const groups = Map.groupBy(predictions, ({ family }) => family ?? "");
  groups.delete("");
  /** @type {Family[]} */
  const families = Array.from(groups, ([id, members]) => {
    const evolutions = members.flatMap((member) => member.evolutions);
    const names = new Set([...members, ...evolutions].map(({ name }) => name ?? ""));
    const maxCp = evolutions.reduce((max, { predicted_cp }) => Math.max(max, predicted_cp), 0);
    return { id, members, names: [...names], maxCp };
  });
  return families.sort(
    (left, right) => +!stocks[left.id] - +!stocks[right.id] || right.maxCp - left.maxCp,
  );
});

/** @param {Box} box */
function loadPlan(box) {
  const stocks = readStocks();
  // `/plan` returns only the families that `candy` names.
  const counts = listFamilies(box).map(({ id }) => [id, parseStock(stocks[id]) ?? 0]);
  const goal = getEnumParam("goal", GOALS);
  const plan = JSON.stringify({ goal, candy: Object.fromEntries(counts) });
  if (planTask.value && planTask.value.box !== box) planTask.reset();
  const requestPlan = async (/** @type {AbortSignal} */ signal) => ({
    box,
    plan: await sendRequest("plan", {
      signal,
      query: { model: box.model, columns: box.columns },
      token: getPredictionToken(),
      body: await buildFormData({ plan, data: box.file }),
      timeoutMs: BATCH_TIMEOUT_MS,
    }),
  });
  planTask.load([box, plan], requestPlan, planTask.value ? DEBOUNCE_MS : 0);
}

/** @param {Box} box */
export function renderPlan(box) {
  loadPlan(box);
  const plans = new Map(planTask.value?.plan.families.map((plan) => [plan.family, plan]));
  const matchesName = createNameFilter(getParam("family_filter"));
  const items = listFamilies(box).flatMap((family) => {
    const plan = plans.get(family.id);
    return plan && [plan.name, ...family.names].some(matchesName) ? [{ family, plan }] : [];
  });
  return html`<div class="card">
    <div class="fields wide-fields">
      ${renderTextField({
        label: getText("plan.findFamily"),
        value: getParam("family_filter"),
        inputMode: "search",
        onInput: (family_filter) => setParams({ family_filter }),
      })}
      ${renderSelect({
        label: getText("plan.goal"),
        value: getEnumParam("goal", GOALS),
        options: GOALS.map((goal) => [goal, getText(`goal.${goal}`)]),
        onChange: (goal) => setParams({ goal }),
      })}
    </div>
    <p class="secondary">${getText("plan.hint")}</p>
    ${renderTaskProblem(planTask, ({ code }) => [code === "too_large" ? createChooseFileAction(boxSource.id) : createLeaveModelAction()])}
    ${planTask.value && items.length === 0 && html`<p class="placeholder">${getText("box.noMatch")}</p>`}
    ${renderPagedList("families", items, renderFamily, FAMILY_PAGE_SIZE)}
  </div>`;
}

/** @param {{ family: Family, plan: FamilyPlan }} item */
function renderFamily({ family, plan }) {
  const { id, members } = family;
  const text = String(readStocks()[id] ?? "");
  const errorId = text.trim() !== "" && parseStock(text) === undefined && `candy-error-${id}`;
  const label = html`<span>
    <strong>${getText("plan.candyOf", { name: plan.name })}</strong>
    <span class="secondary">${getText("plan.memberCount", { count: members.length })}</span>
  </span>`;
  const setStock = (/** @type {string} */ value) =>
    setCandyJson(JSON.stringify({ ...readStocks(), [id]: value || undefined }));
  const { problem, isPending } = planTask;
  // A traded Pokémon can have a step without any candy.
  const isShown = !errorId && (plan.candy > 0 || plan.steps.length > 0);
  const result = { value: isShown ? plan : undefined, problem, isPending };
  return html`<div class="family">
    ${renderTextField({ label, value: text, inputMode: "numeric", placeholder: "0", errorId, onInput: setStock })}
    ${errorId && html`<p id=${errorId} class="problem">${getText("plan.invalidCandy", { max: MAX_CANDY })}</p>`}
    ${renderTaskResult(result, () => [renderFamilyPlan(family, plan), renderRowErrors(family)])}
  </div>`;
}

/**
 * Lists the members that have a prediction but cannot be planned.
 * @param {Family} family
 */
function renderRowErrors({ id, members }) {
  const errors = new Map(planTask.value?.plan.errors.map(({ row, error }) => [row, error]));
  const messages = members.flatMap((member) => {
    const error = errors.get(member.row);
    return error ? describeProblem({ ...error, line: getLineNumber(member) }) : [];
  });
  const renderMessage = (/** @type {string} */ text) => html`<span class="caution">${text}</span>`;
  return (
    messages.length > 0 && renderPagedList(`errors-${id}`, messages, renderMessage, STEP_PAGE_SIZE)
  );
}

/**
 * Returns the name of the evolution, or the names of the branches among which the game picks.
 * @param {Pick<PlanStep, "evolves_to_name" | "branches">} step
 * @param {PredictedRow} member
 */
function formatTarget({ evolves_to_name, branches = [] }, { evolutions }) {
  const names = evolutions
    .filter(({ species }) => branches.includes(species))
    .map(({ name }) => name);
  return evolves_to_name ?? names.join(" / ");
}

/**
 * @param {Family} family
 * @param {FamilyPlan} plan
 */
function renderFamilyPlan({ id, members }, { steps, candy_left, next }) {
  const findMember = (/** @type {number} */ row) => members.find((member) => member.row === row);
  const renderStep = (/** @type {PlanStep} */ step) => {
    const member = findMember(step.row);
    if (!member) return false;
    const warnings = (step.warnings ?? []).filter((it) => !isFileWarning(it));
    return html`<div class="row">
      ${renderRowTitle(member, formatTarget(step, member))}
      ${renderEstimate(step)}
      <span class="secondary">${renderPhrases(describeIdentity(member))}</span>
      <span class="secondary">${joinParts([formatCandy(step), step.branches && getText("plan.randomBranch")])}</span>
      ${renderConditions(step)}
      ${renderWarnings(`step-${step.row}-warnings`, warnings)}
    </div>`;
  };
  const nextMember = next && findMember(next.row);
  const nextText =
    nextMember &&
    getText("plan.next", {
      count: next.candy_needed,
      name: `${nextMember.name}\u00a0${nextMember.cp}`,
      evolution: formatTarget(next, nextMember),
    });
  const total = getText("plan.total", { left: candy_left });
  return [
    steps.length > 0 && renderPagedList(`steps-${id}`, steps, renderStep, STEP_PAGE_SIZE),
    html`<p class="plan-total">${steps.length > 0 && html`<strong>${total}</strong>`} ${nextText}</p>`,
  ];
}
