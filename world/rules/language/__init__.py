"""The village's words and its default cast, one pair of files a language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from world.rules.schema import Profile


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def phrases(language: str) -> dict[str, Any]:
    return _read(f"phrases.{language}")


def cast(language: str) -> list[Profile]:
    """The nine villagers. Other languages replace the words of the English cast and keep the rest."""
    words = _read(f"cast.{language}")
    return [Profile(npc_id=npc_id, **entry | words[npc_id]) for npc_id, entry in _read("cast.en").items()]
