// One pass over the rendered page, which gives the elements and runs of text that mean something.

import { columnOf, plainCell } from "./cells.js";
import { isCollapsed, topContext, within } from "./context.js";
import {
  childrenOf,
  descend,
  isFoldedAway,
  isFrame,
  isInline,
  isRendered,
  NEVER_SHOWN,
  shadowOf,
  tidy,
} from "./dom.js";
import { Extent, isEmpty, isIndivisible, overlap, viewportBox } from "./extent.js";
import { describe, invitesClicks, placeOfRow } from "./items.js";
import { singledOut, suspect } from "./registry.js";
import { CELLS, COLLECTIONS, FIELDS, isControl, ROWS, roleOf } from "./roles.js";
import { watchShadow } from "./settle.js";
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
const EVERYWHERE = { left: -1e8, top: -1e8, right: 1e8, bottom: 1e8 };

export class Walk {
  controls = 0;
  /** Elements that are read somewhere other than in their place. @type {Set<Element>} */
  moved = new Set();
  /** @type {{element: HTMLIFrameElement, isWhole: boolean}[]} */
  frames = [];

  /** @param {import("./extent.js").Request} request @param {boolean} isWhole */
  constructor(request, isWhole) {
    this.extent = new Extent(request, isWhole);
    this.view = request.unclipped ? EVERYWHERE : viewportBox();
    /** @type {Item} */
    this.root = {
      node: document,
      role: "document",
      name: tidy(document.title),
      states: [],
      box: viewportBox(),
      children: [],
    };
    const context = topContext(
      this.root,
      this.view,
      request.hidden,
      this.extent.under === document,
    );
    this.text = new TextRun(this.extent);
    if (document.documentElement) this.visit(document.documentElement, context);
    this.text.end(context);
  }

  /** @param {Element} element @param {Context} outer */
  visit(element, outer, isHidden = outer.isHidden) {
    const tag = element.localName;
    if (NEVER_SHOWN.has(tag) || this.moved.has(element) || this.extent.overflows()) return;
    if (tag === "br") return this.text.end(outer);
    const cell =
      tag === "td" && !isHidden && element !== this.extent.under && plainCell(element, outer);
    if (cell) {
      this.text.end(outer);
      this.extent.spent += cell.name.length + CELL_OVERHEAD;
      return void outer.parent.children.push(cell);
    }
    const box = element.getBoundingClientRect();
    if (!outer.isWhole && this.extent.leavesOut(element, box, outer.clip)) {
      // What is fixed escapes the box that scrolls around it.
      const escapes = outer.clipper && !isEmpty(overlap(box, this.view));
      if (!escapes || getComputedStyle(element).position !== "fixed") return;
    }
    const style = getComputedStyle(element);
    if (standInFor(element)) return;
    if (isHidden || style.display === "none" || isCollapsed(element, style, box)) {
      if (!outer.takesHidden || (tag === "input" && element.getAttribute("type") === "hidden"))
        return;
      // A row's text is its identity, which must not depend on whether hidden parts are read.
      if (!outer.isHidden && outer.afterRow) return void outer.afterRow.push(element);
      isHidden = true;
    }

    const context = within(outer, element, style, box, this.view);
    context.isHidden = isHidden;
    if (element === this.extent.under) Object.assign(context, { takesHidden: true, isWhole: true });
    const isVisible = isHidden || style.visibility === "visible";
    const role = isVisible ? roleOf(element) : "";
    const isClickable =
      isVisible && !isHidden && !isControl(role) && invitesClicks(element, outer, context, box);
    const isSingledOut = element === this.extent.target && singledOut.has(element);
    if (tag.includes("-") || (tag === "div" && box.height && !element.firstChild)) suspect(element);
    if (
      element instanceof HTMLLabelElement &&
      element.control &&
      this.readLabel(element, element.control, context, box)
    ) {
      if (!isSingledOut) return this.visitChildren(element, context, isVisible);
    }

    if (role || isClickable || isSingledOut) {
      this.text.end(outer);
      this.readItem(
        element,
        role,
        context,
        overlap(box, style.position === "fixed" ? this.view : outer.clip),
        isClickable,
        isSingledOut,
      );
    } else if (isInline(style) && isHidden === outer.isHidden) {
      this.visitChildren(element, context, isVisible);
    } else {
      this.text.end(outer);
      this.visitChildren(element, context, isVisible && style.contentVisibility !== "hidden");
      this.text.end(context);
    }
  }

  /**
   * A label's text is its control's name. True if the control gets a line.
   * @param {HTMLLabelElement} label @param {HTMLElement} control @param {Context} context @param {DOMRect} box
   */
  readLabel(label, control, context, box) {
    const standsIn = standInFor(control) === label;
    if (!standsIn && !isRendered(control) && !context.isHidden) return false;
    this.text.end(context);
    if (standsIn)
      this.readItem(control, roleOf(control), { ...context }, overlap(box, context.clip));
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
    inner.isWhole ||= isIndivisible(role);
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
      this.visit(list, { ...inner, isMuted: false, clip: this.view, clipper: null });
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
      const box = overlap(option.getBoundingClientRect(), context.clip);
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
    const namesParent = tag === "legend" || tag === "caption";
    if (namesParent && tidy(element.textContent ?? "") === context.parent.name)
      context = { ...context, isMuted: true };
    const children = context.isWhole
      ? childrenOf(element)
      : this.extent.childrenInReach(element, context.clip);
    for (const child of children) {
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
