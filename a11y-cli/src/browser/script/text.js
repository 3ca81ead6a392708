// Runs of text: all that is on one line between two blocks or controls reads as one item.

import { clipped, tidy } from "./dom.js";
import { NOWHERE, overlap } from "./extent.js";
import { boxOf } from "./look.js";
import { CELLS } from "./roles.js";

/** Bytes of a line besides its text: the quotes and the indentation. */
const TEXT_OVERHEAD = 6;

export class TextRun {
  text = "";
  /** The nodes that are more than white space. @type {Text[]} */
  nodes = [];
  range = document.createRange();

  /** @param {import("./extent.js").Extent} extent */
  constructor(extent) {
    this.extent = extent;
  }

  /** @param {Text} node */
  add(node) {
    const data = node.data;
    const isBlank = !/\S/.test(data);
    if (!isBlank) this.nodes.push(node);
    if (!isBlank || this.text) this.text += data;
  }

  /** @param {import("./context.js").Context} context */
  end(context) {
    if (!this.text) return;
    const { text, nodes } = this;
    this.text = "";
    this.nodes = [];
    const [node] = nodes;
    // A cell's text becomes the cell's, which has bounds of its own.
    const isInCell = CELLS.has(context.parent.role);
    let box = isInCell ? context.parent.box : NOWHERE;
    if (!isInCell && !context.isFar && !context.isHidden) {
      this.range.setStartBefore(node);
      this.range.setEndAfter(nodes.at(-1) ?? node);
      const measured = boxOf(this.range);
      if (
        !context.isWhole &&
        !context.isShort &&
        this.extent.leavesOut(node, measured, context.clip)
      )
        return;
      box = overlap(measured, context.clip);
    }
    const name = context.keepsLines ? clipped(text).trimEnd() : tidy(text);
    const states = context.isHidden ? ["hidden"] : [];
    context.parent.children.push({ node, role: "text", name, states, box, children: [] });
    this.extent.spent += name.length + (isInCell ? 0 : TEXT_OVERHEAD);
  }
}
