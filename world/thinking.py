"""One thought of a character or the god: a part of the world's run, so that no tick waits for it."""

import functools
import json
import re
from typing import Any

from core.jsonutil import clean, shorten
from core.llm import gateway
from core.llm.prompts import Prompts
from core.llm.replies import closed_object
from core.runs import journal
from core.runs.context import PartContext
from world import memories, providers
from world.models import World
from world.rules.actions import ACTIONS, checks
from world.rules.god import POWERS
from world.rules.records import Json

prompts = Prompts(__file__)
SECONDS = 150
MAX_TOKENS = {"speak": 80, "decide": 160, "reflect": 160, "god": 100}
RECALLED = {"speak": 4, "decide": 3, "reflect": 7, "god": 0}
TEMPERATURE = {"speak": 0.4, "decide": 0.7, "reflect": 0.5, "god": 0.9}
LONGEST_LINE = 400
WORDS = ("thought", "message", "commentary")
TEXT = {"type": "string"}
QUOTED_MEMORY = re.compile(
    r"^[^.!?:]{1,80} (told you|said to [^.!?:]{1,80}): "
)  # a small model may copy one from its prompt, label and all
WHOLE_SENTENCES = re.compile(r".*[.!?…。！？]", re.DOTALL)


def think(context: PartContext) -> Json:
    """The answer holds a `decision`, a `reflection` and `plan`, or an `error`; and what it cost."""
    try:
        answer = _ask(context, **context.payload)
    except (gateway.ModelError, ValueError) as error:
        answer = {"error": shorten(str(error), 300)}
    calls = context.calls
    tokens = [sum(call.prompt_tokens for call in calls), sum(call.completion_tokens for call in calls)]
    return answer | {"tokens": tokens, "seconds": round(sum(call.seconds for call in calls), 2)}


def _ask(
    context: PartContext, world: int, who: str, kind: str, view: Json, tokens_left: int, **_: Any
) -> Json:
    row = World.objects.defer("terrain", "rules").filter(pk=world).first()
    if not (target := row and providers.target(row)):
        raise ValueError("No model is set up.")
    recalled = journal.once(
        context, "recall", lambda: memories.recall(world, who, view["tick"], _topic(view), RECALLED[kind])
    )
    messages = prompts.messages(kind, **({"proposal": None} | view), memories=recalled)
    reply = gateway.complete(
        context, "think", target, messages, purpose=kind, schema=schema_for(kind, view), lenient=True,
        check=functools.partial(_read, view), max_tokens=min(MAX_TOKENS[kind], max(1, tokens_left)),
        temperature=TEMPERATURE[kind], retries=0, repairs=0, seconds=SECONDS,
    )  # fmt: skip
    answer = reply.data or {"decision": _speech(reply, view)}
    return answer | {"memories": recalled} if "decision" in answer else answer


def _topic(view: Json) -> str:
    if "heard" in view:
        return view["heard"]["message"]
    others = [view["proposal"]["from"]] if "proposal" in view else view.get("company", [])
    return " ".join(other["name"] for other in others) if "options" in view else ""


def schema_for(kind: str, view: Json) -> Json | None:
    if kind == "speak":
        return None
    action = {"type": "string", "enum": list(view.get("options", ()))}
    properties: Json = {"reflection": TEXT, "plan": TEXT}
    if kind == "god":
        properties = {"action": action, "commentary": TEXT}
    elif kind == "decide":
        properties = {"thought": TEXT, "action": action} | ({} if "proposal" in view else {"message": TEXT})
    return closed_object(**properties)


def _read(view: Json, data: Any) -> Json | None:
    """A model's JSON as an answer, or None if it is plain speech.

    A model may pass over the choices offered and give any decision of the protocol: the rules judge it.
    """
    if "heard" in view and not data.startswith(("{", "```")):
        return None
    data = clean(json.loads(data.strip("`").removeprefix("json"))) if "heard" in view else data
    if not isinstance(data, dict):
        raise ValueError("expected a JSON object")
    if all(isinstance(data.get(key), str) and data[key].strip() for key in ("reflection", "plan")):
        return {key: shorten(data[key].strip(), LONGEST_LINE) for key in ("reflection", "plan")}
    action = data.get("action", "talk" if "heard" in view and "message" in data else None)
    if isinstance(action, str) and action in view.get("options", ()):
        return {"decision": _choice(data, view["options"])}
    if action not in (*ACTIONS, *POWERS):
        raise ValueError(f"'{shorten(str(action), 40)}' is not an action")
    reply_to = {"target_id": view["heard"]["from"]["id"]} if "heard" in view and action == "talk" else {}
    return {"decision": reply_to | checks.parameters(data | {"action": action})}


def _choice(data: Json, options: dict[str, Json]) -> Json:
    decision = options[data["action"]]
    words = {key: shorten(str(data[key]).strip(), LONGEST_LINE) for key in WORDS if data.get(key)}
    message = words.pop("message", "")
    if decision["action"] in ("talk", "interrupt"):
        if not message:
            return {"action": "think", "note": words.get("thought") or data["action"]} | words
        words["message"] = message
    return decision | words


def _speech(reply: gateway.Reply, view: Json) -> Json:
    speak = {"action": "talk", "target_id": view["heard"]["from"]["id"]}
    line = reply.text.removeprefix(f"{view['profile']['name']}:").strip().split("\n\n")[0]
    line = QUOTED_MEMORY.sub("", line)
    if (reply.truncated or len(line) > LONGEST_LINE) and (
        whole := WHOLE_SENTENCES.match(line[:LONGEST_LINE])
    ):
        line = whole[0]
    if not (line := " ".join(line.split()).strip('"“”')):
        raise ValueError("The model said nothing.")
    return speak | {"message": shorten(line, LONGEST_LINE)}
