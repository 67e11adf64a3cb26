import os
import subprocess

import pytest

from tests.support.deployments import MANAGE, Deployment

pytestmark = pytest.mark.slow


def test_a_deployment_becomes_ready_and_the_doctor_agrees(deployment):
    report = deployment.command("doctor")

    assert report.returncode == 0, report.stdout
    assert "ok    workers" in report.stdout
    assert "note  model: none is set up" in report.stdout


@pytest.mark.parametrize("read_only", ["files", "folder", "both"])
def test_storage_that_cannot_be_written_is_named_in_plain_words(tmp_path, read_only):
    deployment = Deployment(tmp_path)
    folder = tmp_path / "data"
    if read_only != "folder":
        (folder / "repertory.sqlite3").chmod(0o400)
    if read_only == "both":
        (folder / "migrate.lock").chmod(0o400)
    if read_only != "files":
        folder.chmod(0o500)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root ignores modes
    commands = {"files": ["doctor", "prune --days 0"], "folder": ["doctor"], "both": ["apikey create one"]}
    for command in commands[read_only]:
        done = subprocess.run(
            [*as_user, *MANAGE, *command.split()], env=deployment.env, capture_output=True, text=True
        )
        said = done.stdout + done.stderr
        assert done.returncode and f"right to write to {folder}" in said and "Traceback" not in said, said
