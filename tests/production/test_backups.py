import json
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from core.formats.reading import read
from tests.support import workload
from tests.support.deployments import MANAGE, Deployment, environment

pytestmark = pytest.mark.slow

STORED = sorted(path.parent for path in Path(__file__).parent.glob("stored/*/backup.zip"))


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.timeout(400)
def test_an_embedded_installation_moves_to_postgresql_in_mid_conversation(
    embedded, tmp_path, postgres, redis, provider, service
):
    workload.install(embedded, provider, service)
    runs = workload.start_each(embedded)
    runs["open"] = embedded.post("sessions", agent="desk", variables={"ref": "moved"})["id"]
    embedded.post(f"sessions/{runs['open']}/messages", text=workload.ORDERING)
    embedded.wait(runs["open"], "waiting")

    def contents(site):
        return site.get("bundles"), [(site.run(run), site.events(run)) for run in runs.values()]

    before, file, back = contents(embedded), str(tmp_path / "backup.zip"), str(tmp_path / "again.zip")
    succeeds(embedded.command("backup", file))
    embedded.end(embedded.web, signal.SIGTERM)
    (tmp_path / "fleet").mkdir()
    with Deployment(tmp_path / "fleet", postgres, redis) as fleet:
        assert "--replace" in fleet.command("restore", file).stderr
        succeeds(fleet.command("restore", file, "--replace"))
        fleet.api = fleet.client(embedded.key)

        assert contents(fleet.start()) == before
        fleet.post(f"sessions/{runs['open']}/messages", text=workload.CONFIRMING)
        assert service.calls("/charge")[-1].body == {"ref": "moved"}
        assert provider.requests[-1].headers["Authorization"] == "Bearer sk-scripted-key"
        assert fleet.post("keys", name="new", scopes=["read"])["id"] == 2
        succeeds(fleet.command("backup", back))
    with zipfile.ZipFile(file) as first, zipfile.ZipFile(back) as second:
        assert set(first.read("runs_event.jsonl").splitlines()) < set(
            second.read("runs_event.jsonl").splitlines()
        )


def test_a_damaged_backup_changes_nothing(tmp_path):
    with Deployment(tmp_path) as site:
        whole, cut = tmp_path / "whole.zip", tmp_path / "cut.zip"
        succeeds(site.command("backup", str(whole)))
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(cut, "w") as copy:
            for name in source.namelist():
                copy.writestr(name, b"" if name == "access_apikey.jsonl" else source.read(name))

        refused = site.command("restore", str(cut), "--replace")

        assert (refused.returncode, "nothing was changed" in refused.stderr) == (1, True)
        assert site.key[:12] in succeeds(site.command("apikey", "list"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_what_an_earlier_version_stored_still_opens_and_goes_on(folder, tmp_path):
    facts = json.loads((folder / "facts.json").read_text())
    with Deployment(tmp_path) as site:
        shutil.rmtree(tmp_path / "data")
        succeeds(site.command("restore", str(folder / "backup.zip")))
        site.api = site.client(succeeds(site.command("apikey", "create", "later")).strip())
        site.start()

        for run, was in facts["runs"].items():
            assert [site.run(run)["status"], [event["kind"] for event in site.events(run)]] == was
        assert (
            site.post(f"sessions/{facts['open']}/messages", text="No")["journey_updates"][0]["status"]
            == "completed"
        )
        assert site.get("worlds/default/state")["tick"] == facts["tick"]
        assert site.get(f"runs/{facts['team']}/artifacts")
        bundle = (folder / "bundle.yaml").read_bytes()
        changes = site.load(bundle)
        assert len(changes["unchanged"]) == sum(
            len(items) for items in read(bundle).data.values() if items != 1
        )


def test_there_is_stored_data_to_open():
    assert STORED


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    done = subprocess.run(
        [*MANAGE, "restore", __file__], env=environment(tmp_path), capture_output=True, text=True
    )

    assert (done.returncode, "is not a whole backup" in done.stderr) == (1, True)
