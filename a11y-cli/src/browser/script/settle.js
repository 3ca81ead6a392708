// Noticing that the page has changed, and waiting until it has stopped.

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
/** Changes that leave the DOM as it is. */
const EVENTS = ["input", "change", "scroll", "toggle", "invalid", "hashchange"];
/** Animations of anything else, such as a colour, change nothing that we report. */
const MOVING =
  /^(opacity|visibility|display|transform|translate|scale|left|right|top|bottom|margin.*|gridTemplate.*|(max|min)?(width|height))$/i;
/** Milliseconds. A frame that is scrolled out of view is not painted at all. */
const LONGEST_FRAME = 60;

let hasChanged = false;
/** @type {Set<() => void>} */
const waiting = new Set();
/** @type {Set<Node>} */
export const watchedRoots = new Set([document]);
const observer = new MutationObserver(noteChange);

/** One change is all that there is to know, so a busy page pays for one record. */
function noteChange() {
  hasChanged = true;
  observer.disconnect();
  for (const wake of waiting) wake();
}

for (const type of EVENTS) addEventListener(type, noteChange, { capture: true, passive: true });

/** Takes the page as it is now for unchanged. */
export function startWatching() {
  hasChanged = false;
  observer.takeRecords();
  for (const root of watchedRoots) {
    if (root.isConnected) observer.observe(root, EVERYTHING);
    else watchedRoots.delete(root);
  }
}

/** @param {ShadowRoot} root */
export function watchShadow(root) {
  watchedRoots.add(root);
}

/** @param {number} patience milliseconds */
export function nextChange(patience) {
  return new Promise((resolve) => {
    const wake = () => {
      waiting.delete(wake);
      clearTimeout(timer);
      resolve(null);
    };
    const timer = setTimeout(wake, patience);
    waiting.add(wake);
    if (hasChanged) wake();
  });
}

/** Resolves after the next frame's callbacks, and the tasks that were queued before them. */
export function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LONGEST_FRAME);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve);
    });
  });
}

function isAnimating() {
  return document.getAnimations().some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
    const isEndless = effect.getComputedTiming().endTime === Number.POSITIVE_INFINITY;
    if (isEndless || effect.pseudoElement || !effect.target?.hasChildNodes()) return false;
    return effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => MOVING.test(key)));
  });
}

/** False if it was still changing. @param {{patience: number, most: number}} limits in milliseconds */
export async function settle({ patience, most }) {
  await nextChange(patience);
  const end = performance.now() + most;
  do {
    startWatching();
    await nextFrame();
    if (!hasChanged && !isAnimating()) return true;
  } while (performance.now() < end);
  return false;
}

/** @param {{milestone: "commit" | "dom" | "load"}} request */
export async function loaded({ milestone }) {
  const states = { commit: /./, dom: /interactive|complete/, load: /complete/ }[milestone];
  while (!states.test(document.readyState)) {
    await new Promise((resolve) =>
      document.addEventListener("readystatechange", resolve, { once: true }),
    );
  }
}

/** The page's and ours are numbered together, from 1. */
export function cancelTimers() {
  for (let id = Number(setTimeout(() => {})); id > 0; id--) clearTimeout(id);
  for (let id = requestAnimationFrame(() => {}); id > 0; id--) cancelAnimationFrame(id);
}
