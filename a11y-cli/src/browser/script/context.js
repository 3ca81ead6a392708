// What an element inherits from those that hold it, as the page is walked.

import { shadowOf } from "./dom.js";
import { NOWHERE, overlap } from "./extent.js";

/**
 * @typedef {object} Context
 * @property {import("./items.js").Item} parent
 * @property {import("./extent.js").Box} clip
 * @property {Element | null} clipper
 * @property {boolean} isHidden
 * @property {boolean} takesHidden
 * @property {boolean} isWhole nothing in it is left out for being out of view
 * @property {boolean} isOnWay only what leads to the target is read
 * @property {boolean} isShort the block is so short that its lines are read all or none
 * @property {boolean} isFar that block is out of view too, so what is in its lines is not measured
 * @property {boolean} isMuted its text is already the name of a control
 * @property {boolean} hasHand the cursor is a hand already
 * @property {boolean} keepsLines
 * @property {Element[] | null} afterRow hidden parts of the enclosing row, to be read after it
 * @property {import("./items.js").Members | null} members
 */

/** Pixels of height, with all that overflows it. */
const SHORT_BLOCK = 600;
/** Pixels by which a line's contents may stick out over their block. */
const OVERHANG = 100;

/**
 * @param {import("./items.js").Item} root @param {import("./extent.js").Extent} extent @param {boolean} takesHidden
 * @returns {Context}
 */
export function topContext(root, extent, takesHidden) {
  const isUnder = extent.under === document;
  return {
    parent: root,
    clip: extent.view,
    clipper: null,
    isHidden: false,
    takesHidden: takesHidden || isUnder,
    isWhole: isUnder,
    isOnWay: extent.way.length > 0,
    isShort: false,
    isFar: false,
    isMuted: false,
    hasHand: false,
    keepsLines: false,
    afterRow: null,
    members: null,
  };
}

/**
 * The context for what is in an element that is shown.
 * @param {Context} outer @param {import("./look.js").Look} look @param {import("./extent.js").Extent} extent
 */
export function within(outer, look, extent) {
  const { element } = look;
  const context = { ...outer, hasHand: look.hasHand };
  if (context.clipper && (element.firstElementChild || shadowOf(element))) {
    const position = look.style.position;
    const holder =
      position === "absolute" && element instanceof HTMLElement && element.offsetParent;
    if (position === "fixed" || (holder && !context.clipper.contains(holder))) {
      Object.assign(context, { clip: extent.view, clipper: null });
    }
  }
  if (look.isInline || (outer.isFar && look.staysInPlace && !look.clips)) return context;

  const { top, bottom } = look.box;
  const reach = bottom - top < SHORT_BLOCK ? element.scrollHeight : SHORT_BLOCK;
  const { clip } = context;
  const isInView = top < clip.bottom && bottom > clip.top;
  // One that is out of view and read only for something in it does not bring the rest along.
  context.isShort = reach < SHORT_BLOCK && (isInView || !extent.needed.has(element));
  context.isFar =
    context.isShort &&
    (top > extent.view.bottom + OVERHANG || top + reach < extent.view.top - OVERHANG);
  if (look.clips && bottom > top && (element.firstElementChild || shadowOf(element))) {
    Object.assign(context, { clip: overlap(clip, look.box), clipper: element });
  }
  return context;
}

/** The part of an element that can be seen. @param {import("./look.js").Look} look @param {Context} outer @param {import("./extent.js").Box} view */
export function seenPart(look, outer, view) {
  if (outer.isFar && look.staysInPlace) return NOWHERE;
  return overlap(look.box, outer.clipper && look.style.position === "fixed" ? view : outer.clip);
}
