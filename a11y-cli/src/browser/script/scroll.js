// Scrolling the box that a person's wheel would scroll.

import { elementAt, lineageOf } from "./dom.js";
import { isFixed } from "./look.js";
import { nodeOf } from "./registry.js";

/** @param {Element} element @param {boolean} isVertical */
function scrolls(element, isVertical) {
  const excess = isVertical
    ? element.scrollHeight - element.clientHeight
    : element.scrollWidth - element.clientWidth;
  const overflow = getComputedStyle(element)[isVertical ? "overflowY" : "overflowX"];
  const isPage = element === document.scrollingElement;
  if (isPage || element === document.documentElement) return isPage && excess > 1;
  // The body's overflow is the viewport's, unless the root has its own.
  const isPages =
    element === document.body && getComputedStyle(document.documentElement).overflow === "visible";
  return excess > 1 && !isPages && (overflow === "auto" || overflow === "scroll");
}

/** With no target: a dialog or panel that is over the page, else the page, else its largest box. @param {boolean} isVertical */
function mainBox(isVertical) {
  const canScroll = (/** @type {Element} */ element) => scrolls(element, isVertical);
  const central = lineageOf(elementAt(innerWidth / 2, innerHeight / 2));
  const floating = central.findIndex((holder) => holder.matches("dialog") || isFixed(holder));
  const inFront = central.slice(0, floating + 1).find(canScroll);
  const known = inFront ?? central.findLast(canScroll);
  if (known) return known;
  const area = (/** @type {Element} */ element) => element.clientWidth * element.clientHeight;
  return [...document.querySelectorAll("*")].filter(canScroll).sort((a, b) => area(b) - area(a))[0];
}

/**
 * The distance moved, or null if nothing there scrolls that way.
 * @param {{node: number | null, point: [number, number] | null, by: [number, number]}} request
 */
export function scrollNearest({ node, point, by: [left, top] }) {
  const isVertical = top !== 0;
  const start = point ? elementAt(...point) : nodeOf(node);
  // Only the wheel reaches into a frame, or moves what is drawn on a canvas.
  if (point && start instanceof Element && start.matches("iframe, canvas")) return null;
  const holders = start === document || !start ? [mainBox(isVertical)] : lineageOf(start);
  // A dialog's own box scrolls, and not the page behind it.
  const inner =
    start instanceof Element && start.matches("dialog, [role=dialog]")
      ? [...start.querySelectorAll("*")]
      : [];
  const box = [...holders.slice(0, 1), ...inner, ...holders].find(
    (holder) => holder && scrolls(holder, isVertical),
  );
  if (!box) return null;
  const place = () => (isVertical ? box.scrollTop : box.scrollLeft);
  const before = place();
  box.scrollBy({ left, top, behavior: "instant" });
  return Math.round(Math.abs(place() - before));
}
