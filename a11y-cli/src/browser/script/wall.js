// Whether a page is blocked: it has a gate, and that gate is what the page is for or lies over it.

import { childrenOf, descend, elementAt, focusedElement, lineageOf, NEVER_SHOWN } from "./dom.js";
import {
  captchas,
  credentialFields,
  formOf,
  holdersOf,
  isLoginAddress,
  isShown,
  knownLineages,
  PUZZLE_FRAME,
  providerLinks,
  selectIn,
} from "./gates.js";
import { isFixed } from "./look.js";
import { watchedRoots } from "./settle.js";

/** @typedef {import("./gates.js").Gate} Gate */

/** What bot filters put in their interstitials, whatever the language. */
const INTERSTITIAL_IDS = [
  "challenge-running",
  "challenge-stage",
  "challenge-error-text",
  "cf-challenge-running",
  "cf-please-wait",
  "px-captcha",
  "sec-if-cpt-container",
  "anubis_challenge",
  "ddg-captcha",
];
const INTERSTITIAL_FRAME = /_Incapsula_Resource|captcha-delivery\.com\/interstitial/;
const INTERSTITIAL_TITLE =
  /^(just a moment|attention required|checking your browser|pardon our interruption|(are you|verify(ing)? (that )?you are) (a )?(human|robot)|(robot|bot) check|ddos-guard)/i;

/** What surrounds a page's content. */
const MARGIN =
  "header, nav, aside, footer, [role=banner], [role=navigation], [role=complementary], [role=contentinfo]";
const MARGIN_NAME =
  /(^|[\s_-])(header|nav|navbar|topbar|menu|sidebar|footer|cookies?|consent)(\s|$)/i;
const CONTENT = "article, main, [role=main]";
/** Bytes of text that a page may have besides its gate, so that a Chinese character counts for three letters. */
const ROOM = { besideMargin: 40, usual: 500, forGate: 1500 };
const TWO_BYTES_OR_MORE = /[\u0080-\uffff]/g;
const THREE_BYTES = /[\u0800-\uffff]/g;

/** @param {string} text */
function bytesOf(text) {
  return (
    text.length +
    (text.match(TWO_BYTES_OR_MORE)?.length ?? 0) +
    (text.match(THREE_BYTES)?.length ?? 0)
  );
}

/** @param {Element} element */
function isMargin(element) {
  if (
    element instanceof HTMLFormElement ||
    element === document.body ||
    !element.parentNode?.parentNode
  )
    return false;
  return (
    element.matches(MARGIN) || MARGIN_NAME.test(`${element.getAttribute("class")} ${element.id}`)
  );
}

/**
 * Whether the text outside the form and the margins fits. Reading stops when it does not.
 * @param {Element | null} form @param {number} room @param {Element[]} holders those of the form
 */
function hasLittleElse(form, room, holders = []) {
  /** Content that is marked as such, and stands apart from the gate, weighs more than a login page's small print. */
  const CONTENT_WEIGHT = 4;
  /** @param {Node} node @param {number} weight @returns {boolean} */
  const fits = (node, weight) => {
    if (node instanceof Text) room -= weight * bytesOf(node.data.trim().slice(0, ROOM.forGate + 1));
    if (!(node instanceof Element) || node === form) return room >= 0;
    const isApart = !holders.includes(node);
    if (
      isApart &&
      (NEVER_SHOWN.has(node.localName) || node.localName === "select" || isMargin(node))
    )
      return true;
    if (isApart && !node.checkVisibility() && getComputedStyle(node).display !== "contents")
      return true;
    const inner = isApart && node.matches(CONTENT) ? CONTENT_WEIGHT : weight;
    return childrenOf(node).every((child) => descend(() => fits(child, inner)));
  };
  return !document.body || fits(document.body, 1);
}

/** Whether it is in a layer that keeps the pointer from the page. @param {Element} element */
function liesOverPage(element) {
  const holders = [element, ...holdersOf(element)];
  if (holders.some((holder) => holder.matches(":modal, [aria-modal=true]"))) return true;
  const layer = holders.find(isFixed);
  if (!layer || holders.some(isMargin)) return false;
  const hitAt = (/** @type {number} */ part) =>
    lineageOf(elementAt(innerWidth * part, innerHeight / 2));
  // An app's whole shell may be fixed, and then nothing lies under it.
  const isOverSomething = document
    .elementsFromPoint(innerWidth / 2, innerHeight / 2)
    .some((under) => !holders.includes(under) && !lineageOf(under).includes(layer));
  return isOverSomething && hitAt(0.5).includes(layer) && hitAt(0.02).some(isFixed);
}

function wasRefused() {
  const [entry] = performance.getEntriesByType("navigation");
  return [401, 403, 429, 503].includes(Reflect.get(entry ?? {}, "responseStatus"));
}

/** Whether the page is there for the sake of this element's form. @param {Element} element */
function isAllThereIs(element) {
  const [near, holders] = [formOf(element), holdersOf(element)];
  const form = near && near !== document.body && hasOnlyForm(near) ? near : element;
  const fits = (/** @type {number} */ room) => hasLittleElse(form, room, holders);
  if (holders.some(isMargin)) return isLoginAddress() || fits(ROOM.besideMargin);
  const saysSo = () => isLoginAddress() || selectIn(form, "h1").length > 0 || wasRefused();
  return fits(ROOM.usual) || (saysSo() && fits(ROOM.forGate));
}

/** @param {Gate} gate */
function blocks({ element, challenge }) {
  if (isAllThereIs(element) || liesOverPage(element)) return true;
  if (challenge !== "captcha") return false;
  if (element instanceof HTMLIFrameElement && PUZZLE_FRAME.test(element.src)) return true;
  // A comment form's CAPTCHA is in the way only of one who has begun to comment.
  const form = formOf(element);
  return form instanceof HTMLFormElement && lineageOf(focusedElement()).includes(form);
}

/** The nearest box with a button may be the whole page's. @param {Element} holder */
function hasOnlyForm(holder) {
  return holder instanceof HTMLFormElement || (holder.textContent ?? "").length < ROOM.usual;
}

/** @param {HTMLIFrameElement[]} frames */
function isInterstitial(frames) {
  const isMarked =
    INTERSTITIAL_IDS.some((id) => document.getElementById(id)) ||
    frames.some((frame) => INTERSTITIAL_FRAME.test(frame.src) && isShown(frame, 100)) ||
    document.getElementById("challenge-form")?.getAttribute("action")?.includes("__cf_chl") ||
    (INTERSTITIAL_TITLE.test(document.title) && !document.querySelector("article"));
  return isMarked && hasLittleElse(null, ROOM.forGate);
}

/** @template {"input" | "iframe"} T @param {T} tag */
function everywhere(tag) {
  // The document keeps this list until it changes, so a long page is not searched again.
  const found = [...document.getElementsByTagName(tag)];
  for (const root of watchedRoots)
    if (root instanceof ShadowRoot) found.push(...root.querySelectorAll(tag));
  return found;
}

/** In the order of how hard they are to pass. @returns {import("./gates.js").Challenge | null} */
export function wall() {
  const [frames, inputs] = [everywhere("iframe"), everywhere("input")];
  try {
    if (isInterstitial(frames)) return "bot_check";
    const gate =
      captchas(frames, inputs).find(blocks) ??
      credentialFields(inputs).find(blocks) ??
      providerLinks().find(blocks);
    return gate?.challenge ?? null;
  } catch {
    // It is only advice, so a page too deep or too odd for it must still be read.
    return null;
  } finally {
    knownLineages.clear();
  }
}

/** Whether a wall inside this frame is a wall for the page. @param {Element} frame */
export function isMainFrame(frame) {
  const isMain = isShown(frame, 100) && blocks({ element: frame, challenge: "login" });
  knownLineages.clear();
  return isMain;
}
