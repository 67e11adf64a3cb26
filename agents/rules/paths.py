"""File names that a model chose, made safe to unpack anywhere."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

MAX_FOLDERS = 8
MAX_NAME_BYTES = 100
MAX_LENGTH = (MAX_FOLDERS + 1) * (MAX_NAME_BYTES + 2)
DRIVE = re.compile(r"^[\s/]*[A-Za-z]:")
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|\.git|git~\d", re.IGNORECASE)


def confine(name: str) -> str:
    """A relative path that stays below its folder on every system."""
    # Compatibility forms go first: some systems read a full-width dot or slash as the plain one.
    name = DRIVE.sub("", unicodedata.normalize("NFKC", name).replace("\\", "/"))
    parts = [part for part in map(_safe, name.split("/")) if part]
    if len(parts) > MAX_FOLDERS + 1:
        parts[MAX_FOLDERS - 1 : -1] = [_safe("-".join(parts[MAX_FOLDERS - 1 : -1]))]
    return "/".join(parts) or "untitled"


def _safe(part: str) -> str:
    part = "".join(character for character in part if character.isprintable())
    part = re.sub(r'[<>:"|?*]', "_", part).strip().lstrip("~ ")
    if len(part.encode()) > MAX_NAME_BYTES:
        # The digest keeps apart two names that differ only in what is cut off.
        ending = f"-{hashlib.sha256(part.encode()).hexdigest()[:8]}{PurePosixPath(part).suffix[:10]}"
        part = part.encode()[: MAX_NAME_BYTES - len(ending.encode())].decode(errors="ignore") + ending
    part = part.rstrip(". ")
    if RESERVED.fullmatch(part):
        return f"_{part.lstrip('.')}"
    return part


def numbered(path: str, taken: Collection[str]) -> str:
    """The path, or the first of `name-2.ext`, `name-3.ext`… that is free where case is ignored."""
    folded = {other.casefold() for other in taken}
    original = PurePosixPath(path)
    number = 1
    while path.casefold() in folded:
        number += 1
        path = confine(str(original.with_name(f"{original.stem}-{number}{original.suffix}")))
    return path


class Paths:
    """Gives different names different paths, even if they are alike once made safe, as `a?` and `a*` are."""

    def __init__(self) -> None:
        self.given: dict[str, str] = {}

    def of(self, name: str) -> str:
        parts = name.strip().replace("\\", "/").split("/")
        spelling = "/".join(part for part in parts if part not in ("", ".", ".."))
        if spelling not in self.given:
            path = confine(name)
            if path in self.given.values():
                path = numbered(path, self.given.values())
            self.given[spelling] = path
        return self.given[spelling]


def side_by_side(paths: Iterable[str]) -> dict[str, str]:
    """A name for each path under which all can be unpacked together, where case is ignored too."""
    paths = list(paths)
    taken = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    names = {}
    for path in paths:
        names[path] = numbered(path, taken)
        taken.add(names[path])
    return names
