"""A page with its local files packed inside, for a frame that has no origin and may load nothing."""

import base64
import html
import json
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from agents.rules.files import pages

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data: blob:; style-src 'unsafe-inline' data:; "
    "img-src data: blob:; font-src data:; media-src data: blob:; form-action 'none'"
)
PRELUDE = Path(__file__).with_name("preview_prelude.html").read_text()
CSS_ADDRESS = re.compile(r"""(url\(\s*["']?|@import\s+["'])([^"'()\s]+)""")
MAX_PACKED_CHARACTERS = 20_000_000


class TooLargeToPreview(Exception):
    pass


def self_contained(path: str, files: Mapping[str, str]) -> str:
    return Packer(files).page(path)


class Packer:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self.modules: dict[str, str] = {}  # the import map
        self.unpacked_modules: list[str] = []
        self.open_sheets: list[str] = []
        self.size = 0

    def page(self, path: str) -> str:
        page = self.files[path]
        pieces = []
        position = 0
        for tag in pages.tags_in(page):
            pieces += [page[position : tag.start], self._start_tag(path, tag) or page[tag.start : tag.end]]
            position = tag.end + len(tag.text)
            if tag.name == "style":
                pieces.append(self._styles(path, tag.text))
            elif tag.is_javascript:
                pieces.append(self._script(path, tag.text))
            else:
                pieces.append(tag.text)
        while self.unpacked_modules:
            module = self.unpacked_modules.pop()
            self.modules[_module_name(module)] = self._data_url(module)
        import_map = json.dumps({"imports": self.modules}).replace("<", "\\u003c")
        # All this goes before the page's own markup, which can add to a policy but not loosen it.
        return "".join(
            [
                f'<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="{POLICY}">',
                PRELUDE,
                f'<script type="importmap">{import_map}</script>',
                *pieces,
                page[position:],
            ]
        )

    def _find(self, source: str, address: str) -> str:
        return pages.find(source, pages.local_path(source, address), self.files)

    def _start_tag(self, page: str, tag: pages.Tag) -> str:
        """The tag with a local file in place of its address, or "" if it has none."""
        attribute = "href" if tag.name == "link" else "src"
        path = self._find(page, tag.attributes.get(attribute, ""))
        if not path or tag.name not in ("script", "link", "img"):
            return ""
        if tag.attributes.get("type") == "module":
            # By its name in the import map, so that it runs once even if another module imports it too.
            address = self._encode("text/javascript", f"import {json.dumps(self._module(path))};")
        else:
            address = self._data_url(path)
        attributes = tag.attributes | {attribute: address}
        written = " ".join(f'{name}="{html.escape(value)}"' for name, value in attributes.items())
        return f"<{tag.name} {written}>"

    def _data_url(self, path: str) -> str:
        content = self.files[path]
        if path.endswith((".js", ".mjs")):
            return self._encode("text/javascript", self._script(path, content))
        if path.endswith(".css"):
            self.open_sheets.append(path)
            content = self._styles(path, content)
            self.open_sheets.pop()
        return self._encode(mimetypes.guess_type(path)[0] or "text/plain", content)

    def _encode(self, media_type: str, content: str) -> str:
        self.size += len(content) + 100
        if self.size > MAX_PACKED_CHARACTERS or len(self.open_sheets) > 20:
            raise TooLargeToPreview
        return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(content.encode()).decode()}"

    def _styles(self, source: str, css: str) -> str:
        def packed(found: re.Match[str]) -> str:
            path = self._find(source, found[2])
            if not path or path in self.open_sheets:
                return found[0]
            return found[1] + self._data_url(path)

        return CSS_ADDRESS.sub(packed, css)

    def _script(self, source: str, script: str) -> str:
        """Relative imports mean nothing in a `data:` address, so they become names in the import map."""
        from agents.rules.files import javascript  # its parser takes 4 MB

        code = bytearray(script.encode())
        for start, end in reversed(javascript.imports(bytes(code))):
            if path := self._find(source, code[start:end].decode()):
                code[start:end] = self._module(path).encode()
        return code.decode()

    def _module(self, path: str) -> str:
        name = _module_name(path)
        if name not in self.modules:
            self.modules[name] = ""
            self.unpacked_modules.append(path)
        return name


def _module_name(path: str) -> str:
    return f"artifact/{quote(path)}"
