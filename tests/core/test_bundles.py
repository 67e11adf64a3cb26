import gc
import json
from dataclasses import replace

import pytest

from core import waits
from core.bundles import loading
from core.bundles.preview import preview
from core.bundles.sections import SECTIONS
from core.errors import Invalid
from core.formats.reading import read
from core.schema import parse
from core.tools.models import Tool
from core.tools.specs import TOOL_KINDS

BUNDLE = """\
format: 1
tools:
  - name: find
    description: Café 订单, yes or no
    http: {url: "https://shop.example/orders"}
"""


def post(site, content):
    return site.api.post("bundles", content=content, headers={"Content-Type": "application/yaml"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_bundle_reads_alike_however_it_was_saved(site, encoding):
    assert site.load(BUNDLE)["created"] == ["tools/find"]

    assert post(site, BUNDLE.replace("\n", "\r\n").encode(encoding)).json()["unchanged"] == ["tools/find"]


def test_every_problem_is_reported_with_its_line_and_nothing_changes(site):
    response = post(
        site, BUNDLE + "  - name: other\n    descripton: x\n    http: {url: nowhere}\nagnts: []\n"
    )

    problems = {problem["line"]: problem["message"] for problem in response.json()["error"]["details"]}
    assert response.status_code == 400
    assert "did you mean 'description'" in problems[7]
    assert "http://" in problems[8]
    assert "unknown key 'agnts'" in problems[9]
    assert not Tool.objects.exists()


def test_dump_then_load_changes_nothing(site):
    site.examples()
    site.load(BUNDLE)
    dumped = site.api.get("bundles", headers={"Accept": "application/yaml"}).text

    changes = site.load(dumped)

    assert changes["created"] == changes["updated"] == []
    assert "tools/find" in changes["unchanged"]


LAUGHS = "a0: &a0 [xxxxxxxxxx]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (LAUGHS, 413, "5 MB"),
        ("x" * 6_000_000, 413, "5 MB"),
        ("a: " + "[" * 60 + "]" * 60, 400, "50 levels"),
        ("format: 1\ntools:\n\t- name: x", 400, "line 3"),
        ("format: 2", 400, "format 1"),
        ("format: 1\ntools: !!python/name:os.getcwd", 400, "tags"),
        (b"format: 1\n# caf\xe9", 400, "UTF-8"),
        ("", 400, "format: 1"),
    ],
    ids=range(8),
)
def test_a_bad_bundle_is_refused_by_its_cause(site, content, status, cause):
    response = post(site, content)

    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_a_section_has_crud_routes(site):
    site.post("tools", name="find", http={"url": "https://shop.example/"})
    assert site.api.post("tools", json={"name": "find"}).status_code == 409

    assert site.api.patch("tools/find", json={"description": "Finds"}).json()["description"] == "Finds"
    assert site.get("tools/")["count"] == 1
    assert site.api.delete("tools/find").status_code == 204
    assert site.api.get("tools/find").status_code == 404


def test_a_sections_warnings_are_reported_and_the_bundle_still_loads(site, monkeypatch):
    monkeypatch.setattr(SECTIONS["tools"], "warnings", lambda item: ["Nobody calls it."])

    assert site.load(BUNDLE)["warnings"] == ["tools/find: Nobody calls it."]
    saved = site.api.patch("tools/find", json={}).json()
    assert saved["warnings"] and site.api.put("tools/find", json=saved).json() == saved


def test_a_kind_of_tool_can_supply_parameters_and_refuse_a_configuration(site, monkeypatch):
    schema = {"type": "object", "required": ["idea"]}
    monkeypatch.setitem(TOOL_KINDS, "http", replace(TOOL_KINDS["http"], parameters=lambda config: schema))
    site.load(BUNDLE)
    assert Tool.objects.get().spec().parameters == schema

    monkeypatch.setitem(
        TOOL_KINDS, "http", replace(TOOL_KINDS["http"], problem=lambda config: "it is closed")
    )
    assert post(site, BUNDLE).json()["error"]["message"] == "line 5: tools[0].http: it is closed"


@pytest.mark.parametrize(
    "bundle",
    [
        "format: 1\ntools: [{name: t, description: 3.10, parameters: {maximum: 3.10},\n"
        "  http: {url: 'https://shop.example', headers: {Version: 1.50e+3}, query: [0.10]}}]",
        '{"format": 1, "tools": [{"name": "t", "description": 3.10, "parameters": {"maximum": 3.10},'
        '"http": {"url": "https://shop.example", "headers": {"Version": 1.50e+3}, "query": [0.10]}}]}',
    ],
)
def test_a_number_keeps_its_spelling_where_only_text_fits(site, bundle):
    assert site.api.post("bundles", content=bundle).json()["created"] == ["tools/t"]

    tool = site.get("tools/t")
    assert (tool["description"], tool["parameters"]) == ("3.10", {"maximum": 3.1})
    assert (tool["http"]["headers"], tool["http"]["query"]) == ({"Version": "1.50e+3"}, ["0.10"])
    assert site.api.post("bundles", content=bundle).json()["unchanged"] == ["tools/t"]


def test_an_argument_keeps_its_spelling_if_its_tool_takes_text(site):
    call = "tool: install, args: {version: 3.10, price: 1.50}"
    bundle = f"""
format: 1
tools:
  - name: install
    parameters: {{type: object, properties: {{version: {{type: string}}, price: {{type: number}}}}}}
    http: {{url: 'https://shop.example'}}
workflows: [{{slug: w, steps: [{{id: a, {call}}}]}}]
roles: [{{slug: r, actions: [{{name: A, {call}}}]}}]
agents: [{{slug: a, journeys: [{{slug: j, when: always, states: {{start: {{{call}}}}}}}]}}]
"""
    site.load(bundle)

    calls = [
        site.get("workflows/w")["steps"][0],
        site.get("roles/r")["actions"][0],
        site.get("agents/a")["journeys"][0]["states"]["start"],
    ]
    assert [each["args"] for each in calls] == [{"version": "3.10", "price": 1.5}] * 3
    assert site.load(bundle)["updated"] == []


@pytest.mark.parametrize(
    ("keys", "problems"),
    [
        ({"idempotent": "maybe"}, ["idempotent: expected true or false"]),
        ({"requires": 5.5, "description": []}, ["requires: expected a list", "description: expected text"]),
        ({"confirm": [1]}, ["confirm: expected true or false, or text, or keys and values"]),
        ({"lookups": {"date": {}}}, ["lookups.date.tool: 'tool' is required"]),
    ],
)
def test_a_bad_value_is_described_without_pythons_types(keys, problems):
    with pytest.raises(Invalid) as caught:
        parse(SECTIONS["tools"].shape, {"name": "t", "http": {"url": "https://shop.example"}, **keys})
    assert sorted(map(str, caught.value.problems)) == sorted(problems)


def agent_saying(words):
    states = {"start": {"reply": words, "next": "end"}}
    return {"format": 1, "agents": [{"slug": "one", "journeys": [{"slug": "go", "states": states}]}]}


def test_a_draft_is_whole_before_its_rows_are_made(site, monkeypatch):
    from journeys import documents
    from journeys.models import State

    site.load(agent_saying("Old"))
    with monkeypatch.context() as patch:  # as if the server had died just after the commit
        patch.setattr(documents, "write_waiting_drafts", lambda **which: None)
        site.load(agent_saying("New"))
    exported = site.get("agents/one")
    assert "Old" not in str(exported)

    documents.write_waiting_drafts()

    assert [state.reply for state in State.objects.all()] == ["New"]
    assert site.get("agents/one") == exported


def test_a_bundle_is_applied_to_what_changed_while_it_was_prepared(site):
    from core.bundles.loading import Loading
    from core.formats.reading import Source
    from journeys.models import Version

    prepared = Loading(Source(agent_saying("Second")))
    site.load(agent_saying("First"))

    assert prepared.apply()["updated"] == ["agents/one"]
    versions = [each.content["states"]["start"]["reply"] for each in Version.objects.order_by("number")]
    assert versions == ["First", "Second"]


def test_a_bundle_leaves_its_states_to_no_garbage_collector(site):
    """A collection stops every thread, for as long as it takes to walk them."""

    def bundle(words):
        states = {f"s{n}": {"reply": words, "next": f"s{n + 1}"} for n in range(20)}
        journey = {"slug": "long", "examples": ["go"], "states": {**states, "s20": {"reply": words}}}
        return json.dumps({"format": 1, "agents": [{"slug": "a", "journeys": [journey]}]}).encode()

    loading.load(read(bundle("Before")))
    with waits.giving_way():
        preview(bundle("After"))
        loading.load(read(bundle("After")))
        left = [each for each in gc.get_objects() if type(each).__name__ == "State"]
        assert not [state for state in left if getattr(state, "reply", "") in ("Before", "After")]


def test_a_release_is_pruned_unless_a_run_or_its_agent_uses_it(site):
    from core.operations import retention
    from core.runs.models import Definition, Run

    sessions = []
    for words in ("Kept by a run", "Unused", "Current"):
        site.load(agent_saying(words))
        sessions.append(site.post("sessions", agent="one")["id"])
    Run.objects.filter(id__in=sessions[1:]).delete()
    other = Definition.store({"width": 5})

    retention.tidy()

    left = Definition.objects.exclude(digest=other).values_list("content", flat=True)
    replies = [each["agent"]["journeys"][0]["states"]["start"]["reply"] for each in left]
    assert sorted(replies) == ["Current", "Kept by a run"]
    assert Definition.objects.filter(digest=other).exists()
