"""cua-driver as a resident MCP server."""

import importlib.metadata
import json
import re

from ..completeness import Sighting
from ..processes import Command
from ..timing import Failure
from .resident import ANSWER_SECONDS, Json, Peer

WHOLE_TREE_WITHOUT_SCREENSHOT = {
    "include_screenshot": False,
    "max_elements": 1_000_000,
    "timeout_ms": ANSWER_SECONDS * 1000,
}


class CuaDriver(Peer):
    name = "cua-driver"
    last_id = 0
    snapshot_id = ""

    @staticmethod
    def command() -> Command:
        binary = importlib.metadata.distribution("cua-driver").locate_file(
            "cua_driver/bin/cua-driver"
        )
        # Its fastest form: no second process to relay through, no animated cursor to wait for.
        return [str(binary), "mcp", "--direct", "--no-overlay"]

    def greet(self) -> None:
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "a11y-cli-bench", "version": "1"},
        }
        self.request("initialize", hello)
        self.channel.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def request(self, method: str, params: Json) -> Json:
        self.last_id += 1
        message = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.channel.send(json.dumps(message))
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise Failure(reply["error"]["message"])
        return dict(reply["result"])

    def call(self, tool: str, **arguments: object) -> tuple[str, Json]:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise Failure(f"{tool} failed: {text[:160]}")
        return text, result.get("structuredContent", {})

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
