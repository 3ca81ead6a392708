// Where the pointer must go to hit an element.

import { elementAt, elementOf, lineageOf, measurable } from "./dom.js";
import { isEmpty, overlap, viewportBox } from "./extent.js";
import { counts, raiseGuard } from "./guard.js";
import { isFixed } from "./look.js";
import { nodeOf, numberOf, singledOut } from "./registry.js";
import { isControl, roleOf } from "./roles.js";
import { nextFrame, startWatching } from "./settle.js";
import { standInFor } from "./states.js";

/** @typedef {"see" | "type" | "point" | "press"} Purpose */
/** @typedef {{kind: "point", x: number, y: number} | {kind: "covered", by: number} | {kind: "hidden"}} Reach */

/** Shares of a box's width and height, tried in this order. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.1, 0.9].map((x) => [x, y]));
/** Where to scroll it to. A sticky header or footer covers some of these. @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "start", "end"];

/** Whether the hit is a control of its own inside the target, as a row's Delete button is. @param {Element} target @param {Element} hit */
function isInnerControl(target, hit) {
  const holders = lineageOf(hit);
  const end = holders.findIndex((holder) => holder === target || holder.localName === "label");
  return holders.slice(0, Math.max(end, 0)).some((holder) => isControl(roleOf(holder)));
}

/** A placeholder or icon that is drawn over a field. @param {Element} field @param {Element} hit */
function isOrnament(field, hit) {
  const [own, other] = [field, hit].map((element) => element.getBoundingClientRect());
  const isNear = lineageOf(field)
    .slice(1, 5)
    .some((holder) => holder.contains(hit) && holder !== document.body);
  return isNear && other.height <= own.height * 3 + 20;
}

/** @param {Element} hit @returns {Reach} */
function coveredBy(hit) {
  const holders = lineageOf(hit);
  const cover =
    holders.find((holder) => roleOf(holder).endsWith("dialog")) ?? holders.find(isFixed) ?? hit;
  singledOut.add(cover);
  return { kind: "covered", by: numberOf(cover) };
}

/** @param {Node} shape what is measured @param {Element} target @param {Purpose} purpose @returns {Reach} */
function probe(shape, target, purpose) {
  /** @type {Reach} */
  let reach = { kind: "hidden" };
  // A link that wraps has a box on each line, and nothing between them.
  for (const whole of measurable(shape).getClientRects()) {
    const box = overlap(whole, viewportBox());
    if (isEmpty(box)) continue;
    for (const [across, down] of SPOTS) {
      const x = box.left + (box.right - box.left) * across;
      const y = box.top + (box.bottom - box.top) * down;
      const hit = elementAt(x, y);
      if (!hit) continue;
      const isOwn = counts(target, hit);
      if (isOwn && !isInnerControl(target, hit)) return { kind: "point", x, y };
      const isEnough =
        purpose === "see"
          ? !isClipped(target, x, y)
          : purpose === "type" && isOrnament(target, hit);
      if ((isOwn || isEnough) && reach.kind !== "point") reach = { kind: "point", x, y };
      else if (reach.kind === "hidden" && !isClipped(target, x, y)) reach = coveredBy(hit);
    }
  }
  return reach;
}

/** Whether a box that scrolls cuts the element off at this point. @param {Element} element @param {number} x @param {number} y */
function isClipped(element, x, y) {
  for (const holder of lineageOf(element)) {
    const { position, overflow } = getComputedStyle(holder);
    if (holder === document.body) break;
    const { left, top, right, bottom } = holder.getBoundingClientRect();
    if (overflow !== "visible" && (x < left || x > right || y < top || y > bottom)) return true;
    if (position === "fixed") break;
  }
  return false;
}

/** @param {Node} shape @param {ScrollLogicalPosition} block */
function bringIntoView(shape, block) {
  const boxed = lineageOf(shape).find((holder) => holder.getClientRects().length);
  boxed?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  if (shape instanceof Element) return;
  const { top, bottom } = measurable(shape).getBoundingClientRect();
  if (bottom < 0 || top > innerHeight)
    scrollBy({ top: top - innerHeight / 2, behavior: "instant" });
}

/** @param {{node: number, purpose: Purpose}} request @returns {Promise<Reach>} */
export async function aim({ node: number, purpose }) {
  const node = nodeOf(number);
  if (!node) return { kind: "hidden" };
  if (node === document) return { kind: "point", x: innerWidth / 2, y: innerHeight / 2 };
  const own = elementOf(node);
  const target =
    purpose === "type" && own.localName === "option" ? (own.closest("select") ?? own) : own;
  const shape = node instanceof Text ? node : (standInFor(target) ?? target);
  if (getComputedStyle(elementOf(shape)).visibility !== "visible") return { kind: "hidden" };
  const { top, bottom, height } = measurable(shape).getBoundingClientRect();
  const isCut = purpose === "see" && height <= innerHeight && (top < 0 || bottom > innerHeight);
  /** @type {Reach} */
  let reach = isCut ? { kind: "hidden" } : probe(shape, target, purpose);
  for (const block of ALIGNMENTS) {
    if (reach.kind === "point") break;
    bringIntoView(shape, block);
    // A page may respond to scrolling by moving things.
    await nextFrame();
    if (purpose !== "see") startWatching();
    reach = probe(shape, target, purpose);
  }
  if (purpose === "press") raiseGuard(target);
  return reach;
}

/** Where a frame's own pixels are. @param {Element} frame */
export function frameBox(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale =
    frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  const x = box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  const y = box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale;
  return { x, y, scale };
}

/**
 * A point in a frame as a point in this document.
 * @param {{node: number, x: number, y: number, purpose: Purpose}} request @returns {Promise<Reach>}
 */
export async function through({ node, purpose, ...inner }) {
  const frame = nodeOf(node);
  if (!(frame instanceof Element)) return { kind: "hidden" };
  for (let attempt = 0; ; attempt++) {
    const box = frameBox(frame);
    const [x, y] = [box.x + inner.x * box.scale, box.y + inner.y * box.scale];
    const hit = elementAt(x, y);
    const isShown = hit && !isClipped(frame, x, y);
    if (hit === frame || (isShown && purpose === "see")) return { kind: "point", x, y };
    if (attempt === 2) return isShown ? coveredBy(hit) : { kind: "hidden" };
    if (attempt === 0) bringIntoView(frame, "center");
    else
      scrollBy({
        left: hit ? 0 : x - innerWidth / 2,
        top: y - innerHeight / 2,
        behavior: "instant",
      });
    await nextFrame();
  }
}
