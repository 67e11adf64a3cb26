"""Small teams for tests. Each action's prompt starts with its name, so a script can tell who is asking."""

import io
import re
import zipfile

from tests.support.waiting import eventually

IDEA = "UserRequirement"


def action(name, **more):
    prompt = {} if "tool" in more else {"prompt": f"<{name}> {{{{ context }}}}"}
    return {"name": name, **prompt, **more}


def role(slug, watch=IDEA, *actions, **more):
    return {"slug": slug, "watch": watch, "actions": actions or [action(slug.title())], **more}


def load(site, *roles, slug="team", tools=(), **more):
    team = {"slug": slug, "roles": [each["slug"] for each in roles], **more}
    return site.load({"tools": tools, "roles": roles, "teams": [team]})


def start(site, idea="an idea", team="team", **more):
    return site.post(f"teams/{team}/runs", idea=idea, **more)["id"]


def asker(request):
    return re.search(r"<(\w+)>", request.prompt)[1]


def script(**answers):
    """Answers by action: content, a function of the request, or a list to go through. Others say they are done."""

    def answer(request):
        found = answers.get(asker(request), f"{asker(request)} is done")
        found = (found.pop(0) if len(found) > 1 else found[0]) if isinstance(found, list) else found
        return found(request) if callable(found) else found

    return answer


def prompts(provider, name):
    return [request.prompt for request in provider.requests if f"<{name}>" in request.prompt]


def messages(site, run):
    return [event["data"] for event in site.events(run, "message")]


def causes(site, run):
    return [message["cause_by"] for message in messages(site, run)]


def completed(site, run, count):
    return eventually(lambda: len(site.events(run, "action_complete")) >= count)


def newest_files(site, run):
    archive = zipfile.ZipFile(io.BytesIO(site.api.get(f"runs/{run}/artifacts.zip").content))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def play_2048(page, run):
    """Play in the Preview of a run's page, and return the frame. Tiles must move, and merge into an 8."""
    from playwright.sync_api import expect

    page.goto(f"/teams/runs/{run}/")
    page.locator("#team-artifacts").get_by_role("button", name="Preview").first.click()
    board = page.frame_locator("dialog iframe").locator("body")
    expect(board).to_contain_text(re.compile("[24]"))
    page.wait_for_function("document.activeElement.tagName === 'IFRAME'")
    seen = set()
    for key in ["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp"] * 20:
        page.keyboard.press(key)
        seen.add(board.inner_text())
        if len(seen) > 10 and board.get_by_text("8", exact=True).count():
            return board
    raise AssertionError(f"The game did not answer the keys: {seen}")
