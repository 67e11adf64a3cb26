"""Finding the files in a reply. Models name them in many ways, whatever the prompt asks for."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from agents.rules.files import asides, languages, names
from agents.rules.files.fences import Block, blocks_in, fenced
from agents.rules.files.naming import Naming
from agents.rules.paths import Paths

PROSE_SUFFIXES = (".md", ".markdown", ".rst")
WEB_PAGE = re.compile(r"\s*<(!doctype html|html)\b.*</html>\s*", re.IGNORECASE | re.DOTALL)


def several_files(reply: str, existing: Mapping[str, str], own: Sequence[str] = ()) -> dict[str, str]:
    """The files in a reply. `existing` are the run's files so far, of which its writer made those in `own`."""
    blocks = blocks_in(reply)
    if not blocks and WEB_PAGE.fullmatch(reply):
        blocks = [Block("html", reply, (), ())]
    if len(blocks) != 1 or Naming({}).name_of(blocks[0]):
        return _listed_as_json(reply) or Naming(existing, own).files_in(blocks)

    # A lone block without a name may be a wrapper around the whole answer.
    [block] = blocks
    if block.language in languages.MARKDOWN:
        inner = blocks_in(block.content)
        if any(each.before and names.declared(each.before[-1]) for each in inner):
            blocks = inner
    return _listed_as_json(block.content) or Naming(existing, own).files_in(blocks)


def one_file(path: str, reply: str) -> str:
    """A reply as the content of the file at a path. Code is taken out of its fence and the prose around it."""
    blocks = blocks_in(reply)
    if not blocks:
        return reply
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in PROSE_SUFFIXES or not (suffix or languages.is_known(path)):
        return _unwrapped(reply, blocks)
    found = Naming({path: ""}, own=[path]).files_in(blocks)
    if path in found:
        return found[path]
    if suffix == ".txt":
        return _unwrapped(reply, blocks)
    fitting = [block for block in blocks if languages.is_written_in(block.language, path)]
    code = [block for block in blocks if not asides.is_from_a_terminal(block)]
    return max((block.content for block in fitting or code), key=len, default=reply)


def _unwrapped(reply: str, blocks: list[Block]) -> str:
    """A document keeps its code blocks, unless the first of them is the document."""
    first = blocks[0]
    is_whole_reply = len(blocks) == 1 and not (first.before or first.after)
    if is_whole_reply and first.language in languages.PLAIN:
        return first.content
    is_announced = len(first.before) <= 1 and not any(line.startswith("#") for line in first.before)
    is_the_main_part = 2 * len(first.content) > len(reply) or (first.before and names.label(first.before[0]))
    if first.language in languages.MARKDOWN and (is_whole_reply or (is_announced and is_the_main_part)):
        return first.content
    return reply


def as_reply(files: Mapping[str, str]) -> str:
    """Files as a model is asked to give them."""
    return "\n\n".join(f"File: {path}\n{fenced(content)}" for path, content in files.items())


def _listed_as_json(reply: str) -> dict[str, str]:
    """Files given as a list of paths with contents, or as `files` mapping one to the other."""
    try:
        items = json.loads(reply, strict=False)
    except (ValueError, RecursionError):
        return {}
    if isinstance(items, dict):
        items = items.get("files")
    pairs = []
    if isinstance(items, dict):
        pairs = list(items.items())
    elif isinstance(items, list):
        rows = [item for item in items if isinstance(item, dict)]
        pairs = [
            (_first_of(row, "path", "filename", "name"), _first_of(row, "content", "code")) for row in rows
        ]
    paths = Paths()
    return {paths.of(name): text for name, text in pairs if isinstance(name, str) and isinstance(text, str)}


def _first_of(row: dict[str, Any], *keys: str) -> Any:
    return next((row[key] for key in keys if key in row), None)
