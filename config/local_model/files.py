"""Finding the model's file: on disk, or on Hugging Face."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError

# Apache-2.0, 2.5 GB. It follows instructions in English and Chinese, and spends no tokens on thinking.
DEFAULT = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
PREFERRED = ("q4_k_m", "q4_k_s", "q5_k_m", "q4_0", "q8_0")
REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:[:/](.+))?")
PIECE = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)")


def locate(wanted: str) -> Path:
    """A path, or `OWNER/REPO` with an optional `:QUANTISATION` or `/FILE`."""
    path = Path(wanted).expanduser()
    if not path.is_file():
        named = REPOSITORY.fullmatch(wanted)
        if not named or path.is_dir() or named[1].lower().endswith(".gguf"):
            raise CommandError(
                f"'{wanted}' is neither a file nor a Hugging Face repository such as {DEFAULT}."
            )
        path = _cached(named[1], named[2]) or _download(named[1], named[2])
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise CommandError(f"{path} is not a GGUF file.")
    return path.absolute()


def pick(names: Iterable[str], wanted: str | None) -> list[str]:
    """The model's file, or all its pieces if it is split."""
    models = sorted(
        (name for name in names if name.endswith(".gguf") and "mmproj" not in name),
        key=lambda name: (len(name), name),
    )
    words = [*PREFERRED, ""]  # the last matches any file
    if wanted:
        words = [wanted.lower()]
    for word in words:
        if first := next((name for name in models if word in name.lower()), None):
            return [name for name in models if PIECE.sub("", name) == PIECE.sub("", first)]
    return []


def _piece_count(name: str) -> int:
    if split := PIECE.search(name):
        return int(split[1])
    return 1


def _cached(repository: str, wanted: str | None) -> Path | None:
    """A model that was downloaded before needs no network."""
    for folder in settings.REPERTORY_CACHE.glob(
        f"models/models--{repository.replace('/', '--')}/snapshots/*"
    ):
        names = pick((path.relative_to(folder).as_posix() for path in folder.rglob("*.gguf")), wanted)
        if names and len(names) == _piece_count(names[0]):
            return folder / names[0]
    return None


def _download(repository: str, wanted: str | None) -> Path:
    import huggingface_hub

    try:
        listed = huggingface_hub.list_repo_files(repository)
        if names := pick(listed, wanted):
            print(f"Downloading {names[0]} from {repository}", file=sys.stderr, flush=True)
            folder = settings.REPERTORY_CACHE / "models"
            paths = [huggingface_hub.hf_hub_download(repository, name, cache_dir=folder) for name in names]
            return Path(paths[0])
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise CommandError(
            f"{repository} could not be downloaded: {cause}\nYou can also give a GGUF file's path."
        ) from None
    offered = ", ".join(name for name in listed if name.endswith(".gguf")) or "none"
    raise CommandError(f"{repository} has no such GGUF file. It has: {offered}.")
