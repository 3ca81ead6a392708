// How much of a long page is read: what is in view, what is asked for, and what there is room for.

import { childrenOf, elementAt, focusedElement, lineageOf, shadowOf } from "./dom.js";
import { boxOf, isFixed } from "./look.js";
import { nodeOf } from "./registry.js";
import { CELLS, isControl, ROWS, roleOf } from "./roles.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * @typedef {object} Request
 * @property {number | null} room
 * @property {boolean} fillsRoom
 * @property {boolean} hidden
 * @property {boolean} unclipped
 * @property {boolean} wall
 * @property {number | null} target
 * @property {boolean} onlyTarget
 * @property {string} sought
 * @property {number | null} under
 * @property {{table: number, first: number, last: number} | null} rows
 */

/** The rest of the room is for what floats over the page and comes late in it, such as a consent banner. */
const SHARE_BELOW_VIEW = 0.6;
const FLOATING = new Set(["dialog", "alertdialog", "alert", "status"]);
const READ_WHOLE = new Set(["heading", "alert", "status"]);
const MOST_ANNOUNCERS = 10;
/** Banners, bars and chat buttons are near one end of the document, and do not say that they float. */
const ELEMENTS_AT_EACH_END = 150;
/** What holds rows that are laid out in order. */
const STACKS = new Set(["tbody", "ul", "ol"]);
/** How many rows are stepped over at once. */
const STRIDE = 32;

/** @type {Box} */
export const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const EVERYWHERE = { left: -1e8, top: -1e8, right: 1e8, bottom: 1e8 };

/** @param {Box} a @param {Box} b @returns {Box} */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** @param {Box} box */
export function isEmpty(box) {
  return box.right <= box.left || box.bottom <= box.top;
}

/** @returns {Box} */
export function viewportBox() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** A table's rows, or a list's items. @param {Element} collection @returns {Element[]} */
export function membersOf(collection) {
  if (collection instanceof HTMLTableElement) return [...collection.rows];
  const candidates = collection.querySelectorAll("[role], li, option, tr");
  return [...candidates].filter((member) => ROWS.has(roleOf(member)));
}

/** Far cheaper to ask than its style. @param {Element} element */
function mayBeFixed(element) {
  return !(element instanceof HTMLElement && element.offsetParent) && element.checkVisibility();
}

function endsOfDocument() {
  /** @type {Element[]} */
  const ends = [];
  const root = document.body ?? document.documentElement;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  const add = () => ends.push(/** @type {Element} */ (walker.currentNode));
  while (ends.length < ELEMENTS_AT_EACH_END && walker.nextNode()) add();
  walker.currentNode = root;
  while (walker.lastChild());
  while (add() < 2 * ELEMENTS_AT_EACH_END && walker.previousNode());
  return ends;
}

/** One pass's decisions about what to leave out. */
export class Extent {
  /** Bytes that the lines so far will take, roughly. */
  spent = 0;
  above = false;
  below = false;
  /** Pixels of height. */
  skipped = 0;
  /** How far down from the viewport's top it has read. */
  reach = innerHeight;
  /** Elements that lead to something that must be read. @type {Set<Node>} */
  needed = new Set();

  /** @param {Request} request @param {boolean} isWhole whether this pass leaves nothing out */
  constructor(request, isWhole) {
    this.isWhole = isWhole;
    this.view = request.unclipped ? EVERYWHERE : viewportBox();
    this.room = request.room ?? Number.POSITIVE_INFINITY;
    this.allowance = request.fillsRoom ? this.room * SHARE_BELOW_VIEW : 0;
    this.target = nodeOf(request.target);
    this.under = nodeOf(request.under);
    this.focused = focusedElement();
    const isAlone = request.onlyTarget && this.target instanceof Element;
    /** From the target up, if nothing beside it is read. */
    this.way = isAlone ? lineageOf(this.target) : [];
    if (isWhole) return;
    const wanted = [this.target, this.focused];
    const table = nodeOf(request.rows?.table);
    if (request.rows && table instanceof Element) {
      wanted.push(table, ...membersOf(table).slice(request.rows.first, request.rows.last + 1));
    }
    for (const node of wanted) this.need(node);
    this.hasSoughtFloating = false;
  }

  /** @param {Node | null} node */
  need(node) {
    if (node) this.needed.add(node);
    for (const holder of lineageOf(node)) this.needed.add(holder);
  }

  /** What floats in view can be inside something that is far out of it. */
  seekFloating() {
    this.hasSoughtFloating = true;
    this.need(elementAt(innerWidth / 2, innerHeight / 2));
    const floats = (/** @type {Element} */ element) =>
      FLOATING.has(element.getAttribute("role") ?? "");
    const roles = [...document.querySelectorAll("[role]")].filter(floats);
    // A screen reader would say these wherever they are.
    const announcers = roles.filter((it) => !it.getAttribute("role")?.endsWith("dialog"));
    for (const announcer of announcers.slice(0, MOST_ANNOUNCERS)) this.need(announcer);
    // The browser searches for one simple selector far faster than for a list of them.
    for (const element of [
      ...document.getElementsByTagName("dialog"),
      ...roles,
      ...endsOfDocument().filter((end) => mayBeFixed(end) && isFixed(end)),
    ]) {
      if (!isEmpty(overlap(boxOf(element), this.view))) this.need(element);
    }
  }

  /** @param {Node} node @param {Box} box @param {Box} clip */
  leavesOut(node, box, clip) {
    return this.leavesOutUnless(() => this.needed.has(node), box, clip);
  }

  /** @param {() => boolean} isNeeded @param {Box} box @param {Box} clip */
  leavesOutUnless(isNeeded, box, clip) {
    if (this.isWhole || box.bottom === box.top) return false;
    const isAbove = box.bottom <= clip.top;
    if (!isAbove && (box.top < clip.bottom || this.spent < this.allowance)) return false;
    if (!isAbove && this.goesOn(box.top)) return false;
    if (!this.hasSoughtFloating) this.seekFloating();
    if (isNeeded()) return false;
    this.above ||= isAbove;
    this.below ||= !isAbove;
    this.skipped += box.bottom - box.top;
    return true;
  }

  /** The child that leads to the target. @param {Element} element @returns {Node[]} */
  childrenOnWay(element) {
    const next = this.way[this.way.indexOf(element) - 1];
    const isPlain =
      next?.parentNode === element && !shadowOf(element) && element.localName !== "slot";
    return isPlain ? [next] : childrenOf(element).filter((child) => child === next);
  }

  /**
   * An element's children, less the long runs of rows that would each be left out.
   * @param {Element} element @param {import("./context.js").Context} context
   */
  childrenToRead(element, { isOnWay, isWhole, clip }) {
    if (isOnWay) return this.childrenOnWay(element);
    const isLong =
      !isWhole && !this.isWhole && STACKS.has(element.localName) && element.children[4 * STRIDE];
    return isLong ? this.rowsInReach(element, clip) : childrenOf(element);
  }

  /** Lazy, since what is left out depends on what has been read. @param {Element} stack @param {Box} clip */
  *rowsInReach(stack, clip) {
    const rows = stack.children;
    for (let at = 0; at < rows.length; at += STRIDE) {
      // The runs at both ends are looked at in full, for a row that sticks there.
      const isInner = at > 0 && at + STRIDE < rows.length;
      if (isInner && this.leavesOutRun(rows[at], rows[at + STRIDE - 1], clip)) continue;
      for (let row = at; row < at + STRIDE && rows[row]; row++) yield rows[row];
    }
  }

  /** @param {Element} first @param {Element} last @param {Box} clip */
  leavesOutRun(first, last, clip) {
    const [start, end] = [boxOf(first), boxOf(last)];
    const isWithin = (/** @type {Node} */ node) =>
      node.parentNode === first.parentNode &&
      !(first.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING) &&
      !(last.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (start.bottom === start.top || end.bottom === end.top || end.top < start.top) return false;
    const run = { ...start, bottom: end.bottom };
    return this.leavesOutUnless(() => [...this.needed].some(isWithin), run, clip);
  }

  /** Takes all the room if the page looks like fitting in it, which saves a second pass. @param {number} top */
  goesOn(top) {
    if (this.below || !this.allowance) return false;
    this.reach = Math.max(this.reach, top);
    const height = document.scrollingElement?.scrollHeight ?? 0;
    const fits = !this.above && top < height && (this.spent * height) / top <= this.room;
    if (fits) this.allowance = this.room;
    return this.spent < this.allowance;
  }

  /** Whether a pass that leaves nothing out has run out of room. */
  overflows() {
    return this.isWhole && this.spent > this.room;
  }

  /** Judged by the height that was left out, were it a little sparser than what was read. */
  mayFitWhole() {
    return this.spent + (0.8 * this.skipped * this.spent) / this.reach <= this.room;
  }
}

/** Whether it is read whole or not at all, since its text is part of its identity. @param {string} role */
export function isIndivisible(role) {
  return ROWS.has(role) || CELLS.has(role) || isControl(role) || READ_WHOLE.has(role);
}
