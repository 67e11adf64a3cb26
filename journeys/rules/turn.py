"""A turn from end to end: understand a message, act on it, and walk until something waits."""

from journeys.rules import answering, consulting, frames, guidance, listening, speech, walk
from journeys.rules.conversation import Choice, Saying
from journeys.rules.cues import RESTARTING, flat, sense
from journeys.rules.decision import Decision
from journeys.rules.definition.release import aside_slug, is_aside
from journeys.rules.scene import Scene
from journeys.rules.spotting import spot

MENU = 6
WORTH_SUGGESTING = 0.3


def understand(scene: Scene, button: bool = False, choice: Choice | None = None) -> Decision:
    decision = listening.pressed(scene, choice) if button else listening.listen(scene)
    frame, starts = scene.talk.frame, [(slug, "") for slug in [decision.start] if slug]
    if not button:
        decision.guidelines, decision.doubtful = guidance.match(
            scene, decision, guidance.places_now(scene) + starts
        )
        decision.sure &= not (
            decision.left and (decision.doubtful or consulting.tool_fields(scene, decision.guidelines))
        )
    decision.heard = decision.start or None
    if frame and not decision.start and decision.moves and frame.phase == "wait":
        decision.sure &= not scene.graph(frame).forks_ahead(edge.to for edge in scene.state(frame).next)
    final = decision.cancel or decision.person or decision.stale or (button and not decision.text)
    if not final and (decision.sure or not (scene.world.has_model and consulting.consult(scene, decision))):
        listening.settle(scene, decision)
    scene.decided(decision.rung, decision.reason)
    scene.turn.holds, scene.turn.affirmed, scene.turn.shaky = (
        decision.holds,
        decision.affirmed,
        decision.shaky,
    )
    return decision


def act(scene: Scene, decision: Decision) -> None:
    """Apply a decision, leaving the frames ready to be walked."""
    talk, turn = scene.talk, scene.turn
    places = guidance.places_now(scene) + [(slug, "") for slug in [decision.start] if slug]
    turn.places, turn.guidelines = places, guidance.resolve(scene, decision.guidelines, places)
    turn.matched = decision.guidelines
    triggered = [number for number in turn.guidelines if number not in scene.script.standing]
    with_tools = [number for number in triggered if scene.script.guidelines[number].tools]
    decision.spoke = say_guidelines(scene, triggered) or bool(with_tools)
    if decision.answer or (decision.aside and not decision.spoke):
        answer = Saying(
            text=decision.answer or speech.fallback_line(scene, "cannot_answer"), stand_in=not decision.answer
        )
        answer.say, answer.answers = "Answer what they just said, and ask no question.", True
        turn.sayings.append(answer)
    if talk.frame and talk.frame.phase == "stuck" and not decision.moves:
        frames.cancel(scene, resume=False)
    if not (with_tools and not decision.moves):
        _dispatch(scene, decision)
    talk.misses = 0 if decision.understood else talk.misses + 1
    for number in reversed(with_tools):
        graph = scene.script.graphs[aside_slug(number)]
        known = {
            **(talk.frame.fields if talk.frame else {}),
            **spot(scene.message(), graph.fields, {}).values,
            **decision.arguments,
        }
        frames.begin(
            scene, graph.slug, {name: value for name, value in known.items() if name in graph.fields}
        )


def say_guidelines(scene: Scene, numbers: list[int]) -> bool:
    """Add the replies of guidelines that have one and no tools. Returns whether any had."""
    speaking = [
        each for number in numbers if (each := scene.script.guidelines[number]).reply and not each.tools
    ]
    for guideline in speaking:
        frame = scene.talk.frame
        scene.turn.sayings.append(
            Saying(text=scene.words(guideline.reply, frame), say=scene.words(guideline.action, frame))
        )
    return bool(speaking)


def _dispatch(scene: Scene, decision: Decision) -> None:
    frame = scene.talk.frame
    if decision.stale:
        scene.tell("stale")
        answering.again(scene, frame, counts=False) if frame else _offer_menu(scene, decision)
    elif decision.person:
        scene.tell("handoff")
        scene.world.hand_off("The customer asked for a person.")
    elif decision.cancel and frame:
        _stop(scene)
    elif decision.start:
        _start(scene, decision)
    elif decision.which:
        scene.turn.choices = speech.journey_choices(scene, decision.which, scene.turn.text)
        scene.tell("which", items=[choice.label for choice in scene.turn.choices])
    elif frame:
        answering.answer(scene, frame, decision)
    elif not scene.turn.sayings:
        _introduce(scene, decision)


def _stop(scene: Scene) -> None:
    acted, slug = any(map(scene.has_acted, scene.talk.stack)), scene.talk.stack[0].journey
    if RESTARTING.search(flat(scene.turn.text)) and not acted and not is_aside(slug):
        scene.tell("afresh")
        frames.cancel(scene, resume=False)
        frames.begin(scene, slug, {})
        return
    scene.tell("too_late_to_stop" if acted else "cancelled")
    scene.turn.choices = speech.person_choice(scene) if acted and len(scene.talk.tasks) == 1 else []
    frames.cancel(scene)


def _start(scene: Scene, decision: Decision) -> None:
    talk, graph = scene.talk, scene.script.graphs[decision.start]
    if talk.frame and (
        talk.stack[0].journey == graph.slug or talk.frame.phase == "stuck" or is_aside(talk.frame.journey)
    ):
        frames.cancel(scene, resume=False)
    if earlier := next((task for task in talk.tasks if task[0].journey == graph.slug), None):
        talk.tasks.remove(earlier)
        frames.suspend(scene)
        talk.tasks.append(earlier)
        decision.start, decision.spoke = "", True
        if earlier[-1].phase == "wait":
            return answering.answer(scene, earlier[-1], decision)
        return None
    for name in graph.confirmations:
        decision.reading.drop(name)
    given, more = answering.usable(scene, [graph], decision.reading)
    answering.complain(scene, decision.reading)
    frame = frames.begin(scene, graph.slug, given)
    inner = [graph.others[state.journey] for state in graph.states.values() if state.journey in graph.others]
    fields = {
        name: field for each in inner for name, field in each.fields.items() if name not in graph.fields
    }
    frame.more, frame.carried = more, spot(scene.message(_unread(scene, decision)), fields, {}).values
    scene.turn.unclear = decision.reading.unclear


def _unread(scene: Scene, decision: Decision) -> str:
    text = scene.message(decision.text).text
    return "".join(
        " " if mark == "\x1f" else each for each, mark in zip(text, decision.reading.rest, strict=False)
    )


def _offer_menu(scene: Scene, decision: Decision) -> list[str]:
    near = [slug for slug, score in decision.candidates.items() if score >= WORTH_SUGGESTING]
    slugs = list(dict.fromkeys([*near, *scene.script.journey_texts]))[:MENU]
    scene.turn.choices = [
        choice
        for slug in slugs
        for choice in speech.journey_choices(scene, [slug], scene.turn.text if slug in near else "")
    ]
    if scene.talk.misses + 1 >= speech.PATIENCE:
        scene.turn.choices += speech.person_choice(scene)
    return [scene.script.graphs[slug].title for slug in slugs]


def _introduce(scene: Scene, decision: Decision) -> None:
    """Nothing is open and nothing starts: answer from the agent's description and what it can do."""
    agent, said = scene.script.agent, flat(scene.turn.text)
    say = "Answer what they just said. If it is not something that you help with, say so and say what you can do."
    if scene.talk.history and not sense(said).rest and any(word in said for word in ("thank", "谢")):
        scene.turn.sayings.append(Saying(text=scene.phrase("welcome"), say=say))
        return
    items = _offer_menu(scene, decision) + [each.title for each in agent.capabilities[:MENU]]
    description = agent.description.strip() + (
        "." if agent.description.strip()[-1:].isascii() and agent.description.strip()[-1:].isalnum() else ""
    )
    lines = [scene.phrase("introduction", name=agent.name or agent.slug, description=description)]
    lines += [scene.phrase("abilities", items=items)] if items else []
    scene.turn.sayings.append(
        Saying(
            text=scene.words(agent.fallback, None) or " ".join(lines),
            say=say,
            answers=True,
            facts={"you can help with": items},
        )
    )


def carry_on(scene: Scene) -> None:
    """Walk, then settle what only the states reached could tell: their guidelines, and unclear values."""
    turn = scene.turn
    walk.walk(scene)
    frame = scene.talk.frame
    if frame and (asked := speech.asked_field(scene, frame)) in turn.unclear and turn.sayings:
        turn.sayings.pop()
        turn.choices = speech.value_choices(scene, asked, turn.unclear[asked])
        scene.tell("which", items=[choice.label for choice in turn.choices])
    before, places = turn.guidelines, turn.places + turn.reached
    late = guidance.newly_scoped(scene, turn.places)
    sure = (
        [number for number in guidance.match(scene, Decision(), places)[0] if number in late] if late else []
    )
    turn.guidelines = guidance.resolve(scene, [*turn.matched, *sure], places)
    turn.conditional = [number for number in late if number not in turn.guidelines][: guidance.OFFERED]
    spoken, turn.sayings = turn.sayings, []
    say_guidelines(scene, [n for n in turn.guidelines if n not in before or n in scene.script.standing])
    turn.sayings += spoken
    scene.talk.applied += [number for number in turn.guidelines if scene.script.guidelines[number].once]
    if not turn.sayings and not scene.talk.handoff:
        scene.tell("done")
