"""The `repertory` command, which `manage.py` also runs."""

import contextlib
import ctypes
import gc
import importlib.util
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Commands that look after the database themselves, or do not need it.
SKIP_PREPARING = {"serve", "doctor", "migrate", "makemigrations", "showmigrations", "sqlmigrate", "check", "help",
              "makemessages", "compilemessages", "collectstatic", "spectacular", "backup", "restore"}  # fmt: skip
OUR_PACKAGES = ("config", "core", "journeys", "agents", "orchestration", "world")
M_ARENA_MAX = -8  # from malloc.h


def _check_package_names() -> None:
    """Another distribution may have put a package of the same name here: openai-agents has `agents`."""
    for name in OUR_PACKAGES:
        spec = importlib.util.find_spec(name)
        folder = Path(spec.origin).resolve().parent if spec and spec.origin else None
        if folder != ROOT / name or (name == "agents" and (folder / "run.py").exists()):
            sys.exit(
                f"Another package named '{name}' is in the way. Install Repertory in an environment of its own."
            )


@contextlib.contextmanager
def long_lived() -> Iterator[None]:
    """Keep what is loaded here from the garbage collector: a faster start, and shorter pauses ever after."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def tune_interpreter() -> None:
    """For a server or a worker."""
    # Nearly all that a step makes is freed when it ends, so collecting in the middle of it finds nothing.
    gc.set_threshold(50_000)
    # glibc gives threads up to eight heaps a core, each with its own unused memory. Ours take turns anyway.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)


def allow_many_sockets() -> None:
    """The usual soft limit, 256 or 1,024 files, is reached by a few hundred conversations."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _usage() -> str:
    from django.conf import settings
    from django.core.management import get_commands, load_command_class

    packages = {*OUR_PACKAGES, *(app.partition(".")[0] for app in settings.REPERTORY_APPS)}
    lines = []
    for name, app in sorted(get_commands().items()):
        if str(app).partition(".")[0] in packages:
            summary = load_command_class(app, name).help.partition("\n")[0]
            lines.append(f"  {name:<9} {summary}")
    return "\n".join(
        ["usage: repertory [COMMAND] [--help]", "", *lines, "", "Django's own commands work too."]
    )


def _run(arguments: list[str]) -> None:
    import django
    from django.conf import settings
    from django.core.management import execute_from_command_line, get_commands

    import config.celery  # noqa: F401  (makes it the default application)
    from core.db import UNAVAILABLE

    # At the usual 700, what a turn holds while it waits soon brings a full collection.
    gc.set_threshold(10_000)
    with long_lived():
        django.setup()
    if arguments in (["-h"], ["--help"], ["help"]):
        return print(_usage())
    if arguments == ["--version"]:
        from config.version import VERSION

        return print(VERSION)
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    name = arguments[0]
    embedded = not settings.DATABASE_URL
    wants_help = bool({"-h", "--help"} & set(arguments))
    if name in get_commands() and name not in SKIP_PREPARING and not wants_help:
        from config.database import prepare

        if embedded or name != "worker":  # a fleet's worker waits for the server to migrate
            prepare(migrate=embedded)
    try:
        execute_from_command_line(["repertory", *arguments])
    except UNAVAILABLE as error:  # it is read-only, full or away
        if "--traceback" in arguments:
            raise
        from config.database import explain

        sys.exit(explain(error))


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    sys.path.append(str(Path.cwd()))  # last, so that tool modules are found there but shadow nothing
    _check_package_names()
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError

    try:
        _run(sys.argv[1:])
    except (ImproperlyConfigured, CommandError, PermissionError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
