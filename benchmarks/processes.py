"""What Linux says about processes."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from subprocess import Popen


def cpu_seconds(processes: Iterable[Popen]) -> float:
    stats = [Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split() for each in processes]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Popen) -> float:
    """Resident memory."""
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) * 1024 / 1e6
