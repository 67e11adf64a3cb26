import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.deployments import ROOT

PACKAGES = ("config", "core", "journeys", "agents", "orchestration", "world")


def test_no_app_imports_another_and_the_contract_would_notice(tmp_path):
    pytest.importorskip("importlinter", reason="it comes with the 'lint' extra")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    def lint():
        command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (kept := lint()).returncode == 0, kept.stdout
    (tmp_path / "journeys" / "stray.py").write_text("import agents.models\n")
    assert "journeys is not allowed to import agents" in lint().stdout
