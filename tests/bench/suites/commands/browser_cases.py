"""The commands that only a browser has. Code in a case is JavaScript in the current tab."""

import json
import re
import socket
import time
from pathlib import Path

from ...line_channel import LineChannel
from ...peers.web import AgentBrowser
from ...processes import background, run
from ...timing import attempt
from ...web_pages import WEB_FIXTURES
from .case import MEGABYTES, PRINTING, ROWS, TABS, Case, Growth, agent, floor, job, playwright
from .page_cases import NEW_NOTE, saved
from .page_scene import LIST_TABS, evaluate, forget_tabs, navigate, open_tab, select_tab
from .runtime_cases import CANCEL, input_is_refused
from .scene import Scene

MESSAGES = Growth("messages", 10)
DOWNLOADS = Growth("downloads", 1)
COOKIES = Growth("cookies", 10)
WHOLE = 16_000_000
ONE_CDP_CALL = floor("one CDP call", "eval 1", AgentBrowser.name)
MARK, IS_NEW = "window.isOld = true", "!window.isOld && !!window.far"
HOME = select_tab("$home_tab")
BACK = job("browser back", agent("back"), playwright("navigate_back"))
CLOSE_TAB = job("browser tab close", agent("tab close"), playwright("tabs", action="close"))
CLOSE = job("browser close", agent("close"), playwright("close"))
SET_PROXY = job("browser proxy set", ONE_CDP_CALL, url="http://127.0.0.1:$proxy")
PROXY_OFF = job("browser proxy off", ONE_CDP_CALL)
CREATE = job("browser remote create", agent("get cdp-url"))
CLOSE_REMOTE = job("browser remote close", PRINTING)


def open_dialog(scene: Scene) -> None:
    scene.ask("window.answer = null; setTimeout(() => answer = confirm('Sure?'), 40)")
    # A page with a dialog cannot be asked whether it has one.
    time.sleep(0.15)


def write_upload(scene: Scene) -> None:
    Path(scene.values["out"]).write_bytes(bytes(scene.values["n"] << 20))


def is_downloaded(scene: Scene) -> bool:
    paths = [Path(scene.values["out"]), Path(scene.reply.strip())]
    files = [path for path in paths if path.is_file()]
    sizes = [file.stat().st_size for file in files]
    for file in files:
        file.unlink()
    return sizes == [scene.values["n"] << 20]


def download_enough(scene: Scene) -> None:
    listing = job("browser downloads")
    while (listed := scene.do(listing)) is not None and listed.count("done") < scene.values["n"]:
        scene.do(job("browser download", url="$site/zeros/0"))


def start_proxy(scene: Scene) -> None:
    command = ["/usr/bin/python3", str(WEB_FIXTURES / "proxy.py"), scene.values["out"]]
    proxy = scene.leftovers.enter_context(background(command, scene.desktop.env, piped=True))
    scene.values["proxy"] = LineChannel(proxy).receive(30).strip()


def is_proxied(scene: Scene) -> bool:
    scene.ask("get = new XMLHttpRequest; get.open('POST', 'other.html', false); get.send('x')")
    return Path(scene.values["out"]).exists() and bool(
        scene.values["site"][7:] in Path(scene.values["out"]).read_text()
    )


def note_endpoint(scene: Scene) -> None:
    scene.values["endpoint"] = re.findall(r"ws://[^\s\"]+", scene.do(CREATE))[0]


def listens(address: str) -> bool:
    with socket.socket() as client:
        port = int(re.findall(r"ws://127\.0\.0\.1:(\d+)", address)[0])
        return client.connect_ex(("127.0.0.1", port)) == 0


def has_no_window(scene: Scene) -> bool:
    return "Chromium" not in str(attempt(lambda: run(["wmctrl", "-l"], scene.desktop.env)))


def has_forgotten(scene: Scene) -> bool:
    return has_no_window(scene) and not scene.do(navigate("$site/other.html"), "document.cookie")


PAGES = [
    Case(navigate("$url?$serial"), ROWS, [MARK], IS_NEW, reads=True),
    Case(job("browser reload", agent("reload")), ROWS, [MARK], IS_NEW, reads=True),
    Case(
        BACK,
        ROWS,
        before=[navigate("$site/other.html")],
        done="location.pathname == '/page.html'",
        reads=True,
    ),
    Case(
        job("browser forward", agent("forward")),
        ROWS,
        before=[navigate("$site/other.html"), navigate("$url"), BACK],
        done="location.pathname == '/page.html'",
        reads=True,
    ),
    Case(job("browser url", agent("get url")), None, shows="${location.href}"),
    Case(
        job("browser title", agent("get title")),
        None,
        before=["document.title = 'Page $serial'"],
        shows="Page $serial",
    ),
    Case(
        job("browser content", agent("read"), agent("get text body"), max_bytes=WHOLE),
        ROWS,
        before=[NEW_NOTE],
        shows="Person $n",
    ),
    Case(
        job("browser html", agent("get html html"), max_bytes=WHOLE),
        ROWS,
        before=[NEW_NOTE],
        shows="Person $n",
    ),
    Case(evaluate("'rows ' + (document.querySelectorAll('tr').length - 1)"), ROWS, shows="rows $n"),
    Case(
        job(
            "browser pdf",
            agent("pdf $out.pdf"),
            playwright("pdf_save", filename="$out.pdf"),
            out="$out.pdf",
        ),
        ROWS,
        already=saved(".pdf", b"%PDF"),
    ),
    Case(
        job(
            "browser console",
            agent("console"),
            playwright("console_messages", level="info"),
        ),
        MESSAGES,
        before=["for (window.said ??= 0; said < $n; ) console.log('Message ' + ++said)"],
        shows="Message $n",
    ),
    *(
        Case(
            job(
                f"browser dialog {verb}",
                agent(f"dialog {verb}"),
                playwright("handle_dialog", accept=accepts),
            ),
            ROWS,
            before=[open_dialog],
            done=f"answer === {json.dumps(accepts)}",
            reads=True,
        )
        for verb, accepts in {"accept": True, "dismiss": False}.items()
    ),
]

FILES = [
    Case(
        job("browser downloads", PRINTING),
        DOWNLOADS,
        before=[download_enough],
        already=lambda scene: scene.reply.count("done") >= scene.values["n"],
    ),
    Case(
        job("browser download", agent("download $Link $out"), url="$site/zeros/$n"),
        MEGABYTES,
        before=["link.href = '/zeros/$n'"],
        already=is_downloaded,
    ),
    Case(
        job("browser upload", agent("upload $Attachment $out"), ref="$Attachment", files=["$out"]),
        MEGABYTES,
        before=["attachment.value = ''", write_upload],
        done="attachment.files[0]?.size == $n << 20",
        after=[lambda scene: Path(scene.values["out"]).unlink()],
        reads=True,
    ),
]

SESSION = [
    Case(LIST_TABS, TABS, shows="other.html?$n"),
    Case(select_tab("$other_tab"), TABS, done="location.pathname == '/other.html'", after=[HOME]),
    Case(
        open_tab("$url?new$serial"),
        TABS,
        done="location.search == '?new$serial' && !!window.far",
        after=[CLOSE_TAB, HOME],
        reads=True,
    ),
    Case(
        CLOSE_TAB,
        TABS,
        before=[open_tab("$site/other.html?doomed")],
        done=lambda scene: "doomed" not in scene.do(LIST_TABS),
        after=[HOME],
    ),
    Case(
        job(
            "browser hand-to-user",
            floor("showing a tab", "tab $home_tab", AgentBrowser.name),
            no_wait=True,
        ),
        None,
        done=input_is_refused,
        after=[job(CANCEL.command)],
        variant="--no-wait",
    ),
    Case(
        CREATE, None, already=lambda scene: listens(scene.reply), after=[job(CLOSE_REMOTE.command)]
    ),
    Case(
        job("browser remote status", *CREATE.rivals),
        None,
        before=[note_endpoint],
        shows="$endpoint",
        after=[job(CLOSE_REMOTE.command)],
    ),
    Case(CLOSE_REMOTE, None, [note_endpoint], lambda scene: not listens(scene.values["endpoint"])),
    Case(SET_PROXY, TABS, [start_proxy], already=is_proxied, after=[PROXY_OFF]),
    Case(
        job("browser proxy", PRINTING),
        None,
        before=[start_proxy, SET_PROXY],
        shows="127.0.0.1:$proxy",
        after=[PROXY_OFF],
    ),
    Case(
        job("browser proxy on", ONE_CDP_CALL),
        TABS,
        before=[start_proxy, SET_PROXY, PROXY_OFF],
        already=is_proxied,
        after=[PROXY_OFF],
    ),
    Case(PROXY_OFF, TABS, [start_proxy, SET_PROXY], already=lambda scene: not is_proxied(scene)),
    Case(CLOSE, TABS, done=has_no_window, after=[forget_tabs]),
    Case(
        # The peers' profiles do not outlast their browsers.
        job("browser clear-data", *CLOSE.rivals),
        COOKIES,
        before=["for (let n = 0; n < $n; n++) document.cookie = 'c' + n + '=1; max-age=999'"],
        already=has_forgotten,
        after=[forget_tabs],
    ),
]
