"""The Observe and Act commands under `browser`. Code in a case is JavaScript in the page."""

from pathlib import Path

from ...timing import attempt
from .case import (
    CHARACTERS,
    KEYSTROKES,
    OPTIONS,
    PRINTING,
    ROWS,
    Case,
    Function,
    Job,
    agent,
    job,
    playwright,
)
from .scene import Scene

JPEG = b"\xff\xd8\xff"
CLEAR = "seen = []"
TO_TOP = "scrollTo(0, 0)"
NEW_NOTE = "note.textContent = 'Turn $serial'"


def saved(suffix: str, start: bytes) -> Function:
    def is_saved(scene: Scene) -> bool:
        path = Path(scene.values["out"] + suffix)
        return path.exists() and path.read_bytes().startswith(start)

    return is_saved


def move(x: object, y: object) -> Job:
    rivals = agent(f"mouse move {x} {y}"), playwright("mouse_move_xy", x=x, y=y)
    return job("browser mouse move", *rivals, x=x, y=y)


def click(command: str, name: str, agent_verb: str, **arguments: object) -> Job:
    rivals = agent(f"{agent_verb} {name}"), playwright("click", target=name)
    return job(f"browser {command}", *rivals, ref=name, **arguments)


def refused(command: str, *words: str) -> Case:
    """The reference lists it, but it means nothing in a tab."""

    def refusal(scene: Scene) -> object:
        return attempt(lambda: scene.desktop.product("browser", command, *words))

    refusing = Job(f"browser {command}", {}, [PRINTING], ours=refusal)
    return Case(refusing, None, shows="error", variant="(refused)")


AWAY, TO_PAD = move(2, 2), move("${centre(pad)[0]}", "${centre(pad)[1]}")
DOWN = job("browser mouse down", agent("mouse down"), playwright("mouse_down"))
UP = job("browser mouse up", agent("mouse up"), playwright("mouse_up"))

OBSERVE = [
    Case(
        job("browser snapshot", agent("snapshot"), playwright("snapshot")),
        ROWS,
        before=[NEW_NOTE],
        shows="Turn $serial",
    ),
    Case(
        job(
            "browser find",
            agent("find text 'Person $n' text"),
            playwright("find", text="Person $n"),
            text="Person $n",
        ),
        ROWS,
        shows="Person $n",
    ),
    Case(
        job(
            "browser text",
            agent("get value $Notes"),
            playwright("evaluate", target="$Notes", function="field => field.value"),
            ref="$Notes",
        ),
        CHARACTERS,
        before=["notes.value = '$serial $text'; 0"],
        shows="$serial $text",
        after=["notes.value = ''"],
    ),
    Case(
        job(
            "browser inspect",
            agent("get box $Press"),
            playwright("snapshot", target="$Press", boxes=True),
            ref="$Press",
        ),
        ROWS,
        shows="${press.offsetHeight}",
    ),
    refused("windows"),
    Case(
        job(
            "browser screenshot",
            agent("screenshot $out.jpg --screenshot-format jpeg"),
            playwright("take_screenshot", type="jpeg", filename="$out.jpg"),
            out="$out.jpg",
        ),
        ROWS,
        already=saved(".jpg", JPEG),
    ),
    Case(
        job(
            "browser wait",
            agent("wait --text Late"),
            playwright("wait_for", text="Late"),
            text="Late",
        ),
        ROWS,
        before=["note.textContent = 'Ready'; setTimeout(() => note.textContent = 'Late', 100)"],
        already="note.textContent == 'Late'",
        variant="for text 100 ms away",
    ),
]

ACT = [
    Case(click("click", "$Press", "click"), ROWS, [CLEAR], "seen == 'pressed'"),
    Case(
        job(
            "browser fill",
            agent("fill $Notes '$text'"),
            playwright("type", target="$Notes", text="$text"),
            ref="$Notes",
            text="$text",
        ),
        CHARACTERS,
        before=["notes.value = ''"],
        done="notes.value == '$text'",
    ),
    Case(
        job(
            "browser type",
            agent("keyboard type '$text'"),
            playwright("type", target="$Notes", text="$text", slowly=True),
            text="$text",
        ),
        KEYSTROKES,
        before=["notes.value = ''; notes.focus()"],
        done="notes.value == '$text'",
    ),
    Case(
        job("browser key", agent("press x"), playwright("press_key", key="x"), key="x"),
        ROWS,
        before=["entry.value = ''; entry.focus()"],
        done="entry.value == 'x'",
    ),
    Case(
        job(
            "browser select",
            agent("select $Fruit 'Fruit $n'"),
            playwright("select_option", target="$Fruit", values=["Fruit $n"]),
            ref="$Fruit",
            value="Fruit $n",
        ),
        OPTIONS,
        before=["fruit.selectedIndex = 0"],
        done="fruit.value == 'Fruit $n'",
    ),
    Case(click("check", "$Agree", "check"), ROWS, ["agree.checked = false"], "agree.checked"),
    Case(click("uncheck", "$Agree", "uncheck"), ROWS, ["agree.checked = true"], "!agree.checked"),
    Case(
        job(
            "browser set-value",
            agent("fill $Volume 70"),
            playwright("type", target="$Volume", text="70"),
            ref="$Volume",
            value="70",
        ),
        ROWS,
        before=["volume.value = 20"],
        done="volume.value == 70",
    ),
    Case(
        job("browser focus", agent("focus $Entry"), ref="$Entry"),
        ROWS,
        before=["press.focus()"],
        done="document.activeElement == entry",
    ),
    Case(
        job("browser hover", agent("hover $Pad"), playwright("hover", target="$Pad"), ref="$Pad"),
        ROWS,
        before=[AWAY],
        done="pad.matches(':hover')",
    ),
    Case(
        job(
            "browser scroll",
            agent("scroll down 300"),
            playwright("mouse_wheel", deltaX=0, deltaY=300),
            direction="down",
        ),
        ROWS,
        done="scrollY == 300",
        after=[TO_TOP],
    ),
    Case(
        job("browser scroll-into-view", agent("scrollintoview $Far"), ref="$Far"),
        ROWS,
        done="centre(far)[1] < innerHeight",
        after=[TO_TOP],
    ),
    Case(
        job(
            "browser drag",
            agent("drag $Source $Sink"),
            playwright("drag", startTarget="$Source", endTarget="$Sink"),
            ref="$Source",
            target_ref="$Sink",
        ),
        ROWS,
        before=[CLEAR],
        done="seen == 'dragged'",
    ),
    Case(
        click("action", "$More", "click", value="expand"),
        ROWS,
        done="details.open",
        after=["details.open = false"],
    ),
    Case(
        job("browser menu", agent("batch 'click $File' 'click $Save'"), args=["File", "Save"]),
        ROWS,
        before=[CLEAR],
        done="seen == 'saved'",
    ),
    Case(TO_PAD, ROWS, [AWAY], "pad.matches(':hover')"),
    Case(DOWN, ROWS, [TO_PAD, CLEAR], "seen == 'down'", after=[UP]),
    Case(UP, ROWS, [TO_PAD, DOWN, CLEAR], "seen == 'up'"),
    refused("pointer", "5,5"),
]
