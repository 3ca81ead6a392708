// Putting the focus, values and choices into controls.

import { elementOf, focusedElement, lineageOf } from "./dom.js";
import { nodeOf } from "./registry.js";
import { takesKeys } from "./states.js";

const SET_BY_VALUE = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** The element that takes keys for this one: itself, or the one field inside it. @param {Element} element */
function fieldOf(element) {
  const isWrapper = element.getAttribute("role")?.match(/combobox|textbox|searchbox|spinbutton/);
  if (takesKeys(element) || !isWrapper) return element;
  return (
    [...element.querySelectorAll("input, textarea, [contenteditable]")].find(takesKeys) ?? element
  );
}

/** @param {Element} element */
export function entryOf(element) {
  if (element instanceof HTMLInputElement && SET_BY_VALUE.includes(element.type)) return "value";
  if (element.closest("select")) return "choice";
  return takesKeys(fieldOf(element)) ? "keys" : "none";
}

/** False if the focus is somewhere else afterwards. @param {{node: number, caret: "keep" | "all"}} request */
export function focus({ node: number, caret }) {
  const node = nodeOf(number);
  if (node === document) return true;
  const field = node && fieldOf(elementOf(node));
  if (!(field instanceof HTMLElement || field instanceof SVGElement)) return false;
  const hadFocus = focusedElement() === field && document.hasFocus();
  field.focus({ preventScroll: true });
  if (!lineageOf(focusedElement()).includes(field)) return false;
  if (!takesKeys(field) || (hadFocus && caret === "keep")) return true;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  // Unlike setSelectionRange, this works in email and number fields too.
  if (caret === "keep") getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/**
 * Our world has the browser's own setters, not those that a framework has put over them, so the
 * framework sees a change.
 * @param {Element} control
 */
function announceChange(control) {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/** False, with nothing changed, if the input would not hold this value. @param {{node: number, value: string}} request */
export function setValue({ node, value }) {
  const input = nodeOf(node);
  if (!(input instanceof HTMLInputElement)) return false;
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  const holds =
    input.type === "range" ? Number(trial.value) === Number(value) : trial.value === value;
  if (!holds) return false;
  input.focus({ preventScroll: true });
  input.value = value;
  announceChange(input);
  return true;
}

/** False if the select takes fewer. @param {{options: number[]}} request */
export function choose({ options }) {
  const chosen = options.map(nodeOf);
  const select = chosen[0]?.parentElement?.closest("select");
  if (!select || (chosen.length > 1 && !select.multiple)) return false;
  select.focus({ preventScroll: true });
  for (const option of select.options) {
    if (select.multiple || option === chosen[0]) option.selected = chosen.includes(option);
  }
  announceChange(select);
  return true;
}
