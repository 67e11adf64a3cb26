import threading
from collections import Counter

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.knowledge import splitting
from core.matching.embedders import current_embedder
from core.matching.index import Index
from tests.conftest import needing
from tests.knowledge.bases import PAGES, Base, Embeddings
from tests.support.programs import Postgres
from tests.support.sites import ok
from tests.support.waiting import eventually


def numbered(count):
    return [{"id": f"n{n}", "title": "Part", "text": f"Part{n} fits model{n % 7}."} for n in range(count)]


def test_words_are_searchable_before_vectors_and_meaning_after(base, model):
    go = threading.Event()
    model.before = lambda text: go.wait(30)

    assert [each["state"] for each in base.add(PAGES)] == ["pending"] * 3
    assert (base.found("PayPal"), base.found("postage"), base.status()["pending"]) == (["payment"], [], 3)

    go.set()
    assert base.settled()["embedded"] == 3
    assert base.found("postage")[0] == "shipping"


def test_only_changed_passages_are_embedded_again(site, base, model):
    sections = [f"## Step {number}\n\nTurn screw {number}." for number in range(6)]
    base.add({"id": "guide", "title": "Guide", "text": "\n\n".join(sections)})
    base.settled()
    model.texts.clear()

    base.add(
        {"id": "guide", "title": "Guide", "text": "\n\n".join(["## First\n\nUnplug it.", *sections[:0:-1]])}
    )
    base.settled()

    assert model.texts == ["Guide > First\nUnplug it."]
    passages = site.get("knowledge/help/passages", document="guide")["results"]
    assert [each["headings"][0][-1] for each in passages] == list("t54321")


def test_another_model_indexes_again_and_search_works_meanwhile(site, base, model):
    base.add(PAGES)
    base.settled()
    go = threading.Event()
    model.before = lambda text: go.wait(30)
    model.size = 384

    ok(site.api.patch(f"models/{model.row['id']}", json={"model": "another"}))

    assert base.status()["pending"] == 3
    assert base.found("PayPal") == ["payment"]
    go.set()
    base.settled()
    assert base.found("postage")[0] == "shipping"


def test_a_model_that_changes_its_size_and_keeps_its_name(base, model):
    groups = Index({"ship": ["delivery costs"], "return": ["refund please"]})
    base.add(PAGES)
    base.settled()
    assert base.found("postage")[0] == "shipping"
    assert groups.rank("postage", current_embedder()).keys[0] == "ship"

    model.size = 768

    assert base.found("PayPal", history=["postage"])[0] == "payment"
    assert groups.rank("reimbursement", current_embedder()).keys[0] == "return"
    assert (
        Index({"ship": ["delivery costs"], "new": ["hats"]}).rank("my postage", current_embedder()).semantic
    )
    base.settled()
    assert base.found("postage")[0] == "shipping"
    model.size = 640
    base.add({"id": "hats", "text": "Hats are red."})
    assert base.settled()["embedded"] == 4
    assert base.found("reimbursement")[0] == "returns"


def test_a_failing_provider_is_shown_and_tried_again(base, model, provider):
    provider.embed = lambda text: []
    base.add(PAGES)

    assert "empty" in eventually(lambda: base.status()["error"])
    assert base.found("PayPal") == ["payment"]
    provider.embed = model.embed
    assert base.settled()["error"] is None
    provider.embed = lambda text: []
    assert base.found("Visa") == ["payment"]


def test_vectors_are_found_among_many_and_after_most_are_deleted(site, base, model):
    base.add([*PAGES, {"id": "big", "text": "".join(f"## Postage\n\nPostage {n}\n\n" for n in range(450))}])
    base.settled()
    assert base.found("reimbursement")[0] == "returns"
    assert base.found("postage")[0] == "big"

    base.delete("big")
    site.wait(base.status()["run"])

    assert base.found("postage")[0] == "shipping"


def check_search(base):
    assert base.settled().items() >= {"documents": 252, "passages": 252, "embedded": 252}.items()
    assert base.found("postage")[0] == "shipping"
    assert base.found("how long does it take?", history=["I want a refund"])[0] == "returns"
    assert base.found("part77")[0] == "n77"
    assert "payment" not in base.found("PayPal and Visa")


def indexed_vectors(url):
    with psycopg.connect(url) as database:
        tables = database.execute("SELECT tablename FROM pg_indexes WHERE indexdef LIKE '%hnsw%'").fetchall()
        return sum(database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables)


@pytest.fixture
def pgvector():
    server = needing(lambda: Postgres(pgvector=True))
    yield server
    server.close()


@pytest.mark.timeout(600)
def test_indexing_survives_a_kill_and_a_move_to_postgresql(embedded, provider, postgres, pgvector):
    ok(embedded.api.delete("knowledge/shop-help"))
    model, base = Embeddings(embedded, provider), Base(embedded)
    killed = threading.Event()
    model.before = lambda text: len(model.texts) < 100 or killed.wait(60)
    base.add([*PAGES, *numbered(250)])
    eventually(lambda: base.status()["embedded"] == 100)
    stored = model.texts[:100]

    embedded.kill()
    killed.set()
    embedded.start()
    base.delete("payment")

    check_search(base)
    assert {Counter(model.texts)[text] for text in stored} == {1}

    backup = str(embedded.folder / "backup.zip")
    assert embedded.command("backup", backup).returncode == 0
    model.texts.clear()
    for server, copied in [(postgres, 0), (pgvector, 253)]:
        embedded.kill()
        embedded.env["DATABASE_URL"] = server.url(server.create())
        assert (restored := embedded.command("restore", backup)).returncode == 0, restored.stderr
        embedded.start()
        base.add(PAGES[2])
        embedded.wait(base.settled()["run"])

        assert indexed_vectors(embedded.env["DATABASE_URL"]) == copied
        assert base.found("PayPal")[0] == "payment"
        base.delete("payment")
        check_search(base)
    assert not [text for text in model.texts if text.startswith("Part\n")]

    # A base can be deleted while its passages are being stored.
    busy = Base(embedded, "busy")
    busy.add(numbered(1500))
    eventually(lambda: busy.status()["passages"])
    ok(embedded.api.delete("knowledge/busy"))


@given(st.lists(st.sampled_from(["word ", "退货", "。", ". ", "\n\n", "é" * 400, "x" * 1100]), max_size=60))
def test_splitting_loses_nothing_and_keeps_its_bounds(pieces):
    text = "".join(pieces * 3)

    passages = list(splitting.split_passages(text))

    assert "".join("".join(passages).split()) == "".join(text.split())
    for passage in passages:
        windows = [passage[start:end] for start, end in splitting.split_windows(passage)]
        assert "".join(windows) == passage
        assert len(passage.encode()) <= splitting.PASSAGE_BYTES
        assert max(len(window.encode()) for window in windows) <= splitting.WINDOW_BYTES


def test_a_long_table_keeps_its_header_in_each_passage():
    head = "| Item | Cost |\n| --- | --- |\n"
    rows = [f"| Kettle no. {number} | {number}.50 |" for number in range(600)]

    passages = list(splitting.split_passages("Prices.\n\n" + head + "\n".join(rows)))

    assert all(passage.startswith(head) for passage in passages[1:])
    assert [line for passage in passages for line in passage.splitlines() if "Kettle" in line] == rows


def test_an_edit_moves_few_of_the_later_cuts():
    paragraphs = [f"Paragraph {number} says " + "something " * (number % 17 + 5) for number in range(600)]
    before = set(splitting.split_passages("\n\n".join(paragraphs)))

    after = set(splitting.split_passages("\n\n".join(["A new opening. " * 20, *paragraphs])))

    assert len(before) > 30 and len(after - before) <= 4
