"""What the agent is waiting to hear."""

from typing import NamedTuple

from journeys.rules.context import Context
from journeys.rules.definition.confirmations import guarded_by, is_yes_or_no
from journeys.rules.definition.graph import targets
from journeys.rules.state import Frame


class Question(NamedTuple):
    is_open: bool = False
    field: str = ""  # the one that a reply gives
    yes_or_no: bool = False
    confirms: bool = False  # its yes leads to a tool that changes things
    transitions: tuple[int, ...] = ()  # those that depend on what the customer means


def open_question(context: Context) -> Question:
    frame = context.frame
    if context.conversation.pending or (frame and frame.confirming):
        return Question(True, yes_or_no=True, confirms=True)
    if frame is None or frame.phase != "wait":
        return Question()
    graph = context.graph(frame)
    if frame.needs:
        return Question(True, frame.needs, yes_or_no=graph.is_boolean(frame.needs))
    state = context.state(frame)
    if state.waits_for_time:
        return Question()
    yes_or_no = is_yes_or_no(graph, frame.state)
    return Question(
        is_open=True,
        field=state.ask or ("" if yes_or_no else _argument_ahead(context, frame)),
        yes_or_no=yes_or_no,
        confirms=bool(guarded_by(graph, frame.state)),
        transitions=tuple(n for n in state.spoken if context.allows(state.next[n].if_, frame)),
    )


def _argument_ahead(context: Context, frame: Frame) -> str:
    """A question that leads straight to a tool asks for the one argument that the tool lacks."""
    state = context.state(frame)
    tools = [name for name in targets(state) if context.graph(frame).supplied(name)]
    if state.kind != "chat" or len(tools) != 1:
        return ""
    lacking = missing_arguments(context, frame, tools[0])
    return lacking[0] if len(lacking) == 1 else ""


def missing_arguments(context: Context, frame: Frame, name: str) -> list[str]:
    """The fields that a tool state's required arguments come from, and that have no value yet."""
    graph = context.graph(frame)
    state = graph.states[name]
    wanted = graph.tools[state.tool].required if state.tool in graph.tools else []
    if state.args is not None:
        templates = [str(state.args.get(each)) for each in wanted]
        wanted = [template.strip("{} ") for template in templates if template.startswith("{{")]
    return [each for each in wanted if each in graph.fields and frame.fields.get(each) is None]
