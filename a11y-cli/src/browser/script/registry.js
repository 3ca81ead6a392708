// Numbers for nodes, and what we know of them that the DOM does not say.

import { closedRoots, lineageOf, shadowOf } from "./dom.js";

/** @type {WeakMap<Node, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Node>>} */
const nodes = new Map();
let lastNumber = 0;
let sweepAt = 50_000;

/** Elements with a pointer listener. @type {WeakSet<Node>} */
export const listening = new WeakSet();
/** Elements that a selector or an error has named, which get a line even as mere boxes. */
export const singledOut = new WeakSet();

/** Elements that may have a closed shadow root, for the browser to be asked about. @type {Element[]} */
export const suspects = [];
const suspected = new WeakSet();
const MOST_SUSPECTS = 300;

/** @param {Node} node */
export function numberOf(node) {
  let number = numbers.get(node);
  if (number === undefined) {
    number = ++lastNumber;
    numbers.set(node, number);
    nodes.set(number, new WeakRef(node));
    if (nodes.size > sweepAt) sweep();
  }
  return number;
}

function sweep() {
  for (const [number, node] of nodes) if (!node.deref()) nodes.delete(number);
  sweepAt = Math.max(sweepAt, nodes.size * 2);
}

/** @param {number | null | undefined} number */
export function nodeOf(number) {
  const node = nodes.get(number ?? 0)?.deref();
  return node?.isConnected && (node.ownerDocument ?? node) === document ? node : null;
}

/** @param {Element} element */
export function suspect(element) {
  if (suspects.length >= MOST_SUSPECTS || suspected.has(element) || shadowOf(element)) return;
  // One that is not defined yet may still get its root.
  if (!element.matches(":defined")) return;
  suspected.add(element);
  suspects.push(element);
}

/** Takes closed shadow roots, and elements that have pointer listeners. @param {Node[]} found */
export function adopt(found) {
  for (const node of found) {
    listening.add(node);
    for (const part of [node, ...lineageOf(node)]) {
      const root = part.getRootNode();
      if (root instanceof ShadowRoot && root.mode === "closed") closedRoots.set(root.host, root);
    }
  }
}

/** The document and every shadow root that we can enter. */
export function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}
