"""The Observe and Act commands, on the workbench window. Code in a case is Python in that app."""

from ...desktop import HEIGHT, WIDTH
from .case import (
    CHARACTERS,
    CONTROLS,
    FACTOR,
    KEYSTROKES,
    OPTIONS,
    STEPS,
    WINDOWS,
    Case,
    Growth,
    cua,
    job,
    program,
    xa11y,
)
from .scene import Scene

KILOPIXELS = Growth("kilopixels", WIDTH * HEIGHT // 1000 // FACTOR)
WINDOW = {"pid": "$pid", "window_id": "$xid"}
PAD = "${centre(pad)[0]} ${centre(pad)[1]}"
CLEAR = "seen.clear()"
AWAY = "park_pointer(); seen.clear()"
PRESS_PAD = job(
    "mouse down",
    xa11y("(devices().move_to($Pad), devices().mouse_down())"),
    program(f"xdotool mousemove {PAD} mousedown 1"),
    ref="$Pad",
)
RELEASE = job("mouse up", xa11y("devices().mouse_up()"), program("xdotool mouseup 1"))
MOVES = xa11y("devices().move_to($Pad)"), program(f"xdotool mousemove {PAD}")
SCROLL_TO_END = xa11y("""app.locator("scroll_bar").elements()[3].set_numeric_value(1000)""")
CLICK_AGREE = xa11y("$Agree.toggle()"), cua("click", element_token="$Agree")


def choose_region(scene: Scene) -> None:
    scale = (scene.values["n"] / KILOPIXELS.usual / FACTOR) ** 0.5
    scene.values |= {"width": round(WIDTH * scale), "height": round(HEIGHT * scale)}


OBSERVE = [
    Case(
        job("snapshot", xa11y("read(app)"), cua("get_window_state")),
        CONTROLS,
        before=["status.set_text('Turn $serial')"],
        shows="Turn $serial",
        already=lambda scene: scene.fill("Item $n") in scene.reply,
    ),
    Case(
        job(
            "find",
            xa11y("""lines(app.locator("*[name*='Item $n']").elements())"""),
            cua("get_window_state", query="Item $n"),
            text="Item $n",
        ),
        CONTROLS,
        shows="Item $n",
    ),
    Case(
        # An xa11y element is a copy, so a fresh value takes a fresh look at its parent's children.
        job("text", xa11y("lines($Notes.parent().children())"), ref="$Notes"),
        CHARACTERS,
        before=["notes.set_text('$serial $text')"],
        shows="$serial $text",
        after=["notes.set_text('')"],
    ),
    Case(
        job("inspect", xa11y("""details(app.locator("button[name='Press']"))"""), ref="$Press"),
        CONTROLS,
        shows="Press",
    ),
    Case(job("windows", program("wmctrl -lGp"), cua("list_windows")), WINDOWS, shows="Other $n"),
    Case(
        job(
            "screenshot",
            program("scrot -q 80 -a 0,0,$width,$height $out.jpg"),
            xa11y("xa11y.screenshot(region=(0, 0, $width, $height)).save_png('$out.jpg')"),
            region="0,0,$width,$height",
            out="$out.jpg",
        ),
        KILOPIXELS,
        before=[choose_region],
        already="picture_size('$out.jpg') == ($width, $height)",
    ),
    Case(
        job("wait", xa11y("""app.locator("*[name='Late']").wait_visible()"""), text="Late"),
        CONTROLS,
        before=["status.set_text('Ready'); GLib.timeout_add(100, status.set_text, 'Late')"],
        already="status.get_text() == 'Late'",
        variant="for text 100 ms away",
    ),
]

ACT = [
    Case(
        job("click", xa11y("$Press.press()"), cua("click", element_token="$Press"), ref="$Press"),
        CONTROLS,
        before=[CLEAR],
        done="seen.count('pressed') == 1",
    ),
    Case(
        job(
            "fill",
            xa11y("$Notes.set_value('$text')"),
            cua("set_value", pid="$pid", element_token="$Notes", value="$text"),
            ref="$Notes",
            text="$text",
        ),
        CHARACTERS,
        before=["notes.set_text('')"],
        done="notes.props.text == '$text'",
        after=["notes.set_text('')"],
    ),
    Case(
        job(
            "type",
            xa11y("devices().type_text('$text')"),
            program("xdotool type --delay 0 '$text'"),
            text="$text",
        ),
        KEYSTROKES,
        before=["notes.set_text(''); text_view.grab_focus()"],
        done="notes.props.text == '$text'",
    ),
    Case(
        job("key", xa11y("devices().press('x')"), program("xdotool key --delay 0 x"), key="x"),
        CONTROLS,
        before=["entry.set_text(''); entry.grab_focus()"],
        done="entry.get_text() == 'x'",
    ),
    Case(
        job(
            "select",
            xa11y("""app.locator("*[name='Fruit $n']").elements()[-1].press()"""),
            cua("set_value", pid="$pid", element_token="$Fruit", value="Fruit $n"),
            ref="$Fruit",
            value="Fruit $n",
        ),
        OPTIONS,
        before=["fruit.set_active(-1)"],
        done="fruit.get_active_text() == 'Fruit $n'",
        after=["fruit.set_active(-1)"],
    ),
    Case(
        job("check", *CLICK_AGREE, ref="$Agree"),
        CONTROLS,
        before=["agree.set_active(False)"],
        done="agree.get_active()",
    ),
    Case(
        job("uncheck", *CLICK_AGREE, ref="$Agree"),
        CONTROLS,
        before=["agree.set_active(True)"],
        done="not agree.get_active()",
    ),
    Case(
        job(
            "set-value",
            xa11y("$Volume.set_numeric_value(70)"),
            cua("set_value", pid="$pid", element_token="$Volume", value="70"),
            ref="$Volume",
            value="70",
        ),
        CONTROLS,
        before=["volume.set_value(20)"],
        done="volume.get_value() == 70",
    ),
    Case(
        job("focus", xa11y("$Name.focus()"), ref="$Name"),
        CONTROLS,
        before=["press.grab_focus()"],
        done="entry.has_focus()",
    ),
    Case(job("hover", *MOVES, ref="$Pad"), CONTROLS, before=[AWAY], done="'over' in seen"),
    Case(
        job(
            "scroll",
            xa11y("devices().scroll($Pane, 0, 3)"),
            program("xdotool mousemove ${centre(pane)[0]} ${centre(pane)[1]} click --delay 0 5"),
            ref="$Near",
            direction="down",
            amount=60,
        ),
        CONTROLS,
        before=["scrolled.set_value(0)"],
        done="scrolled.get_value() > 0",
        after=["park_pointer()"],
    ),
    Case(
        job("scroll-into-view", xa11y("$Far.scroll_into_view()"), SCROLL_TO_END, ref="$Far"),
        CONTROLS,
        before=["scrolled.set_value(0)"],
        done="centre(far[-1])[1] < centre(pane)[1] + pane.get_allocated_height() / 2",
        after=["scrolled.set_value(0)"],
    ),
    Case(
        job(
            "drag",
            xa11y("devices().drag($Source, $Sink)"),
            program(
                "xdotool mousemove ${centre(source)[0]} ${centre(source)[1]} mousedown 1"
                " mousemove ${centre(sink)[0]} ${centre(sink)[1]} mouseup 1"
            ),
            ref="$Source",
            target_ref="$Sink",
        ),
        CONTROLS,
        before=[AWAY],
        done="'dragged' in seen",
    ),
    Case(
        job(
            "action",
            xa11y("$More.perform_action('activate')"),
            cua("click", element_token="$More"),
            ref="$More",
            value="expand",
        ),
        CONTROLS,
        before=["more.set_expanded(False)"],
        done="more.get_expanded()",
        after=["more.set_expanded(False)"],
    ),
    Case(
        job(
            "menu",
            xa11y("""app.locator("menu_item[name='Save']").element().press()"""),
            cua("invoke_menu", path=["File", "Save"], **WINDOW),
            args=["File", "Save"],
        ),
        CONTROLS,
        before=[CLEAR],
        done="'saved' in seen",
    ),
    Case(job("mouse move", *MOVES, ref="$Pad"), CONTROLS, before=[AWAY], done="'over' in seen"),
    Case(PRESS_PAD, CONTROLS, before=[AWAY], done="'down' in seen", after=[RELEASE]),
    Case(RELEASE, CONTROLS, before=[AWAY, PRESS_PAD], done="'up' in seen"),
    Case(
        job(
            "pointer",
            *PRESS_PAD.rivals,
            x="${centre(pad)[0]}",
            y="${centre(pad)[1]}",
            button_mask=1,
        ),
        CONTROLS,
        before=[AWAY],
        done="'down' in seen",
        after=[job("pointer", *RELEASE.rivals, button_mask=0)],
    ),
    Case(
        job(
            "batch",
            xa11y("[$Press.press() for _ in range($n)]"),
            steps=lambda scene: [{"action": "click", "ref": "$Press"}] * scene.values["n"],
        ),
        STEPS,
        before=[CLEAR],
        done="seen.count('pressed') == $n",
        reads=True,
    ),
]
