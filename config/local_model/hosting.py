"""Starting the model's process, and offering it as the model `local` for as long as this server runs."""

import importlib.util
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import transaction

from config.local_model.files import locate
from core.llm.models import Model, Provider

NAME = "local"
PROVIDER = "This computer (--local-model)"
MISSING = (
    "--local-model needs llama-cpp-python. Use ./run --local-model, or: pip install 'repertory[local]'\n"
    "The first install compiles for about five minutes, and needs a C++ compiler."
)
_processes: list[subprocess.Popen[str]] = []  # each ends when its standard input closes, so keep hold of it


def start(wanted: str) -> str:
    """Returns a line that says what was started."""
    if not importlib.util.find_spec("llama_cpp"):
        raise CommandError(MISSING)
    path = locate(wanted)
    key = secrets.token_urlsafe(24)
    print(f"Loading {path.name}", file=sys.stderr, flush=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        context = _launch(path, key, listener)
        is_default = offer(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", key, context)
    line = f"{path.name} is the model '{NAME}', with a context of {context:,} tokens."
    if not is_default:
        line += " Another model is the default in admin, and stays so."
    return line


def _launch(path: Path, key: str, listener: socket.socket) -> int:
    """Returns the context length, once the model has loaded."""
    program = Path(__file__).with_name("program.py")
    context = settings.REPERTORY_CONTEXT_TOKENS or 8192
    process = subprocess.Popen(
        [sys.executable, "-P", str(program), str(path), str(context), str(listener.fileno())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        pass_fds=[listener.fileno()],
        env=os.environ | {"API_KEY": key},
        start_new_session=True,
    )
    _processes.append(process)
    assert process.stdout
    if not (line := process.stdout.readline().strip()).isdigit():
        raise CommandError(
            f"{path} could not be loaded. It may be damaged, or too large for this computer's memory."
        )
    return int(line)


@transaction.atomic
def offer(address: str, key: str, context: int) -> bool:
    """Returns whether it became the default."""
    withdraw()
    if Model.objects.filter(name=NAME).exists():
        raise CommandError(f"There is already a model named '{NAME}' in admin. Rename it, and start again.")
    is_default = not Model.objects.filter(default_for=Model.Use.CHAT).exists()
    provider = Provider.objects.create(name=PROVIDER, preset="llamacpp_python", base_url=address, api_key=key)
    Model.objects.create(
        name=NAME,
        provider=provider,
        default_for=Model.Use.CHAT if is_default else "",
        context_tokens=context,
        input_price=0,
        output_price=0,
        concurrency=1,
        timeout=1800,
    )
    return is_default


def withdraw() -> None:
    Provider.objects.filter(name=PROVIDER).delete()


def stop() -> None:
    """The model ends with this process, so commands run afterwards must not look for it."""
    if _processes:
        withdraw()
