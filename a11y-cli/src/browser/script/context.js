// What an element inherits from those that hold it, as the page is walked.

import { isInline, shadowOf } from "./dom.js";
import { overlap } from "./extent.js";

/**
 * @typedef {object} Context
 * @property {import("./items.js").Item} parent
 * @property {import("./extent.js").Box} clip
 * @property {Element | null} clipper
 * @property {boolean} isHidden
 * @property {boolean} takesHidden
 * @property {boolean} isWhole nothing in it is left out for being out of view
 * @property {boolean} isMuted its text is already the name of a control
 * @property {boolean} hasHand the cursor is a hand already
 * @property {boolean} keepsLines
 * @property {Element[] | null} afterRow hidden parts of the enclosing row, to be read after it
 * @property {import("./items.js").Members | null} members
 */

/**
 * @param {import("./items.js").Item} root @param {import("./extent.js").Box} view
 * @param {boolean} takesHidden @param {boolean} isUnder whether the document itself is asked for
 * @returns {Context}
 */
export function topContext(root, view, takesHidden, isUnder) {
  return {
    parent: root,
    clip: view,
    clipper: null,
    isHidden: false,
    takesHidden: takesHidden || isUnder,
    isWhole: isUnder,
    isMuted: false,
    hasHand: false,
    keepsLines: false,
    afterRow: null,
    members: null,
  };
}

/**
 * The context for what is in an element.
 * @param {Context} outer @param {Element} element @param {CSSStyleDeclaration} style
 * @param {DOMRect} box @param {import("./extent.js").Box} view
 */
export function within(outer, element, style, box, view) {
  const context = { ...outer };
  context.hasHand = style.cursor === "pointer";
  context.keepsLines ||= element.localName === "pre";
  if (!element.firstElementChild && !shadowOf(element)) return context;
  if (context.clipper) {
    const position = style.position;
    const holder =
      position === "absolute" && element instanceof HTMLElement && element.offsetParent;
    if (position === "fixed" || (holder && !context.clipper.contains(holder))) {
      Object.assign(context, { clip: view, clipper: null });
    }
  }
  if (box.height && clips(element, style)) {
    Object.assign(context, { clip: overlap(context.clip, box), clipper: element });
  }
  return context;
}

/** The root's and the body's overflow is the viewport's. @param {Element} element @param {CSSStyleDeclaration} style */
function clips(element, style) {
  const isPage = element === document.body || element === document.documentElement;
  return !isPage && style.overflow !== "visible" && !isInline(style);
}

/**
 * Whether it clips all that it holds, as a closed accordion does.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box
 */
export function isCollapsed(element, style, box) {
  if ((box.height && box.width) || !clips(element, style)) return false;
  return ![...element.children].some((child) => getComputedStyle(child).position === "fixed");
}
