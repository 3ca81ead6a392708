// Making sure that a press reaches the element that it was aimed at.

import { elementAt, labelsOf, lineageOf } from "./dom.js";

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
/** Milliseconds. A guard whose command has died must not stop a person's clicks. */
const GUARD_LIFE = 30_000;

/** @type {{target: Element, until: number, landing: string, isHovered: boolean} | null} */
let guard = null;
/** @type {Event | null} */
let dragStart = null;

/** Whether a hit is as good as one on the target. @param {Element} target @param {Element | null} hit */
export function counts(target, hit) {
  const holders = lineageOf(hit);
  return [target, ...labelsOf(target)].some((own) => holders.includes(own));
}

/** @param {Element} target */
export function raiseGuard(target) {
  guard = { target, until: performance.now() + GUARD_LIFE, landing: "nowhere", isHovered: false };
  dragStart = null;
  // Adding them again does nothing, unless document.open() has removed them.
  for (const type of PRESS_EVENTS) addEventListener(type, judge, true);
  addEventListener("pointermove", noteHover, true);
  addEventListener("dragstart", noteDrag, true);
}

/** Stops a press that is about to reach something else, and all that follows from it. @param {Event} event */
function judge(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (guard.landing === "nowhere") {
    guard.landing =
      counts(guard.target, elementAt(event.clientX, event.clientY)) || isAimedAt(event)
        ? "hit"
        : "missed";
  }
  if (guard.landing === "missed" && performance.now() < guard.until) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** @param {Event} event */
function isAimedAt(event) {
  const [hit] = event.composedPath();
  return guard !== null && hit instanceof Element && counts(guard.target, hit);
}

/** @param {Event} event */
function noteHover(event) {
  if (guard && event.isTrusted) guard.isHovered = true;
}

/** @param {Event} event */
function noteDrag(event) {
  dragStart = event;
}

export function isHovered() {
  return guard?.isHovered ?? false;
}

export function isDragging() {
  return dragStart !== null && !dragStart.defaultPrevented;
}

/** Takes the guard down. */
export function landing() {
  const verdict = guard?.landing ?? "nowhere";
  guard = null;
  return verdict;
}
