"""A run's family and its calls, as plain data."""

from typing import Any

from core.runs.kinds import KINDS, page_of
from core.runs.models import Call, Run

MAX_TREE = 500


def label_of(kind: str) -> str:
    return str(KINDS[kind].label) if kind in KINDS else kind


def summary(run: Run) -> dict[str, Any]:
    names = ("kind", "subject", "status", "llm_calls", "tool_calls", "total_tokens", "cost")
    return {
        "id": str(run.id),
        "title": str(run),
        "label": label_of(run.kind),
        "page": page_of(run),
        **{name: getattr(run, name) for name in names},
    }


def tree(run: Run) -> dict[str, Any]:
    """The whole family, from its root. Each node has `children`; `truncated` says that some were left out."""
    runs = Run.objects.defer("state", "result").order_by("created_at")
    root = runs.get(id=run.ancestors[-1] if run.ancestors else run.id)
    nodes = {root.id: summary(root) | {"children": []}}
    level = [root]
    while level and len(nodes) < MAX_TREE:
        level = list(runs.filter(parent__in=[each.id for each in level])[: MAX_TREE - len(nodes)])
        for child in level:
            nodes[child.id] = summary(child) | {"children": []}
            nodes[child.parent_id]["children"].append(nodes[child.id])  # type: ignore[index]
    return nodes[root.id] | {"truncated": len(nodes) >= MAX_TREE}


def call_summary(call: Call) -> dict[str, Any]:
    names = ("id", "key", "kind", "name", "purpose", "status", "fault", "error", "prompt_tokens", "completion_tokens",
             "cost", "seconds")  # fmt: skip
    return {name: getattr(call, name) for name in names} | {"created_at": call.created_at.isoformat()}


def call_in_full(call: Call) -> dict[str, Any]:
    return call_summary(call) | {"request": call.request, "response": call.response}
