// A combobox that searches the species while the user types.

import { html } from "../core/html.js";
import { formatField, getText, joinParts } from "../core/i18n.js";
import { sendRequest } from "../core/request.js";
import { focusElement, scheduleRender } from "../core/scheduler.js";
import { Task, waitMs } from "../core/task.js";
import { editSpecies, setSpecies } from "./state.js";

/**
 * @import { FieldEvent } from "../components/controls.js"
 * @import { Species } from "../types.js"
 * @typedef {object} Draft Text that the user has typed and not yet committed.
 * @property {string} text
 * @property {Promise<Species[]>} search Resolves to no options if the request fails.
 * @property {AbortController} controller
 * @property {Species[]} options Those of the previous text, until `search` resolves.
 * @property {Species} [selection] The option that the user has selected, by key or by pointer.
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
  if (!draft) editSpecies();
  draft?.controller.abort();
  const controller = new AbortController();
  // Without options the text is committed as typed, and the prediction reports any failure.
  const search = searchSpecies(text.trim(), controller.signal).catch(() => []);
  const options = draft?.options ?? [];
  const current = { text, search, controller, options, isOpen: true };
  draft = current;
  current.options = await search;
  scheduleRender();
}

/**
 * Returns the option to highlight and commit: the selection, the exact match, or the only species
 * whose name starts with `text`. A misspelt or ambiguous name has none, so that the user decides.
 * @param {Pick<Draft, "text" | "options" | "selection">} draft
 */
function findActiveOption({ text, options, selection }) {
  const prefix = text.trim().toLowerCase();
  const listNames = (/** @type {Species} */ { name, matched_name = name }) =>
    [name, matched_name].map((it) => it.toLowerCase());
  const exactMatch = options.find((it) => [...listNames(it), `${it.dex}`].includes(prefix));
  const completions = options.filter((it) => listNames(it).some((name) => name.startsWith(prefix)));
  const isUnique = new Set(completions.map(({ dex }) => dex)).size === 1;
  return selection ?? exactMatch ?? (isUnique ? completions[0] : undefined);
}

/** Sets the species to the active option's id, or else to the text. */
async function commitDraft() {
  const current = draft;
  if (!current) return;
  current.isOpen = false;
  scheduleRender();
  const options = await Promise.race([current.search, waitMs(COMMIT_TIMEOUT_MS).then(() => [])]);
  if (draft !== current) return;
  draft = undefined;
  setSpecies(findActiveOption({ ...current, options })?.id ?? current.text.trim());
}

/** Returns -1 if no option is active. */
function getActiveIndex() {
  const activeId = draft && findActiveOption(draft)?.id;
  return draft?.options.findIndex(({ id }) => id === activeId) ?? -1;
}

/** @param {KeyboardEvent} event */
function handleKeyDown(event) {
  if (event.isComposing) return;
  const options = draft?.options ?? [];
  const index = getActiveIndex();
  const nextIndex = { ArrowDown: index + 1, ArrowUp: Math.max(index, 0) - 1 }[event.key];
  if (event.key === "Enter") focusElement("[name=cp]");
  else if (!draft || options.length === 0) return;
  else if (nextIndex !== undefined) draft.selection = options.at(nextIndex % options.length);
  else if (event.key === "Escape")
    draft = { ...draft, search: Promise.resolve([]), options: [], selection: undefined };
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
    if (draft) draft = { ...draft, search: Promise.resolve([]), selection: species };
    focusElement("[name=cp]");
  };
  const notes = [
    matched_name !== name && matched_name,
    evolutions.length === 0 && getText("predict.finalForm"),
    `#${dex}`,
  ];
  return html`<div id=${`species-${index}`} role="option" onclick=${selectOption}
    aria-selected=${index === getActiveIndex()}>
    <span>${name}</span><span class="secondary">${joinParts(notes)}</span>
  </div>`;
}

/**
 * @param {string} value A species id, or any text that the service may resolve.
 * @param {string | false} errorId
 */
export function renderSpeciesField(value, errorId) {
  if (!namesById.has(value)) nameTask.load([value], (signal) => searchSpecies(value, signal));
  const options = draft?.isOpen ? draft.options : [];
  const isExpanded = options.length > 0;
  const activeIndex = isExpanded ? getActiveIndex() : -1;
  // A blur would commit the highlighted option before the click on another is dispatched.
  const keepFocus = (/** @type {Event} */ event) => event.preventDefault();
  return html`<div class="combobox">
    <label>
      ${formatField("species")}
      <input name="species" role="combobox" aria-autocomplete="list" aria-controls="species-options"
        aria-expanded=${String(isExpanded)}
        aria-activedescendant=${activeIndex >= 0 && `species-${activeIndex}`}
        aria-invalid=${Boolean(errorId)} aria-describedby=${errorId}
        placeholder=${getText("predict.speciesPlaceholder")} spellcheck="false" enterkeyhint="next"
        .value=${draft?.text ?? namesById.get(value) ?? value}
        oninput=${(/** @type {FieldEvent} */ event) => updateDraft(event.currentTarget.value)}
        onkeydown=${handleKeyDown} onblur=${commitDraft}/>
    </label>
    <div id="species-options" role="listbox" aria-label=${getText("predict.suggestions")}
      hidden=${!isExpanded} onmousedown=${keepFocus}>${options.map(renderOption)}</div>
  </div>`;
}

addEventListener("popstate", () => {
  draft = undefined;
});
