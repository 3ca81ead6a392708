// How one element is drawn. Each question to the browser costs, so it is asked late and once.

import { isInline } from "./dom.js";

export class Look {
  /** @type {CSSStyleDeclaration | undefined} */
  #style;
  /** @type {import("./extent.js").Box | undefined} */
  #box;
  /** @type {string | undefined} */
  #display;
  /** @type {boolean | undefined} */
  #clips;
  /** @type {boolean | undefined} */
  #hasHand;

  /** @param {Element} element */
  constructor(element) {
    this.element = element;
  }

  get style() {
    this.#style ??= getComputedStyle(this.element);
    return this.#style;
  }

  get box() {
    this.#box ??= boxOf(this.element);
    return this.#box;
  }

  get display() {
    this.#display ??= this.style.display;
    return this.#display;
  }

  get isInline() {
    return isInline(this.display);
  }

  /** Whether it is certain to be in its parent's line or row. What is positioned freely becomes a block. */
  get staysInPlace() {
    return this.display.startsWith("inline") || this.element.localName === "td";
  }

  get hasHand() {
    this.#hasHand ??= this.style.cursor === "pointer";
    return this.#hasHand;
  }

  /** The root's and the body's overflow is the viewport's. */
  get clips() {
    this.#clips ??= !this.isInline && this.style.overflow !== "visible" && !isPage(this.element);
    return this.#clips;
  }

  /** Whether it clips all that it holds, as a closed accordion does. */
  get isCollapsed() {
    if (!this.clips || (this.box.bottom > this.box.top && this.box.right > this.box.left))
      return false;
    return ![...this.element.children].some(isFixed);
  }
}

/** @param {Element | Range} shape @returns {import("./extent.js").Box} */
export function boxOf(shape) {
  const { left, top, right, bottom } = shape.getBoundingClientRect();
  return { left, top, right, bottom };
}

/** @param {Element} element */
export function isFixed(element) {
  return getComputedStyle(element).position === "fixed";
}

/** @param {Element} element */
export function isPage(element) {
  return element === document.body || element === document.documentElement;
}
