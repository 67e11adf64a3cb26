"""A caller of the tool loop, and the pieces of a provider's answers that its tests share."""

import json
import threading

from core.llm.targets import choose
from core.llm.tool_loop import Prompt, Stop, run_tool_loop
from core.llm.transcript import Tool, ToolResult, user_message
from core.runs.streams import Stream
from tests.support.scripted import Answer

BY_ID = {"properties": {"id": {"type": "string"}}, "required": ["id"], "additionalProperties": False}
TOOLS = [Tool("get_order", "Look an order up.", BY_ID), Tool("cancel", "Cancel an order.", BY_ID)]


class Watched(Stream):
    def __init__(self, awaited=None):
        super().__init__("", "reply", {})
        self.seen = []
        self.awaited = awaited
        # Words that arrive together are shown together, so a provider may hold the rest until this is set.
        self.has_shown = threading.Event()

    def _send(self, at):
        self.seen.append(self.text)
        if self.text == self.awaited:
            self.has_shown.set()


class Shop:
    """A caller of the loop. Its transcript is stored and read back after every run."""

    def __init__(self):
        self.transcript = [user_message("Where are my orders?")]
        self.batches = []
        self.result = lambda call: {"order": call.arguments["id"]}

    def respond(self, calls):
        self.batches.append([(call.name, call.arguments) for call in calls])
        results = [ToolResult(call, self.result(call)) for call in calls if call.name != "cancel"]
        return results if len(results) == len(calls) else Stop(results)

    def run(self, context=None, tools=TOOLS, tokens=4000, briefing="", **options):
        prompt = Prompt("Help the customer.", tokens, briefing)
        target = choose()
        result = run_tool_loop(
            context, "loop", target, self.transcript, prompt, tools, self.respond, purpose="test", **options
        )
        self.transcript = json.loads(json.dumps(self.transcript))
        return result


def refusal(message, status=400):
    return Answer({"error": {"message": message}}, status)


def piece(name=None, arguments=None, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}
