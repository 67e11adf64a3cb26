"""Telling the world: each change becomes an event, and a row that admin can show."""

import uuid
from collections.abc import Sequence
from typing import Any

from core.runs import status
from core.runs.context import Step as RunStep
from core.runs.models import Event
from core.runs.redaction import MARK
from orchestration.models import Evaluation, Lesson, Plan, Reflection, Step, Task
from orchestration.rules.progress import Node, Progress

SOURCE = "planner"


def plan_id(run_id: uuid.UUID, version: int) -> uuid.UUID:
    return uuid.uuid5(run_id, f"plan/{version}")


def store_steps(plan: uuid.UUID, nodes: Sequence[Node]) -> None:
    Step.objects.filter(plan_id=plan).delete()
    Step.objects.bulk_create(
        Step(
            plan_id=plan, name=node.id, description=node.description, tool=node.tool, args=node.args,
            infer=node.infer, after=node.needs, status="kept" if node.status == "succeeded" else "pending",
        )
        for node in nodes
    )  # fmt: skip


class Records:
    def __init__(self, step: RunStep, progress: Progress) -> None:
        self.run_step, self.progress, self.run = step, progress, step.run

    @property
    def plan_id(self) -> uuid.UUID:
        return plan_id(self.run.id, self.progress.round)

    def emit(self, kind: str, **data: Any) -> None:
        self.run_step.emit(kind, data, SOURCE)

    def _task(self) -> Task:
        """A run that was forked from another has no row yet."""
        values = {"description": self.progress.description, "inputs": self.progress.inputs}
        return Task.objects.get_or_create(run_id=self.run.id, defaults=values)[0]

    def selection(self, found: dict[str, Any]) -> None:
        self.emit("selection", **found)
        values = {"task_type": found["task_type"], "scene": found["scene"]}
        self.run_step.write(lambda: Task.objects.filter(run_id=self.run.id).update(**values))

    def plan(self, state: str, edited_by: str = "") -> None:
        id, version, nodes = self.plan_id, self.progress.round, [n.model_copy() for n in self.progress.nodes]
        steps = [
            {**node.written(), "needs": node.needs, "kept": node.status == "succeeded"} for node in nodes
        ]
        self.emit(
            "plan", version=version, status=state, steps=steps, **({"by": edited_by} if edited_by else {})
        )

        def write() -> None:
            Plan.objects.get_or_create(
                id=id, defaults={"task": self._task(), "version": version, "status": state}
            )
            store_steps(id, nodes)

        self.run_step.write(write)

    def plan_status(self, state: str) -> None:
        id = self.plan_id
        self.emit("plan_status", version=self.progress.round, status=state)
        self.run_step.write(lambda: Plan.objects.filter(id=id).update(status=state))

    def step(self, node: Node, **details: Any) -> None:
        """`details` may hold `arguments`, `error`, `output`, and the step that it was `reused` from."""
        shown = {
            name: value for name, value in details.items() if name != "output"
        }  # that is in the tool call
        self.emit(
            "step", version=self.progress.round, step=node.id, status=node.status, tool=node.tool,
            attempt=node.attempt, **shown,
        )  # fmt: skip
        details.pop("reused", None)
        values = {"status": node.status, "tool": node.tool, "attempts": node.attempt, **details}
        rows = Step.objects.filter(plan_id=self.plan_id, name=node.id)
        self.run_step.write(lambda: rows.update(**values))

    def call(self, node: Node, outcome: dict[str, Any]) -> None:
        data = {
            "tool_name": node.tool,
            "tool_params": outcome["arguments"],
            "tool_result": outcome["result"],
            "error": outcome["error"],
        }
        self.run_step.emit("tool_call", {**data, "step": node.id, "version": self.progress.round}, "tool")

    def evaluation(self, found: dict[str, Any]) -> None:
        round = self.progress.round
        self.emit("evaluation", version=round, **found)
        self.run_step.write(lambda: Evaluation.objects.create(task=self._task(), round=round, **found))

    def reflection(self, content: dict[str, Any], action: str, node: Node | None = None) -> None:
        round, step = self.progress.round, node.id if node else ""
        self.emit(
            "reflection", version=round, level="step" if node else "task", step=step or None, action=action,
            **content,
        )  # fmt: skip
        cause = content.get("root_cause") or " ".join(content.get("root_causes", ()))
        values = {"root_cause": cause, "category": content.get("root_cause_category", ""), "content": content}
        self.run_step.write(
            lambda: Reflection.objects.create(
                task=self._task(), round=round, step=step, action=action, **values
            )
        )

    def lessons(self, texts: Sequence[str]) -> None:
        def write() -> None:
            known = set(Lesson.objects.filter(text__in=texts).values_list("text", flat=True))
            about, task = self.progress.description[:2000], self._task()
            Lesson.objects.bulk_create(
                Lesson(text=text, about=about, task=task) for text in texts if text not in known
            )

        if texts:
            self.run_step.write(write)

    def tell_parent(self) -> None:
        """Progress shows in the log of the run that started this one."""
        done, total = len(self.progress.having("succeeded")), len(self.progress.nodes)

        def write() -> None:
            if not (parent := status.lock(str(self.run.parent_id))).finished:
                note = {"run": str(self.run.id), "title": self.run.title, "done": done, "total": total}
                status.note(parent, status="child_progress", **note)
                status.save(parent)

        if self.run.parent_id:
            self.run_step.write(write)


def close_rows(run_id: uuid.UUID, ending: str) -> None:
    """A run that is ended from outside takes no last step in which to do this."""
    plans = Plan.objects.filter(task_id=run_id, status__in=["proposed", "running"])
    steps = Step.objects.filter(plan__in=plans)
    steps.filter(status="pending").update(status="skipped")
    steps.filter(status__in=["running", "reflecting"]).update(status="interrupted")
    plans.update(status=ending)


def redact_rows(event: Event) -> None:
    """Take a redacted event's copies out of the rows."""
    if event.kind == "task":
        Task.objects.filter(run_id=event.run_id).update(description=MARK, inputs={})
        Lesson.objects.filter(task_id=event.run_id).update(about="")
    elif event.kind == "tool_call" and "version" in event.data:
        rows = Step.objects.filter(
            plan_id=plan_id(event.run_id, event.data["version"]), name=event.data["step"]
        )
        rows.update(arguments=MARK, output=MARK)
