"""Prints, as JSON, the named controls and the text that a person can see in an app.

A second opinion that shares nothing with a11y-cli: one call at a time through libatspi. It runs as
a script under the system's Python, which has the bindings. Arguments: PID [--ping].
"""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import gi

gi.require_version("Atspi", "2.0")

from gi.repository import Atspi

# The bindings are untyped.
Node = Any

CONTROLS = {
    "check box",
    "check menu item",
    "combo box",
    "entry",
    "link",
    "menu",
    "menu item",
    "page tab",
    "password text",
    "push button",
    "radio button",
    "radio menu item",
    "slider",
    "spin button",
    "text",
    "toggle button",
}
NAMED_BY_THEIR_TEXT = {"label", "static", "table cell", "table column header", "list item"}
CLIPPING = {"scroll pane", "viewport", "document web", "table", "tree table"}
# Only a spreadsheet has this many, and listing them hangs it.
TOO_MANY_CHILDREN = 100_000
# GTK 4 names an unnamed widget after its class, and every notebook tab "Tab".
FILLER_NAME = re.compile(r"(Gtk|My)[A-Z]\w+|Tab")
# Not on screen: GTK 4's mnemonic mark, and the ever-changing figure that Chromium appends.
UNSEEN_IN_TAB_NAME = re.compile(r"_(?=\w)| - Memory usage - .*")
EMBEDDED_OBJECT = "\ufffc"


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def within(self, clip: "Box") -> "Box":
        return Box(*map(max, self[:2], clip[:2]), *map(min, self[2:], clip[2:]))

    def centre(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)


class Reader:
    def __init__(self, app: Node) -> None:
        # GTK 4 has no screen coordinates and no useful "showing" state. Its hidden pages stay in
        # the tree, but one that was never shown has no size, which is enough in a fresh app.
        self.is_gtk4 = app.get_toolkit_name().lower() == "gtk" and app.get_toolkit_version() >= "4"
        self.coordinates = Atspi.CoordType.WINDOW if self.is_gtk4 else Atspi.CoordType.SCREEN

    def box_of(self, node: Node) -> Box | None:
        if "Component" not in node.get_interfaces():
            return None
        box = node.get_extents(self.coordinates)
        return Box(box.x, box.y, box.x + box.width, box.y + box.height)

    def is_inside(self, node: Node, clip: Box) -> bool:
        box = self.box_of(node)
        return box is not None and box.within(clip).area() > 0

    def is_faded_out(self, label: Node, box: Box) -> bool:
        """A label in a closed GTK 4 revealer can keep its size, but cannot be pointed at."""
        ancestor = label
        while ancestor.get_role() != Atspi.Role.APPLICATION:
            # Nothing disabled can be pointed at either.
            if not ancestor.get_state_set().contains(Atspi.StateType.SENSITIVE):
                return False
            ancestor = ancestor.get_parent()
        return label.get_accessible_at_point(*box.centre(), self.coordinates) is None

    def children_of(self, node: Node, clip: Box) -> Iterator[Node]:
        if node.get_child_count() >= TOO_MANY_CHILDREN:
            return self.top_left_cells(node, clip)
        return children(node)

    def top_left_cells(self, sheet: Node, clip: Box) -> Iterator[Node]:
        for row in range(sheet.get_n_rows()):
            column = 0
            while self.is_inside(cell := sheet.get_accessible_at(row, column), clip):
                yield cell
                column += 1
            if column == 0:
                return

    def read(self, node: Node, clip: Box, control: str = "") -> Iterator[dict[str, Any]]:
        """`control` is the name of the control that `node` is part of."""
        if not (self.is_gtk4 or node.get_state_set().contains(Atspi.StateType.SHOWING)):
            return
        role = Atspi.role_get_name(node.get_role())
        if box := self.box_of(node):
            seen = box.within(clip)
            if self.is_gtk4 and not seen.area():
                return
            if self.is_gtk4 and role == "label" and self.is_faded_out(node, seen):
                return
            if seen.area() * 2 > box.area() or (role == "text" and seen.area()):
                name, text = words_of(node, role)
                place = dict(zip("xy", seen.centre(), strict=True))
                if name and name != control:
                    control = name
                    yield {"role": role, "text": name, "is_control": True, **place}
                if text:
                    yield {"role": role, "text": text, "is_control": False, **place}
            if role in CLIPPING:
                clip = seen
        for child in self.children_of(node, clip):
            yield from self.read(child, clip, control)


def children(node: Node) -> Iterator[Node]:
    return filter(None, map(node.get_child_at_index, range(node.get_child_count())))


def words_of(node: Node, role: str) -> tuple[str, str]:
    """A control's name, and the text that the node displays."""
    name = node.get_name() or ""
    name = "" if FILLER_NAME.fullmatch(name) else name
    if role == "page tab":
        name = UNSEEN_IN_TAB_NAME.sub("", name)
    text = name if role in NAMED_BY_THEIR_TEXT else ""
    if "Text" in node.get_interfaces() and role != "password text":
        text = Atspi.Text.get_text(node, 0, Atspi.Text.get_character_count(node))
    return name.strip() if role in CONTROLS else "", text.split(EMBEDDED_OBJECT)[0].strip()


def main() -> None:
    pid = int(sys.argv[1])
    apps = [app for app in children(Atspi.get_desktop(0)) if app.get_process_id() == pid]
    windows = [(app, window) for app in apps for window in children(app)]
    if not windows:
        sys.exit(f"process {pid} has no accessible window")
    if "--ping" in sys.argv:
        return
    found: list[dict[str, object]] = []
    for app, window in windows:
        reader = Reader(app)
        if frame := reader.box_of(window):
            found += (
                each | {"x": each["x"] - frame.left, "y": each["y"] - frame.top}
                for each in reader.read(window, frame)
            )
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
