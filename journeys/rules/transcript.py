"""The whole conversation as the model of an open state sees it, with every tool result.

Only agents that have open states or tools of their own keep one.
"""

from core.llm.transcript import ToolResult, add_results, assistant_message, unanswered_calls, user_message
from journeys.rules.context import Context

MAX_CHARACTERS = 2_000_000  # past this the oldest turns go
DECLINED = "Not done: the customer was asked to confirm this call, and said no."
UNCONFIRMED = (
    "Not done: the customer was asked to confirm this call, and their answer was not a plain yes. "
    "If they do want exactly this, make the same call again at once."
)


def bring_up_to_date(context: Context) -> None:
    """Add this turn's message, and the results of the calls that its journeys have made."""
    turn = context.turn
    transcript = context.conversation.transcript
    if not turn.is_transcribed:
        turn.is_transcribed = True
        close_calls(context)
        _prune(context)
        if turn.text and not turn.confirmed:
            transcript.append(user_message(turn.text))
        elif turn.cue:
            transcript.append(user_message(f"[Not from the customer. {turn.cue}]"))
    results = turn.results[turn.results_transcribed :]
    turn.results_transcribed = len(turn.results)
    if notes := [result.text for result in results if not result.by_model]:
        transcript.append(user_message("[Not from the customer. Tool results so far:]\n" + "\n".join(notes)))


def close_calls(context: Context, question: str = "", declined: bool = False) -> None:
    """Tell the model that the calls which waited for a yes were not made."""
    transcript = context.conversation.transcript
    if calls := unanswered_calls(transcript, []):
        add_results(
            transcript, [ToolResult(call, error=DECLINED if declined else UNCONFIRMED) for call in calls]
        )
        if question:
            transcript.append(assistant_message(question))


def add_reply(context: Context, reply: str) -> None:
    """While calls wait for a yes, nothing may come between them and their results."""
    frame = context.frame
    if not context.release.has_open_states or (frame and frame.batch and context.state(frame).kind == "open"):
        return
    bring_up_to_date(context)
    transcript = context.conversation.transcript
    last = transcript[-1] if transcript else None
    if last and last["role"] == "assistant" and any(saying.is_the_models for saying in context.turn.sayings):
        last["content"] = reply  # with the authored words around the model's own
    elif reply:
        transcript.append(assistant_message(reply))


def _prune(context: Context) -> None:
    transcript = context.conversation.transcript
    size = sum(len(message["content"]) for message in transcript)
    while transcript and (size > MAX_CHARACTERS or transcript[0]["role"] == "tool"):
        size -= len(transcript.pop(0)["content"])
