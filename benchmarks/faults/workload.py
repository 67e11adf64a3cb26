"""What the fault test adds to the common workload: an open state, a loop and a knowledge base."""

import re

from tests.support import workload
from tests.support.scripted import calling

ITEMS = ("a", "b", "c")
SECTIONS = 12
GOAL = {"goal": "Look up the bill {{ variables.ref }}, and charge it", "tools": ["look", "charge"]}
EACH = {
    "id": "each",
    "for_each": str(list(ITEMS)),
    "tool": "charge",
    "args": {"ref": "{{ inputs.ref }}{{ item }}"},
}
BUNDLE = {
    "agents": [
        {
            "slug": "clerk",
            "journeys": [{"slug": "pay", "examples": [workload.ORDERING], "states": {"start": GOAL}}],
        }
    ],
    "workflows": [{"slug": "spread", "inputs": {"ref": {"type": "string"}}, "steps": [EACH]}],
    "knowledge": [{"slug": "manuals"}],
}


def reply(request, **options):
    """In the open state the model looks the bill up, charges it, and says so."""
    if "charge" in request.tools:
        called = [
            call["function"]["name"]
            for each in request.body["messages"]
            for call in each.get("tool_calls", ())
        ]
        for name in GOAL["tools"]:
            if name not in called:
                answer = calling(name, ref=re.findall(r"ref-\d+", request.prompt)[0])
                vars(answer).update(options)
                return answer
    return workload.reply(request, **options)


def manual(ref):
    """A document with a passage for each section."""
    sentences = "Turn the handle, wait for the light, and then let go. " * 12
    return "\n\n".join(f"# Part {number} of {ref}\n\n{sentences}" for number in range(SECTIONS))
