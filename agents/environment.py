"""A team's shared bus during one step: publishing messages and saving artifacts."""

from typing import Any

from agents import history
from agents.models import Artifact
from agents.rules import bus
from agents.rules.schema import Cast, Role
from agents.rules.state import Output, Saved, State
from core.jsonutil import digest
from core.runs.context import Step

PERSON = "user"  # the `role` of a message from outside the team


class Environment:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.cast = Cast.model_validate(step.definition)
        self.state = State.model_validate(step.state)

    def report(self, kind: str, role: Role, **data: Any) -> None:
        about = {"role": role.slug, "name": role.label, "round": self.state.round}
        self.step.emit(kind, about | data, "agent")

    def post(self, text: str, cause_by: str, send_to: list[str], by: str) -> None:
        """Publish a message from outside the team."""
        data = {"text": text, "role": PERSON, "name": "User", "cause_by": cause_by, "send_to": send_to}
        self._publish(None, "human", data | ({"by": by} if by else {}))

    def publish(self, role: Role, output: Output) -> None:
        data = output.message(role)
        saved = [self._save(role, output.action, path, content) for path, content in output.files()]
        self._publish(
            role.slug, "human" if role.human else "agent", data | ({"files": saved} if saved else {})
        )

    def _publish(self, sender: str | None, source: str, data: dict[str, Any]) -> None:
        number = bus.deliver(self.state, self.cast.roles, sender, data["cause_by"], data["send_to"])
        id = history.message_id(self.step.run.id, number)
        self.step.emit("message", data | {"round": self.state.round}, source, id)

    def _save(self, role: Role, action: str, path: str, content: str) -> dict[str, Any]:
        """Store a new version, unless the content is that of the last."""
        last, mark = self.state.files.get(path), digest(content)[:16]
        if not last or last.digest != mark:
            version = last.version + 1 if last else 1
            last = self.state.files[path] = Saved(version=version, digest=mark, role=role.slug, action=action)
            row = Artifact(
                history.artifact_id(self.step.run.id, path, version), run_id=self.step.run.id, path=path,
                version=version, content=content, role=role.slug, action=action, round=self.state.round,
            )  # fmt: skip
            self.step.write(lambda: row.save(force_insert=True))
        return {"path": path, "version": last.version}
