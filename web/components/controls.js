// Buttons, form fields, and containers whose state is in the history entry.

import { getEntryState, updateEntry } from "../core/address.js";
import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";

/**
 * @import { Content } from "../core/html.js"
 * @typedef {{ label: string, run: () => void }} Action
 * @typedef {[value: string, label: string]} Option
 * @typedef {{ currentTarget: HTMLInputElement }} FieldEvent
 */

/** Rows rendered at a time, which bounds the rendering time for a list of any length. */
const PAGE_SIZE = 50;

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {"primary" | "quiet" | "danger"} [variant]
 */
export function renderButton(label, onClick, variant) {
  return html`<button type="button" class=${variant} onclick=${() => onClick()}>${label}</button>`;
}

/** @param {Action[]} actions */
export function renderActions(actions) {
  return html`<p class="actions">${actions.map(({ label, run }) => renderButton(label, run))}</p>`;
}

/**
 * Renders the result of `joinParts` so that lines break between its parts, where they fit.
 * @param {string} text
 */
export function renderPhrases(text) {
  return text
    .split(/(?<=·) /)
    .filter(Boolean)
    .map((part) => [html`<span class="phrase">${part}</span>`, " "]);
}

/** @param {string} path SVG path data on a 24 × 24 grid. */
export function renderIcon(path) {
  return html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d=${path}/></svg>`;
}

/**
 * @param {string} title
 * @param {string} subtitle
 */
export function renderViewHeader(title, subtitle) {
  return html`<hgroup><h1 tabindex="-1">${title}</h1><p>${subtitle}</p></hgroup>`;
}

/**
 * @param {object} field
 * @param {Content} field.label
 * @param {string} field.value
 * @param {(value: string) => void} field.onInput
 * @param {string} [field.name]
 * @param {"numeric" | "decimal" | "search"} [field.inputMode]
 * @param {string} [field.placeholder]
 * @param {string | false} [field.errorId] The id of the error message, while the value is invalid.
 */
export function renderTextField({ label, value, onInput, name, inputMode, placeholder, errorId }) {
  return html`<label>
    ${label}
    <input name=${name} inputmode=${inputMode} placeholder=${placeholder} autocomplete="off"
      aria-invalid=${Boolean(errorId)} aria-describedby=${errorId} .value=${value}
      oninput=${(/** @type {FieldEvent} */ event) => onInput(event.currentTarget.value)}/>
  </label>`;
}

/**
 * @param {object} field
 * @param {Content} field.label
 * @param {string} field.value
 * @param {Option[]} field.options
 * @param {(value: string) => void} field.onChange
 * @param {string} [field.name]
 */
export function renderSelect({ label, value, options, onChange, name }) {
  const renderOption = (/** @type {Option} */ [optionValue, text]) =>
    html`<option value=${optionValue} .selected=${optionValue === value}>${text}</option>`;
  return html`<label>
    ${label}
    <select name=${name}
      onchange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.value)}>
      ${options.map(renderOption)}
    </select>
  </label>`;
}

/**
 * A checkbox, a radio button or a switch.
 * @param {object} field
 * @param {"checkbox" | "radio" | "switch"} field.type
 * @param {string} field.name
 * @param {Content} field.label
 * @param {boolean} field.isChecked
 * @param {(isChecked: boolean) => void} field.onChange
 */
export function renderToggle({ type, name, label, isChecked, onChange }) {
  const isSwitch = type === "switch";
  return html`<label class="toggle">
    <input type=${isSwitch ? "checkbox" : type} role=${isSwitch && type} name=${name} .checked=${isChecked}
      onchange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.checked)}/>
    ${label}
  </label>`;
}

/** @param {string} id */
export function isSectionOpen(id) {
  return getEntryState().openSections[id] ?? false;
}

/**
 * @param {string} id
 * @param {boolean} isOpen
 */
export function setSectionOpen(id, isOpen) {
  const { [id]: _, ...others } = getEntryState().openSections;
  updateEntry({ openSections: isOpen ? { ...others, [id]: true } : others });
}

/**
 * A collapsible section. `renderBody` is called only while it is open.
 * @param {string} id
 * @param {Content} summary
 * @param {() => Content} renderBody
 */
export function renderSection(id, summary, renderBody) {
  const isOpen = isSectionOpen(id);
  const toggleSection = (/** @type {Event} */ event) => {
    event.preventDefault();
    setSectionOpen(id, !isOpen);
  };
  // `ontoggle` covers the browser opening it, as its find-in-page does.
  const syncSection = (/** @type {ToggleEvent} */ { target }) => {
    const { open } = /** @type {HTMLDetailsElement} */ (target);
    if (open !== isSectionOpen(id)) setSectionOpen(id, open);
  };
  return html`<details id=${id} .open=${isOpen} ontoggle=${syncSection}>
    <summary onclick=${toggleSection}>${summary}</summary>
    ${isOpen && html`<div class="stack">${renderBody()}</div>`}
  </details>`;
}

/**
 * A list that shows the first pages of `items`, with a button that adds a page.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {(item: T, index: number) => Content} renderItem
 * @param {number} [pageSize]
 */
export function renderPagedList(id, items, renderItem, pageSize = PAGE_SIZE) {
  const { pageCounts } = getEntryState();
  const pageCount = pageCounts[id] ?? 1;
  const visibleItems = items.slice(0, pageCount * pageSize);
  const hiddenCount = items.length - visibleItems.length;
  const addPage = () => updateEntry({ pageCounts: { ...pageCounts, [id]: pageCount + 1 } });
  return html`<div class="stack">
    <ul id=${id} class="rows">
      ${visibleItems.map((item, index) => html`<li>${renderItem(item, index)}</li>`)}
    </ul>
    ${hiddenCount > 0 && renderButton(getText("action.showMore", { count: hiddenCount }), addPage)}
  </div>`;
}

/**
 * @param {string[]} headers
 * @param {string[][]} rows
 */
export function renderTable(headers, rows) {
  const renderRow = (/** @type {string[]} */ cells) =>
    html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  return html`<table>
    <thead><tr>${headers.map((header) => html`<th scope="col">${header}</th>`)}</tr></thead>
    <tbody>${rows.map(renderRow)}</tbody>
  </table>`;
}

/**
 * A list of label and value pairs. Pairs without a value are omitted.
 * @param {[label: string, value: Content][]} pairs
 */
export function renderFacts(pairs) {
  const items = pairs
    .filter(([, value]) => value)
    .map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return items.length > 0 && html`<dl class="facts">${items}</dl>`;
}
