"""Tools: what agents can call. Python functions, HTTP endpoints, and whatever kinds the apps add."""

from core.tools.python import tool
from core.tools.specs import ToolContext, ToolError

__all__ = ["ToolContext", "ToolError", "tool"]
