// Model names. A name resolves to the newest model that has it, so reusing one redirects clients.

import { confirmAction } from "../components/dialog.js";
import { listModels } from "../core/catalog.js";
import { formatDate, getText } from "../core/i18n.js";
import { ProblemError } from "../core/request.js";
import { sendAuthorizedRequest } from "./auth.js";

/** @import { ModelEntry, Schemas } from "../types.js" */

/**
 * Rejects with `cancelled` if a stored model has the name, and the user declines to reuse it.
 * @param {{ name?: string, id?: string }} newModel An `id` that is stored already moves no name.
 * @param {AbortSignal} signal
 */
export async function confirmName({ name, id }, signal) {
  if (!name) return;
  // The catalog may predate another client's training.
  /** @type {Schemas["ModelList"]} */
  const { models } = await sendAuthorizedRequest("models", { signal, query: { limit: "2000" } });
  const createdAt = models.find((model) => model.name === name)?.created_at;
  if (!createdAt || models.some((model) => model.id === id)) return;
  const params = { name, date: formatDate(createdAt) };
  const consequences = [getText("name.moves", params), getText("name.keeps")];
  if (!(await confirmAction(getText("name.title", params), consequences, getText("name.reuse")))) {
    throw new ProblemError({ code: "cancelled" });
  }
}

/**
 * Returns whether the name of `model` resolves to a newer model.
 * @param {ModelEntry} model
 */
export function isNameSuperseded({ id, name }) {
  return name !== null && listModels().find((model) => model.name === name)?.id !== id;
}
