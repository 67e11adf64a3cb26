from datetime import timedelta
from io import StringIO
from urllib.parse import quote

import pytest
from django.core.management import CommandError
from django.utils import timezone

from core.knowledge import indexing
from core.knowledge.management.commands.knowledge import Command
from core.knowledge.models import Document, KnowledgeBase, Passage, Term, Upload
from core.tools import network
from tests.knowledge import files
from tests.knowledge.bases import PAGES
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def page(html):
    return Answer(html, headers={"Content-Type": "text/html; charset=utf-8"})


def sitemap(*addresses, root="urlset", item="url"):
    listed = "".join(f"<{item}><loc> {address} </loc></{item}>" for address in addresses)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{root}>'
    )


def test_a_text_is_found_at_once_and_the_same_id_replaces_it(base):
    assert [each["state"] for each in base.add(PAGES)] == ["ready"] * 3
    result = base.search("Do you accept PayPal?")[0]
    assert (result["document"], result["title"], result["url"]) == ("payment", "Payment", None)
    assert result["text"] == "We accept Visa and PayPal."

    base.add({"id": "payment", "title": "Paying", "text": "Cash only.", "url": "https://shop.example/pay"})

    assert base.found("PayPal") == []
    assert base.search("cash")[0]["url"] == "https://shop.example/pay"
    assert base.status().items() >= {"documents": 3, "passages": 3, "pending": 0, "failed": 0}.items()


def test_a_deleted_document_is_gone_at_once_and_leaves_nothing_behind(base):
    text = "\n\n".join(f"## Part {number}\n\nThe kettle has feature{number}." for number in range(300))
    base.add({"id": "guides/kettle é?", "text": text})
    assert base.found("feature299") == ["guides/kettle é?"]

    base.delete(quote("guides/kettle é?"))

    assert base.found("feature299 kettle") == []
    assert (base.status()["documents"], base.documents()) == (0, {})
    eventually(lambda: not Document.objects.exists())
    assert not Passage.objects.exists() and not Term.objects.exists()
    assert KnowledgeBase.objects.values_list("passage_count", "word_count").get() == (0, 0)


def test_bad_files_are_refused_with_their_cause_and_the_others_go_on(base, settings):
    settings.REPERTORY_MAX_DOCUMENT_BYTES = 6 * 2**20
    uploaded = {
        "scan.pdf": files.scan(),
        "locked.pdf": files.pdf(password="secret"),
        "huge.txt": b"x" * 7 * 2**20,
        "bomb.docx": files.zip_bomb(),
        "handbook.pdf": files.pdf(),
    }

    at_once = {each["id"]: each["error"] for each in base.upload(uploaded)}

    assert "the limit is 6 MB" in at_once["huge.txt"] and "zip bomb" in at_once["bomb.docx"]
    assert base.settled()["failed"] == 4
    assert "scan" in base.documents()["scan.pdf"]["error"]
    assert "password" in base.documents()["locked.pdf"]["error"]
    result = base.search("couriers on Saturday")[0]
    assert (result["title"], result["headings"], result["page"]) == ("Handbook", ["Shipping"], 2)
    assert not Upload.objects.exists()


def test_a_replacement_that_fails_keeps_the_last_good_version(base):
    base.upload({"a.md": b"Kettles boil."})
    base.settled()

    assert base.upload({"a.md": b"\x89PNG"})[0]["state"] == "failed"
    assert base.found("kettle") == ["a.md"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"title": "Only"}, "'text' or 'url'"),
        ({"text": " "}, "empty"),
        ([{"text": "Good."}, {"txt": "Bad."}], "[1].txt: unknown key 'txt'; did you mean 'text'?"),
        ({"url": "file:///etc/passwd"}, "https://"),
        ({"url": "https://me:pw@shop.example/"}, "password"),
    ],
)
def test_a_bad_request_adds_nothing(site, base, body, named):
    response = site.api.post("knowledge/help/documents", json=body)

    assert (response.status_code, base.documents()) == (400, {})
    assert named in response.json()["error"]["message"]


def test_pages_are_fetched_and_refreshed_on_schedule(site, base, service):
    site.load({"knowledge": [{"slug": "help", "refresh_hours": 1}]})
    hours = service.on("/hours/", page("<h1>Hours</h1><p>We open at nine.</p>"))
    gone = service.on("/gone", page("<p>We open on Sundays.</p>"))
    down = service.on("/down", Answer(files.pdf()))
    base.add([{"url": hours}, {"url": gone}, {"url": down}])
    assert base.settled()["failed"] == 0
    assert base.search("nine")[0]["url"] == hours

    service.on("/hours/", page("<h1>Hours</h1><p>We open at ten.</p>"))
    service.on("/gone", Answer("", 404))
    service.on("/down", Answer("", 503))
    site.wait(base.status()["run"])
    indexing.look_for_work()
    assert len(service.requests) == 3, "nothing is due yet"
    Document.objects.update(updated_at=timezone.now() - timedelta(hours=2))
    indexing.look_for_work()

    assert base.settled()["failed"] == 2
    assert [base.found(word) for word in ("nine", "ten", "Sundays", "prepaid")] == [[], [hours], [], [down]]
    base.delete(quote(hours, safe=""))
    assert base.found("ten") == []


def test_an_address_passes_the_guard(base, monkeypatch):
    async def resolve(host, port):
        return ["10.0.0.8"]

    monkeypatch.setattr(network, "resolve", resolve)
    base.add({"id": "inside", "url": "http://intranet.example/"})
    base.settled()

    assert "private address" in base.documents()["inside"]["error"]


def test_the_command_takes_folders_and_sitemaps(site, service, tmp_path):
    (tmp_path / "guides").mkdir()
    (tmp_path / "guides" / "kettle.md").write_text("# Kettle\n\nDescale it monthly.")
    for name in ("logo.png", ".hidden.md", "~$open.docx", "empty.txt"):
        (tmp_path / name).touch()
    hours = service.on("/hours", page("<p>We open at nine.</p>"))
    index = f"{service.url}/sitemap.xml"
    pages = service.on("/pages.xml", sitemap(hours, "https://elsewhere.example/page"))
    service.on("/sitemap.xml", sitemap(pages, index, root="sitemapindex", item="sitemap"))
    command = Command(stdout=StringIO())

    with pytest.raises(CommandError, match=r"These were not added:\nempty.txt: The file is empty.$"):
        command.handle("add", "help", sources=[str(tmp_path), index])
    command.handle("search", "help", query="When do you open?")

    listed = site.get("knowledge/help/documents", state="ready")["results"]
    assert [each["id"] for each in listed] == ["guides/kettle.md", hours]
    for said in ("Skipped", "has 2 documents and 2 passages", "We open at nine."):
        assert said in command.stdout.getvalue()


def test_a_bundle_manages_its_own_documents_and_leaves_the_others(site, base):
    def load(*documents):
        return site.load({"knowledge": [{"slug": "help", "documents": list(documents)}]})

    load(*PAGES)
    base.upload({"notes.md": b"Kettles boil."})
    base.add({"id": "posted", "text": "Toasters toast."})
    base.settled()

    assert load(*PAGES)["unchanged"] == ["knowledge/help"]
    assert load(PAGES[0])["updated"] == ["knowledge/help"]
    assert list(base.documents()) == ["returns", "notes.md", "posted"]
    exported = site.get("bundles")
    assert exported["knowledge"][0]["documents"] == [PAGES[0], {"id": "posted", "text": "Toasters toast."}]
    assert site.load(exported)["unchanged"] == ["knowledge/help"]
    load()
    assert list(base.documents()) == ["notes.md", "posted"]


def test_a_bundle_with_a_problem_changes_nothing(site, base):
    bundle = {
        "format": 1,
        "knowledge": [{"slug": "help", "documents": PAGES}, {"slug": "other", "documents": [PAGES[0]] * 2}],
        "tools": [{"name": "look", "knowledge": "halp"}],
    }

    message = site.api.post("bundles", json=bundle).json()["error"]["message"]

    assert "'returns' appears twice" in message and "did you mean 'help'?" in message
    assert (base.documents(), base.found("PayPal")) == ({}, [])
