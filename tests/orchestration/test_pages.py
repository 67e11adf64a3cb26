from playwright.sync_api import expect

from tests.orchestration.support import refuse, step, tell_the_story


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
    page.get_by_label("s1.text").check()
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
