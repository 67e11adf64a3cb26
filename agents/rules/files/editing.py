"""The files that one action writes and edits through tools, before they are published."""

from collections.abc import Mapping

from agents.rules.files.syntax import syntax_error
from agents.rules.paths import Paths
from core.schema import suggest


class EditError(Exception):
    """The change was not made. The text tells the model why."""


class FileEditor:
    def __init__(self, existing: Mapping[str, str]) -> None:
        self.existing = existing
        self.written: dict[str, str] = {}
        self.paths = Paths()

    @property
    def files(self) -> dict[str, str]:
        return {**self.existing, **self.written}

    def write_file(self, path: str, content: str) -> str:
        if not path.strip(" ./\\") or path.endswith(("/", "\\")):
            raise EditError("'path' must name a file. Folders are made as they are needed.")
        path = self.paths.of(path)
        self.written[path] = content
        if error := syntax_error(path, content):
            return f"Saved {path}, but it does not parse: {error}"
        return f"Saved {path}."

    def edit_file(self, path: str, old_text: str, new_text: str) -> str:
        content = self.files.get(self.paths.of(path))
        if content is None:
            hint = suggest(path, self.files) or ". Make it with write_file."
            raise EditError(f"There is no file '{path}'{hint}")
        if old_text not in content or not old_text:
            raise EditError(
                f"'old_text' is not in {path}. Copy it exactly, or give the whole file to write_file."
            )
        if content.find(old_text) != content.rfind(old_text):
            raise EditError(f"'old_text' is in {path} more than once. Include more of the lines around it.")
        return self.write_file(path, content.replace(old_text, new_text))
