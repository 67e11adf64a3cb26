from typing import Any

from core import background
from core.dashboard.rollup import Rollup
from core.runs import worker


def _start_adding_up(sender: Any, worker: worker.Worker, **_: Any) -> None:
    background.every(5, Rollup().add_up, worker.stopping)


worker.started.connect(_start_adding_up)
