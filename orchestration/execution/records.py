"""Recording what happens: each change becomes an event, and a row that admin can show."""

import functools
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from core import fast_sql
from core.runs import status
from core.runs.context import Step as RunStep
from core.runs.models import Event
from core.runs.redaction import MARK
from orchestration.models import Evaluation, InputFile, Lesson, Plan, Reflection, Step, Task
from orchestration.parts.results import Selected
from orchestration.rules.history import Outcome
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Job, Progress
from orchestration.rules.verdicts import Judgement
from orchestration.search import EVERYONE, audience_of

SOURCE = "planner"


@functools.lru_cache(maxsize=1024)
def plan_id(run_id: uuid.UUID, version: int) -> uuid.UUID:
    return uuid.uuid5(run_id, f"plan/{version}")


def plan_event(version: int, state: str, nodes: Iterable[Node], edited_by: str = "") -> dict[str, Any]:
    steps = [{**node.step.plain(), "needs": node.needs, "kept": node.done} for node in nodes]
    data = {"version": version, "status": state, "steps": steps}
    return data | {"by": edited_by} if edited_by else data


def step_rows(plan: uuid.UUID, nodes: Iterable[Node]) -> list[Step]:
    return [Step.of(plan, node.step, node.needs, kept=node.done) for node in nodes]


def store_steps(plan: uuid.UUID, rows: list[Step]) -> None:
    Step.objects.filter(plan_id=plan).delete()
    fast_sql.insert(rows)


class Records:
    def __init__(self, step: RunStep, progress: Progress) -> None:
        self.run_step = step
        self.progress = progress
        self.run = step.run
        self._updates: dict[tuple[uuid.UUID, str], dict[str, Any]] = {}

    @property
    def plan_id(self) -> uuid.UUID:
        return plan_id(self.run.id, self.progress.round)

    def emit(self, kind: str, **data: Any) -> None:
        self.run_step.emit(kind, data, SOURCE)

    def _task(self) -> Task:
        """A run that was forked from another has no row yet."""
        values = {"description": self.progress.description, "inputs": self.progress.inputs}
        return Task.objects.get_or_create(run_id=self.run.id, defaults=values)[0]

    def selection(self, found: Selected) -> None:
        self.emit("selection", **found)
        values = {"task_type": found["task_type"], "scene": found["scene"]}
        self.run_step.write(lambda: Task.objects.filter(run_id=self.run.id).update(**values))

    def plan(self, state: str, edited_by: str = "") -> None:
        id = self.plan_id
        version = self.progress.round
        rows = step_rows(id, self.progress.nodes)
        self.emit("plan", **plan_event(version, state, self.progress.nodes, edited_by))

        def write() -> None:
            Plan.objects.get_or_create(
                id=id, defaults={"task": self._task(), "version": version, "status": state}
            )
            store_steps(id, rows)

        self.run_step.write(write)

    def plan_status(self, state: str) -> None:
        id = self.plan_id
        self.emit("plan_status", version=self.progress.round, status=state)
        self.run_step.write(lambda: Plan.objects.filter(id=id).update(status=state))

    def step(self, node: Node, **details: Any) -> None:
        """`details` may hold `arguments`, `error`, `output`, `items_total`, and the step it was `reused` from."""
        shown = {name: value for name, value in details.items() if name != "output"}  # the tool call has that
        self.emit("step", **self._about(Job(node)), **shown)
        details.pop("reused", None)
        self._update(node, status=node.status, tool=node.tool, attempts=node.attempt, **details)

    def job(self, job: Job, **details: Any) -> None:
        loop = job.node.loop
        if loop is None or job.index is None:
            return self.step(job.node, **details)
        self.emit("item", **self._about(job), item=job.index, items_done=loop.ended, **details)
        self._update(job.node, items_done=loop.ended)

    def _about(self, job: Job) -> dict[str, Any]:
        state = job.state
        version = self.progress.round
        return {
            "version": version,
            "step": job.node.id,
            "status": state.status,
            "tool": state.tool,
            "attempt": state.attempt,
        }

    def _update(self, node: Node, **values: Any) -> None:
        """However often a row changes in one step, it is written once."""
        key = (self.plan_id, node.id)
        if key not in self._updates:
            self._updates[key] = {}
            row = {"plan_id": key[0], "name": key[1]}
            self.run_step.write(lambda: fast_sql.update(Step, row, **self._updates[key]))
        self._updates[key] |= values

    def call(self, job: Job, outcome: Outcome) -> None:
        data = {
            "tool_name": job.state.tool,
            "tool_params": outcome["arguments"],
            "tool_result": outcome["result"],
            "error": outcome["error"],
            "step": job.node.id,
            "version": self.progress.round,
        }
        self.run_step.emit("tool_call", data | _item(job), "tool")

    def evaluation(self, found: Judgement) -> None:
        round = self.progress.round
        self.emit("evaluation", version=round, **found)
        self.run_step.write(lambda: Evaluation.objects.create(task=self._task(), round=round, **found))

    def reflection(self, content: dict[str, Any], action: str, job: Job | None = None) -> None:
        """On a job, or else on the whole task."""
        round = self.progress.round
        step = job.node.id if job else None
        if job:
            content = content | _item(job)
        self.emit(
            "reflection", version=round, level="step" if job else "task", step=step, action=action, **content
        )
        values = {
            "round": round,
            "step": step or "",
            "action": action,
            "root_cause": content.get("root_cause") or " ".join(content.get("root_causes", ())),
            "category": content.get("root_cause_category", ""),
            "content": content,
        }
        self.run_step.write(lambda: Reflection.objects.create(task=self._task(), **values))

    def lessons(self, texts: Sequence[str]) -> None:
        def write() -> None:
            audience = audience_of(self.run)
            known = Lesson.objects.filter(text__in=texts, audience__in=[EVERYONE, audience])
            fresh = set(texts) - set(known.values_list("text", flat=True))
            values = {"about": self.progress.description[:2000], "task": self._task(), "audience": audience}
            Lesson.objects.bulk_create(Lesson(text=text, **values) for text in texts if text in fresh)

        if texts:
            self.run_step.write(write)

    def tell_parent(self) -> None:
        """Progress shows in the log of the run that started this one."""
        note = {
            "run": str(self.run.id),
            "title": self.run.title,
            "done": self.progress.done,
            "total": len(self.progress.nodes),
        }

        def write() -> None:
            if not (parent := status.lock(str(self.run.parent_id))).finished:
                status.note(parent, status="child_progress", **note)
                status.save(parent)

        if self.run.parent_id:
            self.run_step.write(write)


def _item(job: Job) -> dict[str, int]:
    return {} if job.index is None else {"item": job.index}


def close_rows(run_id: uuid.UUID, ending: str) -> None:
    """A run that is ended from outside takes no last step in which to do this."""
    unfinished = ("proposed", "running")
    if not any(fast_sql.exists(Plan, task_id=run_id, status=each) for each in unfinished):
        return
    plans = Plan.objects.filter(task_id=run_id, status__in=unfinished)
    steps = Step.objects.filter(plan__in=plans)
    steps.filter(status="pending").update(status="skipped")
    steps.filter(status__in=["running", "reflecting"]).update(status="interrupted")
    plans.update(status=ending)


def redact_rows(event: Event) -> None:
    """Take a redacted event's copies out of the rows."""
    if event.kind == "task":
        Task.objects.filter(run_id=event.run_id).update(description=MARK, inputs={})
        InputFile.objects.filter(run_id=event.run_id).update(text=MARK, content={})
        Lesson.objects.filter(task_id=event.run_id).update(about="")
    elif event.kind == "tool_call" and "version" in event.data:
        rows = Step.objects.filter(
            plan_id=plan_id(event.run_id, event.data["version"]), name=event.data["step"]
        )
        rows.update(arguments=MARK, output=MARK)
