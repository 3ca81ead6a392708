// What the daemon can ask. `scripts.rs` has the type of each request and answer.

import { aim, frameBox, through } from "./aim.js";
import { cuts, elementOf, isRendered, knownLabels, measurable } from "./dom.js";
import { choose, entryOf, focus, setValue } from "./fields.js";
import { isDragging, isHovered, landing } from "./guard.js";
import { flatten } from "./items.js";
import { html, markdown } from "./markdown.js";
import { adopt, allRoots, nodeOf, numberOf, singledOut, suspects } from "./registry.js";
import { dataTables, roleOf } from "./roles.js";
import { scrollNearest } from "./scroll.js";
import { isSecret, masker } from "./secrets.js";
import { cancelTimers, loaded, nextChange, nextFrame, settle, startWatching } from "./settle.js";
import { fieldValue, standInFor } from "./states.js";
import { Walk } from "./walk.js";
import { isMainFrame, wall } from "./wall.js";

/** @typedef {{node: number | null}} About */

/** The whole page if it fits, and else from the viewport on. @param {import("./extent.js").Request} request */
function read(request) {
  let walk = new Walk(request, request.room === null);
  if ((walk.extent.above || walk.extent.below) && walk.extent.mayFitWhole()) {
    const whole = new Walk(request, true);
    if (!whole.extent.overflows()) walk = whole;
  }
  startWatching();
  return {
    items: flatten(walk.root, masker()),
    frames: walk.frames.map(({ element, isWhole }) => ({
      id: numberOf(element),
      isWhole,
      ...frameBox(element),
    })),
    unprobed: suspects.length,
    above: walk.extent.above,
    below: walk.extent.below,
    wall: request.wall ? wall() : null,
  };
}

/** Those that are shown, if any are. Null for a malformed selector. @param {{selector: string}} request */
function match({ selector }) {
  try {
    const all = allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
    const shown = all.filter((element) => isRendered(standInFor(element) ?? element));
    for (const element of all) singledOut.add(element);
    return (shown.length ? shown : all).map(numberOf);
  } catch (error) {
    if (error instanceof DOMException) return null;
    throw error;
  }
}

function viewport() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    x: scrollX,
    y: scrollY,
    width: innerWidth,
    height: innerHeight,
    pageWidth: page?.scrollWidth ?? 0,
    pageHeight: page?.scrollHeight ?? 0,
    ratio: devicePixelRatio,
  };
}

/** With no number, the whole document. @param {About} request */
function subject({ node }) {
  const found = node === null ? document : nodeOf(node);
  if (!found) throw new Error("the element has just gone");
  return found === document ? document.documentElement : found;
}

/** @param {About} request */
function facts(request) {
  const [element, mask] = [elementOf(subject(request)), masker()];
  const shown = [...element.attributes].filter(
    ({ name }) => name !== "value" || !isSecret(element),
  );
  const attributes = Object.fromEntries(
    shown.map(({ name, value }) => [name, mask(value).slice(0, 2000)]),
  );
  if (element instanceof HTMLAnchorElement && element.href)
    attributes.href = mask(element.href).slice(0, 2000);
  return { entry: entryOf(element), attributes: { ...attributes, tag: element.localName } };
}

/** @type {Record<string, (request: any) => unknown>} */
const CALLS = {
  read,
  match,
  viewport,
  facts,
  box: (request) => {
    const node = subject(request);
    const { x, y, width, height } = measurable(
      standInFor(elementOf(node)) ?? node,
    ).getBoundingClientRect();
    return [x, y, width, height];
  },
  value: (request) => {
    const element = elementOf(subject(request));
    return masker()(fieldValue(element, roleOf(element)) ?? "");
  },
  markdown: (request) => markdown(subject(request), masker()),
  html: (request) => html(elementOf(subject(request)), masker()),
  mask: ({ text }) => masker()(text),
  loaded,
  changed: ({ patience }) => nextChange(patience),
  settle,
  frames: nextFrame,
  cancelTimers,
  aim,
  through,
  hovered: isHovered,
  landing,
  dragging: isDragging,
  scroll: scrollNearest,
  focus,
  setValue,
  choose,
  saveLink: ({ url }) =>
    Object.assign(document.createElement("a"), { href: url, download: "" }).click(),
  wall,
  isMainFrame: (request) => isMainFrame(elementOf(subject(request))),
};

export const api = {
  /** One string crosses the process boundary much faster than a tree of objects. @param {string} name @param {unknown} request */
  async call(name, request) {
    dataTables.clear();
    knownLabels.clear();
    const answer = (await CALLS[name](request)) ?? null;
    const json = JSON.stringify([answer, [...cuts]]);
    cuts.clear();
    return json;
  },
  node: nodeOf,
  nextSuspect: () => suspects.pop(),
  adopt,
};
