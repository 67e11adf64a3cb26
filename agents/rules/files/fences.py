"""A reply's fenced code blocks, ended where their writer meant them to end.

CommonMark ends a block at the first bare fence, and expects a longer fence around a file that holds fences of
its own. Models seldom oblige, so markdown-it is given a fence rule that pairs the inner ones.
"""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from agents.rules.files import languages, names

FENCE = re.compile(r"(`{3,}(?!.*`)|~{3,})\s*(.*)")
MARKDOWN_NAME = re.compile(r"\.(md|markdown)\b|\breadme\b", re.IGNORECASE)
# A fence that shares its line with a label, or with the end of the code.
JOINED_FENCE = re.compile(r"^(\**File: [^`\n]+(?=```\w*$)|[^`\n]*[)}>;](?=```$))", re.MULTILINE)
MAX_LINE = 400  # what is read of a line of prose
MAX_INNER_FENCES = 200
MAX_DEPTH = 2


@dataclass(frozen=True)
class Block:
    info: str  # what follows the opening fence
    content: str
    before: tuple[str, ...]  # the lines of prose since the last block, without the blank ones
    after: tuple[str, ...]  # and those up to the next

    @property
    def language(self) -> str:
        return _language(self.info)


def _language(info: str) -> str:
    return re.split(r"[\s:{,]", info.lower(), maxsplit=1)[0]


@dataclass(frozen=True)
class Fence:
    line: int
    marker: str
    info: str
    indent: int


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()[:MAX_LINE]


def _fence_at(state: StateBlock, line: int) -> Fence | None:
    if found := FENCE.fullmatch(_text(state, line)):
        return Fence(line, found[1], found[2], state.sCount[line])
    return None


class OpenBlock:
    """A block that has been opened, and whose end is sought."""

    def __init__(self, state: StateBlock, opening: Fence, limit: int) -> None:
        self.state = state
        self.opening = opening
        self.limit = limit
        language = _language(opening.info)
        about = language
        if language in languages.PLAIN:
            about = f"{opening.info} {_text(state, self._line_above(opening))}"
        self.is_markdown = language in languages.MARKDOWN or bool(MARKDOWN_NAME.search(about))

    def end(self) -> tuple[int, int]:
        """The line after the content, and the line at which the reply goes on."""
        depth = 0
        first_bare = None
        next_file = None
        fence = self._fence_after(self.opening)
        for _ in range(MAX_INNER_FENCES):
            if fence is None or depth > MAX_DEPTH:
                break
            if len(self.opening.marker) > 3 and not (fence.info or depth):
                return fence.line, fence.line + 1  # its writer knows the rule
            if next_file is None and self._starts_a_file(fence):
                next_file = self._line_above(fence)
                if not self.is_markdown:  # a README may well show a file
                    break
            if first_bare is None and not fence.info:
                first_bare = fence.line
            following = self._fence_after(fence)
            if fence.info or (depth == 0 and following and self._opens_inner_block(fence, following)):
                depth += 1
            elif depth:
                depth -= 1
            else:
                return fence.line, fence.line + 1
            fence = following

        # The fences do not pair. In code, one was only a piece of text. Otherwise the last one was forgotten.
        if first_bare and not self.is_markdown:
            return first_bare, first_bare + 1
        end = next_file or self.limit
        while next_file and self.state.isEmpty(end - 1):
            end -= 1
        return end, end

    def _fence_after(self, previous: Fence) -> Fence | None:
        """The next fence that could end the block."""
        for line in range(previous.line + 1, self.limit):
            fence = _fence_at(self.state, line)
            if (
                fence
                and fence.marker.startswith(self.opening.marker)
                and fence.indent < self.opening.indent + 4
            ):
                return fence
        return None

    def _line_above(self, fence: Fence) -> int:
        line = max(fence.line - 1, 0)
        while line and self.state.isEmpty(line):
            line -= 1
        return line

    def _starts_a_file(self, fence: Fence) -> bool:
        above = _text(self.state, self._line_above(fence))
        if fence.info:
            return bool(names.label(above))
        return above.lstrip("#* ").startswith("File:") and bool(_text(self.state, fence.line + 1))

    def _opens_inner_block(self, fence: Fence, following: Fence) -> bool:
        """Whether two bare fences enclose a piece of the file, and not the prose between two blocks."""
        first = _text(self.state, fence.line + 1)
        last = _text(self.state, following.line - 1)
        if following.info or not (first and last) or names.declared(first):
            return False
        if last.endswith((":", "：")) or (first == last and names.label(first)):
            return False
        if self.is_markdown or fence.indent == following.indent > self.opening.indent:
            return True
        so_far = self.state.src[self.state.eMarks[self.opening.line] : self.state.bMarks[fence.line]]
        return so_far.count('"""') % 2 == 1


def _fence_rule(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    opening = _fence_at(state, start)
    if opening is None or silent:
        return opening is not None
    end, state.line = OpenBlock(state, opening, limit).end()
    # A model may indent a fence under a list item, and not the code inside it.
    indents = [state.sCount[line] for line in range(start, end) if not state.isEmpty(line)]
    token = state.push("fence", "code", 0)
    token.info = opening.info
    token.content = state.getLines(start + 1, end, min(indents), True)
    token.map = [start, state.line]
    return True


MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["inline", "code", "reference"])
MARKDOWN.block.ruler.at("fence", _fence_rule, {"alt": ["paragraph", "blockquote", "list"]})


def blocks_in(reply: str) -> list[Block]:
    reply = JOINED_FENCE.sub("\\1\n", re.sub(r"\r\n?", "\n", reply))
    lines = reply.split("\n")
    fences = []
    prose = []
    position = 0
    for token in MARKDOWN.parse(reply):
        if token.type == "fence" and token.map:
            fences.append(token)
            prose.append(_prose(lines[position : token.map[0]]))
            position = token.map[1]
    prose.append(_prose(lines[position:]))
    return [Block(token.info, token.content, prose[at], prose[at + 1]) for at, token in enumerate(fences)]


def _prose(lines: list[str]) -> tuple[str, ...]:
    """Of a long line the end is kept, which is what leads into a block."""
    return tuple(line.strip()[-MAX_LINE:] for line in lines if line.strip(" \t>-*_="))


def fenced(content: str) -> str:
    """The content in a fence that nothing inside it can close."""
    longest = max(map(len, re.findall("`+", content)), default=0)
    marker = "`" * max(3, longest + 1)
    return "\n".join([marker, content.removesuffix("\n"), marker])
