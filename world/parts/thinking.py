"""One thought of a character or the god: a part of the world's run, so that no tick waits for it."""

import functools
import json
import re
from pathlib import Path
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

prompts = Prompts(str(Path(__file__).parent))
SECONDS = 150
MAX_TOKENS = {"speak": 80, "decide": 160, "reflect": 160, "god": 100}
MEMORIES = {"speak": 4, "decide": 3, "reflect": 7, "god": 0}
TEMPERATURE = {"speak": 0.4, "decide": 0.7, "reflect": 0.5, "god": 0.9}
LONGEST_LINE = 400
FREE_TEXT_KEYS = ("thought", "message", "commentary")
TEXT = {"type": "string"}
# A small model may copy a memory from its prompt, label and all.
QUOTED_MEMORY = re.compile(r"^[^.!?:]{1,80} (told you|said to [^.!?:]{1,80}): ")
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
        context, "recall", lambda: memories.recall(world, who, view["tick"], _topic(view), MEMORIES[kind])
    )
    messages = prompts.messages(kind, **({"proposal": None} | view), memories=recalled)
    reply = gateway.complete(
        context, "think", target, messages, purpose=kind, schema=schema_for(kind, view), lenient=True,
        check=functools.partial(_read, view), max_tokens=min(MAX_TOKENS[kind], max(1, tokens_left)),
        temperature=TEMPERATURE[kind], retries=0, repairs=0, seconds=SECONDS,
    )  # fmt: skip
    answer = reply.data or {"decision": _speech(reply, view)}
    if "decision" in answer:
        return answer | {"memories": recalled}
    return answer


def _topic(view: Json) -> str:
    """What to recall memories about: the words heard, or the people at hand."""
    if "heard" in view:
        return view["heard"]["message"]
    if "proposal" in view:
        return view["proposal"]["from"]["name"]
    if "options" in view:
        return " ".join(other["name"] for other in view.get("company", []))
    return ""


def schema_for(kind: str, view: Json) -> Json | None:
    if kind == "speak":
        return None
    if kind == "reflect":
        return closed_object(reflection=TEXT, plan=TEXT)
    action = {"type": "string", "enum": list(view["options"])}
    if kind == "god":
        return closed_object(action=action, commentary=TEXT)
    if "proposal" in view:
        return closed_object(thought=TEXT, action=action)
    return closed_object(thought=TEXT, action=action, message=TEXT)


def _read(view: Json, data: Any) -> Json | None:
    """A model's JSON as an answer, or None if it is plain speech.

    A model may pass over the choices offered and give any decision of the protocol: the rules judge it.
    """
    is_reply = "heard" in view  # it was asked for speech, so `data` is still text
    if is_reply:
        if not data.startswith(("{", "```")):
            return None
        data = clean(json.loads(data.strip("`").removeprefix("json")))
    if not isinstance(data, dict):
        raise ValueError("expected a JSON object")
    if all(isinstance(data.get(key), str) and data[key].strip() for key in ("reflection", "plan")):
        return {key: shorten(data[key].strip(), LONGEST_LINE) for key in ("reflection", "plan")}
    if is_reply and "message" in data:
        data = {"action": "talk"} | data
    action = data.get("action")
    if isinstance(action, str) and action in view.get("options", ()):
        return {"decision": _choice(data, view["options"])}
    if action not in (*ACTIONS, *POWERS):
        raise ValueError(f"'{shorten(str(action), 40)}' is not an action")
    decision = checks.parameters(data)
    if is_reply and action == "talk":
        decision = {"target_id": view["heard"]["from"]["id"]} | decision
    return {"decision": decision}


def _choice(data: Json, options: dict[str, Json]) -> Json:
    decision = options[data["action"]]
    words = {key: shorten(str(data[key]).strip(), LONGEST_LINE) for key in FREE_TEXT_KEYS if data.get(key)}
    message = words.pop("message", "")
    if decision["action"] in ("talk", "interrupt"):
        if not message:  # it chose to speak and gave no words
            return {"action": "think", "note": words.get("thought") or data["action"]} | words
        words["message"] = message
    return decision | words


def _speech(reply: gateway.Reply, view: Json) -> Json:
    speak = {"action": "talk", "target_id": view["heard"]["from"]["id"]}
    line = reply.text.removeprefix(f"{view['profile']['name']}:").strip().split("\n\n")[0]
    line = QUOTED_MEMORY.sub("", line)
    is_cut_off = reply.truncated or len(line) > LONGEST_LINE
    if is_cut_off and (whole := WHOLE_SENTENCES.match(line[:LONGEST_LINE])):
        line = whole[0]
    if not (line := " ".join(line.split()).strip('"“”')):
        raise ValueError("The model said nothing.")
    return speak | {"message": shorten(line, LONGEST_LINE)}
