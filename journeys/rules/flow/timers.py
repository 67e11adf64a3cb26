"""What the customer's silence leads to: an `after` transition, or a request for their address."""

from journeys.rules.context import AuthorsError, Context
from journeys.rules.definition.durations import seconds_in
from journeys.rules.definition.release import Release
from journeys.rules.flow import frames, handoffs, transitions
from journeys.rules.state import Conversation, Frame

MAX_IN_A_ROW = 100  # so that a loop of reminders ends


def marks(release: Release, conversation: Conversation) -> list[float]:
    """The lengths of silence, in seconds, at which something may happen. The shortest is first."""
    frame = conversation.frame
    if conversation.handoff:
        is_to_ask = handoffs.is_waiting(conversation) and not conversation.asked_for_address
        wait = release.agent.handoff_wait
        return [seconds_in(wait)] if is_to_ask and wait else []
    if conversation.pending or frame is None or frame.phase != "wait":
        return []
    if conversation.timers_taken >= MAX_IN_A_ROW:
        return []
    state = release.graphs[frame.journey].states[frame.state]
    return sorted({edge.seconds for edge in state.next if edge.after})


def expire(context: Context, mark: float) -> bool:
    """Act on a silence of this length. False if no transition's `if` holds, so that nothing happens."""
    frame = context.frame
    if context.conversation.handoff:
        handoffs.ask_for_an_address(context)
        return True
    assert frame
    try:
        for index, edge in enumerate(context.state(frame).next):
            if edge.after and edge.seconds == mark and context.holds(edge.if_, frame):
                _take(context, frame, index)
                return True
    except AuthorsError as error:
        frames.get_stuck(context, frame, error)
        return True
    return False


def _take(context: Context, frame: Frame, index: int) -> None:
    state = context.state(frame)
    context.conversation.timers_taken += 1
    if context.conversation.timers_taken == MAX_IN_A_ROW:
        context.report(frame, f"{MAX_IN_A_ROW} timers in a row got no answer, so no more will fire")
    frame.trail[-1].timed_out = True
    frame.trail[-1].lacks_a_yes = frame.confirming
    if state.waits_for_time:  # elsewhere, `set` is about an answer that never came
        transitions.assign(context, frame)
    chosen = transitions.Chosen(index, "rules", f"after {state.next[index].after} of silence")
    transitions.follow(context, frame, chosen)
