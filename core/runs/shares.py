"""Whose work a run is. Servers and workers are fair between **shares**: one for each subject of each kind."""

import re
import threading
from collections import OrderedDict

from core.runs.models import Run

REMEMBERED = 20_000
RUN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_recent: OrderedDict[str, str] = OrderedDict()  # by the run's id
_lock = threading.Lock()


def share_name(kind: str, subject: str) -> str:
    return f"{kind}/{subject}"


def remember(run: Run) -> None:
    """So that the next request about this run can be put in its share's line before any query is made."""
    run_id = str(run.id)
    with _lock:
        _recent[run_id] = share_name(run.kind, run.subject)
        _recent.move_to_end(run_id)
        if len(_recent) > REMEMBERED:
            _recent.popitem(last=False)


def of_path(path: str) -> str:
    """The share of the run that an address names. Empty unless this process has lately started or fed that run."""
    found = RUN_ID.search(path)
    return _recent.get(found[0], "") if found else ""
