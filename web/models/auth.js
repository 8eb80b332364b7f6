// Asks for the bearer token when it is first needed, and sends the requests that require it.

import { renderButton } from "../components/controls.js";
import { closeDialog, openDialog } from "../components/dialog.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { describeProblem } from "../core/problems.js";
import { ProblemError, sendRequest } from "../core/request.js";
import { getToken, setToken } from "../core/storage.js";
import { Task } from "../core/task.js";

/** @import { RequestOptions } from "../core/request.js" */

const ERROR_ID = "token-error";
/** @type {Task<void>} */
const signInTask = new Task();

/**
 * Rejects with `unauthorized` unless the service accepts `token`.
 * @param {string} token
 * @param {AbortSignal} signal
 */
async function verifyToken(token, signal) {
  // A header value cannot hold other characters.
  if (!/^[ -~]+$/.test(token)) throw new ProblemError({ code: "unauthorized" });
  await sendRequest("models/game", { signal, token });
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

/** Resolves to whether there is a token, after asking for one if there was none. */
export async function signIn() {
  if (getToken()) return true;
  const isSignedIn = await openDialog({
    title: getText("auth.signIn"),
    renderBody: renderTokenForm,
  });
  signInTask.reset();
  return isSignedIn;
}

/**
 * As `sendRequest`, with the token. Rejects with `cancelled` if the user gives none.
 * @param {string} path
 * @param {RequestOptions} options
 */
export async function sendAuthorizedRequest(path, options) {
  if (!(await signIn())) throw new ProblemError({ code: "cancelled" });
  const token = getToken();
  // A 401 that interrupts an upload can reach the page as a network error.
  if (options.body) await verifyToken(token, options.signal);
  return sendRequest(path, { ...options, token });
}
