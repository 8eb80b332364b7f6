// The page's state. The fragment names the view, the query holds its inputs, and the history entry
// holds the scroll position and the open sections. Views read them here and keep no copy.

import { focusElement, scheduleRender } from "./scheduler.js";

/**
 * @typedef {"predict" | "box" | "models"} ViewName
 * @typedef {Record<string, string | undefined>} ParamChanges An empty value removes the parameter.
 * @typedef {object} EntryState
 * @property {number} scrollTop
 * @property {Record<string, boolean>} openSections
 * @property {Record<string, number>} pageCounts The number of pages shown of each long list.
 */

/** @type {ViewName[]} */
export const VIEW_NAMES = ["predict", "box", "models"];
const SCROLL_DEBOUNCE_MS = 100;

/** @type {number | undefined} The position to restore once the content is tall enough. */
let pendingScrollTop;
let scrollTimer = 0;

export function getViewName() {
  return VIEW_NAMES.find((name) => location.hash === `#${name}`) ?? "predict";
}

/**
 * Returns the query parameter `name`, or the empty string.
 * @param {string} name
 */
export function getParam(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * Returns the query parameter `name` if it is one of `options`, and otherwise the first option.
 * @template {string} T
 * @param {string} name
 * @param {readonly [T, ...T[]]} options
 */
export function getEnumParam(name, options) {
  return options.find((option) => option === getParam(name)) ?? options[0];
}

/**
 * Returns the current URL with `changes` applied.
 * @param {ParamChanges} changes
 * @param {ViewName} [viewName]
 */
export function buildUrl(changes, viewName = getViewName()) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  url.hash = viewName === "predict" ? "" : viewName;
  return url.href;
}

/**
 * Edits the current history entry.
 * @param {ParamChanges} changes
 */
export function setParams(changes) {
  updateEntry({}, buildUrl(changes));
}

/**
 * As `setParams`, but Back returns to the current parameters.
 * @param {ParamChanges} changes
 */
export function pushParams(changes) {
  history.pushState(getEntryState(), "");
  setParams(changes);
}

/**
 * Opens `url`, an address of this page, scrolled to its top.
 * @param {string} url
 */
export function navigateTo(url) {
  if (url !== location.href) {
    saveScrollPosition();
    history.pushState({ ...getEntryState(), scrollTop: 0 }, "", url);
  }
  pendingScrollTop = undefined;
  scrollTo(0, 0);
  focusElement("h1");
}

/** @returns {EntryState} */
export function getEntryState() {
  return { scrollTop: 0, openSections: {}, pageCounts: {}, ...history.state };
}

/**
 * @param {Partial<EntryState>} changes
 * @param {string} [url]
 */
export function updateEntry(changes, url) {
  history.replaceState({ ...getEntryState(), ...changes }, "", url);
  scheduleRender();
}

function saveScrollPosition() {
  clearTimeout(scrollTimer);
  if (pendingScrollTop === undefined) {
    history.replaceState({ ...getEntryState(), scrollTop: scrollY }, "");
  }
}

function restoreScrollPosition() {
  if (pendingScrollTop === undefined) return;
  scrollTo(0, pendingScrollTop);
  if (Math.abs(scrollY - pendingScrollTop) < 1) pendingScrollTop = undefined;
}

function loadEntry() {
  clearTimeout(scrollTimer);
  pendingScrollTop = getEntryState().scrollTop;
  scheduleRender();
  queueMicrotask(restoreScrollPosition);
}

/** @param {MouseEvent} event */
function interceptLinkClick(event) {
  const link = event.target instanceof Element && event.target.closest("a");
  const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || link.pathname !== location.pathname || hasModifier) return;
  event.preventDefault();
  navigateTo(link.href);
}

export function startRouter() {
  // The browser would restore the position before the responses that fill the page arrive.
  history.scrollRestoration = "manual";
  new ResizeObserver(restoreScrollPosition).observe(document.body);
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => (pendingScrollTop = undefined), { passive: true });
  }
  addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(saveScrollPosition, SCROLL_DEBOUNCE_MS);
  });
  addEventListener("popstate", loadEntry);
  addEventListener("click", interceptLinkClick);
  loadEntry();
}
