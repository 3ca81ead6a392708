// An element's value and states.

import { labelsOf, referredTo, tidy } from "./dom.js";
import { FIELDS, isEditingHost, TOGGLES } from "./roles.js";
import { isSecret } from "./secrets.js";

const RANGES = new Set(["slider", "spinbutton", "progressbar", "meter"]);
/** The states that an ARIA attribute's value stands for. */
const ARIA_STATES = new Map([
  ["aria-checked=true", "checked"],
  ["aria-checked=mixed", "mixed"],
  ["aria-pressed=true", "pressed"],
  ["aria-pressed=mixed", "mixed"],
  ["aria-selected=true", "selected"],
  ["aria-expanded=true", "expanded"],
  ["aria-expanded=false", "collapsed"],
  ["aria-readonly=true", "readonly"],
  ["aria-required=true", "required"],
  ["aria-invalid=true", "invalid"],
  ["aria-busy=true", "busy"],
  ["aria-modal=true", "modal"],
  ["aria-multiline=true", "multiline"],
]);

/**
 * A password's is as many bullets as it has characters.
 * @param {Element} element @param {string} role @returns {string | null}
 */
export function fieldValue(element, role) {
  if (element instanceof HTMLInputElement) {
    if (element.type === "file")
      return [...(element.files ?? [])].map((file) => file.name).join(", ");
    if (!FIELDS.has(role)) return null;
    return isSecret(element) ? "•".repeat([...element.value].length) : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute("value") ? String(element.value) : null;
  }
  if (isEditingHost(element)) return linesOf(element).join("\n");
  if (RANGES.has(role)) {
    return element.getAttribute("aria-valuenow") ?? element.getAttribute("aria-valuetext");
  }
  return FIELDS.has(role) ? shownChoice(element) : null;
}

/** The text of a combo box that the page has built, without the list inside it. @param {Element} element */
function shownChoice(element) {
  const list = element.querySelector("[role=listbox]");
  const text = element instanceof HTMLElement ? element.innerText : "";
  return tidy(
    list instanceof HTMLElement && list.checkVisibility() ? text.replace(list.innerText, "") : text,
  );
}

/** An editor's lines. `innerText` counts the gap between paragraphs as one. @param {Element} editor */
function linesOf(editor) {
  const lines = [""];
  const endLine = () => lines.at(-1) && lines.push("");
  /** @param {Node} node */
  const add = (node) => {
    if (node instanceof Text && node.parentElement) {
      const keepsSpace = getComputedStyle(node.parentElement).whiteSpace !== "normal";
      const text = keepsSpace ? node.data : node.data.replace(/[ \t]*\n[ \t\n]*/g, " ");
      const [first, ...more] = (lines.at(-1) || keepsSpace ? text : text.replace(/^ /, "")).split(
        "\n",
      );
      lines[lines.length - 1] += first;
      lines.push(...more);
    } else if (node instanceof HTMLBRElement) {
      lines.push("");
    } else if (node instanceof Element) {
      const display = getComputedStyle(node).display;
      if (display === "none") return;
      if (!display.startsWith("inline")) endLine();
      node.childNodes.forEach(add);
      if (!display.startsWith("inline")) endLine();
    }
  };
  editor.childNodes.forEach(add);
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

/** @param {Element} element */
export function takesKeys(element) {
  const isTextInput =
    element instanceof HTMLInputElement &&
    ["text", "search", "url", "tel", "email", "password", "number"].includes(element.type);
  return isTextInput || element instanceof HTMLTextAreaElement || isEditingHost(element);
}

/** @param {Element} element @param {string} role */
export function statesOf(element, role) {
  const states = [];
  for (const name of element.getAttributeNames()) {
    const state =
      name.startsWith("aria-") && ARIA_STATES.get(`${name}=${element.getAttribute(name)}`);
    if (state) states.push(state);
  }
  if (role === "menu" || element.hasAttribute("popover")) states.push("popup");
  if (role === "row" && element.hasAttribute("aria-selected")) states.push("selectable");
  const tag = element.localName;
  if (tag === "dialog" && element.matches(":modal")) states.push("modal");
  if (tag === "summary")
    states.push(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  if (tag === "option" && element.matches(":checked")) states.push("selected");
  if (tag === "input" || tag === "textarea" || tag === "select" || role === "textbox") {
    states.push(...fieldStates(element, role));
  }
  return states;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
}

/** @param {Element} element @param {string} role */
function fieldStates(element, role) {
  const isToggle = TOGGLES.has(role);
  const holds = {
    checked: isToggle && element.matches(":checked"),
    mixed: role === "checkbox" && element.matches(":indeterminate"),
    password: isSecret(element),
    editable: takesKeys(element),
    multiline: element.localName === "textarea" || isEditingHost(element),
    readonly: !isToggle && element.hasAttribute("readonly"),
    required: element.matches(":required"),
    invalid: element.matches(":user-invalid"),
  };
  return Object.entries(holds).flatMap(([state, isOn]) => (isOn ? state : []));
}

/** The open list of a combo box, wherever in the page it is. @param {Element} combobox */
export function openListOf(combobox) {
  if (combobox.getAttribute("aria-expanded") !== "true") return undefined;
  const lists = [...referredTo(combobox, "aria-controls"), ...referredTo(combobox, "aria-owns")];
  return lists.find((list) => !list.contains(combobox) && list.checkVisibility());
}

/** The label that a person clicks in place of a control that is not drawn. @param {Element} control */
export function standInFor(control) {
  if (!(control instanceof HTMLInputElement)) return undefined;
  const box = control.getBoundingClientRect();
  const isDrawn =
    Math.min(box.width, box.height) > 1 &&
    box.right + scrollX > 0 &&
    control.checkVisibility({ visibilityProperty: true });
  return isDrawn ? undefined : labelsOf(control).find((label) => label.checkVisibility());
}
