// Discards the second click of a double tap on a button. A request can finish between the two taps,
// so the pending state of its task is not a sufficient guard.

const MAX_INTERVAL_MS = 400;
const MAX_DISTANCE_PX = 24;

export function suppressDoubleTaps() {
  /** @type {MouseEvent | undefined} */
  let previous;
  const filterClick = (/** @type {MouseEvent} */ event) => {
    // `detail` is 0 for a click from the keyboard.
    if (event.detail === 0 || !(event.target instanceof Element)) return;
    const isRepeated =
      previous &&
      event.timeStamp - previous.timeStamp < MAX_INTERVAL_MS &&
      Math.hypot(event.x - previous.x, event.y - previous.y) < MAX_DISTANCE_PX;
    previous = event.target.closest("button") ? event : undefined;
    if (!isRepeated) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", filterClick, { capture: true });
}
