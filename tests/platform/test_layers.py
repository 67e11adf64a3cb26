import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.deployments import ROOT

PACKAGES = ("config", "core", "journeys", "agents", "orchestration", "world")


def test_imports_keep_to_their_layers_and_the_contracts_would_notice(tmp_path):
    pytest.importorskip("importlinter", reason="it comes with the 'lint' extra")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    def lint():
        command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (kept := lint()).returncode == 0, kept.stdout
    (tmp_path / "journeys" / "stray.py").write_text("import agents.models\n")
    (tmp_path / "core" / "runs" / "stray.py").write_text("def late():\n    import core.api.views\n")
    (tmp_path / "core" / "unplaced.py").write_text("")
    report = lint().stdout
    assert "journeys is not allowed to import agents" in report
    assert "core.runs is not allowed to import core.api" in report
    assert "core.unplaced" in report
