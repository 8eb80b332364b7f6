// The page's one modal dialog.

import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { scheduleRender } from "../core/scheduler.js";
import { renderButton } from "./controls.js";

/**
 * @import { Content } from "../core/html.js"
 * @typedef {{ title: string, renderBody: () => Content, isWide?: boolean }} Dialog
 */

/** @type {Dialog & { resolve: (isConfirmed: boolean) => void } | undefined} */
let active;

/**
 * Resolves to the argument of `closeDialog`, or to `false` if the user dismisses the dialog.
 * @param {Dialog} dialog
 * @returns {Promise<boolean>}
 */
export function openDialog(dialog) {
  closeDialog();
  return new Promise((resolve) => {
    active = { ...dialog, resolve };
  });
}

export function closeDialog(isConfirmed = false) {
  active?.resolve(isConfirmed);
  active = undefined;
  scheduleRender();
}

/**
 * Resolves to whether the user confirms.
 * @param {string} title
 * @param {string[]} consequences
 * @param {string} confirmLabel
 */
export function confirmAction(title, consequences, confirmLabel) {
  const renderBody = () => [
    html`<ul class="bullets">${consequences.map((text) => html`<li>${text}</li>`)}</ul>`,
    html`<p class="actions">
      ${renderButton(getText("action.cancel"), closeDialog)}
      ${renderButton(confirmLabel, () => closeDialog(true), "primary")}
    </p>`,
  ];
  return openDialog({ title, renderBody });
}

export function renderDialog() {
  const syncOpenState = (/** @type {HTMLDialogElement} */ element) => {
    if (active && !element.open) element.showModal();
    else if (!active) element.close();
  };
  // `close` is dispatched asynchronously, possibly after the next dialog has opened.
  const handleClose = (/** @type {{ currentTarget: HTMLDialogElement }} */ event) => {
    if (!event.currentTarget.open) closeDialog();
  };
  return html`<dialog aria-labelledby="dialog-title" class=${active?.isWide && "wide"}
    ref=${syncOpenState} onclose=${handleClose}>
    ${active && html`<div class="stack"><h2 id="dialog-title">${active.title}</h2>${active.renderBody()}</div>`}
  </dialog>`;
}

addEventListener("popstate", () => closeDialog());
