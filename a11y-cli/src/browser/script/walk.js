// One pass over the rendered page, which gives the elements and runs of text that mean something.

import { columnOf, plainCell } from "./cells.js";
import { seenPart, topContext, within } from "./context.js";
import { descend, isFoldedAway, isFrame, isRendered, NEVER_SHOWN, shadowOf, tidy } from "./dom.js";
import { Extent, isEmpty, isIndivisible, NOWHERE, overlap, viewportBox } from "./extent.js";
import { describe, invitesClicks, placeOfRow } from "./items.js";
import { boxOf, Look } from "./look.js";
import { singledOut, suspect } from "./registry.js";
import { CELLS, COLLECTIONS, FIELDS, isControl, ROWS, roleOf } from "./roles.js";
import { watchShadow } from "./settle.js";
import { lettersOf, mayHold } from "./sought.js";
import { openListOf, standInFor, takesKeys } from "./states.js";
import { TextRun } from "./text.js";

/** @typedef {import("./extent.js").Box} Box */
/** @typedef {import("./items.js").Item} Item */
/** @typedef {import("./context.js").Context} Context */

/** Bytes of a line besides its name: the ref, the role and the indentation. */
const LINE_OVERHEAD = 18;
const CELL_OVERHEAD = " | ".length;
/** More than this many controls inside an element with a listener mean that it listens for them. */
const MOST_CONTROLS_IN_A_CARD = 3;
const PRUNED_WHEN_UNNAMED = ["img", "group", "listitem", "status", "alert", "tabpanel"];

export class Walk {
  controls = 0;
  /** Elements that are read somewhere other than in their place. @type {Set<Element>} */
  moved = new Set();
  /** @type {{element: HTMLIFrameElement, isWhole: boolean}[]} */
  frames = [];

  /** @param {import("./extent.js").Request} request @param {boolean} isWhole */
  constructor(request, isWhole) {
    this.extent = new Extent(request, isWhole);
    /** @type {Item} */
    this.root = {
      node: document,
      role: "document",
      name: tidy(document.title),
      states: [],
      box: viewportBox(),
      children: [],
    };
    const context = topContext(this.root, this.extent, request.hidden);
    this.text = new TextRun(this.extent);
    this.sought = lettersOf(request.sought);
    if (document.documentElement) this.visit(document.documentElement, context);
    this.text.end(context);
  }

  /** @param {Element} element @param {Context} outer */
  visit(element, outer, isHidden = outer.isHidden) {
    const tag = element.localName;
    if (NEVER_SHOWN.has(tag) || this.moved.has(element) || this.extent.overflows()) return;
    if (tag === "br") return this.text.end(outer);
    if (this.sought.length && this.passesOver(element, outer)) return;
    const look = new Look(element);
    if (tag === "td" && !isHidden && this.readPlainCell(look, outer)) return;
    if (this.isMereStroke(look, outer, isHidden)) return;
    if (isHidden ? !outer.takesHidden : this.isOutOfReach(look, outer)) return;
    if (tag === "input" && (standInFor(element) || element.getAttribute("type") === "hidden"))
      return;
    if (isHidden || look.display === "none" || look.isCollapsed) {
      if (!outer.takesHidden) return;
      // A row's text is its identity, which must not depend on whether hidden parts are read.
      if (!outer.isHidden && outer.afterRow) return void outer.afterRow.push(element);
      isHidden = true;
    }

    const context = isHidden ? { ...outer, isHidden } : within(outer, look, this.extent);
    context.isOnWay &&= element !== this.extent.target;
    context.keepsLines ||= tag === "pre";
    if (element === this.extent.under) Object.assign(context, { takesHidden: true, isWhole: true });
    const isVisible = isHidden || look.style.visibility === "visible";
    const role = isVisible ? roleOf(element) : "";
    const isClickable = isVisible && !isHidden && !isControl(role) && invitesClicks(look, outer);
    const isSingledOut = element === this.extent.target && singledOut.has(element);
    const isHollow =
      tag === "div" && !isHidden && !element.firstChild && look.box.bottom > look.box.top;
    if (tag.includes("-") || isHollow) suspect(element);
    if (tag === "label" && this.readLabel(look, context) && !isSingledOut)
      return this.visitChildren(element, context, isVisible);

    if (role || isClickable || isSingledOut) {
      this.text.end(outer);
      const box = isHidden ? NOWHERE : seenPart(look, outer, this.extent.view);
      this.readItem(element, role, context, box, isClickable, isSingledOut);
    } else if (look.isInline && isHidden === outer.isHidden) {
      this.visitChildren(element, context, isVisible);
    } else {
      this.text.end(outer);
      this.visitChildren(element, context, isVisible && look.style.contentVisibility !== "hidden");
      this.text.end(context);
    }
  }

  /** A row of a table or list that a search does not need. @param {Element} row @param {Context} outer */
  passesOver(row, { members, afterRow, parent }) {
    const isRow = row.localName === "tr" || row.localName === "li";
    if (!isRow || afterRow || members?.holder !== parent.node || mayHold(row, this.sought))
      return false;
    // Rows are counted from the one before.
    if (row.localName === "tr") placeOfRow(row, members);
    return true;
  }

  /** @param {Look} look @param {Context} outer */
  isOutOfReach(look, outer) {
    if (this.extent.isWhole || outer.isWhole || outer.isOnWay) return false;
    if (outer.isShort && look.staysInPlace) return false;
    if (!this.extent.leavesOut(look.element, look.box, outer.clip)) return false;
    // What is fixed escapes the box that scrolls around it.
    const escapes = outer.clipper && !isEmpty(overlap(look.box, this.extent.view));
    return !escapes || look.style.position !== "fixed";
  }

  /** A drawing has thousands. @param {Look} look @param {Context} outer @param {boolean} isHidden */
  isMereStroke(look, outer, isHidden) {
    const { element } = look;
    if (!(element instanceof SVGGeometryElement) || element === this.extent.target) return false;
    return (
      !element.firstChild &&
      !element.hasAttribute("role") &&
      (isHidden || !invitesClicks(look, outer))
    );
  }

  /** False if it is not one. @param {Look} look @param {Context} row */
  readPlainCell(look, row) {
    const cell = look.element !== this.extent.under && plainCell(look, row);
    if (!cell) return false;
    this.text.end(row);
    this.extent.spent += cell.name.length + CELL_OVERHEAD;
    row.parent.children.push(cell);
    return true;
  }

  /**
   * A label's text is its control's name. True if the control gets a line.
   * @param {Look} look @param {Context} context
   */
  readLabel(look, context) {
    const control = look.element instanceof HTMLLabelElement && look.element.control;
    if (!control) return false;
    const standsIn = standInFor(control) === look.element;
    if (!standsIn && !isRendered(control) && !context.isHidden) return false;
    this.text.end(context);
    if (standsIn)
      this.readItem(control, roleOf(control), { ...context }, overlap(look.box, context.clip));
    context.isMuted ||=
      !control.hasAttribute("aria-label") && !control.hasAttribute("aria-labelledby");
    context.hasHand = true;
    return true;
  }

  /** @param {Element} element @param {string} role @param {Context} context @param {Box} box */
  readItem(element, role, context, box, isClickable = false, isSingledOut = false) {
    const { parent, afterRow, isMuted } = context;
    if (
      role === "img" &&
      !isClickable &&
      !isSingledOut &&
      (isMuted || element.getAttribute("aria-hidden") === "true")
    )
      return;
    const { item, isNamedByContent } = describe(
      element,
      role,
      box,
      context.isHidden,
      element === this.extent.focused,
    );
    parent.children.push(item);
    this.extent.spent +=
      item.name.length +
      (item.value?.length ?? 0) +
      (CELLS.has(role) ? CELL_OVERHEAD : LINE_OVERHEAD);
    if (element instanceof HTMLTableCellElement) item.index = columnOf(element, context.members);
    if (ROWS.has(role) && context.members) item.index = placeOfRow(element, context.members);
    if (isControl(role)) this.controls++;
    const controlsBefore = this.controls;

    const inner = {
      ...context,
      parent: item,
      isMuted: isMuted || isNamedByContent || FIELDS.has(role),
    };
    if (isIndivisible(role)) Object.assign(inner, { isWhole: true, isOnWay: false });
    if (ROWS.has(role) && !context.isHidden) inner.afterRow ??= [];
    if (COLLECTIONS.has(role) || role === "menu" || role === "dialog") {
      inner.isMuted = false;
      inner.isWhole &&= context.takesHidden;
      inner.members = { holder: element, last: null, index: -1 };
    }
    if (isFrame(element)) {
      if (!context.isHidden) this.frames.push({ element, isWhole: context.takesHidden });
    } else if (element instanceof HTMLSelectElement) {
      this.readOptions(element, role, inner);
    } else if (role !== "img" || element.querySelector("a, text, [role], [onclick]")) {
      if (!takesKeys(element)) this.visitChildren(element, inner, true);
      this.text.end(inner);
    }
    const list = role === "combobox" ? openListOf(element) : undefined;
    if (
      list &&
      !element.contains(list) &&
      element.compareDocumentPosition(list) & Node.DOCUMENT_POSITION_FOLLOWING
    ) {
      this.visit(list, { ...inner, isMuted: false, clip: this.extent.view, clipper: null });
      this.moved.add(list);
    }

    const delegates = !context.hasHand && this.controls - controlsBefore > MOST_CONTROLS_IN_A_CARD;
    const wouldBePruned = !role || (!item.name && PRUNED_WHEN_UNNAMED.includes(role));
    if ((isClickable && !delegates) || (isSingledOut && wouldBePruned)) {
      item.states.push("clickable");
      this.controls++;
    }
    if (!afterRow && inner.afterRow) {
      for (const hidden of inner.afterRow)
        this.visit(hidden, { ...context, takesHidden: true, isMuted: false }, true);
    }
  }

  /** A drop-down list is drawn by the browser, so its options count as hidden. @param {HTMLSelectElement} select @param {string} role @param {Context} context */
  readOptions(select, role, context) {
    const isClosed = role === "combobox";
    if (isClosed && select !== this.extent.under && (!context.takesHidden || context.afterRow))
      return;
    for (const option of select.options) {
      if (option.hidden) continue;
      const box = overlap(boxOf(option), context.clip);
      const { item } = describe(option, "option", box, isClosed || context.isHidden, false);
      context.parent.children.push({ ...item, index: option.index });
      this.extent.spent += item.name.length + LINE_OVERHEAD;
    }
  }

  /** @param {Element} element @param {Context} context @param {boolean} showsText */
  visitChildren(element, context, showsText) {
    const shadow = shadowOf(element);
    if (shadow) watchShadow(shadow);
    const tag = element.localName;
    if (context.isMuted && !shadow && tag !== "slot" && !element.firstElementChild) return;
    const namesParent = tag === "legend" || tag === "caption";
    if (namesParent && tidy(element.textContent ?? "") === context.parent.name)
      context = { ...context, isMuted: true };
    for (const child of this.extent.childrenToRead(element, context)) {
      const isFolded = tag === "details" && isFoldedAway(element, child);
      if (child instanceof Text) {
        if (context.isMuted || !showsText) continue;
        if (!isFolded) this.text.add(child);
        else if (context.takesHidden && !context.afterRow) {
          this.text.add(child);
          this.text.end({ ...context, isHidden: true });
        }
      } else if (child instanceof Element) {
        descend(() => this.visit(child, context, context.isHidden || isFolded));
      }
    }
  }
}
