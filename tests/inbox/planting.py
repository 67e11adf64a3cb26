"""Ways in which a customer's words get into the system. The erasure test runs every one.

To cover a new feature, add a function under `@plants`. It is given a `Plot` and a marker. It must get the marker
stored on behalf of `plot.customer`, and wait until nothing more is being written.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.utils import timezone

from core.operations import retention
from core.runs.models import Run
from journeys.models import Customer
from orchestration import search
from orchestration.models import Lesson
from tests.inbox.support import talk
from tests.orchestration import support as tasks
from tests.support import workload
from tests.support.chats import understands
from tests.support.sites import ok
from tests.support.waiting import eventually

PLANTERS = {}


def plants(planter):
    PLANTERS[planter.__name__] = planter
    return planter


@dataclass
class Plot:
    """The site has the agent `bank`, a webhook for every event, and a model that embeds too."""

    site: Any
    provider: Any
    service: Any
    customer: str

    def talk(self, *messages, **opening):
        return talk(self.site, *messages, customer=self.customer, **opening)

    def use_tool(self, tool, marker, **bundle):
        """Have an agent pass the marker to a tool, as `text`. Returns the session."""
        states = {
            "start": {"next": "call"},
            "call": {"tool": tool["name"], "args": {"text": "{{ variables.text }}"}, "next": "done"},
            "done": {"reply": "Done."},
        }
        agent = {"slug": tool["name"], "journeys": [{"slug": "go", "examples": ["go"], "states": states}]}
        self.site.load({**bundle, "tools": [tool, *bundle.get("tools", [])], "agents": [agent]})
        return self.talk("go", agent=tool["name"], variables={"text": marker})

    def prune(self, session):
        Run.objects.filter(id=session).update(updated_at=timezone.now() - timedelta(days=9))
        assert retention.prune(retention.days_ago(8)) == 1


@plants
def messages_and_model_calls(plot, marker):
    plot.talk("pay my bill", f"my passport is {marker}")


@plants
def cached_decision(plot, marker):
    """The model reads a value, so its decision is cached for this customer."""

    def decide(request):
        return f"set note {marker}" if understands(request) else "Hm."

    plot.provider.script = decide
    plot.talk("something that no rule understands")
    assert marker in repr(dict(cache._cache))


@plants
def variables(plot, marker):
    ok(plot.site.api.patch(f"customers/{plot.customer}", json={"variables": {"note": marker}}))


@plants
def private_value(plot, marker):
    plot.site.load({"agents": [{"slug": "masking", "mask": ["email"]}]})
    plot.talk(f"write to {marker}@example.com", agent="masking")


@plants
def admin_form(plot, marker):
    customer = Customer.objects.get(name=plot.customer)
    form = {"variables": str(customer.variables | {"typed": marker})}
    page = f"/admin/journeys/customer/{customer.pk}/change/"
    assert plot.site.visitor().post(page, data=form).status_code == 302


@plants
def handoff_and_operator(plot, marker):
    session = plot.talk("I want to talk to a person")
    plot.site.post(f"runs/{session}/answer", question=plot.site.question(session)["id"], text=marker)
    eventually(lambda: marker in str(plot.site.events(session, "message")))


@plants
def opening_rating_and_address(plot, marker):
    journey = {"slug": "go", "fields": {"note": {}}, "states": {"start": {"handoff": True}}}
    plot.site.load({"agents": [{"slug": "caller", "handoff_wait": "0.01s", "journeys": [journey]}]})
    session = plot.talk(agent="caller", journey="go", fields={"note": marker})
    eventually(lambda: len(plot.site.events(session, "message")) == 2)
    plot.site.post(f"sessions/{session}/messages", text=f"{marker}@example.com")
    rating = {"score": 1, "comment": marker}
    ok(plot.site.api.post(f"sessions/{session}/rating", json=rating, headers={"Idempotency-Key": session}))
    assert plot.site.get(f"sessions/{session}")["address"]


@plants
def approval_and_webhook(plot, marker):
    http = {"method": "POST", "url": plot.service.url}
    plot.use_tool({"name": "guarded", "parameters": tasks.TEXT, "approval": True, "http": http}, marker)


@plants
def receipts(plot, marker):
    session = plot.talk(marker)
    for path in (f"sessions/{session}/resolve", f"runs/{session}/cancel"):
        ok(plot.site.api.post(path, headers={"Idempotency-Key": path}))


@plants
def forks(plot, marker):
    run = plot.talk(marker, "hello")
    for _ in range(2):
        run = plot.site.post(f"runs/{run}/fork", offset=len(plot.site.events(run)) - 1)["id"]
        plot.site.wait(run, "waiting")


@plants
def rehearsal(plot, marker):
    saved = plot.site.post(f"sessions/{plot.talk(marker)}/rehearsal")
    plot.site.post("agents/bank/rehearse", only=[saved["slug"]])


@plants
def openai_clients(plot, marker):
    asked = {"model": "bank", "safety_identifier": plot.customer}
    messages = [{"role": "user", "content": marker}]
    plot.site.post(f"{plot.site.url}/v1/chat/completions", messages=messages, **asked)
    first = plot.site.post(f"{plot.site.url}/v1/responses", input=f"{marker}!", **asked)
    for text in ("one way", "another way"):
        plot.site.post(f"{plot.site.url}/v1/responses", input=text, previous_response_id=first["id"], **asked)


@plants
def team_and_its_files(plot, marker):
    action = {"name": "Write", "prompt": "Write about {{ context }}", "file": "note.md"}
    bundle = {
        "roles": [{"slug": "writer", "watch": ["UserRequirement"], "actions": [action]}],
        "teams": [{"slug": "writers", "roles": ["writer"]}],
    }
    plot.provider.script = lambda request: workload.reply(request) if request.schema else f"On {marker}."
    plot.use_tool({"name": "write", "team": "writers", "parameters": tasks.TEXT}, marker, **bundle)


def _learn(plot, marker):
    """A task that fails, and leaves a lesson that quotes the marker. A later task recalls the lessons so far."""
    planner = tasks.Planner(plot.provider)
    planner.scripts["other"] = [workload.reply]
    planner.says(
        plan=tasks.plan(tasks.step("a", "track", marker)),
        reflect=tasks.reflection("external_error", "stop"),
        rethink=tasks.rethink(False, f"The parcel of {marker} cannot be tracked."),
    )
    track = {
        "name": "track",
        "parameters": tasks.TEXT,
        "http": {"url": plot.service.on("/no", tasks.refuse())},
    }
    find = {"name": "find", "parameters": tasks.TEXT, "task": {"description": "Find it", "tools": ["track"]}}
    session = plot.use_tool(find, marker, tools=[track])
    recalled = search.lessons("Find it", search.audience_of(Run.objects.get(parent=session)))
    assert f"The parcel of {marker} cannot be tracked." in recalled
    return session


@plants
def lesson(plot, marker):
    _learn(plot, marker)
    row = Lesson.objects.get(text__contains=marker)
    form = {"text": row.text, "about": row.about}
    assert (
        plot.site.visitor().post(f"/admin/orchestration/lesson/{row.pk}/change/", data=form).status_code
        == 302
    )


@plants
def left_by_a_pruned_session(plot, marker):
    session = _learn(plot, marker)
    plot.site.post(f"sessions/{session}/rehearsal")
    task = Run.objects.get(parent=session)
    plot.site.wait(plot.site.post(f"runs/{task.id}/fork", offset=task.event_count - 1)["id"])
    plot.prune(session)
