"""The pages on which the browser tools are measured, and their server."""

import contextlib
import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .desktop import Desktop
from .line_channel import LineChannel
from .processes import background

WEB_FIXTURES = Path(__file__).parents[1] / "fixtures/web"
LOOPBACK_CONFIG = WEB_FIXTURES / "config.toml"

BUTTON = "Count"
# Every page starts with a button whose clicks the page counts and shows.
HEAD = '<!doctype html><html lang="en"><title>Page</title><link rel="icon" href="data:,">'
COUNTER = f"""<script>clicks = 0</script>
<p><button onclick="out.textContent = 'Clicks: ' + ++clicks">{BUTTON}</button>
<span id="out">None yet</span></p>"""

WORDS = "the river town of a bridge market and century built was in trade north harbour by old"


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS.split(), k=count))


def form() -> str:
    fields = "".join(
        f"<p><label>{name} <input></label></p>" for name in ["Name", "Email", "Street", "City"]
    )
    return f"""<h1>Sign up</h1><form>{fields}
<p><label>Country <select><option>Norway</option><option>Peru</option></select></label></p>
<p><label><input type="checkbox"> Send me news</label></p><p><button>Sign up</button></p></form>"""


def article() -> str:
    """Like an encyclopedia's: 40 sections of prose with links, emphasis, citations and a list."""
    chance = random.Random(1)
    say = partial(words, chance)

    def sentence() -> str:
        link = f'<a href="/wiki/{say(1)}_{chance.randrange(999)}">{say(2)}</a>'
        extra = chance.choice([link, link, f"<em>{say(2)}</em>", say(2)])
        return f"{say(9).capitalize()} {extra} {say(6)}. "

    def section(number: int) -> str:
        note = f'<sup><a href="#note{number}">[{number}]</a></sup>'
        prose = "".join(f"<p>{''.join(sentence() for _ in range(4))}{note}</p>" for _ in range(5))
        items = "".join(f"<li>{say(5)}</li>" for _ in range(4))
        return f"<section><h2>{say(3)} {number}</h2>{prose}<ul>{items}</ul></section>"

    sections = "".join(map(section, range(1, 41)))
    return f'<article style="max-width:60em"><h1>A long article</h1>{sections}</article>'


def table(rows: int) -> str:
    chance = random.Random(2)
    body = "".join(
        f"<tr><td>{n}</td><td>Person {n}</td><td>{words(chance, 2)}</td>"
        f'<td>{chance.randrange(9999)}</td><td><a href="#{n}">Open {n}</a></td></tr>'
        for n in range(1, rows + 1)
    )
    header = "".join(f"<th>{name}</th>" for name in ["Number", "Name", "Place", "Sum", "Details"])
    return f"<h1>People</h1><table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"


PAGES: dict[str, Callable[[], str]] = {
    "form": form,
    "article": article,
    "table200": partial(table, 200),
    "table2000": partial(table, 2000),
}


# Manuals from Debian's packages, under /usr/share. The reader was not tuned on these.
OTHER_PAGES = {
    "apache": "doc/apache2-doc/manual/en/mod/core.html",
    "debian": "debian-reference/ch02.en.html",
    "git": "doc/git-doc/git-log.html",
    "postgresql": "doc/postgresql-doc-15/html/functions-string.html",
    "python": "doc/python3.11/html/library/stdtypes.html",
    "sqlite": "doc/sqlite3/lang_select.html",
}


def manual(path: str) -> str:
    """With its own styles and scripts, and the counting button on top."""
    markup = Path("/usr/share", path).read_text()
    markup = re.sub("<head[^>]*>", rf'\g<0><base href="/share/{path}">', markup, count=1)
    return re.sub("<body[^>]*>", lambda body: body[0] + COUNTER, markup, count=1)


def missing_from(snapshot: str, page: str) -> int:
    """How many of a page's runs of text, in order, and of its links a snapshot lacks."""
    markup = PAGES[page]()
    missing = abs(markup.count("<a ") - snapshot.count(' link "'))
    place = 0
    for run in re.split("<[^>]*>", markup):
        found = snapshot.find(run.strip(), place)
        missing += found < 0
        place = max(place, found)
    return missing


@contextlib.contextmanager
def hosted(desktop: Desktop, directory: Path) -> Iterator[str]:
    host = ["/usr/bin/python3", str(WEB_FIXTURES / "host.py"), str(directory)]
    with background(host, desktop.env, piped=True) as process:
        yield f"http://127.0.0.1:{LineChannel(process).receive(30).split()[0]}"


@contextlib.contextmanager
def served(desktop: Desktop) -> Iterator[Callable[[str], str]]:
    """Gives a function from a page's name to its URL."""
    directory = desktop.new_directory()
    for name, page in PAGES.items():
        (directory / f"{name}.html").write_text(HEAD + COUNTER + page())
    (directory / "share").symlink_to("/usr/share")
    for name, path in OTHER_PAGES.items():
        (directory / f"{name}.html").write_text(manual(path))
    with hosted(desktop, directory) as origin:
        yield lambda name: f"{origin}/{name}.html"
