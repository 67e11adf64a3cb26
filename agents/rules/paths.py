"""File names that a model chose, made safe to unpack anywhere."""

import re
import unicodedata
from collections.abc import Iterable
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
    return "/".join([*parts[:-1][:MAX_FOLDERS], parts[-1]]) if parts else "untitled"


def _safe(part: str) -> str:
    part = re.sub(r'[<>:"|?*]', "_", "".join(c for c in part if c.isprintable())).strip().lstrip("~ ")
    if len(part.encode()) > MAX_NAME_BYTES:
        suffix = PurePosixPath(part).suffix[:10]
        part = part.encode()[: MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
    part = part.rstrip(". ")
    return f"_{part.lstrip('.')}" if RESERVED.fullmatch(part) else part


def side_by_side(paths: Iterable[str]) -> dict[str, str]:
    """A name for each path under which all can be unpacked together, where case is ignored too."""
    paths = list(paths)
    taken = {str(folder).casefold() for path in paths for folder in PurePosixPath(path).parents}
    names = {}
    for path in paths:
        name, original, number = path, PurePosixPath(path), 1
        while name.casefold() in taken:
            number += 1
            name = str(original.with_name(f"{original.stem}-{number}{original.suffix}"))
        taken.add(name.casefold())
        names[path] = name
    return names
