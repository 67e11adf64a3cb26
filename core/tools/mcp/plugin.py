from typing import Any

from core.jsonutil import JsonObject
from core.tools.http import address_problem
from core.tools.mcp.servers import ServerTool
from core.tools.specs import ToolContext, ToolKind, ToolSpec, register_kind


def _call(spec: ToolSpec, arguments: JsonObject, context: ToolContext) -> Any:
    from core.tools.mcp import client  # the SDK is slow to import, and most commands never need it

    return client.call(spec, arguments, context)


register_kind(ToolKind("mcp", "MCP", ServerTool, _call, problem=address_problem))
