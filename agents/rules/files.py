"""Finding files in a reply. Models name them in many ways, whatever the prompt asks for."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from agents.rules.paths import confine

File = tuple[str, str]
MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("inline")
PATH = r"[\w.~:/\\@+\[\]()-]*"
NAME = re.compile(rf"{PATH}(?:\.[A-Za-z]\w{{0,11}}|[/\\][\w.-]+|Makefile|Dockerfile|LICENSE)")
LABELLED = re.compile(r"(?:file(?: ?name)?|path|title|文件名?)(?: \d+)?[*_]*\s*[:=：](.+)", re.IGNORECASE)
QUOTED = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*|\(([^()]+)\)")
COMMENT = re.compile(r"\s*(?://|#(?!!)|--|/\*|<!--)(.+?)(?:\*/|-->)?\s*")
USUAL = {
    "html": "index.html", "css": "style.css", "javascript": "script.js", "js": "script.js",
    "python": "main.py", "py": "main.py", "typescript": "main.ts", "ts": "main.ts", "java": "Main.java",
    "rust": "main.rs", "ruby": "main.rb", "csharp": "Program.cs", "c++": "main.cpp", "json": "data.json",
    "markdown": "notes.md", "md": "notes.md", "bash": "run.sh", "sh": "run.sh", "shell": "run.sh",
}  # fmt: skip
ASIDES = {"", "bash", "sh", "shell", "console", "text", "txt", "plaintext", "output"}


class Block(NamedTuple):
    language: str
    name: str
    content: str
    alone: bool  # it is the whole reply


def one_file(path: str, reply: str) -> File:
    """A reply as the file at a path. Code is taken out of its fence and the talk around it."""
    path, blocks = confine(path), list(_blocks(reply))
    if PurePosixPath(path).suffix.lower() in ("", ".md", ".markdown", ".txt", ".rst"):
        blocks = [
            block for block in blocks if block.alone and block.language in ("", "markdown", "md", "text")
        ]
    return path, max((block.content for block in blocks), key=len, default=reply)


def several_files(reply: str, fallback: str, earlier: Sequence[str] = ()) -> list[File]:
    """The files in a reply. Unnamed code takes an `earlier` name of its type; plain text takes `fallback`."""
    blocks = list(_blocks(reply))
    listed = _listed(blocks[0].content if len(blocks) == 1 and not blocks[0].name else reply)
    if listed:
        return [(confine(path), content) for path, content in listed]
    blocks = [block for block in blocks if block.name or block.language not in ASIDES] or blocks
    taken = {confine(block.name) for block in blocks if block.name}
    found = []
    for block in blocks:
        path = confine(block.name or _invent(block.language, earlier, taken))
        taken.add(path)
        found.append((path, block.content))
    return found or [(confine(fallback), reply)]


def _listed(text: str) -> list[File]:
    """Files given as JSON: a list of paths with contents, or `files` mapping one to the other."""
    try:
        data = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return []
    items = data.get("files") if isinstance(data, dict) else data
    if isinstance(items, dict):
        pairs = list(items.items())
    else:
        rows = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
        pairs = [(_either(row, "path", "filename", "name"), _either(row, "content", "code")) for row in rows]
    return [(path, content) for path, content in pairs if isinstance(path, str) and isinstance(content, str)]


def _either(row: dict[str, Any], *keys: str) -> Any:
    return next((row[key] for key in keys if key in row), None)


def _blocks(reply: str) -> Iterator[Block]:
    lines, since = re.split(r"\r\n|\r|\n", reply), 0
    tokens = MARKDOWN.parse(reply)
    for token in tokens:
        if token.type == "fence" and token.map:
            above = [line[:400] for line in lines[since : token.map[0]] if line.strip()]
            since = token.map[1]
            language, rest = re.split(r"[\s:]|$", token.info.strip()[:400], maxsplit=1)
            name = _name_in(rest) or _bare(language) or _name_above(above) or _name_in_comment(token.content)
            if name or token.content.strip():
                yield Block(language.lower(), name, token.content, len(tokens) == 1)


def _bare(text: str) -> str:
    """The text without its decoration, if that is a file name and nothing else."""
    text = re.sub(r"^[#>\s]*(?:[-*]\s+)?\**(?:\d+[.)]\s+)?", "", text).strip(" \t*`\"':：")
    return text if NAME.fullmatch(text) and "://" not in text else ""


def _name_in(line: str) -> str:
    if labelled := LABELLED.match(line.lstrip("#>*_- \t")):
        named = labelled[1].strip(" \t*`\"':")
        return _bare(named) or _quoted(labelled[1]) or _bare(named.partition(" ")[0]) or named
    return _bare(line)


def _quoted(line: str) -> str:
    names = (_bare("".join(groups)) for groups in QUOTED.findall(line))
    return next(filter(None, names), "")


def _name_above(lines: list[str]) -> str:
    """A name on a line of its own shortly before the block, or one that the last line mentions."""
    named = (_name_in(line) for line in reversed(lines[-3:]))
    return next(filter(None, named), "") or (_quoted(lines[-1]) if lines else "")


def _name_in_comment(content: str) -> str:
    comment = COMMENT.fullmatch(content.partition("\n")[0][:400])
    return _name_in(comment[1]) if comment and NAME.search(comment[1]) else ""


def _invent(language: str, earlier: Sequence[str], taken: set[str]) -> str:
    plain = language.isalnum() and language not in ASIDES
    usual = PurePosixPath(USUAL.get(language) or (f"main.{language}" if plain else "output.txt"))
    alike = [path for path in earlier if path.endswith(usual.suffix) and path not in taken]
    name, number = alike[0] if len(alike) == 1 else str(usual), 1
    while name in taken:
        number += 1
        name = f"{usual.stem}-{number}{usual.suffix}"
    return name
