from django.utils import timezone
from playwright.sync_api import expect

from orchestration.models import Schedule
from tests.orchestration.support import refuse, step, tell_the_story
from tests.support.waiting import eventually


def test_the_example_is_started_from_its_form_and_free_tasks_ask_for_a_model(site, page):
    site.examples()
    page.goto("/tasks/#trip-budget")
    expect(page.get_by_role("button", name="Plan and run")).to_be_disabled()
    page.get_by_label("travellers").fill("2")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#step")).to_contain_text("167.04")


def test_the_page_shows_reflections_and_the_diff_and_saves_the_plan(site, shop, planner, page):
    page.goto(f"/tasks/{tell_the_story(shop, planner)['id']}/")
    expect(page.locator(".t-change.added")).to_have_count(2)
    expect(page.locator(".t-change.removed")).to_contain_text("s5")
    page.get_by_role("button", name="Plan 1").click()
    expect(page.locator("#step")).to_contain_text("It is a decomposition_error.")
    expect(page.locator("#notes")).to_contain_text("A step was missing.")
    page.locator("#steps").get_by_role("button", name="s3").press("Enter")
    expect(page.locator("#step")).to_contain_text("Attempt 2")

    page.get_by_role("button", name="Save as workflow").click()
    page.get_by_label("Slug").fill("forecast")
    expect(page.get_by_label("s2.text")).to_have_value("reference")
    page.get_by_label("s1.text").select_option("input")
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**/tasks/#forecast")
    assert [each["args"]["text"] for each in site.get("workflows/forecast")["steps"][:3:2]] == [
        "{{ inputs.text }}",
        "hourly",
    ]


def test_a_plan_is_edited_approved_and_seen_through_on_its_page(site, shop, page):
    shop.tool("charge", refuse(status=502), idempotent=False, approval=True)
    page.goto(f"/tasks/{shop.start_workflow(step('a', 'charge'), settings={'approve_plan': True})}/")
    page.get_by_role("button", name="Edit the plan").click()
    page.get_by_label("Arguments").fill('{"text": []}')
    page.get_by_role("button", name="Save the plan").click()
    expect(page.get_by_role("dialog")).to_contain_text("is not of type 'string'")
    page.get_by_label("Arguments").fill('{"text": "<b>10</b>"}')
    page.get_by_role("button", name="Save the plan").click()
    expect(page.locator("#step")).to_contain_text("<b>10</b>")
    expect(page.locator(".r-question")).to_contain_text("<b>10</b>")
    page.get_by_role("button", name="Approve").click()

    expect(page.locator("#steps")).to_contain_text("waiting")
    page.locator(".r-question", has_text="Allow charge").get_by_role("button", name="Approve").click()
    page.get_by_placeholder("If it worked").fill('{"receipt": 7}')
    page.get_by_role("button", name="It worked").click()
    expect(page.locator("#step")).to_contain_text('"receipt": 7')
    assert shop.texts("charge") == ["<b>10</b>"]


def test_a_workflow_with_a_file_and_a_loop_is_built_run_and_scheduled_in_the_editor(
    site, shop, page, tmp_path
):
    shop.tool("get_invoices", lambda request: {"open": len(request.body["text"])})
    (tmp_path / "customers.csv").write_text("Customers\nid;city\nann;Oslo\nboris;Lima\n")
    panel = page.get_by_role("tabpanel")

    def field(label):
        return panel.get_by_label(label, exact=True).first

    def insert(label, reference):
        field(f"Insert: {label}").focus()
        field(f"Insert: {label}").select_option(reference)

    page.goto("/admin/orchestration/workflow/add/")
    field("Workflow name").fill("open-invoices")
    page.get_by_role("button", name="Add an input").click()
    page.keyboard.type("customers\t")
    field("Type").select_option("file")

    page.get_by_role("button", name="Add the first step").click()
    field("Tool").select_option("get_invoices")
    insert("Repeat for each of", "inputs.customers.rows")
    field("text").fill("{{ iten.id }}")
    expect(panel).to_contain_text("'iten' means nothing here")
    field("text").fill("{{ item.id }}")

    page.get_by_role("button", name="Add step").click()
    field("Tool").select_option("run_python")
    field("code").fill("sum([each['open'] for each in value])")
    page.get_by_role("button", name="Add a value").click()
    insert("value", "steps.get_invoices")
    expect(page.locator(".studio-line")).to_have_count(1)

    # Renaming a step follows its references, and the graph works from the keyboard.
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.keyboard.type("each\t")

    page.get_by_role("tab", name="Run").click()
    field("customers").set_input_files(tmp_path / "customers.csv")
    page.get_by_role("button", name="Save and run").click()
    expect(panel.locator("[data-step=run_python] .r-pre").last).to_have_text("8")
    expect(page.locator(".studio-state.t-loop")).to_contain_text("succeeded 2/2")

    page.get_by_role("tab", name="Schedule").click()
    field("Run on a schedule").check()
    field("How often").select_option("weekly")
    field("At").fill("07:30")
    field("Time zone").fill("Europe/Oslo")
    expect(panel).to_contain_text("customers needs a value")
    field("customers").set_input_files(tmp_path / "customers.csv")
    expect(panel).not_to_contain_text("customers needs a value")
    expect(panel).to_contain_text("At 07:30 on Monday")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(panel).to_contain_text("Next run")

    saved = site.get("workflows/open-invoices")
    assert (saved["schedule"]["cron"], saved["schedule"]["timezone"]) == ("30 7 * * 1", "Europe/Oslo")
    assert saved["steps"][1]["args"]["inputs"] == {"value": "{{ steps.each }}"}

    Schedule.objects.update(next_at=timezone.now())
    run = eventually(lambda: site.get("workflows/open-invoices/schedule")["last_run"])
    assert site.wait(run["id"])["result"]["steps"]["run_python"] == 8

    # After a run the editor knows the items' keys, and it notices another author's save.
    page.reload()
    page.locator(".t-loop .studio-card").click()
    insert("text", "item.city")
    site.api.patch("workflows/open-invoices", json={"description": "Theirs"})
    page.keyboard.press("Control+s")
    page.get_by_role("button", name="Load their version").click()
    expect(field("Description")).to_have_value("Theirs")

    page.goto(f"/tasks/{run['id']}/")
    page.locator("#steps").get_by_role("button", name="each").click()
    expect(page.locator("#step")).to_contain_text("2 of 2 items")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["open", "3", "5"]
