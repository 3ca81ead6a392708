// Passing over the rows of a long table or list that cannot hold the text that is sought.

import { shadowOf } from "./dom.js";
import { generated } from "./names.js";

/** These say nothing but the text in them. */
const WORDY = new Set("tr td th li div p span a button b i u em strong code small".split(" "));
/** Their names take in the text that CSS adds. */
const TAKES_ADDED_TEXT = new Set(["a", "button", "th"]);
const SILENT_ATTRIBUTE = /^(class|style|href|type|scope|(col|row)span|v?align|width|on.*|data-.*)$/;

/** Those characters of some text that white space, case and punctuation leave alone. @param {string} text */
export function lettersOf(text) {
  return text.toLowerCase().match(/[a-z0-9]|\p{Lo}/gu) ?? [];
}

/** False only if it is certain that no line of this row has the letters. @param {Element} row @param {string[]} letters */
export function mayHold(row, letters) {
  // Something hidden may come between them.
  const text = (row.textContent ?? "").toLowerCase();
  let after = 0;
  const isNext = (/** @type {string} */ letter) => {
    after = text.indexOf(letter, after) + 1;
    return after > 0;
  };
  // In capitals, these letters turn into plain ones.
  return (
    letters.every(isNext) || /[ßıſ\ufb00-\ufb06]/.test(text) || !saysOnlyItsText(row, false, 0)
  );
}

/** @param {Element} element @param {boolean} isInName @param {number} depth @returns {boolean} */
function saysOnlyItsText(element, isInName, depth) {
  const tag = element.localName;
  if (!WORDY.has(tag) || depth > 16 || shadowOf(element)) return false;
  const isSilent = (/** @type {string} */ name) =>
    SILENT_ATTRIBUTE.test(name) || (name === "id" && tag !== "button");
  if (element.hasAttributes() && !element.getAttributeNames().every(isSilent)) return false;
  // What has no words is named after its markup.
  if (tag !== "td" && depth > 0 && !element.textContent?.trim()) return false;
  isInName ||= TAKES_ADDED_TEXT.has(tag);
  if (isInName && (generated(element, "::before") || generated(element, "::after"))) return false;
  for (let part = element.firstElementChild; part; part = part.nextElementSibling) {
    if (!saysOnlyItsText(part, isInName, depth + 1)) return false;
  }
  return true;
}
