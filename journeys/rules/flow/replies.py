"""What a state says, and how the open question is asked."""

from typing import Any

from journeys.rules.context import Context
from journeys.rules.definition.confirmations import guarded_by
from journeys.rules.definition.graph import describe, references
from journeys.rules.flow import consent, doubts
from journeys.rules.state import Frame, PlannedCall, Saying

PATIENCE = 3  # tries before choices or a person are offered
ACTION_CHARACTERS = 80


def joined(texts: list[str]) -> str:
    """Sentences run on, with a space unless their script has none; a text of several lines stands apart."""
    whole = ""
    for text in filter(None, texts):
        if whole and ("\n" in text or "\n" in whole):
            whole += "\n\n"
        elif whole and whole[-1] not in "。！？":
            whole += " "
        whole += text
    return whole


def authored(sayings: list[Saying]) -> str:
    """The reply with no model. Of the lines that only fill a gap, the last is enough."""
    last = max((n for n, saying in enumerate(sayings) if saying.stand_in), default=None)
    return joined([saying.text for n, saying in enumerate(sayings) if not saying.stand_in or n == last])


def fallback_line(context: Context, otherwise: str) -> str:
    return context.words(context.release.agent.fallback, context.frame) or context.phrase(otherwise)


def say_state(context: Context, frame: Frame) -> None:
    state = context.state(frame)
    graph = context.graph(frame)
    if not (state.say or state.reply or state.ask):
        return
    saying = Saying(
        text=context.words(state.reply, frame), say=context.words(state.say, frame), facts=frame.facts
    )
    if state.ask and not saying.text:
        what = describe(state.ask, graph.fields[state.ask])
        saying.text = context.phrase("ask", what=what)
        saying.say = saying.say or f"Ask for: {what}"
    elif not saying.text and (state.say or not state.reply):
        phrase = "choose" if state.waits and state.spoken else "no_words"
        saying.text = fallback_line(context, phrase)
        saying.stand_in = True
    if not (saying.say and context.services.has_writer):
        _note_shown(context, frame, saying.text)
    elif guarded_by(graph, frame.state) and (unverified := doubts.outstanding(context)):
        # Nobody knows what a model will write, so code adds what the yes is to cover.
        context.tell("details", what=consent.listed(context, unverified))
        frame.shown |= unverified
    context.turn.sayings.append(saying)


def _note_shown(context: Context, frame: Frame, text: str) -> None:
    """Keep the values that authored words show: a yes that follows covers those."""
    read = references(context.release.words(context.state(frame).reply, context.conversation.language))
    if not read:
        return
    frame.asked.shown += f"\n{text}"
    echoes = any(each.startswith(("result", "variables")) for each in read)
    for name, value in (doubts.outstanding(context) | frame.fields).items():
        if isinstance(value, bool):  # it is shown by the words that depend on it
            is_shown = (
                name in read and context.words(context.state(frame).reply, frame, **{name: not value}) != text
            )
        elif name in read:
            is_shown = doubts.appears(value, text) or (
                isinstance(value, str) and doubts.appears(f"{value}s", text)
            )
        else:
            is_shown = echoes and isinstance(value, str) and doubts.appears(value, text)
        if is_shown:
            frame.shown[name] = value


def wait(context: Context, frame: Frame) -> None:
    """Put a new question. Only a message that is stored after it was sent can be its yes."""
    frame.phase = "wait"
    frame.asked.reply = context.conversation.replies
    frame.asked.at = context.turn.at
    frame.asked.language = context.conversation.language
    repeat_question(context, frame)
    if frame.confirming:
        frame.asked.text = context.turn.sayings[-1].text
    else:
        frame.asked.text = context.words(context.state(frame).reply, frame)


def take_up(context: Context, frame: Frame) -> None:
    """Return to a state that waits. One that only waits for time has said what it had to say."""
    if not context.state(frame).waits_for_time:
        wait(context, frame)


def repeat_question(context: Context, frame: Frame) -> None:
    if frame.needs:
        context.tell("ask", what=describe(frame.needs, context.graph(frame).fields[frame.needs]))
    elif frame.confirming:
        _read_back(context, frame)
    elif context.state(frame).kind == "chat":
        say_state(context, frame)
    elif context.state(frame).kind == "open":
        frame.phase = "enter"  # its model takes the conversation up again
    else:
        context.tell("choose")


def ask_again(context: Context, frame: Frame, apology: str = "", counts: bool = True) -> None:
    frame.tries += counts
    if apology:
        context.tell(apology)
    repeat_question(context, frame)
    if counts and frame.tries >= PATIENCE and context.release.agent.handoff:
        context.tell("offer_person")


def _read_back(context: Context, frame: Frame) -> None:
    """Say what is about to be done, with every unverified value behind it, and ask."""
    planned = frame.batch.calls if frame.batch else []
    calls = [call for call in planned if call.proposal and not call.done]
    unverified = {}
    if context.state(frame).kind != "open":  # there, every argument is the model's and is shown anyway
        unverified = consent.to_read_back(context, frame)
    frame.shown |= unverified
    questions = [_question_about(context, frame, call, unverified) for call in calls]
    if len(questions) > 1:
        texts = [text for text, _ in questions]
        if not any("\n" in text for text in texts):
            texts = ["\n".join(f"- {text}" for text in texts)]
        context.turn.sayings.append(Saying(text="\n\n".join([*texts, context.phrase("go_ahead_all")])))
        return
    text, is_authored = questions[0] if questions else (context.graph(frame).title, False)
    if is_authored:
        context.turn.sayings.append(Saying(text=text))
    else:
        done_before = frame.state in frame.arguments or frame.state in frame.redo
        phrase = "again" if done_before else "go_ahead"
        context.tell(phrase, what=text)


def _question_about(
    context: Context, frame: Frame, call: PlannedCall, unverified: dict[str, Any]
) -> tuple[str, bool]:
    """The tool's own `confirm`, or else its name and arguments; and whether it is the former."""
    assert call.proposal
    if question := call.proposal.question:
        unshown = {name: value for name, value in unverified.items() if not doubts.appears(value, question)}
        if unshown:
            details = context.phrase("details", what=consent.listed(context, unshown))
            question = f"{details} {question}"
        return question.strip(), True
    templates = context.state(frame).args or {}
    shown = {}
    for name, value in call.proposal.arguments.items():
        read = references(templates.get(name))
        # What comes from variables alone is the author's business, and may be a credential.
        is_internal = read and all(each.startswith("variables") for each in read)
        if name in call.arguments and (not is_internal or doubts.behind(context, frame, read)):
            shown[name] = value
    shown |= {
        name: value for name, value in unverified.items() if value not in shown.values() or value is None
    }
    return with_details(context, _action(context, frame, call.tool), shown), False


def with_details(context: Context, action: str, values: dict[str, Any]) -> str:
    return f"{action} ({consent.listed(context, values)})" if values else action


def _action(context: Context, frame: Frame, tool: str) -> str:
    graph = context.graph(frame)
    facts = graph.tools.get(tool)
    sentence = facts.description.partition(". ")[0].strip(". \n") if facts else ""
    if 0 < len(sentence) <= ACTION_CHARACTERS:
        return sentence
    if graph.writes == {frame.state} and graph.journey.title:
        return graph.title.replace("_", " ")
    return tool.replace("_", " ")
