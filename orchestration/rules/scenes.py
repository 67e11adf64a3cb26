"""A task's type, and the scene that goes with it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TypedDict

GENERAL = "general"
INTENT = re.compile(
    r"\s*(?:intent|意图)\s*[:：][ \t]*([^,，;；。\n]+?)[ \t]*(?:[,，;；。\n]|\.\s|\.?$|(?=用户输入))\s*"
    r"(?:(?:user input|用户输入)\s*[:：]\s*)?",
    re.IGNORECASE,
)


class PinnedScene(TypedDict):
    """A scene as a run's definition keeps it."""

    slug: str
    name: str
    keywords: list[str]
    planning: str
    reflection: str


def split_intent(description: str) -> tuple[str, str]:
    """The type that a description declares, if any, and the rest of it."""
    found = INTENT.match(description)
    if not found:
        return "", description
    return found[1].strip()[:200], description[found.end() :] or description


def scene_for(task_type: str, description: str, scenes: Sequence[PinnedScene]) -> str:
    """The slug of the scene named by the type, else the one whose keywords fit best, else the general one."""
    wanted = _folded(task_type)
    for scene in scenes:
        if wanted and wanted in (_folded(scene["slug"]), _folded(scene["name"])):
            return scene["slug"]
    text = wanted or _folded(description)
    best = max(scenes, key=lambda scene: _weight(scene, text), default=None)
    return best["slug"] if best and _weight(best, text) else GENERAL


def _weight(scene: PinnedScene, text: str) -> int:
    """A Latin keyword must be a whole word, so that `plc` is not found in `hplc`."""
    keywords = filter(None, map(_folded, scene["keywords"]))
    return sum(len(word) for word in keywords if re.search(rf"(?<![a-z]){re.escape(word)}s?(?![a-z])", text))


def _folded(text: str) -> str:
    return " ".join(re.sub("[-_]", " ", unicodedata.normalize("NFKC", text).casefold()).split())
