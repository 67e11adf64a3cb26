"""Telling a file from a block that only illustrates one: commands, output, a folder tree, an example."""

import re
from pathlib import PurePosixPath

from agents.rules.files import languages
from agents.rules.files.fences import Block

TRANSCRIPTS = {
    "console",
    "shell-session",
    "terminal",
    "output",
    "log",
    "pycon",
    "diff",
    "patch",
    "http",
    "tree",
}
PROGRAMS = (
    r"python[\d.]*|py|pip\d?|pipx|uv|poetry|conda|pytest|flask|uvicorn|gunicorn|streamlit|node|npm|npx|yarn|pnpm"
    r"|deno|bun|tsc|go|cargo|rustc|java|javac|mvn|gradle|dotnet|ruby|bundle|php|perl|gcc|g\+\+|cc|clang|make|cmake"
    r"|docker|docker-compose|kubectl|heroku|git|curl|wget|sudo|apt|apt-get|brew|sh|bash|source|chmod|cd|mkdir|touch"
    r"|cat|cp|mv|ls|echo|open|xdg-open|start|firefox|sqlite3|psql|crontab"
)
COMMAND = re.compile(rf"(?:\$|%|PS.*>) |\.[/\\]\w|(?:[A-Z_]+=\S+ )*(?:{PROGRAMS}) +[^\s=<>~]")
BRANCH = re.compile(r"[\s│|]*(?:[├└┣┗]|[|+`\\]--+ ?[\w.])")
IMPORTED = re.compile(r"""(?:require\(|from |import |include |src=)["']([^"'\n]+)["']""")
TREE_ENTRY = re.compile(r"\s*(?:[-*] )?[\w./-]+(?:\s+#.*)?")


def _any_word(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.IGNORECASE)


OUTPUT = _any_word(
    r"outputs?|print(s|ed)?|results?|returns?|respon(ds?|se)|produces?|generates?|gives|shows?|displays?|see|get"
    r"|says|answers|replies|comes out|running|after(wards)?|session|traceback|error|structure|layout|tree",
    "输出|结果|返回|结构",
)
# Narrower, for a file that the reply has not given: a sentence about settings may well say what they "return".
MADE_BY_RUNNING = _any_word(
    r"output(?! (folder|directory|file|path|format))|running|after(wards)?|generated"
    r"|(it|this|script|program|will) (writes?|creates?|saves?|stores?|produces?|generates?|contain)",
    "输出|运行后",
)
HEADED_OUTPUT = re.compile(r"^\W*(\w+ )?output( of| from)?\W*$", re.IGNORECASE)
USAGE = _any_word(
    r"usage|examples?|for instance|e\.g|you (can|could|would)|to (use|run|try|call|test)|(use|run|try|call) it"
    r"|run|try|execute|executable|invoke|schedule",
    "用法|示例|例如|运行|使用方法",
)
FRAGMENT = _any_word(
    r"(this|these|the|that|one|two) (following |key |important |relevant |first |last )?"
    r"(lines?|parts?|snippets?|excerpt)"
    r"|line \d+|append|insert|to the (end|top|bottom)|(add|change|replace) (this|these|the following)"
    r"|(add|change|replace|update|modify) (the|a) +(\w+ )?(function|method|loop|import|route)",
    "这一行|片段",
)
CORRECTION = _any_word(
    r"correct(ed|ion)?|fix(ed)?|updated|revised|improved|final|complete|full|whole|version|should|instead"
    r"|again|actually|sorry|oops",
    "修正|修复|更新|完整",
)
WHOLE = _any_word(r"complete|full|whole|entire|version|file|contents?|rewritten|simpler|shorter", "完整")


def lead_in(block: Block) -> str:
    """The sentence that leads into the block."""
    if not block.before:
        return ""
    return re.split(r"(?<=[.!?])\s+(?=[A-Z`*])|(?<=[。！？])(?=.)", block.before[-1])[-1]


def says(block: Block, words: re.Pattern[str]) -> bool:
    """Whether the lead-in has one of these words, outside of file names such as `run.sh`."""
    return bool(words.search(re.sub(r"`[^`]*`|[A-Za-z0-9_/-]+\.[A-Za-z]{2,}", " ", lead_in(block))))


def is_for_a_terminal(block: Block) -> bool:
    """Whether it may be something that is typed at a terminal, or shown by one."""
    return block.language in languages.PLAIN | languages.SHELLS and not block.content.startswith("#!")


def statements(block: Block) -> list[str]:
    lines = (line.strip() for line in block.content.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def is_commands(block: Block) -> bool:
    lines = statements(block)
    return is_for_a_terminal(block) and bool(lines and COMMAND.match(lines[0]))


def is_display(block: Block) -> bool:
    """Whether it is a transcript or a folder tree."""
    if block.language in TRANSCRIPTS or block.content.startswith(">>> "):
        return True
    lines = [line for line in block.content.splitlines() if line.strip()]
    if 2 * sum(1 for line in lines if BRANCH.match(line)) >= max(len(lines), 1):
        return True
    is_indented_list = len(lines) > 1 and lines[1][0] in " \t" and all(map(TREE_ENTRY.fullmatch, lines))
    return is_indented_list and lines[0].rstrip().endswith("/")


def is_output(block: Block) -> bool:
    if is_for_a_terminal(block) or block.language in languages.DATA:
        return says(block, OUTPUT) or says(block, MADE_BY_RUNNING)
    if says(block, HEADED_OUTPUT):
        return True
    return block.language in ("html", *languages.MARKDOWN) and says(block, MADE_BY_RUNNING)


def is_from_a_terminal(block: Block) -> bool:
    return is_commands(block) or is_display(block) or is_output(block)


def uses(block: Block, path: str) -> bool:
    """Whether the block runs, imports or links to that file, which then it cannot be."""
    file = PurePosixPath(path)
    if is_for_a_terminal(block):
        return any(
            re.search(rf"(?<![\w.-]){re.escape(file.name)}(?![\w.-])", line) for line in statements(block)
        )
    stem = re.escape(file.stem)
    if file.suffix == ".py":
        return bool(
            re.search(rf"^[ \t]*(from|import) ([\w.]*\.)?{stem}\b(?!\.)", block.content, re.MULTILINE)
        )
    targets = IMPORTED.findall(block.content)
    return any(
        target == file.name or target.endswith((f"/{file.name}", f"/{file.stem}")) for target in targets
    )
