// Coalesces state changes into one render of the whole page.

let render = () => {};
let isScheduled = false;

/** @param {() => void} callback Called now, and after each `scheduleRender`. */
export function startRendering(callback) {
  render = callback;
  render();
}

export function scheduleRender() {
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    render();
  });
}

/**
 * Focuses the first element that matches `selector`, after the scheduled render.
 * @param {string} selector
 */
export function focusElement(selector) {
  scheduleRender();
  queueMicrotask(() => {
    const element = document.querySelector(selector);
    if (element instanceof HTMLElement) element.focus();
    if (element instanceof HTMLInputElement && element.type === "text") element.select();
  });
}
