"""The part in which a role in the mode `react` picks its next action, or stops."""

from agents.parts.llm import RoleModel, prompts
from agents.parts.workspace import Workspace
from agents.rules.assignment import Report
from agents.rules.schema import STOP
from core.llm.replies import closed_object
from core.llm.truncation import Cut

CHOICE_TOKENS = 100


def choose(workspace: Workspace) -> Report:
    actions = workspace.role.repertoire
    done = [output.action for output in workspace.assignment.done]

    def write(cut: Cut) -> str:
        return prompts.text("choose", actions=actions, done=done, stop=STOP, **workspace.briefing.names(cut))

    schema = closed_object(action={"type": "string", "enum": [*(action.name for action in actions), STOP]})
    reply = RoleModel(workspace).ask("choice", write, CHOICE_TOKENS, purpose="choosing", schema=schema)
    return Report(action=reply.data["action"])
