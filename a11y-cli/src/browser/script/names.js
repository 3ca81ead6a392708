// Accessible names, by the W3C's rules as Chromium applies them.

import {
  childrenOf,
  descend,
  isInline,
  isRendered,
  labelsOf,
  NEVER_SHOWN,
  referredTo,
  tidy,
} from "./dom.js";
import { COLLECTIONS, FIELDS, NAMED_BY_CONTENT, roleOf } from "./roles.js";
import { isSecret, MASK } from "./secrets.js";
import { fieldValue } from "./states.js";

/**
 * @typedef {object} Trail
 * @property {Element} subject the element being named
 * @property {Set<Element>} seen
 * @property {boolean} isReferred whether aria-labelledby led here, and so is not followed again
 * @property {boolean} takesHidden whether it led to something hidden, whose hidden parts then count
 */

const DEFAULT_LABELS = new Map([
  ["submit", "Submit"],
  ["reset", "Reset"],
]);
/** The child that names each kind of element. */
const CAPTIONS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["svg", "title"],
]);

/**
 * @param {Element} element @param {string} role
 * @returns {{name: string, isContent: boolean}} and whether the name is the text in it
 */
export function nameOf(element, role) {
  const trail = {
    subject: element,
    seen: new Set([element]),
    isReferred: false,
    takesHidden: false,
  };
  const given = tidy(givenName(element, trail));
  if (given) return { name: given, isContent: false };
  const content = NAMED_BY_CONTENT.has(role) ? tidy(contentOf(element, trail)) : "";
  if (content) return { name: content, isContent: true };
  const hints = FIELDS.has(role) ? ["title", "placeholder", "aria-placeholder"] : ["title"];
  const hint = hints.map((name) => tidy(element.getAttribute(name) ?? "")).find(Boolean);
  return { name: hint ?? "", isContent: false };
}

/** What the author has called it, with ARIA or with HTML. @param {Element} element @param {Trail} trail */
function givenName(element, trail) {
  return referredName(element, trail) || ownLabel(element) || nativeName(element, trail);
}

/** @param {Element} element */
function ownLabel(element) {
  return element.getAttribute("aria-label")?.trim() ?? "";
}

/** @param {Element} element @param {Trail} trail */
function referredName(element, trail) {
  if (trail.isReferred) return "";
  const parts = referredTo(element, "aria-labelledby").map((label) => {
    const takesHidden = !isRendered(label) || label.closest("[aria-hidden=true]") !== null;
    return textOf(label, { ...trail, seen: new Set(), isReferred: true, takesHidden });
  });
  return parts.join(" ").trim();
}

/** @param {Element} element @param {Trail} trail @returns {string} */
function nativeName(element, trail) {
  const tag = element.localName;
  if (tag === "a" || tag === "span" || tag === "div") return "";
  const labels = labelsOf(element).filter((label) => !trail.seen.has(label));
  const labelled = labels.map((label) => textOf(label, trail)).join(" ");
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) return buttonLabel(element);
  if (tag === "img" || tag === "area") return element.getAttribute("alt") ?? "";
  if (tag === "option" || tag === "optgroup")
    return /** @type {HTMLOptionElement} */ (element).label;
  const captionTag = CAPTIONS.get(tag);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  if (!caption) return "";
  return tag === "svg" ? (caption.textContent ?? "") : textOf(caption, trail);
}

/** @param {HTMLInputElement} input */
function buttonLabel(input) {
  const value = input.getAttribute("value");
  if (input.type === "image") return input.alt || value || input.title || "Submit";
  if (input.type === "file")
    return input.title || (input.multiple ? "Choose Files" : "Choose File");
  const isButton = input.type === "button" || DEFAULT_LABELS.has(input.type);
  return isButton ? (value ?? DEFAULT_LABELS.get(input.type) ?? "") : "";
}

/** What an element adds to another's name. @param {Element} element @param {Trail} trail @returns {string} */
function textOf(element, trail) {
  if (trail.seen.has(element) || NEVER_SHOWN.has(element.localName)) return "";
  trail.seen.add(element);
  const style = getComputedStyle(element);
  const isHidden = style.display === "none" || element.getAttribute("aria-hidden") === "true";
  if (isHidden && !trail.takesHidden) return "";
  if (element.localName === "br") return " ";
  const role = roleOf(element);
  const text = embeddedValue(element, role, trail) || givenPart(element, role, trail);
  if (text) return ` ${text} `;
  const isOpaque = FIELDS.has(role) || (!trail.isReferred && hidesContent(role));
  const content = isOpaque ? "" : contentOf(element, trail, style);
  const joins = isInline(style.display) && style.display !== "contents";
  if (content.trim()) return joins ? content : ` ${content} `;
  const takesTitle = trail.isReferred || role !== "";
  const title =
    takesTitle && (element.getAttribute("title") ?? element.getAttribute("placeholder"));
  return title ? ` ${title} ` : isInline(style.display) ? content : " ";
}

/** @param {Element} element @param {string} role @param {Trail} trail */
function givenPart(element, role, trail) {
  return element.localName === "img" && !role ? "" : givenName(element, trail);
}

/** What an item opens up to show is not part of its name. @param {string} role */
function hidesContent(role) {
  return (COLLECTIONS.has(role) && role !== "list") || role === "menu" || role === "dialog";
}

/** A control inside a label stands for its value. @param {Element} element @param {string} role @param {Trail} trail */
function embeddedValue(element, role, trail) {
  if (element === trail.subject || !(FIELDS.has(role) || element.localName === "select")) return "";
  const value = element.getAttribute("aria-valuetext") ?? fieldValue(element, role) ?? "";
  return value && isSecret(element) ? MASK : value;
}

/** @param {Element} element @param {Trail} trail */
function contentOf(element, trail, style = getComputedStyle(element)) {
  const showsText =
    style.visibility === "visible" || trail.takesHidden || !isRendered(trail.subject);
  let text = generated(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += showsText ? transformed(child.data, style) : "";
    else if (child instanceof Element && !isBranchOf(element, child))
      text += descend(() => textOf(child, trail)) ?? "";
  }
  return text + generated(element, "::after");
}

/** @param {string} text @param {CSSStyleDeclaration} style */
function transformed(text, style) {
  const transform = style.textTransform;
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  if (transform !== "capitalize") return text;
  return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
}

/** The items under a tree item. @param {Element} item @param {Element} child */
function isBranchOf(item, child) {
  return child.getAttribute("role") === "group" && item.getAttribute("role") === "treeitem";
}

/** Text that CSS adds. @param {Element} element @param {string} pseudo */
export function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none") return "";
  /** @type {string[]} */
  const tokens = content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  // After a slash comes the text that stands in for the rest.
  const alternative = tokens.indexOf("/");
  const strings = tokens.slice(alternative + 1).filter((token) => token.startsWith('"'));
  const text = strings.map((token) => unescapeCss(token.slice(1, -1))).join("");
  return isInline(style.display) && alternative < 0 ? text : ` ${text} `;
}

/** @param {string} text */
function unescapeCss(text) {
  return text.replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/g, (_, code, character) =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : character,
  );
}

/** What its markup says of something that has no name, such as an icon. @param {Element} element */
export function hintOf(element) {
  const icon = element.querySelector("use, img, svg, i") ?? element;
  const source =
    icon.getAttribute("href") ?? icon.getAttribute("xlink:href") ?? icon.getAttribute("src");
  const file = source?.startsWith("data:") ? "" : source?.match(/([^/#?]+)(?:\?.*)?$/)?.[1];
  const attributes = ["title", "data-testid", "name", "id", "class"];
  const own = attributes.map((name) => element.getAttribute(name));
  return tidy([own[0], file, icon.getAttribute("class"), ...own].find(Boolean) ?? "").slice(0, 60);
}
