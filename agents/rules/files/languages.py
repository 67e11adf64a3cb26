"""Which file names go with which of a fence's languages. Pygments knows most of this."""

import fnmatch
import functools
import re
from pathlib import PurePosixPath

PLAIN = {"", "text", "txt", "plain", "plaintext", "none"}
SHELLS = {"bash", "sh", "shell", "zsh", "powershell", "pwsh", "ps1", "bat", "batch", "cmd"}
MARKDOWN = {"markdown", "md"}
DATA = {"json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "properties", "xml", "csv"}
BUILD_SCRIPTS = {"groovy", "ruby", "make", "makefile"}
# A model may put any member's name on another's fence.
FAMILIES = [
    ("javascript", "js", "node", "jsx", "typescript", "ts", "tsx", "vue"),
    ("html", "jinja", "django", "vue", "php", "xml", "svg"),
    ("c", "cpp", "c++"),
    ("css", "scss"),
    ("json", "jsonc", "json5"),
    ("ini", "toml"),
]
# Files with no language of their own. Models fence them as whatever language highlights well.
SETTINGS = re.compile(
    r"\.[a-z][\w.-]+|.+\.(txt|env|conf|cfg|csv|tsv|lock|mod|in|example|service|log)"
    r"|(?!Profile|Log)[A-Z][a-z]+file|justfile"
    r"|LICEN[CS]E|README|NOTICE|AUTHORS|CHANGELOG|CODEOWNERS|VERSION|COPYING|CNAME|CONTRIBUTING"
)
USUAL_NAMES = {
    "index.html": ("html",),
    "style.css": ("css",),
    "script.js": ("javascript", "js", "node"),
    "Main.java": ("java",),
    "Program.cs": ("csharp",),
    "main.cpp": ("c++",),
    "data.json": ("json",),
    "notes.md": MARKDOWN,
    "run.sh": ("bash", "sh", "shell", "zsh"),
    "Dockerfile": ("docker", "dockerfile"),
    "Makefile": ("make", "makefile"),
    "CMakeLists.txt": ("cmake",),
    ".gitignore": ("gitignore",),
    ".dockerignore": ("dockerignore",),
    ".env": ("env", "dotenv"),
    "output.txt": PLAIN,
}


@functools.cache
def _patterns() -> dict[str, tuple[str, ...]]:
    from pygments.lexers import get_all_lexers

    return {alias: names for _, aliases, names, _ in get_all_lexers(plugins=False) for alias in aliases}


@functools.cache
def _any_language() -> re.Pattern[str]:
    return re.compile("|".join({fnmatch.translate(name) for names in _patterns().values() for name in names}))


def is_settings(path: str) -> bool:
    return bool(SETTINGS.fullmatch(PurePosixPath(path).name))


def is_known(path: str) -> bool:
    """Whether this is the name of a known kind of file, as opposed to `os.path` or `Usage`."""
    return is_settings(path) or bool(_any_language().match(PurePosixPath(path).name))


def is_written_in(language: str, path: str) -> bool:
    name = PurePosixPath(path).name
    related = {language}.union(*(family for family in FAMILIES if language in family))
    patterns = [f"*.{language}", *(pattern for each in related for pattern in _patterns().get(each, ()))]
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def may_hold(language: str, path: str) -> bool:
    """Whether a fence of this language could hold that file."""
    if is_written_in(language, path):
        return True
    if language in PLAIN or language not in _patterns():
        return is_known(path)
    return language in SHELLS | DATA | BUILD_SCRIPTS and is_settings(path)


def usual_name(language: str) -> str:
    for name, languages in USUAL_NAMES.items():
        if language in languages:
            return name
    patterns = _patterns().get(language, ())
    if patterns and f"*.{language}" not in patterns:
        return patterns[0].replace("*", "main")
    if language.isalnum():
        return f"main.{language}"
    return "output.txt"
