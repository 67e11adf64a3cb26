"""A run's family and its calls, as plain data."""

from uuid import UUID

from core.inspector.replies import CallInFull, CallSummary, RunNode, RunSummary, RunTree
from core.runs.kinds import KINDS, page_of
from core.runs.models import Call, Run

MAX_TREE = 500


def label_of(kind: str) -> str:
    return str(KINDS[kind].label) if kind in KINDS else kind


def summary(run: Run) -> RunSummary:
    return {
        "id": str(run.id),
        "title": str(run),
        "label": label_of(run.kind),
        "page": page_of(run),
        "kind": run.kind,
        "subject": run.subject,
        "status": run.status,
        "llm_calls": run.llm_calls,
        "tool_calls": run.tool_calls,
        "total_tokens": run.total_tokens,
        "cost": run.cost,
    }


def tree(run: Run) -> RunTree:
    """The whole family, from its root. `truncated` says that some runs were left out."""
    runs = Run.objects.defer("state", "result").order_by("created_at")
    root = runs.get(id=run.ancestors[-1] if run.ancestors else run.id)
    nodes: dict[UUID | None, RunNode] = {root.id: {**summary(root), "children": []}}
    level = [root]
    while level and len(nodes) < MAX_TREE:
        level = list(runs.filter(parent__in=[each.id for each in level])[: MAX_TREE - len(nodes)])
        for child in level:
            nodes[child.id] = {**summary(child), "children": []}
            nodes[child.parent_id]["children"].append(nodes[child.id])
    return {**nodes[root.id], "truncated": len(nodes) >= MAX_TREE}


def call_summary(call: Call) -> CallSummary:
    return {
        "id": call.id,
        "key": call.key,
        "kind": call.kind,
        "name": call.name,
        "purpose": call.purpose,
        "status": call.status,
        "fault": call.fault,
        "error": call.error,
        "prompt_tokens": call.prompt_tokens,
        "completion_tokens": call.completion_tokens,
        "cost": call.cost,
        "seconds": call.seconds,
        "created_at": call.created_at.isoformat(),
    }


def call_in_full(call: Call) -> CallInFull:
    return {**call_summary(call), "request": call.request, "response": call.response}
