// An element's role, in the words of the tree model. Structure that says nothing has none.

import { parentOf } from "./dom.js";

/** @param {string} table entries of `role:word,word`, or of `role` for the word that is itself */
function byWord(table) {
  const entries = table.trim().split(/\s+/);
  return new Map(
    entries.flatMap((entry) => {
      const [role, words = role] = entry.split(":");
      return words.split(",").map((word) => [word, role]);
    }),
  );
}

const ARIA_ROLES = byWord(`
  alert alertdialog button cell:cell,gridcell checkbox columnheader combobox dialog heading
  group:group,radiogroup,region,navigation,form,search,complementary,figure,article,application
  img:img,image link:link,doc-noteref,doc-backlink,doc-biblioref,doc-glossref list:list,directory
  listbox listitem menu menubar menuitem menuitemcheckbox menuitemradio meter option progressbar
  radio row rowheader scrollbar separator slider spinbutton status:status,log,timer switch tab
  table:table,grid,treegrid tablist tabpanel textbox:textbox,searchbox toolbar tooltip tree treeitem
  :none,presentation,generic,rowgroup,banner,contentinfo,main,document,paragraph,note
`);

const TAG_ROLES = byWord(`
  button:button,summary dialog group:fieldset,nav,form,search,section,aside,optgroup
  heading:h1,h2,h3,h4,h5,h6 img:img,svg,canvas,video,audio list:ul,ol,menu listitem:li meter option
  progressbar:progress status:output textbox:textarea document:iframe,frame
`);

const INPUT_ROLES = byWord(`
  button:button,submit,reset,image,file checkbox radio slider:range spinbutton:number
`);

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

export const FIELDS = setOf("textbox combobox slider spinbutton");
export const TOGGLES = setOf("checkbox radio switch menuitemcheckbox menuitemradio");
export const NAMED_BY_CONTENT = new Set([
  ...TOGGLES,
  ...setOf("button link menuitem option tab treeitem"),
]);
export const CELLS = setOf("cell columnheader rowheader");
export const ROWS = setOf("row listitem option treeitem");
export const COLLECTIONS = setOf("list listbox table tree");

/** @param {string} role */
export function isControl(role) {
  return FIELDS.has(role) || NAMED_BY_CONTENT.has(role);
}

/** @param {Element} element @returns {string} empty for none */
export function roleOf(element) {
  const words = element.getAttribute("role")?.toLowerCase().split(/\s+/);
  const given = words?.map((word) => ARIA_ROLES.get(word)).find((role) => role !== undefined);
  if (given) return given;
  const native = nativeRole(element);
  // What a person can operate keeps its role, whatever the page says.
  return given === "" && !isControl(native) ? "" : native;
}

/** @param {Element} element */
export function isEditingHost(element) {
  const isBody = element.localName === "body";
  if (!isBody && !element.hasAttribute("contenteditable")) return false;
  const parent = isBody ? null : element.parentElement;
  return element instanceof HTMLElement && element.isContentEditable && !parent?.isContentEditable;
}

/** @param {Element} element @returns {string} */
function nativeRole(element) {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
    case "input": {
      const input = /** @type {HTMLInputElement} */ (element);
      return INPUT_ROLES.get(input.type) ?? (input.list ? "combobox" : "textbox");
    }
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.size > 1 || (select.multiple && select.size !== 1) ? "listbox" : "combobox";
    }
    case "table":
      return isLayoutTable(/** @type {HTMLTableElement} */ (element)) ? "" : "table";
    case "tr":
      return isInTable(element) ? "row" : "";
    case "td":
      return isInTable(element) ? "cell" : "";
    case "th":
      if (!isInTable(element)) return "";
      return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
    case "li":
      return roleOf(parentOf(element) ?? document.documentElement) === "list" ? "listitem" : "";
    default:
      return isEditingHost(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
  }
}

/** Every cell asks, so the answer is kept until the next reading. @type {Map<Element, boolean>} */
export const dataTables = new Map();

/** @param {Element} part */
function isInTable(part) {
  const table = part.closest("table");
  if (!table) return false;
  if (!dataTables.has(table)) dataTables.set(table, roleOf(table) === "table");
  return dataTables.get(table);
}

/** One that has no headers, and holds other tables or a single cell. @param {HTMLTableElement} table */
function isLayoutTable(table) {
  const first = table.rows[0];
  if (table.caption || table.tHead || first?.cells[0]?.localName === "th") return false;
  const isOneCell = first?.cells.length === 1 && !table.rows[1];
  return isOneCell || table.getElementsByTagName("table")[0] !== undefined;
}
