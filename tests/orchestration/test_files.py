"""Files in, and files out."""

import base64
import io
import json

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from core.runs.models import Run
from orchestration.models import InputFile
from tests.orchestration.support import plan
from tests.orchestration.test_tables import workbook

SALES = "Sales report\nitem;amount\nTea;1,50\nCake;12,25\nTotal;13,75\n"
FILE = {"sheet": {"type": "file"}}
TOTAL = {
    "id": "total",
    "tool": "query_csv",
    "args": {"text": "{{ inputs.sheet }}", "query": "sum([].amount)"},
}


def python(id, code, **inputs):
    return {"id": id, "tool": "run_python", "args": {"code": code, "inputs": inputs}}


def binary(name, data):
    return {"name": name, "base64": base64.b64encode(data).decode()}


def run(site, file, *steps):
    site.load({"workflows": [{"slug": "job", "inputs": FILE, "steps": list(steps)}]})
    return site.wait(site.post("tasks", workflow="job", inputs={"sheet": file})["id"])


@pytest.mark.parametrize(
    "file",
    [
        {"name": "sales.csv", "text": SALES},
        binary("sales.csv", SALES.encode("utf-16")),
        binary("sales.xlsx", workbook(Sales=[["item", "amount"], ["Tea", 1.5], ["Cake", 12.25]])),
    ],
    ids=["text", "utf-16", "excel"],
)
def test_a_table_reads_as_its_text_and_as_rows(site, file):
    each = {
        "id": "each",
        "for_each": "inputs.sheet.rows",
        "tool": "calculate",
        "args": {"expression": "{{ item.amount }} * 2"},
    }
    about = python(
        "about", "[name, len(rows)]", name="{{ inputs.sheet.name }}", rows="{{ inputs.sheet.rows }}"
    )
    assert run(site, file, TOTAL, each, about)["result"]["steps"] == {
        "total": 13.75,
        "each": [3, 24.5],
        "about": [file["name"], 2],
    }


def test_json_has_data_and_a_document_has_text(site):
    count = {"id": "a", "tool": "query_json", "args": {"data": "{{ inputs.sheet }}", "query": "length(@)"}}
    first = python("b", "data[0]", data="{{ inputs.sheet.data }}")
    assert run(site, {"name": "x.json", "text": "[7, 8]"}, count, first)["result"]["steps"] == {
        "a": 2,
        "b": 7,
    }
    page = binary(
        "x.html", b"<html><body><h1>Terms</h1><p>Payment is due within thirty days.</p></body></html>"
    )
    text = run(site, page, python("a", "text", text="{{ inputs.sheet.text }}"))["result"]["steps"]["a"]
    assert ("thirty days" in text, "<p>" in text) == (True, False)


def test_the_rows_of_an_ambiguous_table_fail_the_step_that_reads_them(site):
    file = {"name": "x.csv", "text": "item;amount\nNails;1.200"}
    failed = run(site, file, python("a", "len(rows)", rows="{{ inputs.sheet.rows }}"))
    assert "x.csv: On line 2, '1.200' in the column 'amount' could be 1.2 or 1200" in failed["error"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("item,amount", "expected a file"),
        (None, "expected a file"),
        ({"name": "x.csv"}, "give the file's 'text'"),
        ({"name": "x.csv", "base64": "@@"}, "x.csv: Its 'base64' is not valid"),
        (binary("x.csv", b""), "x.csv: The file is empty"),
        (binary("x.xls", b"\xd0\xcf\x11\xe0" + bytes(600)), "Save it as .xlsx"),
        (binary("x.png", b"\x89PNG" + bytes(20)), "picture"),
    ],
    ids=range(7),
)
def test_what_is_no_readable_file_is_refused_before_a_run_starts(site, file, cause):
    site.load({"workflows": [{"slug": "job", "inputs": FILE, "steps": [TOTAL]}]})
    reply = site.api.post(
        "tasks", json={"workflow": "job", "inputs": {"sheet": file}}, headers={"Idempotency-Key": "k"}
    )
    assert (reply.status_code, Run.objects.count()) == (400, 0)
    assert cause in reply.json()["error"]["message"]


def test_a_large_file_reaches_its_tool_whole_and_the_model_and_the_log_as_a_sample(site, shop, planner):
    text = "item,amount\n" + "".join(f"thing {n} {'x' * 100},2\n" for n in range(3000))
    shop.names = ["query_csv"]
    planner.says(plan=plan(TOTAL | {"args": TOTAL["args"] | {"text": "{{ inputs.sales_2030 }}"}}))
    done = shop.task(files=[{"name": "Sales 2030.csv", "text": text}])

    assert done["result"]["steps"] == {"total": 6000}
    assert '"item":"thing 0 ' in planner.prompt("plan")
    assert "3,000 items in all" in planner.prompt("plan")
    assert max(len(planner.prompt(purpose)) for purpose in ("plan", "answer")) < 5000
    assert len(json.dumps([site.events(done["id"]), Run.objects.get().state])) < 20_000
    assert site.post(f"tasks/{done['id']}/workflow", slug="sum")["inputs"] == {"sales_2030": {"type": "file"}}


def test_a_file_goes_to_a_child_workflow_and_a_fork_and_is_erased_with_its_run(site):
    site.load(
        {
            "workflows": [{"slug": "sum", "inputs": FILE, "steps": [TOTAL]}],
            "tools": [{"name": "sum", "workflow": "sum"}],
        }
    )
    done = run(
        site,
        {"name": "x.csv", "text": SALES},
        {"id": "a", "tool": "sum", "args": {"sheet": "{{ inputs.sheet }}"}},
    )
    assert done["result"]["steps"]["a"]["steps"] == {"total": 13.75}

    child = Run.objects.get(parent_id=done["id"])
    fork = site.wait(site.post(f"runs/{child.id}/fork", offset=0)["id"])
    assert fork["result"]["steps"] == {"total": 13.75}
    Run.objects.all().delete()
    assert not InputFile.objects.exists()


def test_an_output_is_downloaded_with_its_texts_as_texts(site):
    rows = python("rows", "[{'who': '=1+1', 'sum': -5}, {'who': 'Zoë', 'note': [1]}]") | {
        "file": "Open items.csv"
    }
    done = run(site, {"name": "x.txt", "text": "x"}, rows)
    (file,) = done["result"]["files"]
    address = file["url"].removeprefix("/api/v1/")

    reply = site.api.get(address)
    assert reply.headers["Content-Disposition"] == 'attachment; filename="Open items.csv"'
    assert reply.content.decode("utf-8-sig") == "who,sum,note\r\n'=1+1,-5,\r\nZoë,,[1]\r\n"
    sheet = openpyxl.load_workbook(io.BytesIO(site.api.get(f"{address}&as=xlsx").content)).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("=1+1", "s"), (-5, "n")]
    assert site.api.get(f"{address}&as=json").json() == done["result"]["steps"]["rows"]
    assert site.api.get(f"{address}&as=exe").status_code == 400
    assert site.api.get(address.replace("rows", "other")).status_code == 404


def test_the_command_takes_a_file_and_writes_those_that_steps_save(site, tmp_path, monkeypatch):
    monkeypatch.setattr("core.commands.work_here", lambda: None)  # the site's worker is there
    site.load({"workflows": [{"slug": "job", "inputs": FILE, "steps": [TOTAL | {"file": "total.txt"}]}]})
    (tmp_path / "sales.csv").write_text(SALES)

    call_command("task", workflow="job", input=[f"sheet=@{tmp_path}/sales.csv"], output=tmp_path / "out")

    assert (tmp_path / "out" / "total.txt").read_text() == "13.75"
    for given, cause in [
        ("sheet=sales.csv", "sheet=@PATH"),
        ("sheet=@/no/such.csv", "Cannot read /no/such.csv"),
    ]:
        with pytest.raises(CommandError, match=cause):
            call_command("task", workflow="job", input=[given])
