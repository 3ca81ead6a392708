"""cua-driver as a resident MCP server."""

import importlib.metadata
import re

from ..completeness import Sighting
from ..processes import Command
from ..timing import Failure
from .mcp import McpClient
from .resident import ANSWER_SECONDS, Json, Peer

WHOLE_TREE_WITHOUT_SCREENSHOT = {
    "include_screenshot": False,
    "max_elements": 1_000_000,
    "timeout_ms": ANSWER_SECONDS * 1000,
}


class CuaDriver(Peer):
    name = "cua-driver"
    snapshot_id = ""

    @staticmethod
    def command() -> Command:
        binary = importlib.metadata.distribution("cua-driver").locate_file(
            "cua_driver/bin/cua-driver"
        )
        # Its fastest form: no second process to relay through, no animated cursor to wait for.
        return [str(binary), "mcp", "--direct", "--no-overlay"]

    def greet(self) -> None:
        self.call = McpClient(self.channel, self.receive).call

    def window_state(self, **arguments: object) -> str:
        # The structured copy repeats the text, and is not counted.
        arguments |= {"pid": self.window.pid, "window_id": self.window.xid}
        text, details = self.call("get_window_state", **WHOLE_TREE_WITHOUT_SCREENSHOT, **arguments)
        # It never enters a spreadsheet's cells, whatever its limits.
        if details.get("truncated") and details.get("truncation_reason") != "huge_container":
            raise Failure(f"cut its tree short: {details.get('truncation_reason')}")
        self.snapshot_id = details.get("snapshot_id", "")
        return text

    def read(self) -> str:
        return self.window_state()

    def read_changes(self) -> str:
        return self.window_state(since="latest")

    @staticmethod
    def row_of(tree: str, name: str) -> int | None:
        row = re.search(rf'\[(\d+)\] [a-z ]+ "{re.escape(name)}"', tree)
        return int(row[1]) if row else None

    def click_row(self, row: int) -> str:
        return self.call("click", element_token=f"{self.snapshot_id}:{row}")[0]

    def screen_point(self, control: Sighting) -> Json:
        bounds = self.call("list_windows", pid=self.window.pid)[1]["windows"][0]["bounds"]
        return {"x": bounds["x"] + control.x, "y": bounds["y"] + control.y}

    def click_point(self, point: Json) -> str:
        return self.call("click", scope="desktop", **point)[0]
