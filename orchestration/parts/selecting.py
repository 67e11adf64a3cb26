"""Before planning: which tools matter, what type of task this is, and what was learnt from similar ones."""

from typing import Any

from core.llm.gateway import ModelError
from core.llm.replies import closed_object
from core.llm.truncation import fit
from core.runs import journal
from orchestration import recall
from orchestration.parts.asking import Asker, asks_model
from orchestration.rules import verdicts
from orchestration.rules.scenes import GENERAL, scene_for, split_intent
from orchestration.rules.signatures import NUMBER, named


def has_two_stages(asker: Asker) -> bool:
    options = asker.options
    return (
        options.enable_two_stage_planning and len(asker.definition.tools) > options.two_stage_tool_threshold
    )


def shortlist(asker: Asker, text: str) -> list[str]:
    tools, size = asker.definition.tools, asker.options.shortlist_size
    return journal.once(asker.context, "shortlist", lambda: recall.shortlist(text, tools, size))


@asks_model
def select(asker: Asker) -> dict[str, Any]:
    tools = asker.definition.tools
    task_type, goal = split_intent(asker.payload["description"])
    listed, scores = list(tools), dict[str, int]()
    if has_two_stages(asker):
        listed = shortlist(asker, goal)
        guess, scores = _scored(asker, goal, listed)
        task_type = task_type or guess
    # If the model likes none, the planner is better off with the whole shortlist than with nothing.
    chosen = [name for name, score in scores.items() if score >= asker.options.tool_selection_threshold]
    workflows = [name for name in chosen if tools[name].kind == "workflow"]
    return {
        "task_type": task_type,
        "scene": scene_for(task_type, goal, asker.definition.scenes),
        "shortlist": listed,
        "scores": scores,
        "tools": chosen or listed,
        "workflow": tools[max(workflows, key=scores.__getitem__)].config if workflows else None,
        "lessons": journal.once(asker.context, "lessons", lambda: recall.lessons(goal)),
    }


def _scored(asker: Asker, goal: str, names: list[str]) -> tuple[str, dict[str, int]]:
    types = list(dict.fromkeys([GENERAL, *(scene["slug"] for scene in asker.definition.scenes)]))
    tools = [asker.definition.tools[name] for name in names]
    messages = asker.messages("select", goal=fit(goal, asker.window // 4)[0], tools=tools, types=types)
    schema = closed_object(task_type=named(*types), scores=closed_object(**dict.fromkeys(names, NUMBER)))
    try:
        found = asker.verdict("tool selection", messages, schema, verdicts.Selection, 100 + 30 * len(names))
    except ModelError as error:
        if error.kind != "invalid":
            raise
        return "", {}
    return found.task_type[:200], {name: found.scores[name] for name in names if name in found.scores}
