"""Whether a file parses. Nothing here runs it."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NoReturn

import yaml

from agents.rules.files import pages

SOURCE_NAME = "<artifact>"
# By convention these hold JSON with comments.
LENIENT_JSON = re.compile(r"(^|/)([jt]sconfig[\w.-]*|\.eslintrc|\.?devcontainer|\.vscode/\w+)\.json$")
SERVER_TEMPLATE = re.compile(r"\{\{[^{}]+\}\}|\{%|<[%?]")

# The compiler's advice about a role's code does not belong in the server's log.
warnings.filterwarnings("ignore", module=SOURCE_NAME)


def syntax_error(path: str, content: str) -> str:
    """Why a file does not parse. It is "" if it does, or if its language is not one that is checked."""
    check = CHECKS.get(PurePosixPath(path).suffix.lower())
    if not check or LENIENT_JSON.search(path):
        return ""
    try:
        return check(content.removeprefix("\ufeff"))
    except (RecursionError, MemoryError):
        return "it is nested too deeply"
    except ValueError as error:
        return str(error)


def _python(source: str) -> str:
    try:
        compile(source, SOURCE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{type(error).__name__} on line {error.lineno or 1}: {error.msg}"
    return ""


def _javascript(source: str, first_line: int = 1) -> str:
    from agents.rules.files import javascript  # its parser takes 4 MB

    if error := javascript.first_error(source):
        line, message = error
        return f"SyntaxError on line {first_line + line - 1}: {message}"
    return ""


def _json(source: str) -> str:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    json.loads(source, parse_constant=refuse)
    return ""


def _yaml(source: str) -> str:
    try:
        # Composing builds no values, so it takes any tag, and cannot be blown up by aliases.
        list(yaml.compose_all(source, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        assert error.problem_mark
        return f"{error.problem} (line {error.problem_mark.line + 1})"
    except yaml.YAMLError as error:
        return str(error).partition("\n")[0]
    return ""


def _toml(source: str) -> str:
    tomllib.loads(source)
    return ""


def _page(source: str) -> str:
    """Browsers make something of any markup, so only the scripts inside can be wrong."""
    for tag in pages.tags_in(source):
        if tag.name in ("script", "style") and not tag.closed:
            return f"the <{tag.name}> on line {tag.line} is never closed"
        is_checked = tag.is_javascript and not SERVER_TEMPLATE.search(tag.text)
        if is_checked and (error := _javascript(tag.text, tag.line)):
            return error
    return ""


CHECKS: dict[str, Callable[[str], str]] = {
    ".py": _python,
    ".json": _json,
    ".toml": _toml,
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), _javascript),
    **dict.fromkeys((".yaml", ".yml"), _yaml),
    **dict.fromkeys(pages.SUFFIXES, _page),
}
