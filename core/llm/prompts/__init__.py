"""Prompts are Jinja files in an app's `prompts` folder."""

import re
from pathlib import Path
from typing import Any

import jinja2

from core.jsonutil import dumps

MARK = "\ue000"  # put in the template's source, and removed from values, so no value can start a message
HEADING = re.compile(r"^## (system|user|assistant)$", re.MULTILINE)


class Loader(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        source, *rest = super().get_source(environment, template)
        return HEADING.sub(rf"{MARK}\1", source), *rest


class Prompts:
    """`Prompts(__file__).messages("plan", goal=...)` fills in `prompts/plan.jinja` beside that file.

    A line `## system`, `## user` or `## assistant` starts a message; without one, it is all the user's.
    """

    def __init__(self, beside: str) -> None:
        self.environment = jinja2.Environment(
            loader=Loader(Path(beside).parent / "prompts"),
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: str(value).replace(MARK, ""),
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.environment.filters["json"] = dumps

    def text(self, template: str, /, **values: Any) -> str:
        return self.environment.get_template(f"{template}.jinja").render(values).strip()

    def messages(self, template: str, /, **values: Any) -> list[dict[str, str]]:
        first, *sections = self.text(template, **values).split(MARK)
        parts = [("user", first), *(section.partition("\n")[::2] for section in sections)]
        return [{"role": role, "content": content.strip()} for role, content in parts if content.strip()]
