"""Before planning: which tools matter, what type of task this is, and what was learnt from similar ones."""

from dataclasses import asdict
from typing import Any

from core.llm.gateway import ModelError
from core.llm.schemas import closed_object
from core.llm.truncation import estimate_tokens, fit
from core.runs import journal
from orchestration import search
from orchestration.parts.model import TaskModel, uses_model
from orchestration.parts.payloads import SelectPayload
from orchestration.parts.results import Selected
from orchestration.rules import verdicts
from orchestration.rules.scenes import GENERAL, scene_for, split_intent
from orchestration.rules.signatures import NUMBER, one_of

MAX_BATCHES = 12
MAX_BATCH = 100
TOKENS_FOR_A_SCORE = 20
DESCRIPTION_SHOWN = 200


def has_two_stages(model: TaskModel[Any]) -> bool:
    options = model.options
    return (
        options.enable_two_stage_planning and len(model.definition.tools) > options.two_stage_tool_threshold
    )


def nearest_tools(model: TaskModel[Any], text: str) -> search.Shortlist:
    tools = model.definition.tools
    found = journal.once(
        model.context,
        "shortlist",
        lambda: asdict(search.shortlist(text, tools, model.options.shortlist_size)),
    )
    if isinstance(found, list):  # from release 1.0.0
        return search.Shortlist(found, rest=[])
    return search.Shortlist(**found)


@uses_model
def select(model: TaskModel[SelectPayload]) -> Selected:
    tools = model.definition.tools
    run = model.context.run
    task_type, goal = split_intent(model.payload["description"])
    listed = list(tools)
    scores: dict[str, int] = {}
    if has_two_stages(model):
        listed, guess, scores = _shortlist(model, goal)
        task_type = task_type or guess
    # If the model likes none, the planner is better off with the whole shortlist than with nothing.
    chosen = [name for name, score in scores.items() if score >= model.options.tool_selection_threshold]
    workflows = [name for name in chosen if tools[name].kind == "workflow"]
    return {
        "task_type": task_type,
        "scene": scene_for(task_type, goal, model.definition.scenes),
        "shortlist": listed,
        "scores": scores,
        "tools": chosen or listed,
        "workflow": tools[max(workflows, key=scores.__getitem__)].config if workflows else None,
        "lessons": journal.once(
            model.context, "lessons", lambda: search.lessons(goal, search.audience_of(run))
        ),
    }


def _shortlist(model: TaskModel[SelectPayload], goal: str) -> tuple[list[str], str, dict[str, int]]:
    """The shortlist, the task's type, and the scores of the tools on the list."""
    nearest = nearest_tools(model, goal)
    # No task's words bring these to mind, and yet any list may need totalling, and any file reading.
    general = ["run_python"]
    if model.payload.get("has_files"):
        general.append("query_csv")
    general = [name for name in general if name in model.definition.tools]
    candidates = list(dict.fromkeys([*nearest.names, *general, *nearest.rest]))
    task_type = ""
    scores: dict[str, int] = {}
    for number, batch in enumerate(_batches(model, candidates, len(nearest.names) + len(general))):
        guess, found = _scored(model, goal, batch, key=f"tool selection/{number}" if number else "")
        task_type = task_type or guess
        scores |= found
    listed = nearest.names
    if nearest.rest:
        listed = sorted(candidates, key=lambda name: -scores.get(name, 0))[: model.options.shortlist_size]
    listed = list(dict.fromkeys([*listed, *general]))
    return listed, task_type, {name: scores[name] for name in listed if name in scores}


def _batches(model: TaskModel[SelectPayload], names: list[str], first: int) -> list[list[str]]:
    """As many tools in each as the context has room to show and to score. The first few stay together."""
    most = max(1, min(MAX_BATCH, model.window // 5 // TOKENS_FOR_A_SCORE))
    batches: list[list[str]] = [[]]
    tokens = 0
    for place, name in enumerate(names):
        size = estimate_tokens(name + model.definition.tools[name].description[:DESCRIPTION_SHOWN]) + 3
        if place >= first and (len(batches[-1]) >= most or tokens + size > model.room * 0.7):
            batches.append([])
            tokens = 0
        batches[-1].append(name)
        tokens += size
    return batches[:MAX_BATCHES]


def _scored(
    model: TaskModel[SelectPayload], goal: str, names: list[str], key: str
) -> tuple[str, dict[str, int]]:
    types = list(dict.fromkeys([GENERAL, *(scene["slug"] for scene in model.definition.scenes)]))
    tools = [model.definition.tools[name] for name in names]
    messages = model.messages("select", goal=fit(goal, model.window // 4)[0], tools=tools, types=types)
    schema = closed_object(task_type=one_of(*types), scores=closed_object(**dict.fromkeys(names, NUMBER)))
    try:
        found = model.verdict(
            "tool selection", messages, schema, verdicts.Selection, 100 + 30 * len(names), key
        )
    except ModelError as error:
        if error.kind != "invalid":
            raise
        return "", {}
    return found.task_type[:200], {name: found.scores[name] for name in names if name in found.scores}
