"""A team and its state during one step. It publishes messages and saves artifacts."""

from typing import Any

from agents import history
from agents.models import Artifact
from agents.rules import bus
from agents.rules.files import pages
from agents.rules.files.syntax import syntax_error
from agents.rules.messages import PERSON, Message, SavedFile
from agents.rules.schema import Role, TeamDefinition
from agents.rules.state import FORMAT, Output, Saved, State
from core.jsonutil import digest
from core.runs.context import Step


class Environment:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.team = TeamDefinition.model_validate(step.definition)
        self.state = State.model_validate(step.state)

    def report(self, kind: str, role: Role, **data: Any) -> None:
        about = {"role": role.slug, "name": role.label, "round": self.state.round}
        self.step.emit(kind, about | data, "agent")

    def post(self, text: str, cause_by: str, send_to: list[str], by: str) -> None:
        """Publish a message from outside the team."""
        message = Message(text=text, role=PERSON, name="User", cause_by=cause_by, send_to=send_to)
        if by:
            message["by"] = by
        number = bus.post(self.state, self.team.roles, bus.Envelope(None, cause_by, tuple(send_to)))
        self._emit(number, message, "human")

    def publish(self, role: Role, output: Output, requirement: int) -> None:
        message = output.message(role)
        if files := output.files():
            message["files"] = [self._save(role, output.action, path, text) for path, text in files.items()]
        envelope = bus.Envelope(role.slug, output.cause_by, tuple(output.send_to))
        number = bus.deliver(self.state, self.team.roles, envelope, requirement)
        self._emit(number, message, "human" if role.human else "agent")

        if not role.has_action(output.action):  # a fork has renamed it
            return
        action = role.action(output.action)
        is_heard = any(bus.hears(other, envelope) for other in self.team.roles)
        if bus.is_rejection(role, action, output.cause_by) and not is_heard:
            self.state.rejections[role.slug] = number
        if action.run and "output" in message:
            self.state.exit_codes[action.name] = message["output"]["exit_code"]

    def _emit(self, number: int, message: Message, source: str) -> None:
        message_id = history.message_id(self.step.run.id, number)
        self.step.emit("message", {**message, "round": self.state.round}, source, message_id)

    def _save(self, role: Role, action: str, path: str, content: str) -> SavedFile:
        """Store a new version, unless the content is that of the last."""
        saved = self.state.files.get(path)
        content_digest = digest(content)[:16]
        if not saved or saved.digest != content_digest:
            version = saved.version + 1 if saved else 1
            saved = Saved(version=version, digest=content_digest, role=role.slug, action=action)
            if self.state.format >= FORMAT:
                saved.problem = syntax_error(path, content)
                saved.loads = pages.loaded_by(path, content)
            self.state.files[path] = saved
            self._store(path, saved, content)
        file = SavedFile(path=path, version=saved.version)
        if saved.problem:
            file["problem"] = saved.problem
        return file

    def _store(self, path: str, saved: Saved, content: str) -> None:
        row = Artifact(
            id=history.artifact_id(self.step.run.id, path, saved.version),
            run_id=self.step.run.id,
            path=path,
            version=saved.version,
            content=content,
            role=saved.role,
            action=saved.action,
            round=self.state.round,
        )
        self.step.write(lambda: row.save(force_insert=True))
