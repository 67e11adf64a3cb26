"""Authors' templates: sandboxed Jinja over plain data, bounded in size and time."""

from core.templating.filters import as_text
from core.templating.rendering import (
    LONE,
    Limits,
    is_template,
    names_in_template,
    paths_in_template,
    render,
    render_checked,
    render_value,
)
from core.templating.rewriting import TemplateError

__all__ = [
    "LONE",
    "Limits",
    "TemplateError",
    "as_text",
    "is_template",
    "names_in_template",
    "paths_in_template",
    "render",
    "render_checked",
    "render_value",
]
