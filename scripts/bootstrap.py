"""Behind `./run`: keep a private environment up to date, then hand over to it. Standard library only."""

import fcntl
import hashlib
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ.get("REPERTORY_VENV") or ROOT / ".venv")
PYTHON = ENVIRONMENT / "bin" / "python"
PINS = ROOT / "constraints.txt"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object, **environment: str) -> bool:
    return not subprocess.call(
        [str(part) for part in command], stdout=sys.stderr, env=os.environ | environment
    )


def requirements(extra: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return project["optional-dependencies"][extra] if extra else project["dependencies"]


def pip_options(python: Path = PYTHON) -> list[str]:
    """Where pip has been told to find packages, since uv does not read pip's settings."""
    listing = subprocess.run([python, "-m", "pip", "config", "list"], capture_output=True, text=True).stdout
    chosen = {
        key.rpartition(".")[2]: value.strip("'")
        for key, _, value in (line.partition("=") for line in listing.splitlines())
    }
    indexes = [
        f"--{name}={url}" for name in ("index-url", "extra-index-url") for url in chosen.get(name, "").split()
    ]
    return [*indexes, "--index-strategy=unsafe-best-match"]  # look in every index, as pip does


def install(wanted: list[str]) -> bool:
    """With uv, which takes seconds; failing that with pip, which takes a minute or two."""
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    uv = ENVIRONMENT / "bin" / "uv"
    if uv.exists() or succeeds(*pip, "--quiet", "uv"):
        options = [
            "--quiet",
            "--python",
            PYTHON,
            "--constraint",
            PINS.name,
            "--directory",
            ROOT,
            *pip_options(),
        ]
        if succeeds(uv, "pip", "install", *options, *wanted, UV_SYSTEM_CERTS="1"):
            return True
    return succeeds(*pip, "--constraint", PINS, *wanted)


def prepare(extras: list[str]) -> None:
    ENVIRONMENT.mkdir(parents=True, exist_ok=True)
    with (ENVIRONMENT / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (PYTHON.exists() and (ENVIRONMENT / "bin" / "pip").exists()):
            say(f"Creating a private environment in {ENVIRONMENT}")
            PYTHON.unlink(missing_ok=True)
            for stamp in ENVIRONMENT.glob("installed-*"):
                stamp.unlink()
            venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
        for extra in ["", *extras]:
            wanted, stamp = requirements(extra), ENVIRONMENT / f"installed-{extra or 'base'}"
            state = hashlib.sha256(f"{wanted}{PINS.read_text()}".encode()).hexdigest()
            if stamp.exists() and stamp.read_text() == state:
                continue
            say(f"Installing {extra or 'the'} dependencies")
            if extra == "local":
                say(
                    "The first install compiles llama.cpp, which needs a C++ compiler and takes about five minutes."
                )
            if not install(wanted):
                sys.exit("The dependencies could not be installed; the cause is above.")
            stamp.write_text(state)


def pytest_options(given: list[str]) -> list[str]:
    """A whole suite is spread over the cores. Chosen tests run in one process, where a debugger works."""
    cores = os.cpu_count() or 1
    if not given:
        return ["--dist=worksteal", "-n", str(min(4, cores + 1))]  # many of these tests wait
    if given == ["--quick"]:
        return ["--quick", "--dist=worksteal", "-n", str(min(4, cores))]
    return given


def main(arguments: list[str]) -> None:
    # uv installs no bytecode, so with this set every start would compile every library again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] == ["test"]:
        prepare(["test"])
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *pytest_options(arguments[1:])])
    if arguments[:1] == ["install"]:
        return prepare(arguments[1:])
    prepare(["local"] if any(each.partition("=")[0] == "--local-model" for each in arguments) else [])
    os.execv(PYTHON, [PYTHON, ROOT / "manage.py", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
