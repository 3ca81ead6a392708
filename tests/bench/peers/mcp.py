"""The client's side of an MCP server on standard input and output."""

import contextlib
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from ..desktop import Desktop
from ..line_channel import LineChannel
from ..processes import Command, Environment, background
from ..timing import Failure
from .resident import ANSWER_SECONDS, Json


class McpClient:
    def __init__(self, channel: LineChannel, receive: Callable[[], Json]) -> None:
        self.channel = channel
        self.receive = receive
        self.last_id = 0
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


@contextlib.contextmanager
def serving(command: Command, env: Environment) -> Iterator[McpClient]:
    with background(command, env, piped=True) as server:
        channel = LineChannel(server)
        yield McpClient(channel, lambda: dict(json.loads(channel.receive(ANSWER_SECONDS))))


def connected(desktop: Desktop) -> AbstractContextManager[McpClient]:
    """To our own server."""
    return serving([desktop.product.binary, "mcp"], desktop.product.env)
