"""Running the tool loop for an open state: its prompt, its model and its stream."""

from collections.abc import Callable

from django.conf import settings

from core.knowledge.citations import visible_part
from core.llm.targets import Target
from core.llm.tool_loop import Prompt, Stop, run_tool_loop
from core.llm.transcript import Tool, ToolCall
from core.llm.truncation import estimate_tokens, tool_tokens
from core.runs.context import Step
from core.runs.streams import Filtered
from journeys.prompting import PROMPTS, described_variables, guideline_lines, passages
from journeys.rules.context import Context
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.flow import knowledge
from journeys.rules.state import Frame
from journeys.rules.understanding import topics

REPLY_TOKENS = 1024


def _prompt(context: Context, frame: Frame, tools: list[Tool]) -> Prompt:
    agent = context.release.agent
    state = context.state(frame)
    facts = context.release.tools
    confirms = any(not facts[name].idempotent for name in state.tools if name in facts)
    instructions = PROMPTS.text("open", agent=agent, confirms=confirms)
    briefing = PROMPTS.text(
        "briefing",
        today=context.today.strftime("%A %Y-%m-%d"),
        variables=described_variables(context),
        facts=frame.fields,
        hides=bool(context.conversation.hidden),
        terms=topics.terms_in(context, context.turn.text),
        capabilities=topics.capabilities_for(context),
        guidelines=guideline_lines(context),
        passages=passages(context) if knowledge.is_shown_at_open_states(context) else "",
        goal=context.words(state.goal, frame),
        instructions=context.words(state.instructions, frame),
        interrupts=is_hidden_journey(frame.journey) and len(context.conversation.tasks) > 1,
    )
    # The agent's share is for the conversation. The policy and the tools come on top, as far as there is room.
    size = context.services.model_context
    fixed = estimate_tokens(instructions + briefing) + tool_tokens(tools)
    share = agent.context_tokens or size // 2
    return Prompt(instructions, min(fixed + share, size - min(REPLY_TOKENS, size // 4)), briefing)


def converse(
    step: Step,
    context: Context,
    target: Target,
    frame: Frame,
    tools: list[Tool],
    respond: Callable[[list[ToolCall]], bool],
    steps: int,
) -> str:
    """The model's reply to the customer, or nothing if the loop was stopped or ran out of steps."""
    turn = context.turn
    transcript = context.conversation.transcript
    before = len(transcript)
    stream = step.stream(f"{turn.id}/open{turn.replies or ''}", turn=turn.id)
    if context.release.agent.knowledge:
        stream = Filtered(stream, visible_part)
    try:
        return run_tool_loop(
            step,
            f"{turn.id}/open",
            target,
            transcript,
            _prompt(context, frame, tools),
            tools,
            lambda calls: [] if respond(calls) else Stop(),  # `respond` adds the results itself
            max_steps=steps,
            stream=stream,
            purpose="writing",
            max_tokens=min(REPLY_TOKENS, context.services.model_context // 4),
            retries=2,
            seconds=settings.REPERTORY_TURN_CALL_SECONDS,
        ).text
    finally:
        turn.steps += sum(message["role"] == "assistant" for message in transcript[before:])
