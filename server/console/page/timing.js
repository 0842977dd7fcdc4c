// Polling, and keeping the page still while the owner aims at something.

const pointerRestMilliseconds = 1000;
/** A step may scan the whole log, so polling rests this many times as long as the last step took. */
const restFactor = 10;
const longestRestMilliseconds = 10_000;

let pointerUsedAt = -Infinity;
for (const kind of ["pointermove", "pointerdown"]) addEventListener(kind, () => { pointerUsedAt = performance.now(); }, true);

/** Whether rows that came or went now could put another control under a click that is on its way. */
export function pointerInUse() {
  return performance.now() - pointerUsedAt < pointerRestMilliseconds;
}

// The second click of a double click would undo the first, or land on whatever the first has opened.
addEventListener("click", (event) => {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button, label, summary, tr")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/**
 * Runs step now and then again and again, but not again while the tab is hidden.
 * @param {AbortSignal} signal @param {number} pauseMilliseconds @param {() => Promise<unknown>} step
 */
export async function repeat(signal, pauseMilliseconds, step) {
  for (let first = true; !signal.aborted; first = false) {
    const started = performance.now();
    if (first || !document.hidden) await step();
    await pause(Math.max(pauseMilliseconds, Math.min(restFactor * (performance.now() - started), longestRestMilliseconds)));
  }
}
