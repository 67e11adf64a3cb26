"""Gives one step of a run its state, definition, earlier outputs and records."""

import re
from collections.abc import Iterable
from typing import Any

from core.expressions.functions import clock
from core.jsonutil import dumps
from core.runs.context import Step
from core.runs.models import Input
from core.templating import paths_in_template
from orchestration import files
from orchestration.definition import Topic, definition_of
from orchestration.execution.outcomes import Outcomes
from orchestration.execution.records import Records
from orchestration.rules import history
from orchestration.rules.arguments import without_bound
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Job, Progress
from orchestration.rules.references import keys_under
from orchestration.rules.scope import Scope, items_of

MAX_HISTORY_CHARACTERS = 150_000  # more than any prompt takes of it
JOB_IN_KEY = re.compile(r"/([^/\[]+)(?:\[(\d+)\])?$")


def result_of(row: Input) -> Any:
    """A part's result. One that broke has only an `error`, like one whose model failed."""
    return row.data.get("result") or row.data


def job_in(key: str, progress: Progress) -> Job:
    """The job that a part's key names."""
    found = JOB_IN_KEY.search(key)
    assert found
    return Job(progress.nodes[found[1]], None if found[2] is None else int(found[2]))


class Writer:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.definition = definition_of(step.run)
        self.options = self.definition.options
        self.tools = self.definition.tools
        self.progress = Progress.load(step.state, self.definition.graph)
        self.outcomes = Outcomes(step.run.id, step.inputs)
        self.records = Records(step, self.progress)
        self._files: dict[str, Any] = {}
        self._items: dict[tuple[int, str], list[Any]] = {}

    def spawn(self, name: str, job: Job | None = None, /, **payload: Any) -> None:
        key = f"{name}/{self.progress.round}"
        if job:
            key += f"/{job.state.attempt}/{job.name}"
        elif payload.get("is_stage"):  # if it plans nothing, a replan may follow in the same round
            key += "/stage"
        self.step.spawn(name, key, payload)

    def job_of(self, row: Input) -> Job:
        return job_in(row.data["key"], self.progress)

    def scope(self, job: Job, also_reading: Any = None) -> Scope:
        """`also_reading` has templates that are not among the step's own."""
        node = job.node
        if job.index is None:
            return self._scope(node, also_reading)
        key = (self.progress.round, node.id)
        if key not in self._items:
            self._items[key] = items_of(node, self._scope(node))
        return self._scope(node, also_reading).with_item(self._items[key], job.index)

    def _scope(self, node: Node, also_reading: Any = None) -> Scope:
        """Only the outputs and files that the step reads are loaded."""
        paths = [*node.step.paths, *paths_in_template(also_reading)]
        read = [self.progress.nodes[id] for id in keys_under("steps", paths)]
        inputs = dict(self.progress.inputs)
        wanted = keys_under("inputs", paths)
        for name in self.progress.files:
            if name in wanted or ("inputs",) in paths:
                if name not in self._files:
                    self._files[name] = files.load(self.step.run.id, name)
                inputs[name] = self._files[name]
        nullable = [("steps", each.id) for each in read if each.status == "passed_over"]
        nullable += [("inputs", name) for name in wanted if inputs.get(name) is None]
        now = node.loop.now if node.loop else self.now()
        return Scope(
            {"inputs": inputs, "steps": self.outcomes.outputs(read), "now": now}, frozenset(nullable)
        )

    def now(self) -> str:
        return self.step.observe("now", clock)

    def history(self, nodes: Iterable[Node] | None = None) -> history.History:
        """For a prompt, with the outputs of all finished steps or only of some."""
        full = history.assemble(
            self.progress, self.outcomes.of(self.progress.nodes if nodes is None else nodes)
        )
        for entry in full["succeeded"]:
            if entry["tool"] in self.tools:  # a fork may have lost it
                entry["arguments"] = without_bound(self.tools[entry["tool"]], entry["arguments"])
        return history.sampled_to_fit(full, lambda shown: len(dumps(shown)) <= MAX_HISTORY_CHARACTERS)

    def guidance(self, about: Topic) -> str:
        return self.definition.guidance(self.progress.scene, about)
