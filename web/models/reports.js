// The reports of the fits on screen. A report requires the token, and never changes.

import { getToken } from "../core/storage.js";
import { Task } from "../core/task.js";
import { sendAuthorizedRequest } from "./auth.js";

/** @import { ModelEntry, ModelView } from "../types.js" */

/** @type {Map<string, Task<ModelView>>} */
const tasksById = new Map();

/**
 * Returns the task that loads the report, or `undefined` without a token or a readable fit.
 * @param {ModelEntry} model
 */
export function loadReport({ id, kind, damage }) {
  const token = getToken();
  if (!token || kind !== "fit" || damage) return undefined;
  const task = tasksById.get(id) ?? new Task();
  tasksById.set(id, task);
  task.load([token], (signal) => sendAuthorizedRequest(`models/${id}`, { signal }));
  return task;
}
