import pytest

BOOK = {"book": {"type": "boolean"}}
ACT = {"tool": "act", "args": {}}


def asking(*ways, **more):
    return {"start": {"reply": "Shall I book?", "next": list(ways), **more}, "act": ACT}


@pytest.mark.parametrize(
    ("states", "fields", "warning"),
    [
        (asking("act", ask="book"), BOOK, "nothing reads 'book'"),
        (asking({"to": "act", "if": "book"}, "end", ask="book"), BOOK, None),
        (asking("act", ask="book") | {"act": {"tool": "act", "args": {"a": "{{ book }}"}}}, BOOK, None),
        (asking({"to": "act", "label": "Yes"}, {"to": "act", "label": "No"}), {}, "lead to the same state"),
        (asking({"to": "act", "when": "they confirm"}), {}, "no transition for a no"),
        (asking("act"), {}, "no transition for a no"),
        (asking({"to": "act", "when": "they confirm"}, "end"), {}, None),
        ({"start": {"reply": "Hello {{ name }}"}}, {"name": {}}, "'name' is used, but no state asks for it"),
    ],
)
def test_an_author_is_warned_on_loading_and_on_checking(site, states, fields, warning):
    journey = {"slug": "demo", "examples": ["start"], "fields": fields, "states": states}
    tool = {"name": "act", "http": {"method": "DELETE", "url": "https://shop.example/act"}}
    loaded = site.load({"tools": [tool], "agents": [{"slug": "demo", "journeys": [journey]}]})
    findings = site.post("agents/demo/journeys/demo/check", document=journey)["findings"]
    for told in (loaded.get("warnings", []), [finding["message"] for finding in findings]):
        assert [warning in text for text in told] == ([True] if warning else [])


def test_a_tool_with_a_body_and_no_parameters_gets_a_warning(site):
    loaded = site.load(
        {"tools": [{"name": "act", "http": {"method": "POST", "url": "https://shop.example/act"}}]}
    )
    assert "has no parameters" in loaded["warnings"][0]


def test_the_shipped_examples_get_no_warnings(site):
    site.examples()
    assert "warnings" not in site.load(site.get("bundles"))
