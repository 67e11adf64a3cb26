"""Secrets are planted, echoed back by every service, and then looked for wherever anything is shown or kept."""

import json
import signal
import zipfile

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import workload
from tests.support.deployments import Deployment
from tests.support.scripted import Answer

pytestmark = pytest.mark.slow

PLANTED = {"provider": "sk-scripted-key", "tool": "tool-secret-1234", "world": "world-key-5678"}
PAGES = [
    "",
    "setup/",
    "admin/llm/provider/1/change/",
    "admin/access/secret/1/change/",
    "admin/runs/call/",
    "api/settings",
]
LISTS = ["bundles", "providers", "secrets", "keys", "runs", "tools", "worlds", "webhooks", "nothing"]


def test_no_secret_shows_anywhere_while_logs_and_metrics_tell_what_happened(tmp_path, provider, service):
    def echo(request):
        return Answer({"error": {"message": f"Bad key: {request.headers['Authorization']}"}}, 401)

    with Deployment(tmp_path, REPERTORY_LOG_FORMAT="json", REPERTORY_LOG_LEVEL="debug") as site:
        workload.install(site.start(), provider, service)
        site.post("secrets", name="shop", value=PLANTED["tool"])
        site.post("worlds/default/settings", api_key=PLANTED["world"])
        http = {"url": service.on("/look", echo), "headers": {"Authorization": "Bearer {{ secrets.shop }}"}}
        site.api.patch("tools/look", json={"http": http}).raise_for_status()
        provider.script = echo
        session = site.post("sessions", agent="desk")["id"]
        site.post(f"sessions/{session}/messages", text=workload.ORDERING)
        task = site.wait(site.post("tasks", workflow="settle", inputs={"ref": "a"})["id"], "failed")["id"]
        assert PLANTED["tool"] in service.requests[0].headers["Authorization"]

        owner, link = site.client(), next(line for line in site.log.read_text().split() if "/signin/" in line)
        owner.get(link)
        shown = [owner.get(f"{site.url}/{page}").raise_for_status().text for page in PAGES]
        shown += [site.api.get(route).text for route in (*LISTS, f"tasks/{task}/history")]
        shown += [json.dumps(site.events(run)) for run in (session, task)]
        shown.append(metrics := site.api.get(f"{site.url}/metrics").text)
        site.command("backup", str(tmp_path / "backup.zip")).check_returncode()
        site.end(site.web, signal.SIGTERM)
        lines = [line for line in site.log.read_text().splitlines() if line.startswith("{")]

    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        kept = [backup.read(name) for name in backup.namelist()]
    kept += [file.read_bytes() for file in (tmp_path / "data").glob("*.sqlite3*")]
    everything = "\n".join(shown + lines).encode() + b"".join(kept)
    assert b"Bad key: Bearer [secret]" in everything
    secrets = [*PLANTED.values(), site.key, site.env["REPERTORY_SECRET_KEY"], link.rpartition("/")[2]]
    assert [secret for secret in secrets if secret.encode() in everything] == []

    assert any(line["run"] == task and line.get("status") == "failed" for line in map(json.loads, lines))
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]

    def total(name, /, **labels):
        return sum(
            each.value for each in samples if each.name == name and labels.items() <= each.labels.items()
        )

    assert total("repertory_runs_ended_total", status="failed") == 1
    assert total("repertory_call_seconds_count", kind="tool", name="look", status="failed") >= 1
    assert total("repertory_request_seconds_count", route="/api/v1/sessions", status="201") == 1
    assert total("repertory_workers") == total("repertory_runs", kind="session") == 1
