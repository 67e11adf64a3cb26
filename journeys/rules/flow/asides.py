"""What is said beside the journeys: guidelines' replies, answers to questions, and the agent's introduction."""

from journeys.rules import commands
from journeys.rules.commands import Understanding
from journeys.rules.context import Context
from journeys.rules.flow import buttons, knowledge, replies
from journeys.rules.state import Saying
from journeys.rules.understanding import guidelines, topics

MENU = 6
WORTH_SUGGESTING = 0.3
ANSWER = "Answer what they just said, and ask no question."
INTRODUCE = (
    "Answer what they just said. If it is not something that you help with, say so and say what you can do."
)


def respond(context: Context, understanding: Understanding) -> tuple[list[int], bool]:
    """Returns the guidelines whose tools are to run, and whether the message has had an answer."""
    turn = context.turn
    release = context.release
    starting = [(command.journey, "") for command in understanding.of(commands.StartJourney)]
    turn.places = guidelines.places_now(context) + starting
    turn.matched = [command.number for command in understanding.of(commands.ApplyGuideline)]
    turn.guidelines = guidelines.resolve(context, turn.matched, turn.places)
    triggered = [number for number in turn.guidelines if number not in release.standing]
    with_tools = [number for number in triggered if release.guidelines[number].tools]
    spoken_to = _say_guidelines(context, triggered) or bool(with_tools)
    for command in understanding.of(commands.ShowPassage):
        knowledge.show(context, command)
        spoken_to = True
    if understanding.has(commands.AskQuestion) and not (spoken_to or context.leaves_questions_to_tools):
        is_alone = not (context.frame or starting)
        spoken_to = knowledge.answer(context, understanding, is_alone) or _answer(context, is_alone)
    return with_tools, spoken_to


def _say_guidelines(context: Context, numbers: list[int]) -> bool:
    """Add the replies of guidelines that have one and no tools. Returns whether any had."""
    chosen = [context.release.guidelines[number] for number in numbers]
    speaking = [each for each in chosen if each.reply and not each.tools]
    for each in speaking:
        saying = Saying(
            text=context.words(each.reply, context.frame), say=context.words(each.action, context.frame)
        )
        context.turn.sayings.append(saying)
    return bool(speaking)


def _answer(context: Context, is_alone: bool) -> bool:
    """With no journey open and no answer at hand, the introduction says what the agent can do instead."""
    known = topics.known_answer(context)
    if is_alone and not known:
        return False
    text = known or replies.fallback_line(context, "cannot_answer")
    context.turn.sayings.append(Saying(text=text, say=ANSWER, answers=True, stand_in=not known))
    return True


def introduce(context: Context, understanding: Understanding) -> None:
    """Nothing is open and nothing starts: answer from the agent's description and what it can do."""
    agent = context.release.agent
    history = context.conversation.history
    if understanding.has(commands.Repeat) and history:
        context.turn.choices = context.conversation.choices
        return context.turn.sayings.append(Saying(text=history[-1].text))
    if history and understanding.has(commands.Thank):
        return context.turn.sayings.append(Saying(text=context.phrase("welcome"), say=INTRODUCE))
    items = offer_menu(context, understanding) + [each.title for each in agent.capabilities[:MENU]]
    description = agent.description.strip()
    if description[-1:].isascii() and description[-1:].isalnum():
        description += "."
    lines = [context.phrase("introduction", name=agent.name or agent.slug, description=description)]
    if items:
        lines.append(context.phrase("abilities", items=items))
    text = context.words(agent.fallback, None) or " ".join(lines)
    context.turn.sayings.append(
        Saying(text=text, say=INTRODUCE, answers=True, facts={"you can help with": items})
    )


def offer_menu(context: Context, understanding: Understanding) -> list[str]:
    """Buttons for the journeys, the likeliest first. Returns their titles."""
    near = understanding.journeys_like(WORTH_SUGGESTING)[:MENU]
    others = [slug for slug in context.release.journey_texts if slug not in near][: MENU - len(near)]
    choices = buttons.for_journeys(context, near, context.turn.text) + buttons.for_journeys(context, others)
    titles = [choice.label for choice in choices]
    if context.conversation.misses + 1 >= replies.PATIENCE:
        choices += buttons.for_person(context)
    context.turn.choices = choices
    return titles


def after_the_walk(context: Context) -> None:
    """Settle the guidelines that only the states reached could tell."""
    turn = context.turn
    release = context.release
    if not release.guidelines:
        return
    before = turn.guidelines
    places = turn.places + turn.reached
    late = guidelines.newly_scoped(context, turn.places)
    sure = []
    if late:
        sure = [number for number in guidelines.match(context, places).sure if number in late]
    turn.guidelines = guidelines.resolve(context, [*turn.matched, *sure], places)
    turn.conditional = [number for number in late if number not in turn.guidelines][: guidelines.OFFERED]
    said = turn.sayings
    turn.sayings = []
    _say_guidelines(context, [n for n in turn.guidelines if n not in before or n in release.standing])
    turn.sayings += said
    context.conversation.applied += [number for number in turn.guidelines if release.guidelines[number].once]
