"""Deciding which of a reply's blocks are files, and what each is called.

A block gets the best name that the text around it supports. A new name needs little support. A block that would
replace a file needs more, because a wrong guess there destroys work.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from agents.rules.files import asides, languages, names, pages
from agents.rules.files.fences import MAX_LINE, Block
from agents.rules.files.names import Mention
from agents.rules.files.syntax import syntax_error
from agents.rules.paths import Paths, numbered

SAVE_THE_ABOVE = re.compile(
    r"\W*((save|put|store|name|call) (this|that|it|the (\w+ )?(above|code))|that (was|is)|the (\w+ )?above is)\b",
    re.IGNORECASE,
)
ONE_WORD_TITLE = re.compile(r"(?:#+ |\*\*|`)+([a-z][a-z0-9_-]*)[*`:]*")
LIST_ITEM = re.compile(r"[-*+]\s|\d")


class Naming:
    """Reads one reply's blocks in order."""

    def __init__(self, existing: Mapping[str, str], own: Sequence[str] = ()) -> None:
        self.existing = existing
        self.own = own
        self.paths = Paths()
        self.files: dict[str, str] = {}
        self.invented: set[str] = set()
        self.section = ""  # the file that the last heading named

    def files_in(self, blocks: list[Block]) -> dict[str, str]:
        follows_commands = False
        for block in blocks:
            is_their_output = follows_commands and not block.before and block.language in languages.DATA
            if name := self.name_of(block):
                self._keep(name, block)
            elif block.content.strip() and not is_their_output:
                self._keep_unnamed(block)
            follows_commands = asides.is_commands(block)
        if not self.files:
            self._keep_plain_text(blocks)
        return self.files

    def name_of(self, block: Block) -> str:
        """The path that the reply gives to a block, or ""."""
        self._note_section(block)
        labels = [names.in_info(block.info), *map(names.label, block.before[-1:])]
        for label in filter(None, labels):
            if self._is_labelled(block, label):
                return self._path_for_label(label)
        # Any word can be a script's name.
        title = block.before and ONE_WORD_TITLE.fullmatch(block.before[-1])
        if title and block.content.startswith("#!"):
            return self._path_for_label(title[1])
        if not asides.is_display(block):
            for mention in self._mentions(block):
                if self._is_meant(block, mention):
                    return self._path_for_mention(mention.name)
        return ""

    def _keep(self, path: str, block: Block) -> None:
        if path in self.invented and not asides.says(block, asides.CORRECTION):
            self.files[numbered(path, self.files)] = self.files[path]
        self.invented.discard(path)
        self.files[path] = block.content

    # Names that the reply gives

    def _note_section(self, block: Block) -> None:
        for line in block.before:
            if names.is_heading(line):
                subjects = (mention.name for mention in names.mentions(line) if not mention.referred_to)
                self.section = names.label(line) or names.described(line) or next(subjects, "")
            elif line in block.before[-2:] or not LIST_ITEM.match(line):  # a list is only an overview
                self.section = names.label(line) or self.section

    def _is_labelled(self, block: Block, name: str) -> bool:
        """A label is believed, unless the block runs the file, shows its output or is a picture of folders."""
        old = self.files.get(self._path_for_label(name))
        if asides.is_commands(block) and (asides.uses(block, name) or (old and not _may_be_script(name))):
            return False
        if name.endswith((".txt", ".md", ".diff", ".patch", ".log", ".http")):
            return True
        if asides.is_display(block):
            return False
        if old and asides.is_for_a_terminal(block) and not _resembles(block.content, old):
            return not syntax_error(name, block.content)
        return not asides.is_commands(block) or _may_be_script(name) or block.language in languages.PLAIN

    def _path_for_label(self, name: str) -> str:
        """A revision that leaves out the folder means the writer's one file of that name."""
        path = self.paths.of(name)
        if path in self.existing:
            return path
        return _only_path_named(path, self.own) or path

    def _path_for_mention(self, name: str) -> str:
        """A sentence seldom repeats the folder of a file that has been named already."""
        path = self._path_for_label(name)
        if path in self.files:
            return path
        return _only_path_named(path, list(self.files)) or path

    def _mentions(self, block: Block) -> Iterator[Mention]:
        """Every name that the block might have, the likeliest first."""
        in_lead = names.mentions(asides.lead_in(block))
        yield from _as_introduced(names.in_comment(block.content.partition("\n")[0][:MAX_LINE]))
        yield from (mention for mention in in_lead if mention.introduced)
        for title in (*map(names.described, block.before[-1:]), self.section):
            if title and self._path_for_mention(title) not in self.files:
                yield from _as_introduced(title)
        yield from _subjects(block, in_lead)
        for line in reversed(block.before[-2:]):
            for mention in _subjects(block, names.mentions(line)):
                if self._path_for_mention(mention.name) not in self.files:
                    yield mention
        if block.after and SAVE_THE_ABOVE.match(block.after[0]):
            for mention in names.mentions(block.after[0])[:1]:
                if not (mention.last and block.after[0].endswith(":")):  # or it names the next block
                    yield mention
        yield from in_lead

    def _is_meant(self, block: Block, mention: Mention) -> bool:
        name = mention.name
        is_script_by_name = (
            mention.introduced and not PurePosixPath(name).suffix and block.content.startswith("#!")
        )
        if not (languages.may_hold(block.language, name) or is_script_by_name):
            return False
        path = self._path_for_mention(name)
        old = self.files.get(path) or self.existing.get(path)
        if asides.uses(block, name) and (old or asides.is_for_a_terminal(block) or not mention.introduced):
            return False
        if asides.is_commands(block):
            is_presented = mention.introduced or not (old or asides.says(block, asides.USAGE))
            if not (_may_be_script(name) and is_presented):
                return False
        if asides.is_output(block) and not mention.introduced:
            is_data_file = languages.is_written_in(block.language, name) or languages.is_settings(name)
            if not is_data_file or asides.says(block, asides.MADE_BY_RUNNING):
                return False
        if not old or path in self.invented:
            return True
        is_presented = mention.introduced or asides.says(block, asides.CORRECTION)
        if path not in self.files and not mention.referred_to and block.language not in languages.PLAIN:
            is_presented = True
        return is_presented and _replaces(block, old)

    # Code that the reply does not name

    def _keep_unnamed(self, block: Block) -> None:
        if asides.is_display(block) or block.language in languages.PLAIN or block.language == "mermaid":
            return
        if asides.is_for_a_terminal(block) and not _is_called_a_script(block):
            return
        known = {path: content for path, content in {**self.existing, **self.files}.items() if content}
        alike = [path for path in known if languages.is_written_in(block.language, path)]
        if revised := self._revised_by(block, alike, known):
            self.files[revised] = block.content
        elif not _illustrates(block, alike, known):
            path = self._invent(block)
            self.invented.add(path)
            self.files[path] = block.content

    def _revised_by(self, block: Block, alike: list[str], known: Mapping[str, str]) -> str:
        candidates = [
            path for path in alike if not asides.uses(block, path) and _replaces(block, known[path])
        ]
        if not asides.says(block, asides.CORRECTION):
            candidates = [path for path in candidates if path not in self.files]
        similar = [path for path in candidates if _resembles(block.content, known[path])]
        just_given = [path for path in self.files if path in candidates]
        own = [path for path in candidates if path in self.own]
        if similar or just_given:
            return (similar or just_given)[-1]
        if len(own) == 1:
            return own[0]
        return ""

    def _invent(self, block: Block) -> str:
        """The name by which a page loads such a file, or else the usual one for the language."""
        known = {**self.existing, **self.files}
        wanted = [
            path
            for page, content in known.items()
            for path in pages.loaded_by(page, content)
            if not pages.find(page, path, known)
        ]
        if not any(self.existing.values()):  # the caller gave the names that it expects, without contents
            wanted = [*self.own, *wanted]
        for path in wanted:
            if path not in self.files and languages.is_written_in(block.language, path):
                return self.paths.of(path)
        # Another role's unnamed code had the same usual name, and this may be its next version.
        kept = [
            path
            for path, old in self.existing.items()
            if asides.uses(block, path) or not _replaces(block, old)
        ]
        taken = [*self.files, *kept]
        title = asides.lead_in(block) + block.content.partition("\n")[0]
        if block.language in languages.MARKDOWN and "readme" in title.lower():
            return numbered("README.md", self.files)
        return numbered(languages.usual_name(block.language), taken)

    def _keep_plain_text(self, blocks: list[Block]) -> None:
        """With nothing else to keep, a block of no language may be a revision, or a run's only product."""
        for block in blocks:
            if block.language not in languages.PLAIN or asides.is_from_a_terminal(block):
                continue
            revised = [path for path in self.own if _resembles(block.content, self.existing.get(path, ""))]
            if revised:
                self.files[revised[0]] = block.content
            elif block.content.strip() and not self.existing:
                self.files[numbered("output.txt", self.files)] = block.content


def _as_introduced(name: str) -> list[Mention]:
    if not name:
        return []
    return [Mention(name, introduced=True)]


def _subjects(block: Block, mentions: list[Mention]) -> list[Mention]:
    """The names that a sentence is about. After "A imports B", code that never speaks of B is not A, but B."""
    subjects = [mention for mention in mentions if not mention.referred_to]
    imported = [
        mention
        for mention in mentions
        if mention.imported and PurePosixPath(mention.name).stem not in block.content
    ]
    if subjects and not asides.is_for_a_terminal(block):
        return imported + subjects
    return subjects


def _only_path_named(name: str, paths: Sequence[str]) -> str:
    found = [path for path in paths if PurePosixPath(path).name == name]
    if len(found) == 1:
        return found[0]
    return ""


def _may_be_script(name: str) -> bool:
    is_shell_file = any(languages.is_written_in(shell, name) for shell in languages.SHELLS)
    return is_shell_file or not (PurePosixPath(name).suffix or languages.is_known(name))


def _is_called_a_script(block: Block) -> bool:
    return "script" in asides.lead_in(block).lower() and not (
        asides.says(block, asides.USAGE) or asides.is_output(block) or asides.is_commands(block)
    )


def _resembles(new: str, old: str) -> bool:
    """Whether the new text is about as long as the old, and keeps half of its lines, or most of its one."""
    old_lines = {line.strip() for line in old.splitlines()} - {""}
    kept = old_lines & {line.strip() for line in new.splitlines()}
    if len(old_lines) == 1:
        return SequenceMatcher(None, new[:MAX_LINE], old[:MAX_LINE]).ratio() > 0.8
    return bool(kept) and 2 * len(kept) >= len(old_lines) and len(new) >= 0.8 * len(old)


def _replaces(block: Block, old: str) -> bool:
    """Whether the block is a whole new version, and not a piece of the file or something about it."""
    if _resembles(block.content, old):
        return True
    if asides.is_output(block) or asides.says(block, asides.FRAGMENT) or asides.says(block, asides.USAGE):
        return False
    if asides.says(block, asides.WHOLE) and asides.says(block, asides.CORRECTION):
        return True
    return 2 * len(block.content) >= len(old) and block.content.strip() not in old


def _illustrates(block: Block, alike: list[str], known: Mapping[str, str]) -> bool:
    """Whether unnamed code is a piece of a known file, a way to use one, or what one prints."""
    if known and asides.is_output(block):
        return True
    if asides.says(block, asides.USAGE) and (alike or any(asides.uses(block, path) for path in known)):
        return True
    if alike and asides.says(block, asides.FRAGMENT):
        return True
    return any(block.content.strip() in known[path] for path in alike)
