"""Store a backup and a bundle made by this version, which the tests of every later version must open.

Run `python -m scripts.store_data` for each release, and leave the folders of earlier ones as they are.
"""

import json
import tempfile

from config.version import VERSION
from tests.support import workload
from tests.support.deployments import ROOT, Deployment
from tests.support.scripted import Provider, Service
from tests.world.clients import Client

folder = ROOT / "tests" / "production" / "stored" / VERSION
folder.mkdir(parents=True, exist_ok=True)

with (
    tempfile.TemporaryDirectory() as scratch,
    Provider() as provider,
    Service() as service,
    Deployment(scratch) as site,
):
    workload.install(site.start(), provider, service)
    runs = workload.start_each(site)
    runs["open"] = site.post("sessions", agent="desk", variables={"ref": "open"})["id"]
    site.post(f"sessions/{runs['open']}/messages", text=workload.ORDERING)
    site.wait(runs["open"], "waiting")
    # What is stored must lead to no server: these ports will be someone else's.
    for model in site.get("models")["results"]:
        site.api.delete(f"models/{model['id']}").raise_for_status()
    site.load(workload.bundle("https://shop.example"))
    with Client(site) as client:
        tick = client.skip(5)["tick"]
    logs = {
        run: [site.run(run)["status"], [event["kind"] for event in site.events(run)]] for run in runs.values()
    }
    facts = {"open": runs["open"], "team": runs["team"], "tick": tick, "runs": logs}
    (folder / "facts.json").write_text(json.dumps(facts) + "\n")
    (folder / "bundle.yaml").write_text(site.command("dump").stdout)
    site.command("backup", str(folder / "backup.zip")).check_returncode()
    site.log.unlink()
print(f"Wrote {folder.relative_to(ROOT)}")
