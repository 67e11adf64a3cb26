"""File names in the text around a code block: on a line that labels it, or mentioned in a sentence."""

import re
from dataclasses import dataclass

from agents.rules.files import languages

MAX_MENTIONS = 8
NAME = re.compile(r"[\w.~:/\\@+\[\]()-]*(?:\.[A-Za-z][A-Za-z0-9_-]{0,15}|[/\\][\w.-]+)")
LINE_START = re.compile(
    r"[#>\s]*(?:[-*+]\s+)?[^\w`.~/\\(\[]*(?:(?:step |part )?\d+[.):、]\**\s+)?", re.IGNORECASE
)
DECORATION = " \t*`\"':：=-–—“”"
DECLARATION = re.compile(
    r"(?:(?:new|updated|corrected|fixed|revised) )?(?:file ?(?:name|path)?|path|文件名?)(?: #?\d+)?[*_]*\s*[:=：](.+)",
    re.IGNORECASE,
)
ATTRIBUTE = re.compile(r"""\b(?:file(?:name)?|name|path|title)\s*[=:]\s*(?:"([^"]+)"|'([^']+)'|([^\s}]+))""")
COMMENT = re.compile(r"\s*(?://|#(?!!)|--|/\*|<!--|;)(.+?)(?:\*/|-->)?\s*")
# Unquoted names are ASCII, because Chinese and Japanese put no spaces around them.
WORD = re.compile(
    r"""`([^`]+)`|["“「]([\w. /-]+)["”」]|\*\*([\w./-]+)\*\*"""
    r"|([A-Za-z0-9_.][A-Za-z0-9_./\\:@+-]*[A-Za-z0-9])"
)
LIBRARY = re.compile(
    r"node\.js|(Node|Vue|Next|Nuxt|Nest|Express|React|Angular|Three|D3|P5|Chart|Alpine|Ember|Moment|Pixi|Phaser)\.js"
)
# What stands before the name of the file that follows, and before that of a file which is only referred to.
INTRODUCTION = re.compile(
    r"(?:\b(?:called|named|name it|call it|create|write|add|update|here is|here's|here’s|below is|this is"
    r"|(?:save|store)\b.{0,40}\b(?:as|to|in)|(?:put|place|paste|copy|add|goes|go|belongs)\b.{0,40}\b(?:in|into|to)"
    r"|(?:contents?|code|source|version) (?:of|for|in))"
    r"(?: (?:the|a|an|your|this|new|file|script|module|complete|full|updated|corrected|fixed|final))*"
    r"|保存[为到至]|创建|新建|名为|以下是|下面是)(?:文件)?[\s,:(*]*$",
    re.IGNORECASE,
)
REFERENCE = re.compile(
    r"\b(?:from|for|by|of|with|to|like|unlike|than|beside|alongside|as|imports?|uses?|using|loads?|reads?|calls"
    r"|tests?|needs|requires|includes|links|serves|runs?|running|starts|builds|styles)(?: the| your)?[\s*]*$",
    re.IGNORECASE,
)
IMPORT = re.compile(r"\b(?:from|imports|requires|includes|loads)(?: the)?[\s*]*$")
# What stands after a name when the block comes next.
SHOWN = re.compile(
    r"[)*]*(?: file)?,? (?:which |whose \w+ )?(?:is|are|reads|contains|holds|has|looks like)"
    r"(?: shown| given| as follows| this| the following| code| contents?| below| here)*[:.]?$"
)
NOTHING_MORE = re.compile(r"[)*]*(?: file)?[\s*:：]*$")
UNSPACED_PROSE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff][A-Za-z]")


@dataclass(frozen=True)
class Mention:
    name: str
    introduced: bool  # as in "Save this as NAME"
    referred_to: bool = False  # as in "The tests for NAME"
    imported: bool = False  # as in "It imports NAME"
    last: bool = True  # nothing stands between it and the block


def _bare(text: str) -> str:
    """The text without its decoration, if that is a file name and nothing else."""
    name = text.strip(DECORATION).replace("\\_", "_")
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1]
    if "://" in name or LIBRARY.fullmatch(name):
        return ""
    if NAME.fullmatch(name) or (name.isalpha() and languages.is_known(name)):
        return name
    return ""


def _content(line: str) -> str:
    """The line without its marks for a heading, a list or a quotation."""
    start = LINE_START.match(line)
    assert start
    return line[start.end() :]


def declared(line: str) -> str:
    """The name in a line such as "File: NAME". Nothing else can be meant, so any name will do."""
    declaration = DECLARATION.match(_content(line))
    if not declaration:
        return ""
    rest = declaration[1].strip(" \t*")
    if quoted := re.match(r"""`([^`]+)`|"([^"]+)\"""", rest):
        return quoted[1] or quoted[2]
    name = re.split(r"\*\*|\s+[-–—(]|[:,]\s|（", rest)[0].strip(DECORATION)
    return _bare(name) or _bare(name.partition(" ")[0]) or name


def label(line: str) -> str:
    """The name, if the line does nothing but give one."""
    if UNSPACED_PROSE.search(line):
        return declared(line)
    return declared(line) or _bare(_content(line))


def is_heading(line: str) -> bool:
    return bool(re.match(r"\s*(?:#{1,6}\s|(?:(?:\d+[.)]|[-*+])\s+)?\*\*[^*]+\*\*:?\s*$)", line))


def described(line: str) -> str:
    """The name in a line such as "NAME - what it does"."""
    name, *description = re.split(r"\s+[-–—(]|:\**\s|[：（—]", _content(line), maxsplit=1)
    if description and not UNSPACED_PROSE.search(name):
        return _bare(name)
    return ""


def in_info(info: str) -> str:
    """The name on a fence's own line: `python app.py`, `python:app.py`, `python title="app.py"` or `app.py`."""
    if attribute := ATTRIBUTE.search(info):
        return _bare(attribute[1] or attribute[2] or attribute[3])
    language, *rest = re.split(r"[\s:]+", info, maxsplit=1)
    if rest:
        return label(rest[0]) or in_comment(rest[0])
    if language.isalpha():
        return ""  # `Dockerfile` is a language too, and the text above may name `Dockerfile.dev`
    return _bare(language)


def in_comment(line: str) -> str:
    comment = COMMENT.fullmatch(line)
    if not comment:
        return ""
    name = label(comment[1]) or described(comment[1])
    if languages.is_known(name):
        return name
    return ""


def mentions(sentence: str) -> list[Mention]:
    """The words that could be file names, the likeliest to name the next block first."""
    found: list[Mention] = []
    for word in WORD.finditer(sentence):
        if len(found) == MAX_MENTIONS:
            break
        quoted = word[1] or word[2]
        before = sentence[max(word.start() - 80, 0) : word.start()]
        introduced = bool(INTRODUCTION.search(before) or SHOWN.match(sentence, word.end()))
        name = _bare(quoted or word[3] or word[4])
        if quoted and introduced and re.fullmatch(r"[\w. /-]+", quoted):
            name = quoted
        if name and word[4] != "makefile":  # as a common noun, it stands for a Makefile
            referred_to = not introduced and bool(REFERENCE.search(before))
            last = bool(NOTHING_MORE.match(sentence, word.end()))
            imported = referred_to and bool(IMPORT.search(before))
            found.append(Mention(name, introduced, referred_to, imported, last))
    return sorted(found, key=lambda mention: (not mention.introduced, mention.referred_to, not mention.last))
