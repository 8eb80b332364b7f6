// Shows the state of tasks: progress, problems with their actions, and warnings.

import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { describeProblem, describeWarning, listCellErrors } from "../core/problems.js";
import { pendingTasks } from "../core/task.js";
import { renderActions, renderButton, renderPagedList } from "./controls.js";

/**
 * @import { Content } from "../core/html.js"
 * @import { Task } from "../core/task.js"
 * @import { Problem, Warning } from "../types.js"
 * @import { Action } from "./controls.js"
 */

const NOTICE_PAGE_SIZE = 20;
/** Problems that the same request may not meet again, besides those with a 5xx status. */
const TRANSIENT_CODES = [
  "network_error",
  "timeout",
  "cancelled",
  "unexpected_response",
  "too_slow",
  "busy",
];

/** @param {Problem} problem */
export function isTransient({ code, status }) {
  return status >= 500 || TRANSIENT_CODES.includes(code);
}

/**
 * Renders the problem of `task`, if it has one. The action is Retry for a transient problem, and
 * where `listActions` returns none.
 * @param {Task<any>} task
 * @param {(problem: Problem) => Action[]} [listActions]
 * @param {string} [id]
 */
export function renderTaskProblem(task, listActions, id) {
  const { problem } = task;
  if (!problem) return false;
  const actions = isTransient(problem) ? [] : (listActions?.(problem) ?? []);
  if (actions.length === 0)
    actions.push({ label: getText("action.retry"), run: () => task.retry() });
  const cellErrors = listCellErrors(problem);
  const isNeutral = ["cancelled", "final_form"].includes(problem.code);
  return html`<div role="alert" class=${isNeutral ? "notice" : "problem"}>
    <p id=${id}>${describeProblem(problem)}</p>
    ${cellErrors.length > 0 && renderPagedList("cell-errors", cellErrors, String, NOTICE_PAGE_SIZE)}
    ${renderActions(actions)}
  </div>`;
}

/**
 * @param {string} id
 * @param {Warning[]} warnings
 */
export function renderWarnings(id, warnings) {
  const texts = [...new Set(warnings.map(describeWarning))];
  const list = renderPagedList(id, texts, String, NOTICE_PAGE_SIZE);
  return texts.length > 0 && html`<div class="notice">${list}</div>`;
}

/**
 * Renders the last result of `task`: dimmed while a newer one is pending, and labelled as outdated
 * if that has failed.
 * @template T
 * @param {Pick<Task<T>, "value" | "problem" | "isPending">} task
 * @param {(value: T) => Content} renderValue
 */
export function renderTaskResult({ value, problem, isPending }, renderValue) {
  if (value === undefined) return false;
  return html`<div class=${problem ? "stack result outdated" : "stack result"} aria-busy=${isPending}>
    ${problem && html`<p class="badge">${getText("status.outdated")}</p>`}
    ${renderValue(value)}
  </div>`;
}

/** A bar with the progress of the oldest pending task, and a button that cancels all of them. */
export function renderProgressBar() {
  const [task] = pendingTasks;
  const cancelTasks = () => {
    for (const pendingTask of pendingTasks) pendingTask.cancel();
  };
  if (!task) return false;
  const isUploading = task.progress !== undefined && task.progress < 1;
  return html`<aside class="progress-bar">
    <label>
      ${getText(isUploading ? "status.uploading" : task.label)}
      <progress value=${isUploading && task.progress}></progress>
    </label>
    ${renderButton(getText("action.cancel"), cancelTasks)}
  </aside>`;
}
