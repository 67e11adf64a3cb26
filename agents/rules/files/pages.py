"""What a web page holds and loads."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import unquote

SUFFIXES = (".html", ".htm")
JAVASCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
# An address with a scheme or a host, and one that a server's template fills in.
NOT_A_FILE = re.compile(r"^([a-zA-Z][\w+.-]*:|//)|\{[{%]|<[%?]|\$\{|%[A-Z_]{3,}%")


@dataclass
class Tag:
    name: str
    attributes: dict[str, str]
    start: int  # where its start tag lies in the page
    end: int
    line: int  # on which that ends
    text: str = ""  # of a script or a style
    closed: bool = False

    @property
    def is_javascript(self) -> bool:
        return self.name == "script" and self.attributes.get("type", "").strip().lower() in JAVASCRIPT_TYPES

    @property
    def loads(self) -> str:
        """The address of its script or style sheet, or ""."""
        if self.name == "script":
            return self.attributes.get("src", "")
        if self.name == "link" and "stylesheet" in self.attributes.get("rel", "").lower().split():
            return self.attributes.get("href", "")
        return ""


class _Parser(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", page))]
        self.tags: list[Tag] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self.line_starts[line - 1] + column
        source = self.get_starttag_text() or ""
        attributes = {name: value or "" for name, value in attrs}
        self.tags.append(Tag(tag, attributes, start, start + len(source), line + source.count("\n")))

    def handle_data(self, data: str) -> None:
        if self.tags and self.tags[-1].name in ("script", "style") and not self.tags[-1].closed:
            self.tags[-1].text += data

    def handle_endtag(self, tag: str) -> None:
        if self.tags and self.tags[-1].name == tag:
            self.tags[-1].closed = True

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Browsers read `<![` as a comment. The standard parser raises an error."""
        return self.parse_bogus_comment(i, report)


def is_page(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def tags_in(page: str) -> list[Tag]:
    parser = _Parser(page)
    parser.feed(page)
    return parser.tags


def local_path(source: str, address: str) -> str:
    """The path that an address in the file `source` stands for, or "". One from the site's root keeps its slash."""
    address = re.split(r"[?#]", address.strip())[0]
    if not address or NOT_A_FILE.search(address):
        return ""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(address)))


def find(source: str, path: str, files: Collection[str]) -> str:
    """The file at a local path, or "". The site's root may be any folder above the file that asks."""
    if not path.startswith("/"):
        return path if path in files else ""
    folders = source.split("/")[:-1]
    candidates = ("/".join([*folders[:depth], path[1:]]) for depth in range(len(folders), -1, -1))
    return next((candidate for candidate in candidates if candidate in files), "")


def loaded_by(path: str, content: str) -> list[str]:
    """The local scripts and style sheets that a file loads, if it is a page."""
    if not is_page(path):
        return []
    found = (local_path(path, tag.loads) for tag in tags_in(content))
    return list(dict.fromkeys(filter(None, found)))
