// Asks for the bearer token when it is first needed, and sends the requests that require it.

import { renderButton } from "../components/controls.js";
import { closeDialog, openDialog } from "../components/dialog.js";
import { renderTaskProblem } from "../components/feedback.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { ProblemError, sendRequest } from "../core/request.js";
import { getToken, setToken } from "../core/storage.js";
import { Task } from "../core/task.js";

/**
 * @import { Action } from "../components/controls.js"
 * @import { RequestOptions } from "../core/request.js"
 * @import { MessageKey, Problem } from "../types.js"
 */

const ERROR_ID = "token-error";
/** @type {Task<void>} */
const signInTask = new Task();

/**
 * Rejects unless the service accepts `token`, with the scope `train`.
 * @param {string} token
 * @param {AbortSignal} signal
 */
async function verifyToken(token, signal) {
  // A header value cannot hold other characters.
  if (!/^[ -~]+$/.test(token)) throw new ProblemError({ code: "unauthorized" });
  await sendRequest("models/game", { signal, token });
}

/**
 * Rejects unless `token` has the scope `admin`. It sends an empty dry run, which changes nothing.
 * @param {string} token
 * @param {AbortSignal} signal
 */
async function verifyAdminToken(token, signal) {
  const query = { dry_run: "true" };
  await sendRequest("tables", { signal, token, method: "PUT", query }).catch((error) => {
    if (error.problem?.code !== "invalid_game_master") throw error;
  });
}

function renderTokenForm() {
  const { problem } = signInTask;
  const submitToken = (/** @type {Event & { currentTarget: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const token = String(new FormData(event.currentTarget).get("token")).trim();
    signInTask.run(async (signal) => {
      await verifyToken(token, signal);
      setToken(token);
      closeDialog(true);
    });
  };
  return html`<form class="stack" onsubmit=${submitToken}>
    <p class="secondary">${getText("auth.hint")} <code>evocp token</code></p>
    <label>
      ${getText("auth.token")}
      <input name="token" type="password" autocomplete="current-password"
        aria-invalid=${Boolean(problem)} aria-describedby=${problem && ERROR_ID}/>
    </label>
    ${problem && html`<p id=${ERROR_ID} role="alert" class="problem">${describeProblem(problem)}</p>`}
    <p class="actions">
      ${renderButton(getText("action.cancel"), closeDialog)}
      <button class="primary">${getText("auth.signIn")}</button>
    </p>
  </form>`;
}

/** Resolves to whether the user has entered a valid token. */
async function requestToken() {
  const isSignedIn = await openDialog({
    title: getText("auth.signIn"),
    renderBody: renderTokenForm,
  });
  signInTask.reset();
  return isSignedIn;
}

/** Resolves to whether there is a token, after asking for one if there was none. */
export async function signIn() {
  return Boolean(getToken()) || requestToken();
}

/** @param {MessageKey} hintKey */
export function renderSignInPrompt(hintKey) {
  return html`<div class="model-notice">
    <p>${getText(hintKey)}</p>
    ${renderButton(getText("auth.signIn"), signIn, "quiet")}
  </div>`;
}

/**
 * As `renderTaskProblem`, but offers to retry with another token if this one lacks the scope.
 * @param {Task<any>} task
 * @param {(problem: Problem) => Action[]} [listActions]
 */
export function renderAuthorizedProblem(task, listActions) {
  const changeToken = {
    label: getText("auth.changeToken"),
    run: async () => (await requestToken()) && task.retry(),
  };
  return renderTaskProblem(task, (problem) =>
    problem.code === "insufficient_scope" ? [changeToken] : (listActions?.(problem) ?? []),
  );
}

/**
 * As `sendRequest`, with the token. Rejects with `cancelled` if the user gives none.
 * @param {string} path
 * @param {RequestOptions & { scope?: "admin" }} options An upload names a `scope` above `train`.
 */
export async function sendAuthorizedRequest(path, options) {
  if (!(await signIn())) throw new ProblemError({ code: "cancelled" });
  const token = getToken();
  // A 401 or 403 that interrupts an upload can reach the page as a network error.
  if (options.body) await (options.scope ? verifyAdminToken : verifyToken)(token, options.signal);
  return sendRequest(path, { ...options, token });
}
