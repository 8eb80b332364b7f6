// A combobox that searches the species while the user types.

import { html } from "../core/html.js";
import { formatField, getText, joinParts } from "../core/i18n.js";
import { sendRequest } from "../core/request.js";
import { focusElement, scheduleRender } from "../core/scheduler.js";
import { Task, waitMs } from "../core/task.js";

/**
 * @import { FieldEvent } from "../components/controls.js"
 * @import { Species } from "../types.js"
 * @typedef {object} Draft Text that the user has typed and not yet committed.
 * @property {string} text
 * @property {Promise<Species[]>} search Resolves to no options if the request fails.
 * @property {AbortController} controller
 * @property {Species[]} options Those of the previous text, until `search` resolves.
 * @property {number} activeIndex
 * @property {boolean} isOpen
 */

const MAX_OPTION_COUNT = "6";
/** How long a commit waits for the search of its text, before it uses the text as typed. */
const COMMIT_TIMEOUT_MS = 1500;

/** @type {Map<string, string>} Species id → name, for each species that a search has returned. */
const namesById = new Map();
/** @type {Task<unknown>} */
const nameTask = new Task();
/** @type {Draft | undefined} */
let draft;

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Species[]>}
 */
async function searchSpecies(text, signal) {
  if (!text) return [];
  const query = { q: text, limit: MAX_OPTION_COUNT };
  const { species } = await sendRequest("species", { signal, query });
  for (const { id, name } of species) namesById.set(id, name);
  return species;
}

/** @param {string} text */
async function updateDraft(text) {
  draft?.controller.abort();
  const controller = new AbortController();
  // Without options the text is committed as typed, and the prediction reports any failure.
  const search = searchSpecies(text.trim(), controller.signal).catch(() => []);
  const options = draft?.options ?? [];
  const current = { text, search, controller, options, activeIndex: 0, isOpen: true };
  draft = current;
  current.options = await search;
  scheduleRender();
}

/**
 * Passes the highlighted option's id, or else the text, to `onCommit`.
 * @param {(species: string) => void} onCommit
 */
async function commitDraft(onCommit) {
  const current = draft;
  if (!current) return;
  current.isOpen = false;
  scheduleRender();
  const options = await Promise.race([current.search, waitMs(COMMIT_TIMEOUT_MS).then(() => [])]);
  if (draft !== current) return;
  draft = undefined;
  onCommit(options[current.activeIndex]?.id ?? current.text.trim());
  scheduleRender();
}

/** @param {KeyboardEvent} event */
function handleKeyDown(event) {
  if (event.isComposing) return;
  const optionCount = draft?.options.length ?? 0;
  const step = { ArrowDown: 1, ArrowUp: optionCount - 1 }[event.key];
  if (event.key === "Enter") focusElement("[name=cp]");
  else if (!draft || optionCount === 0) return;
  else if (step !== undefined) draft.activeIndex = (draft.activeIndex + step) % optionCount;
  else if (event.key === "Escape") draft = { ...draft, search: Promise.resolve([]), options: [] };
  else return;
  event.preventDefault();
  scheduleRender();
}

/**
 * @param {Species} species
 * @param {number} index
 */
function renderOption(species, index) {
  const { name, dex, evolutions, matched_name } = species;
  const selectOption = () => {
    if (draft) draft = { ...draft, search: Promise.resolve([species]), activeIndex: 0 };
    focusElement("[name=cp]");
  };
  const notes = [
    matched_name !== name && matched_name,
    evolutions.length === 0 && getText("predict.finalForm"),
    `#${dex}`,
  ];
  return html`<div id=${`species-${index}`} role="option" onclick=${selectOption}
    aria-selected=${index === draft?.activeIndex}>
    <span>${name}</span><span class="secondary">${joinParts(notes)}</span>
  </div>`;
}

/**
 * @param {string} value A species id, or any text that the service may resolve.
 * @param {(species: string) => void} onCommit Called when the focus leaves the edited field.
 * @param {string | false} errorId
 */
export function renderSpeciesField(value, onCommit, errorId) {
  if (!namesById.has(value)) nameTask.load([value], (signal) => searchSpecies(value, signal));
  const options = draft?.isOpen ? draft.options : [];
  const isExpanded = options.length > 0;
  // A blur would commit the highlighted option before the click on another is dispatched.
  const keepFocus = (/** @type {Event} */ event) => event.preventDefault();
  return html`<div class="combobox">
    <label>
      ${formatField("species")}
      <input name="species" role="combobox" aria-autocomplete="list" aria-controls="species-options"
        aria-expanded=${String(isExpanded)}
        aria-activedescendant=${isExpanded && `species-${draft?.activeIndex}`}
        aria-invalid=${Boolean(errorId)} aria-describedby=${errorId}
        placeholder=${getText("predict.speciesPlaceholder")} spellcheck="false" enterkeyhint="next"
        .value=${draft?.text ?? namesById.get(value) ?? value}
        oninput=${(/** @type {FieldEvent} */ event) => updateDraft(event.currentTarget.value)}
        onkeydown=${handleKeyDown} onblur=${() => commitDraft(onCommit)}/>
    </label>
    <div id="species-options" role="listbox" aria-label=${getText("predict.suggestions")}
      hidden=${!isExpanded} onmousedown=${keepFocus}>${options.map(renderOption)}</div>
  </div>`;
}

addEventListener("popstate", () => {
  draft = undefined;
});
