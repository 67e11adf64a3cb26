import contextlib
import re
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.core.cache import cache

from core.access.vault import Sealed
from core.inspector import copying
from core.matching.models import Vector
from core.operations import retention
from core.runs import erasure
from core.runs.models import Run
from tests.inbox.planting import PLANTERS, Plot
from tests.inbox.support import talk
from tests.support import workload
from tests.support.scripted import Answer
from tests.support.waiting import eventually

SEALED = re.compile(r"gAAAAA[\w=-]+")


def stores(site):
    """Every table's rows with what is encrypted opened, the cache, and every file, by name."""
    tables = {name: repr(site.rows(name)) for name in site.tables}
    found = {name: SEALED.sub(lambda each: Sealed(each[0]).reveal(), text) for name, text in tables.items()}
    found["the cache"] = repr(dict(cache._cache))
    files = (path for path in settings.REPERTORY_DATA.rglob("*") if path.is_file())
    # Closing a file drops this process's locks on it, which SQLite relies on. So another process reads them.
    return found | {
        f"file {path.name}": subprocess.check_output(["cat", path]).decode("latin-1") for path in files
    }


def places(stored, word):
    return {name for name, text in stored.items() if word in text.lower()}


def test_erasing_a_customer_leaves_their_words_in_no_table_or_file_and_spares_anothers(
    site, bank, provider, service
):
    site.use_model(provider)
    site.use_model(provider, "vectors", default_for="embedding")
    site.post("webhooks", url=service.on("/hook", {}), child_runs=True)
    markers = {"quillon": [], "bramwell": []}
    for name in markers:
        body = {"name": name, "variables": {"first": f"{name}0x"}}
        site.api.post("customers", json=body, headers={"Idempotency-Key": name}).raise_for_status()
    for number, plant in enumerate(PLANTERS.values(), 1):
        for name, own in markers.items():
            provider.script = workload.reply
            own.append(f"{name}{number}x")
            plant(Plot(site, provider, service, name), own[-1])
    before = stores(site)
    unplanted = [
        each for each, marker in zip(PLANTERS, markers["quillon"], strict=True) if not places(before, marker)
    ]
    assert not unplanted
    vectors = set(Vector.objects.values_list("key", flat=True))

    assert site.scoped("read", "author").delete("customers/quillon").status_code == 403
    assert site.api.delete("customers/quillon").is_success

    after = stores(site)
    assert not places(after, "quillon")
    assert vectors and not Vector.objects.filter(key__in=vectors).exists()
    for marker in markers["bramwell"]:
        # The erased customer's tasks had recalled the other's lessons, so those are in fewer rows now.
        kept = {name for name in places(before, marker) if not name.startswith("file")}
        assert kept <= places(after, marker), marker


def test_a_repeated_request_gives_nothing_back_and_makes_nothing_anew(site, bank):
    def send_all():
        return [
            site.api.post(path, json=body, headers={"Idempotency-Key": path})
            for path, body in requests.items()
        ]

    requests = {"customers": {"name": "ada", "variables": {"pin": 4417}}}
    send_all()
    session = talk(site, "my PIN is 4417", customer="ada")
    requests |= {
        "sessions": {"agent": "bank", "customer": "ada"},
        f"sessions/{session}/messages": {"text": "hello"},
        f"sessions/{session}/resolve": None,
        f"runs/{session}/fork": {"offset": 0},
    }
    assert all(response.is_success for response in send_all())
    site.api.delete("customers/ada")
    assert {(each.status_code, each.json()["error"]["code"]) for each in send_all()} == {(410, "erased")}
    assert not Run.objects.exists() and site.get("customers")["count"] == 0


@pytest.mark.parametrize("by", ["sessions/{}/erase", "customers/ada"])
def test_a_fork_that_is_being_made_does_not_survive(site, bank, monkeypatch, by):
    session = talk(site, "one", "two", "three", customer="ada")
    halfway, erased, copy_step = threading.Event(), threading.Event(), copying.Copy._copy_step

    def slowly(*arguments):
        copy_step(*arguments)
        halfway.set()
        erased.wait(30)

    monkeypatch.setattr(copying.Copy, "_copy_step", slowly)
    with ThreadPoolExecutor() as threads:
        fork = threads.submit(
            site.api.post, f"runs/{session}/fork", json={"offset": len(site.events(session)) - 1}
        )
        assert halfway.wait(30)
        assert site.api.request("POST" if "erase" in by else "DELETE", by.format(session)).is_success
        erased.set()
        assert fork.result().status_code == 404
    assert not Run.objects.exists()


def test_erasing_a_session_in_mid_turn_stops_it_tells_who_waits_and_sends_no_webhook(site, bank, service):
    hook = site.post("webhooks", url=service.on("/hook", {}))
    service.on("/balance", Answer({}, hold=threading.Event()))
    session = talk(site, customer="ada")
    with ThreadPoolExecutor() as threads:
        turn = threads.submit(site.api.post, f"sessions/{session}/messages", json={"text": "pay my bill"})
        eventually(lambda: service.calls("/balance"))
        site.post(f"sessions/{session}/erase")
        assert turn.result().status_code == 404
    assert not site.get(f"webhooks/{hook['id']}/deliveries")["count"] and not service.calls("/hook")


def test_an_app_is_told_of_the_runs_and_then_of_the_customer_and_its_cached_values_go(site, bank):
    told = []

    def listen(ids, customer, **_):
        told.append(([str(each) for each in ids], customer, Run.objects.filter(id__in=ids).count()))

    session, other = talk(site, customer="ada"), talk(site, customer="bo")
    for run, key in [(session, "one"), (session, "two"), (other, "three")]:
        erasure.cache_for(run, key, "words", 60)
    erasure.erasing.connect(listen)
    site.api.delete("customers/ada")
    assert told == [([session], "", 1), ([], "ada", 0)]
    assert cache.get_many(["one", "two", "three"]) == {"three": "words"}


def test_what_a_long_read_keeps_in_sqlites_log_is_cleared_later(site, bank, monkeypatch):
    monkeypatch.setattr(erasure, "FLUSH_SECONDS", 0)
    talk(site, "hello", customer="marchbanks")
    with contextlib.closing(sqlite3.connect(settings.DATABASES["default"]["NAME"])) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM runs_run").fetchall()
        assert site.api.delete("customers/marchbanks").is_success
        assert places(stores(site), "marchbanks")
    monkeypatch.undo()
    retention.tidy()
    assert not places(stores(site), "marchbanks")
