"""Simulated customers: a run with a part for each persona, which holds a rehearsed conversation."""

from dataclasses import dataclass
from typing import Annotated, Any, Self, TypedDict
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints, model_validator

from core.llm.gateway import ModelError
from core.llm.replies import closed_object
from core.llm.targets import NoModel, choose
from core.runs.context import Step
from core.runs.kinds import Budget, Launch
from core.schema import Shape, Title
from core.tools.registry import find_tools
from journeys.models import Agent
from journeys.publishing import load_release
from journeys.rehearsals import trials
from journeys.rehearsals.simulated_customer import PROMPTS, Ending, model_of
from journeys.rehearsals.stored import item_of
from journeys.rules.definition.release import Release

MAX_PERSONAS = 20
AT_ONCE = 3
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MANNERS = (
    "Says what they want in one clear message",
    "Terse: writes two or three words at a time",
    "Changes their mind about one detail halfway through",
    "Unsure, and asks a question of their own before answering",
    "Hurried: lower case, with typing errors",
    "Chatty: buries the answer in small talk",
)
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]


class Persona(Shape):
    name: Title = ""
    description: Sentence = ""
    goal: Sentence = Field(min_length=1)


class Plan(Shape):
    personas: list[Persona] = Field([], max_length=MAX_PERSONAS)
    invent: int | None = Field(None, ge=0, le=10)  # three, if no personas are given
    turns: int = Field(8, ge=1, le=30)
    drafts: bool = True
    stubs: dict[str, Any] = {}
    variables: dict[str, Any] = {}  # that each session begins with
    model: Title = ""
    budget: Budget | None = None

    @model_validator(mode="after")
    def _has_someone(self) -> Self:
        if self.invent is None:
            self.invent = 0 if self.personas else 3
        if not (self.invent or self.personas):
            raise ValueError("describe a customer, or have one invented")
        return self


class StoredPersona(TypedDict):
    name: str
    description: str
    goal: str


class PersonaEnding(Ending):
    """If its part failed, it has no session, journey, state or last message."""

    persona: int
    goal: str


class StuckPlace(TypedDict):
    journey: str
    state: str
    personas: list[int]
    messages: list[str]  # the last of each


class SimulationReport(TypedDict):
    reached: int
    stuck: list[StuckPlace]  # where conversations fell short, the commonest first
    conversations: list[PersonaEnding]


def _rehearsed_results(agent: Agent, may_read: bool) -> dict[str, Any]:
    """What the agent's tools that change things answer in its rehearsals."""
    rows = agent.rehearsals.all() if may_read else agent.rehearsals.filter(private=False)
    results: dict[str, Any] = {}
    for item in map(item_of, rows):
        calls = [call for turn in item.turns for call in turn.stubs if not (call.error or call.refused)]
        results = {call.name: call.result for call in calls} | item.stubs | results
    tools = find_tools(results)
    return {name: results[name] for name, tool in tools.items() if tool.approval or not tool.idempotent}


def launch(agent: Agent, plan: Plan, may_read: bool = True) -> Launch:
    if (model := choose("writing", plan.model)) is None:
        raise NoModel("Simulating customers")
    definition = plan.model_dump(exclude={"budget"}) | {
        # A model on this machine answers one call at a time, and the agent's would time out in its queue.
        "at_once": 1 if urlsplit(model.base_url).hostname in LOOPBACK else AT_ONCE,
        "release": trials.release_of(agent, plan.drafts),
        "stubs": _rehearsed_results(agent, may_read) | plan.stubs,
    }
    return Launch("simulation", agent.slug, f"Simulated customers · {agent}", definition, budget=plan.budget)


@dataclass(frozen=True)
class Topic:
    """Something that an agent helps with."""

    about: str
    examples: list[str]


def _topics(release: Release) -> list[Topic]:
    """Its journeys, and then its own tools: those that change things first, since they matter most."""
    agent = release.agent
    journeys = [each for each in agent.journeys if each.when or each.examples]
    tools = sorted(
        (name for name in agent.tools if name in release.tools),
        key=lambda name: release.tools[name].idempotent,
    )
    return [
        *(Topic(f"{each.title or each.slug}. {each.description}", each.examples[:3]) for each in journeys),
        *(Topic(release.tools[name].description or name.replace("_", " "), []) for name in tools),
    ]


def _invented(step: Step, count: int) -> list[StoredPersona]:
    """One call each, for one topic after another, so that they spread over all that the agent does."""
    release = load_release(step.definition["release"])
    found: list[StoredPersona] = []
    topics = _topics(release)
    schema = closed_object(goal={"type": "string", "minLength": 1})
    for number in range(count):
        topic = topics[number % len(topics)] if topics else None
        manner = MANNERS[number % len(MANNERS)]
        prompt = PROMPTS.messages(
            "goal", agent=release.agent, topic=topic, taken=[each["goal"] for each in found]
        )
        reply = model_of(step).ask(
            f"persona/{number}", prompt, schema=schema, temperature=0.8, max_tokens=120
        )
        found.append({"name": "", "description": manner, "goal": reply.data["goal"].strip()[:2000]})
    return found


def _begin(step: Step) -> None:
    personas = step.definition["personas"] + _invented(step, step.definition["invent"])
    step.state.update(personas=personas, started=0, ended=[])
    for number, persona in enumerate(personas):
        step.emit("persona", {"persona": number, **persona})


def _ending(step: Step, part: dict[str, Any]) -> dict[str, Any]:
    number = int(part["key"])
    unplayed = {"outcome": "unplayed", "detail": part.get("error"), "turns": 0}
    return {"persona": number, "goal": step.state["personas"][number]["goal"], **part.get("result", unplayed)}


def report(endings: list[PersonaEnding]) -> SimulationReport:
    endings = sorted(endings, key=lambda ending: ending["persona"])
    places: dict[tuple[str, str], StuckPlace] = {}
    for ending in endings:
        if ending["outcome"] in ("reached", "unplayed"):
            continue
        key = (ending["journey"], ending["state"])
        if key not in places:
            places[key] = StuckPlace(
                journey=ending["journey"], state=ending["state"], personas=[], messages=[]
            )
        places[key]["personas"].append(ending["persona"])
        places[key]["messages"].append(ending["last_message"])
    return {
        "reached": sum(ending["outcome"] == "reached" for ending in endings),
        "stuck": sorted(places.values(), key=lambda place: -len(place["personas"])),
        "conversations": endings,
    }


def step(step: Step) -> None:
    state = step.state
    try:
        if not state:
            _begin(step)
    except ModelError as error:
        return step.fail(f"No customers could be invented. {error}")
    for given in step.inputs:
        if given.kind == "turn":
            step.emit("turn", given.data)
        elif given.kind == "part":
            state["ended"].append(_ending(step, given.data))
            step.emit("outcome", state["ended"][-1])
    may_have_started = min(len(state["personas"]), len(state["ended"]) + step.definition["at_once"])
    while state["started"] < may_have_started:
        step.spawn("play", str(state["started"]), state["personas"][state["started"]])
        state["started"] += 1
    if len(state["ended"]) < len(state["personas"]):
        return None
    if all(ending["outcome"] == "unplayed" for ending in state["ended"]):
        return step.fail(state["ended"][0]["detail"])
    step.succeed(report(state["ended"]))
