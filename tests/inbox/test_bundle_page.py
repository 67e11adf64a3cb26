import json

import pytest
import yaml
from playwright.sync_api import expect

from tests.support.sites import ok

BUNDLE = """format: 1
agents:
  - slug: café
    name: Zoë 小雨
    journeys:
      - slug: greet
        when: [they say hello]
        states:
          start:
            reply: |
              Déjà vu,
              你好 <img src=x onerror="throw 1">
"""
BROKEN = BUNDLE.replace("    when:", "    wehn:")
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad-unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-no-mark": lambda text: text.encode("utf-16-le"),
}


def preview(site, content):
    return site.api.post("bundles/preview", content=content)


def choose(page, content):
    page.set_input_files("#file", {"name": "<b>mine.yaml", "mimeType": "text/plain", "buffer": content})


@pytest.mark.parametrize("way", SAVED)
def test_a_bundle_loads_alike_however_it_was_saved_and_a_broken_one_names_its_line(site, way):
    site.load(BUNDLE)
    same = ok(preview(site, SAVED[way](BUNDLE)))["items"]
    assert same == [{"item": "agents/café", "change": "unchanged", "diff": []}]
    [problem] = preview(site, SAVED[way](BROKEN)).json()["error"]["details"]
    assert (problem["line"], problem["text"].strip()) == (7, "wehn: [they say hello]")


def test_a_preview_shows_the_lines_that_would_change_and_changes_nothing(site):
    site.load(BUNDLE)
    before = site.get("bundles")
    changed, new = ok(preview(site, BUNDLE.replace("Zoë", "Zoe") + "  - slug: other\n"))["items"]
    assert [line for line in changed["diff"] if line[0] in "+-"] == ["-name: Zoë 小雨", "+name: Zoe 小雨"]
    assert new == {"item": "agents/other", "change": "created", "diff": ["+slug: other"]}
    assert site.get("bundles") == before


def test_a_file_in_a_legacy_encoding_is_refused_with_its_line(site):
    [problem] = preview(site, "format: 1\nagents: [{slug: café}]".encode("cp1252")).json()["error"]["details"]
    assert problem["line"] == 2 and "save the file as UTF-8" in problem["message"]


def test_a_bundle_pasted_from_a_page_loads_or_says_what_to_mend(site):
    assert ok(preview(site, f"```yaml\n{BUNDLE}```\n")) == ok(preview(site, BUNDLE))
    assert "line 8" in preview(site, f"```\n{BROKEN}```").text
    assert "no-break spaces" in preview(site, BUNDLE.replace("format: ", "format:\xa0")).text
    assert "a comment begins with #" in preview(site, '// mine\n{\n"format": 1}').text


def test_a_viewer_exports_but_cannot_import(site):
    site.load(BUNDLE)
    viewer = site.visitor("Viewers")
    assert 'id="drop"' not in viewer.get("/bundles/").text
    assert viewer.post("/api/v1/bundles/preview", content=BUNDLE).status_code == 403
    exported = viewer.post("/bundles/export/", data={"only": "agents/café", "format": "json"})
    assert json.loads(exported.text) == site.get("bundles")
    assert viewer.post("/bundles/export/", data={}).status_code == 400


def test_an_author_mends_previews_imports_and_exports_a_bundle(site, page):
    site.load({"agents": [{"slug": "left-out"}]})
    page.goto("/bundles/")
    choose(page, SAVED["notepad-unicode"](BROKEN))
    expect(page.locator("#preview li")).to_contain_text("Line 7 unknown key 'wehn'; did you mean 'when'?")

    choose(page, SAVED["notepad-unicode"](BUNDLE))
    page.get_by_text("agents/café").click()
    expect(page.locator("#preview")).to_contain_text('你好 <img src=x onerror="throw 1">')
    expect(page.locator("#preview h2")).to_have_text("<b>mine.yaml")
    assert site.get("agents")["count"] == 1
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#export [data-count]")).to_have_text("2")

    page.locator("#export summary").click()
    page.get_by_label("left-out").uncheck()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download YAML").click()
    assert yaml.safe_load(download.value.path().read_bytes()) == yaml.safe_load(BUNDLE)
