"""Finding tools by name. One that was authored takes the place of a built-in one of the same name."""

from collections.abc import Iterable

from core import fast_sql
from core.tools.models import Tool
from core.tools.specs import BUILT_IN, ToolSpec


def find_tools(names: Iterable[str] | None = None) -> dict[str, ToolSpec]:
    """All tools, or those of `names` that exist."""
    if names is None:
        return BUILT_IN | {row.name: row.spec() for row in Tool.objects.all()}
    wanted = list(names)
    built_in = {name: BUILT_IN[name] for name in wanted if name in BUILT_IN}
    return built_in | {row.name: row.spec() for row in Tool.objects.filter(name__in=wanted)}


def find_tool(name: str) -> ToolSpec | None:
    row = fast_sql.first(Tool, name=name)
    return row.spec() if row else BUILT_IN.get(name)
