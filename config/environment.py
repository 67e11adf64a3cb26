"""Reading the environment, with errors that name the variable."""

import contextlib
import importlib.util
import json
import math
import os
import secrets
from pathlib import Path
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured

N = TypeVar("N", int, float)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def texts(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def packages(name: str) -> list[str]:
    """Dotted names, each of which begins with a package that can be found."""
    for dotted in texts(name):
        package = dotted.partition(".")[0]
        if not (package and importlib.util.find_spec(package)):
            raise ImproperlyConfigured(
                f"{name} names '{dotted}', which cannot be found. "
                "Start in the folder that holds it, put that on PYTHONPATH, or install it."
            )
    return texts(name)


def flag(name: str, default: bool = False) -> bool:
    return text(name, str(default)).lower() in ("1", "true", "yes", "on")


def choice(name: str, *options: str) -> str:
    """One of the options; the first is the default."""
    if (value := text(name, options[0]).lower()) not in options:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(options)}, not '{text(name)}'.")
    return value


def number(name: str, default: N) -> N:
    if not text(name):
        return default
    with contextlib.suppress(ValueError):
        value = type(default)(text(name))
        if 0 < value < math.inf or value == default:  # a default of 0 means "off"
            return value
    raise ImproperlyConfigured(f"{name} must be a number above 0, not '{text(name)}'.")


def address(name: str, *schemes: str) -> str:
    if text(name) and text(name).partition("://")[0] not in schemes:
        raise ImproperlyConfigured(f"{name} must start with {schemes[0]}://")
    return text(name)


def mcp_servers(name: str) -> dict[str, dict[str, Any]]:
    """JSON, or the path of a JSON file, in the `mcpServers` form that MCP clients share."""
    given = text(name, "{}")
    try:
        if given.startswith("{"):
            servers = json.loads(given)
        else:
            servers = json.loads(Path(given).expanduser().read_bytes())
        servers = servers.get("mcpServers", servers)
        if all(isinstance(each.get("command") or each.get("url"), str) for each in servers.values()):
            return servers
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(f"{name} cannot be read: {error}") from None
    except AttributeError:  # a list or a text stands where keys belong
        pass
    raise ImproperlyConfigured(f"{name} must give a 'command' or a 'url' under each server's name.")


def data_folder(path: str) -> Path:
    folder = Path(path).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use the data folder (REPERTORY_DATA): {error}") from None
    return folder


def stored_key(path: Path) -> str:
    """The key in this file, made if there is none. Of two processes that make one, the first wins."""
    try:
        if not path.exists():
            draft = path.with_name(f"{path.name}.{os.getpid()}")
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(50))
            try:
                os.link(draft, path)
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot keep a secret key in REPERTORY_DATA: {error}") from None
