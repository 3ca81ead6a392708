"""A GTK 3 window with a control for each command: workbench.py CONTROLS OPTIONS WINDOWS [PID_FILE]

Each line of input is Python to run among the widgets. It is answered with its value, as JSON.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})

from gi.repository import Gdk, GdkPixbuf, GLib, Gtk

COLUMNS = 15
PLACE, SIZE = (40, 40), (1700, 900)
controls, options, windows = map(int, sys.argv[1:4])
# What has happened since it was last cleared.
seen: list[str] = []


def filled(container: Any, *children: Any) -> Any:
    for child in children:
        container.add(child)
    return container


def named(name: str, widget: Any) -> Any:
    widget.get_accessible().set_name(name)
    return widget


def noting(signal: str, word: str, widget: Any) -> Any:
    widget.connect(signal, lambda *_: seen.append(word))
    return widget


def small_window(title: str) -> Any:
    small = filled(Gtk.Window(title=title, focus_on_map=False), Gtk.Label(label="Nothing here"))
    small.move(1780, 40)
    small.show_all()
    return noting("destroy", f"{title} closed", small)


def centre(widget: Any) -> tuple[int, int]:
    _, left, top = window.get_window().get_origin()
    box = widget.get_allocation()
    x, y = widget.translate_coordinates(window, box.width // 2, box.height // 2)
    return left + x, top + y


def park_pointer() -> None:
    window.get_display().get_default_seat().get_pointer().warp(window.get_screen(), 0, 0)


def has_state(name: str) -> bool:
    return bool(window.get_window().get_state() & getattr(Gdk.WindowState, name))


def picture_size(path: str) -> tuple[int, int]:
    _, width, height = GdkPixbuf.Pixbuf.get_file_info(path)
    return width, height


def on_drag_end(_: Any, event: Any) -> None:
    if abs(event.x_root - centre(sink)[0]) < sink.get_allocated_width() / 2:
        seen.append("dragged")


def answer(*_: object) -> bool:
    *statements, last = json.loads(sys.stdin.readline()).split("; ")
    exec("\n".join(statements), globals())
    value = json.dumps(eval(last, globals()), default=bool)
    window.get_display().sync()
    # After any drawing that the code has caused.
    GLib.idle_add(lambda: print(value, flush=True), priority=GLib.PRIORITY_LOW)
    return True


GLib.set_prgname("workbench")
save = noting("activate", "saved", Gtk.MenuItem(label="Save"))
menus = filled(Gtk.MenuBar(), Gtk.MenuItem(label="File", submenu=filled(Gtk.Menu(), save)))
status = Gtk.Label(label="Ready", width_chars=12)
press = noting("clicked", "pressed", Gtk.Button(label="Press"))
press.connect("clicked", lambda _: status.set_text(f"Pressed {len(seen)}"))
agree = Gtk.CheckButton(label="Agree")
entry = named("Name", Gtk.Entry())
fruit = Gtk.ComboBoxText()
for number in range(1, options + 1):
    fruit.append_text(f"Fruit {number}")
volume = named("Volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
volume.set_size_request(150, -1)
more = filled(Gtk.Expander(label="More", valign=Gtk.Align.START), Gtk.Label(label="Details"))
pad, source, sink = (Gtk.Button(label=label) for label in ("Pad", "Source", "Sink"))
for signal, word in {
    "enter-notify": "over",
    "button-press": "down",
    "button-release": "up",
}.items():
    noting(f"{signal}-event", word, pad)
source.connect("button-release-event", on_drag_end)
text_view = named("Notes", Gtk.TextView(wrap_mode=Gtk.WrapMode.WORD_CHAR))
notes = text_view.get_buffer()
far = [Gtk.Button(label=label) for label in ("Near", *"ABCDEFG", "Far")]
pane = filled(Gtk.ScrolledWindow(), filled(Gtk.Box(orientation=Gtk.Orientation.VERTICAL), *far))
scrolled = named("Pane", pane).get_vadjustment()
grid = Gtk.Grid()
for number in range(controls):
    grid.attach(Gtk.CheckButton(label=f"Item {number + 1}"), *divmod(number, COLUMNS)[::-1], 1, 1)
clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)

top = [
    press,
    status,
    agree,
    entry,
    Gtk.Label(label="Fruit", mnemonic_widget=fruit),
    fruit,
    volume,
    pad,
    source,
    sink,
    more,
]
middle = [filled(Gtk.ScrolledWindow(), text_view), pane]
body = filled(
    Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=8),
    menus,
    filled(Gtk.Box(spacing=8, height_request=60), *top),
    filled(Gtk.Box(homogeneous=True, height_request=120), *middle),
    filled(Gtk.ScrolledWindow(vexpand=True), grid),
)
others = [small_window(f"Other {number}") for number in range(2, windows + 1)]
window = filled(Gtk.Window(title="Workbench"), body)
window.set_default_size(*SIZE)
window.move(*PLACE)
window.show_all()

if sys.argv[4:]:
    Path(sys.argv[4]).write_text(str(os.getpid()))
else:
    GLib.io_add_watch(sys.stdin.fileno(), GLib.PRIORITY_DEFAULT, GLib.IO_IN, answer)
Gtk.main()
