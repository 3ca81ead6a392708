// The DOM as it is rendered: through shadow roots and slots.

/** Closed shadow roots, which only the browser can tell us of. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** The HTML parser stops nesting at 512, but scripts can go on. */
export const DEEPEST_ELEMENT = 600;
const LONGEST_RUN = 4_000_000;
const FORM = HTMLFormElement.prototype;
let depth = 0;
/** What the limits have left out since the daemon last heard. @type {Set<string>} */
export const cuts = new Set();

export const NEVER_SHOWN = new Set(
  "script style template noscript head title meta link datalist noembed noframes rp".split(" "),
);

/** @param {Element} element */
export function shadowOf(element) {
  const open = element.shadowRoot;
  return open && open instanceof ShadowRoot ? open : closedRoots.get(element);
}

/**
 * A form's fields become its properties, so `<input name=firstChild>` hides the DOM's own. Such a form
 * is stepped over, and what is in it counts as its parent's.
 * @param {Node} node @returns {boolean}
 */
function isClobbered(node) {
  if (Object.getPrototypeOf(node) !== FORM) return false;
  const hides = (/** @type {string | null} */ name) =>
    name && name !== "id" && name in Element.prototype;
  /** @type {Element[]} */
  const fields = [...Reflect.get(FORM, "elements", node)];
  return fields.some((field) => hides(field.id) || hides(field.getAttribute("name")));
}

/** The DOM's own, whatever a form hides. @param {string} way */
const wayOfNode = (way) =>
  /** @type {(this: Node) => Node | null} */ (
    Object.getOwnPropertyDescriptor(Node.prototype, way)?.get
  );
const [firstChildOf, nextSiblingOf, parentNodeOf] = ["firstChild", "nextSibling", "parentNode"].map(
  wayOfNode,
);

/** @param {Element} element @returns {Node[]} */
export function childrenOf(element) {
  const assigned =
    element.localName === "slot" && element instanceof HTMLSlotElement
      ? element.assignedNodes()
      : [];
  return assigned.length ? assigned : addChildren(shadowOf(element) ?? element, []);
}

/** @param {Node} holder @param {Node[]} children */
function addChildren(holder, children) {
  for (let child = firstChildOf.call(holder); child; child = nextSiblingOf.call(child)) {
    if (!isClobbered(child)) children.push(child);
    else if (Element.prototype.checkVisibility.call(child)) addChildren(child, children);
  }
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = parentNodeOf.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  if (isClobbered(parent)) return parentOf(parent);
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The node, if it is an element, and all that hold it. @param {Node | null} node */
export function lineageOf(node) {
  const lineage = [];
  for (let at = node; at; at = parentOf(at))
    if (at instanceof Element && !isClobbered(at)) lineage.push(at);
  return lineage;
}

/** @param {Node} node */
export function elementOf(node) {
  return lineageOf(node)[0] ?? document.documentElement;
}

export function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) {
    element = shadowOf(element)?.activeElement ?? null;
  }
  return element;
}

/** What the pointer would hit. @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || !lineageOf(inner).includes(element ?? inner)) return element;
    element = inner;
  }
}

/** The elements that an attribute lists by id. @param {Element} element @param {string} attribute */
export function referredTo(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/**
 * By root and control, until the next call. The DOM's `labels` searches the whole page for each control.
 * @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>}
 */
export const knownLabels = new Map();

/** A document keeps its list until it changes. @param {Document | ShadowRoot} root */
function labelsIn(root) {
  return root instanceof Document
    ? root.getElementsByTagName("label")
    : root.querySelectorAll("label");
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let byControl = knownLabels.get(root);
  if (!byControl) {
    byControl = new Map();
    for (const label of labelsIn(root)) {
      byControl.set(label.control, [...(byControl.get(label.control) ?? []), label]);
    }
    knownLabels.set(root, byControl);
  }
  return byControl.get(element) ?? [];
}

/** @param {Element} element */
export function isRendered(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether it continues the line that it is on. @param {string} display */
export function isInline(display) {
  return display === "inline" || display === "contents" || display.startsWith("ruby");
}

/** @param {Element} element @returns {element is HTMLIFrameElement} */
export function isFrame(element) {
  return element.localName === "iframe" || element.localName === "frame";
}

/** The children that it has and does not draw. @param {Element} element @param {Node} child */
export function isFoldedAway(element, child) {
  const isClosed = element instanceof HTMLDetailsElement && !element.open;
  return isClosed && !(child instanceof Element && child.localName === "summary");
}

/** Text and boxless elements are measured by what they draw. @param {Node} node */
export function measurable(node) {
  if (node instanceof Element && node.getClientRects().length) return node;
  const range = document.createRange();
  range.selectNodeContents(node);
  return range;
}

/** @param {string} text */
export function tidy(text) {
  return clipped(text).replace(/\s+/g, " ").trim();
}

/** @param {string} text */
export function clipped(text) {
  if (text.length <= LONGEST_RUN) return text;
  cuts.add(`a text of over ${LONGEST_RUN} characters was cut`);
  return `${text.slice(0, LONGEST_RUN)}…`;
}

/**
 * Goes one level down the page, unless the stack would not bear it.
 * @template T @param {() => T} work @returns {T | undefined}
 */
export function descend(work) {
  if (depth >= DEEPEST_ELEMENT)
    return void cuts.add(`what is nested over ${DEEPEST_ELEMENT} deep was not read`);
  depth++;
  try {
    return work();
  } finally {
    depth--;
  }
}
