// Table cells. Most hold only text, and a table has so many that they are read with the fewest questions.

import { tidy } from "./dom.js";
import { isEmpty, overlap } from "./extent.js";
import { invitesClicks } from "./items.js";

/** Attributes that give a cell a role or a state. */
const TELLING = /^(role|aria-.*|contenteditable|popover)$/;

/**
 * @param {HTMLTableCellElement} cell
 * @param {import("./items.js").Members | null} members remembers the cell before, to count on from it
 */
export function columnOf(cell, members) {
  let column = 0;
  for (let before = cell.previousElementSibling; before; before = before.previousElementSibling) {
    if (before === members?.cell?.element) {
      column += members.cell.end;
      break;
    }
    if (before instanceof HTMLTableCellElement) column += before.colSpan;
  }
  if (members) members.cell = { element: cell, end: column + cell.colSpan };
  return column;
}

/**
 * The item for a `td` that is shown, holds only text and does nothing. Null for any other.
 * @param {import("./look.js").Look} look @param {import("./context.js").Context} row
 * @returns {import("./items.js").Item | null}
 */
export function plainCell(look, row) {
  const cell = look.element;
  const isPlain =
    row.parent.role === "row" &&
    row.members?.holder.localName === "table" &&
    !(row.isHidden || row.isMuted || row.keepsLines || cell.firstElementChild) &&
    !(cell.hasAttributes() && cell.getAttributeNames().some((name) => TELLING.test(name))) &&
    cell.checkVisibility({ visibilityProperty: true }) &&
    !invitesClicks(look, row);
  if (!isPlain) return null;
  // Measuring costs the most, and a cell that spans one row is out of view with it.
  const box = isEmpty(row.parent.box) ? row.parent.box : overlap(look.box, row.clip);
  const index = columnOf(/** @type {HTMLTableCellElement} */ (cell), row.members);
  return {
    node: cell,
    role: "cell",
    name: tidy(cell.textContent ?? ""),
    states: [],
    box,
    index,
    children: [],
  };
}
