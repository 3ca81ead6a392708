// A page as Markdown to read, and as HTML with its passwords masked.

import {
  childrenOf,
  clipped,
  DEEPEST_ELEMENT,
  descend,
  isFoldedAway,
  isFrame,
  isInline,
  NEVER_SHOWN,
  shadowOf,
  tidy,
} from "./dom.js";
import { nameOf } from "./names.js";
import { allRoots, numberOf } from "./registry.js";
import { CELLS, FIELDS, roleOf, TOGGLES } from "./roles.js";
import { asItIs, isSecret, MASK } from "./secrets.js";
import { fieldValue, statesOf } from "./states.js";

/** Round a frame's number. It is taken out of the page's own text. */
const FRAME_MARK = "\u0000";
/** Indentation and code's own white space, until the rest has been tidied. */
const [KEPT_SPACE, KEPT_BREAK] = ["\u0001", "\u0002"];
const EMPHASIS = new Map([
  ["b", "**"],
  ["strong", "**"],
  ["i", "*"],
  ["em", "*"],
  ["code", "`"],
  ["del", "~~"],
  ["s", "~~"],
]);

/** @param {string} text */
const block = (text) => `\n\n${text}\n\n`;
/** @param {string} text */
const squeeze = (text) =>
  text
    .replace(/ *\n */g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/ {2,}/g, " ")
    .trim();
/** @param {string} text */
const withoutMarks = (text) =>
  [FRAME_MARK, KEPT_SPACE, KEPT_BREAK].reduce((rest, mark) => rest.replaceAll(mark, ""), text);

/** Keeps the spaces round some text outside its marks. @param {string} text @param {(core: string) => string} mark */
function marked(text, mark) {
  const core = tidy(text);
  return core ? `${/^\s/.test(text) ? " " : ""}${mark(core)}${/\s$/.test(text) ? " " : ""}` : text;
}

/** @param {Element} element */
function innerMarkdown(element) {
  const isVisible = getComputedStyle(element).visibility === "visible";
  const children = childrenOf(element).filter((child) => !isFoldedAway(element, child));
  return children
    .map((child) => (isVisible || child instanceof Element ? descend(() => markdownOf(child)) : ""))
    .join("");
}

/** @param {Node} node @returns {string} */
function markdownOf(node) {
  if (node instanceof Text) return withoutMarks(clipped(node.data)).replace(/\s+/g, " ");
  if (!(node instanceof Element) || NEVER_SHOWN.has(node.localName)) return "";
  const style = getComputedStyle(node);
  if (style.display === "none") return "";
  const [tag, role] = [node.localName, roleOf(node)];
  if (tag === "br") return "\n";
  if (tag === "hr") return block("---");
  if (isFrame(node)) return block(`${FRAME_MARK}${numberOf(node)}${FRAME_MARK}`);
  if (tag === "pre" && node instanceof HTMLElement)
    return block(fenced(withoutMarks(node.innerText)));
  if (role === "table") return block(tableOf(node));
  if (role === "list") return block(listOf(node));
  if (role === "img") return marked(withoutMarks(nameOf(node, role).name), (name) => `![${name}]`);
  if (tag === "input" || tag === "select" || tag === "textarea")
    return ` ${withoutMarks(controlOf(node, role))} `;
  const text = innerMarkdown(node);
  if (role === "heading") {
    const level = Number(node.getAttribute("aria-level") ?? tag[1]) || 2;
    return block(
      marked(text, (title) => `${"#".repeat(Math.min(Math.max(level, 1), 6))} ${title}`),
    );
  }
  if (tag === "blockquote") return block(squeeze(text).replace(/^/gm, "> "));
  let inline = text;
  const emphasis = EMPHASIS.get(tag);
  if (emphasis) inline = marked(text, (core) => `${emphasis}${core}${emphasis}`);
  if (node instanceof HTMLAnchorElement && /^(https?|file|mailto|tel):/.test(node.href)) {
    const address = node.href.replaceAll("(", "%28").replaceAll(")", "%29");
    inline = marked(text, (core) => `[${core}](${address})`);
  }
  if (isInline(style.display)) return inline;
  return style.display.startsWith("inline") ? ` ${inline} ` : block(inline);
}

/** @param {string} code */
function fenced(code) {
  const runs = code.match(/`{3,}/g) ?? [];
  const fence = "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}\n${code.trimEnd().replaceAll(" ", KEPT_SPACE).replaceAll("\n", KEPT_BREAK)}\n${fence}`;
}

/** @param {Element} control @param {string} role */
function controlOf(control, role) {
  if (TOGGLES.has(role)) return statesOf(control, role).includes("checked") ? "[x]" : "[ ]";
  if (!FIELDS.has(role) && role !== "listbox") return nameOf(control, role).name;
  const value = fieldValue(control, role);
  return `[${value && isSecret(control) ? MASK : value}]`;
}

/** @param {Element} list */
function listOf(list) {
  let number = list instanceof HTMLOListElement ? list.start : 0;
  const items = childrenOf(list).map((item) => squeeze(markdownOf(item)).replace(/\n+/g, "\n"));
  const lines = items.filter(Boolean).map((item) => {
    const bullet = list instanceof HTMLOListElement ? `${number++}. ` : "- ";
    return bullet + item.replaceAll("\n", `\n${KEPT_SPACE.repeat(bullet.length)}`);
  });
  return lines.join("\n");
}

/** The nearest rendered parts of some kind. @param {Element} holder @param {(role: string) => boolean} isWanted @returns {Element[]} */
function partsOf(holder, isWanted) {
  return childrenOf(holder).flatMap((child) => {
    if (!(child instanceof Element) || getComputedStyle(child).display === "none") return [];
    return isWanted(roleOf(child)) ? [child] : partsOf(child, isWanted);
  });
}

/** @param {Element} table */
function tableOf(table) {
  const rows = partsOf(table, (role) => role === "row").map((row) =>
    partsOf(row, (role) => CELLS.has(role)).flatMap((cell) => {
      const span = cell instanceof HTMLTableCellElement ? cell.colSpan : 1;
      return [tidy(innerMarkdown(cell)).replaceAll("|", "\\|"), ...Array(span - 1).fill("")];
    }),
  );
  const width = rows.reduce((most, cells) => Math.max(most, cells.length), 0);
  if (!width) return innerMarkdown(table);
  rows[0].push(...Array(width - rows[0].length).fill(""));
  rows.splice(1, 0, Array(width).fill("---"));
  const caption =
    table instanceof HTMLTableElement && table.caption ? block(innerMarkdown(table.caption)) : "";
  return caption + rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Text, with the numbers of frames between. @param {Node} node @param {(text: string) => string} mask */
export function markdown(node, mask) {
  const text = squeeze(markdownOf(node)).replaceAll(KEPT_SPACE, " ").replaceAll(KEPT_BREAK, "\n");
  return text.split(FRAME_MARK).map((piece, place) => (place % 2 ? Number(piece) : mask(piece)));
}

/**
 * A copy in a document with no window, where nothing loads or runs, and shadow roots are templates.
 * @param {Node} node @param {Document} inert @param {(text: string) => string} mask @returns {Node}
 */
function maskedCopy(node, inert, mask) {
  const copy = inert.importNode(node, false);
  if (copy instanceof CharacterData) copy.data = mask(copy.data);
  if (!(node instanceof Element && copy instanceof Element)) return copy;
  for (const { name, value } of [...copy.attributes]) {
    const masked = mask(value);
    if (masked === value) continue;
    // Under Trusted Types some attributes take no plain text.
    if (/^(on.*|srcdoc|src|data|codebase|href)$/.test(name) && node.localName !== "a")
      copy.removeAttribute(name);
    else copy.setAttribute(name, masked);
  }
  if (isSecret(node) && node.getAttribute("value")) copy.setAttribute("value", MASK);
  /** @param {Node} from @param {Node} to */
  const copyChildren = (from, to) => {
    for (const child of from.childNodes)
      descend(() => to.appendChild(maskedCopy(child, inert, mask)));
  };
  const shadow = shadowOf(node);
  if (shadow) {
    const template = copy.appendChild(inert.createElement("template"));
    template.setAttribute("shadowrootmode", shadow.mode);
    copyChildren(shadow, template.content);
  }
  if (node instanceof HTMLTemplateElement && copy instanceof HTMLTemplateElement)
    copyChildren(node.content, copy.content);
  copyChildren(node, copy);
  return copy;
}

/** @param {Element} element @param {(text: string) => string} mask */
export function html(element, mask) {
  // The browser writes it far faster, where there is nothing to mask or to add.
  const unusual = `template, ${"*>".repeat(DEEPEST_ELEMENT)}*`;
  if (mask === asItIs && allRoots().length === 1 && !document.querySelector(unusual))
    return element.outerHTML;
  return /** @type {Element} */ (
    maskedCopy(element, document.implementation.createHTMLDocument(""), mask)
  ).outerHTML;
}
