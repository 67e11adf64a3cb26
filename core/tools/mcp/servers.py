"""Naming an MCP server: by its address, or by its name in the settings."""

from typing import Any

import pydantic
from django.conf import settings

from core.access.secrets import fill_secrets
from core.schema import Shape, suggest
from core.tools.http import Address, with_secrets
from core.tools.specs import ToolError


class Server(Shape):
    """A command is never part of this: only the settings can name a program to run."""

    url: Address | None = None
    server: str | None = None
    headers: dict[str, str] = {}

    @pydantic.model_validator(mode="after")
    def _one_way(self) -> "Server":
        if bool(self.url) == bool(self.server):
            raise ValueError("give either 'url' or 'server', a name in REPERTORY_MCP_SERVERS")
        return self

    @property
    def label(self) -> str:
        return self.server or str(self.url).partition("?")[0]

    def connection(self, hide: list[str]) -> dict[str, Any]:
        """`url` and `headers`, or `command`, `args`, `env` and `cwd`. The secrets used are added to `hide`."""
        known = settings.REPERTORY_MCP_SERVERS
        if self.server and self.server not in known:
            raise ToolError(
                f"REPERTORY_MCP_SERVERS has no server '{self.server}'{suggest(self.server, known)}"
            )
        found = dict(known[self.server]) if self.server else {"url": self.url}
        found["headers"] = found.get("headers", {}) | self.headers
        try:
            if "url" in found:
                found["url"] = with_secrets(found["url"], hide)
            for part in ("headers", "env"):
                found[part] = {
                    name: fill_secrets(str(text), hide) for name, text in found.get(part, {}).items()
                }
        except LookupError as error:
            raise ToolError(str(error)) from None
        return found


class ServerTool(Server):
    tool: str = ""  # the server's name for it, if that differs from ours
