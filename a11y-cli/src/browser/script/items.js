// What is said of one element, and the flat form in which it travels.

import { isEmpty, membersOf } from "./extent.js";
import { isPage } from "./look.js";
import { hintOf, nameOf } from "./names.js";
import { listening, numberOf } from "./registry.js";
import { CELLS, FIELDS, isControl } from "./roles.js";
import { fieldValue, isDisabled, statesOf } from "./states.js";

/**
 * @typedef {object} Item
 * @property {Node} node
 * @property {string} role
 * @property {string} name
 * @property {string[]} states
 * @property {import("./extent.js").Box} box the part that can be seen
 * @property {Item[]} children
 * @property {number} [index]
 * @property {string | null} [value]
 */

/**
 * A table or list, and the last of its rows and of its cells that was met.
 * @typedef {{
 *   holder: Element, last: Element | null, index: number, all?: Element[], cell?: {element: Element, end: number},
 * }} Members
 */

/** Characters. `text` gives the rest. */
const LONGEST_VALUE = 4000;
/** Anything deeper is put at this depth. */
const DEEPEST = 100;
const OPERATED = '[onclick], [draggable=true], [tabindex]:not([tabindex*="-"])';
/** Roles that take the text in them for what they say, and need no name worked out. */
const UNNAMED = new Set([...CELLS, "row", "listitem"]);

/**
 * @param {Element} element @param {string} role @param {import("./extent.js").Box} box
 * @param {boolean} isHidden @param {boolean} isFocused
 */
export function describe(element, role, box, isHidden, isFocused) {
  const { name, isContent } = UNNAMED.has(role)
    ? { name: "", isContent: false }
    : nameOf(element, role);
  const states = element.hasAttributes() || !UNNAMED.has(role) ? statesOf(element, role) : [];
  /** @type {Item} */
  const item = { node: element, role: role || "generic", name, states, box, children: [] };
  if (isHidden) states.push("hidden");
  if (isFocused && (element !== document.body || role)) states.push("focused");
  if ((!role || isControl(role) || role === "listbox") && isDisabled(element))
    states.push("disabled");
  if (
    FIELDS.has(role) ||
    role === "progressbar" ||
    role === "meter" ||
    element.localName === "input"
  ) {
    const value = fieldValue(element, role);
    if (value && value.length > LONGEST_VALUE) states.push("partial");
    item.value = value;
  }
  return { item, isNamedByContent: isContent };
}

/** @param {Element} row @param {Members} members */
export function placeOfRow(row, members) {
  const stated = Number(row.getAttribute("aria-rowindex"));
  if (Number.isInteger(stated) && stated > 0 && stated < 2 ** 31) return stated - 1;
  if (members.last && members.last === row.previousElementSibling && row.localName === "tr") {
    members.index++;
  } else if (row instanceof HTMLTableRowElement && members.holder instanceof HTMLTableElement) {
    members.index = row.rowIndex;
  } else {
    members.all ??= membersOf(members.holder);
    members.index = members.all.indexOf(row, Math.max(members.index, 0));
  }
  members.last = row;
  return members.index < 0 ? undefined : members.index;
}

/**
 * Whether something with no control's role gives itself away by its cursor, a listener or its tab stop.
 * @param {import("./look.js").Look} look @param {import("./context.js").Context} outer
 */
export function invitesClicks(look, outer) {
  const { element } = look;
  const listens = listening.has(element);
  if (outer.isMuted && isControl(outer.parent.role) && !listens) return false;
  if (!outer.hasHand && look.hasHand) return !isPage(element);
  if (!listens && !(element.hasAttributes() && element.matches(OPERATED))) return false;
  // Frameworks listen on the element that holds the whole app.
  const { left, top, right, bottom } = look.box;
  const fillsView = (right - left) * (bottom - top) > (innerWidth * innerHeight) / 2;
  return !isPage(element) && !(element.firstElementChild && fillsView);
}

/**
 * Each item as `[depth, id, role, name, states, bounds, index, value, hint]`, in document order.
 * @param {Item} root @param {(text: string) => string} mask
 */
export function flatten(root, mask) {
  /** @type {unknown[][]} */
  const rows = [];
  /** @param {Item} item @param {number} depth */
  const add = (item, depth) => {
    const { node, role, states, box, index, value } = item;
    let { name, children } = item;
    const isClickable = states.includes("clickable");
    // Most of a table is cells of plain text, which need not travel as two items.
    if (CELLS.has(role) && !isClickable && children.length === 1 && children[0].role === "text") {
      [name, children] = [children[0].name, []];
    }
    const { left, top, right, bottom } = box;
    const bounds = isEmpty(box) ? null : [left, top, right - left, bottom - top].map(Math.round);
    /** @type {unknown[]} */
    const row = [Math.min(depth, DEEPEST), numberOf(node), role, mask(name), states, bounds, index];
    const needsHint =
      !name && node instanceof Element && (isClickable || (isControl(role) && !FIELDS.has(role)));
    if (value || needsHint) row.push(value && mask(value).slice(0, LONGEST_VALUE + 1));
    if (needsHint) row.push(mask(children.length ? "" : hintOf(node)));
    rows.push(row);
    for (const child of children) add(child, depth + 1);
  };
  add(root, 0);
  return rows;
}
