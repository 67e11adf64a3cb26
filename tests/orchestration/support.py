"""A scripted planner, and short ways to write tools, steps and replies."""

from tests.support.scripted import Answer

# What a request is for, told by the first key of the schema that it asks for.
PURPOSES = {
    "task_type": "select",
    "steps": "plan",
    "root_cause": "reflect",
    "call": "correct",
    "summary": "evaluate",
    "root_causes": "rethink",
    "answer": "answer",
}
HALF_DONE = {"summary": "Partly.", "completeness": 50, "correctness": 90, "efficiency": 70}
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}


class Planner:
    """Replies by purpose. Each list is used in order, and its last reply is repeated."""

    def __init__(self, provider):
        self.asked, self.requests = [], {}
        self.scripts = {
            "evaluate": [HALF_DONE],
            "rethink": [rethink(False)],
            "answer": [{"answer": "Done.", "achieved": True}],
        }
        provider.script = self.reply

    def says(self, **scripts):
        self.scripts |= {name: each if isinstance(each, list) else [each] for name, each in scripts.items()}

    def reply(self, request):
        purpose = PURPOSES.get(next(iter((request.schema or {}).get("properties", ())), ""), "other")
        self.asked.append(purpose)
        self.requests.setdefault(purpose, []).append(request)
        scripts = self.scripts.get(purpose) or [Answer({"error": {"message": f"no {purpose} script"}}, 400)]
        script = scripts.pop(0) if len(scripts) > 1 else scripts[0]
        return script(request) if callable(script) else script

    def prompt(self, purpose, number=-1):
        return self.requests[purpose][number].prompt


class Shop:
    """HTTP tools that take a `text`, and tasks that use them."""

    def __init__(self, site, service):
        self.site, self.service, self.names = site, service, []

    def tool(self, name, script=lambda request: request.body, idempotent=True, **more):
        http = {"method": "POST", "url": self.service.on(f"/{name}/", script)}
        self.site.load(
            {"tools": [{"name": name, "parameters": TEXT, "http": http, "idempotent": idempotent, **more}]}
        )
        self.names.append(name)

    def texts(self, name):
        return [request.body.get("text") for request in self.service.calls(f"/{name}/")]

    def start(self, description="Do the job", **more):
        return self.site.post("tasks", **{"description": description, "tools": self.names, **more})["id"]

    def task(self, description="Do the job", **more):
        return self.site.wait(self.start(description, **more))

    def start_workflow(self, *steps, **more):
        self.site.load({"workflows": [{"slug": "job", "steps": list(steps)}]})
        return self.site.post("tasks", workflow="job", **more)["id"]

    def workflow(self, *steps, **more):
        return self.site.wait(self.start_workflow(*steps, **more))

    def told(self, run, kind):
        return [event["data"] for event in self.site.events(run["id"], kind)]


def refuse(message="No.", status=400):
    return Answer({"error": message}, status)


def only(good):
    return lambda request: request.body if request.body["text"] == good else refuse(f"Expected {good}.")


def step(id, tool, text=None, *after):
    return {"id": id, "tool": tool, "args": {"text": id if text is None else text}, "after": list(after)}


def plan(*steps):
    return {"steps": list(steps)}


def reflection(category, action):
    return {
        "root_cause": f"It is a {category}.",
        "root_cause_category": category,
        "analysis": "The error says so.",
        "alternative_solutions": ["Try something else."],
        "suggested_action": action,
        "confidence": 80,
    }


def call(tool, text):
    return {"call": {"tool": tool, "args": {"text": text}}}


def rethink(should_replan, lesson="Draft before publishing."):
    return {
        "root_causes": ["A step was missing."],
        "incorrect_assumptions": ["That it could be done at once."],
        "alternative_approaches": ["Make a draft first."],
        "optimization_suggestions": [],
        "lessons_learned": [lesson],
        "should_replan": should_replan,
    }


def tell_the_story(shop, planner):
    """Five steps: the third is mended, the fifth asks for a replan, and six steps then succeed."""
    for name in ("fetch", "clean", "forecast", "draft"):
        shop.tool(name, idempotent=False)
    shop.tool("train", only("hourly"))
    shop.tool("publish", only("draft"))
    first = [
        step("s1", "fetch", "load"),
        step("s2", "clean", "{{ steps.s1.text }}"),
        step("s3", "train", "weekly", "s2"),
        step("s4", "forecast", "{{ steps.s3.text }}"),
    ]
    planner.says(
        plan=[
            plan(*first, step("s5", "publish", "forecast", "s4")),
            plan(
                *first[:2], step("s6", "draft", "draft", "s4"), step("s7", "publish", "{{ steps.s6.text }}")
            ),
        ],
        reflect=[
            reflection("parameter_error", "retry_with_params"),
            reflection("decomposition_error", "replan"),
        ],
        correct=call("train", "hourly"),
        rethink=rethink(True),
    )
    return shop.task("Forecast tomorrow's load and publish it")
