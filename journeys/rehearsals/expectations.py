"""Writing what a turn expects from what was seen."""

from journeys.rehearsals import checks
from journeys.rehearsals.observations import ObservedTurn
from journeys.rehearsals.replies import RehearsedCall
from journeys.rehearsals.schema import ExpectedTurn, ToolCall
from journeys.rules.rehearsal import HELD_BACK


def _take(made: list[ToolCall], call: RehearsedCall) -> ToolCall | None:
    """Take the journal's record of a call out of `made`. It has the tool's own answer, before any rule."""
    found = next((each for each in made if (each.name, each.args) == (call["name"], call["args"])), None)
    if found:
        made.remove(found)
    return found


def _expected(call: RehearsedCall, made: list[ToolCall]) -> ToolCall:
    refused = call.get("refused", False)
    if journaled := _take(made, call):
        return journaled.model_copy(update={"refused": refused})
    if refused or HELD_BACK in call.get("error", ""):
        return ToolCall(name=call["name"], args=call["args"], refused=refused)
    return ToolCall(**call, stub=call["result"] is None and "error" not in call)


def _without_repeats(calls: list[ToolCall]) -> list[ToolCall]:
    """A look-up's last answer stands for all later ones, so those that only repeat it are left out."""
    kept: list[ToolCall] = []
    for number, call in enumerate(calls):
        same = [each for each in calls if (each.name, each.args) == (call.name, call.args)]
        later = [each for each in calls[number:] if each in same]
        earlier = [each for each in kept if each in same]
        if not (earlier and all(each == earlier[-1] for each in later)):
            kept.append(call)
    return kept


def expected_from(seen: ObservedTurn) -> ExpectedTurn:
    """A model's wording and its look-ups vary, so of those only the authored words and the changes are expected."""
    made = list(seen.made)
    tools = None
    changes = None
    choices = []
    if seen.model_led:
        changes = [_expected(call, made) for call in seen.changes]
        choices = seen.choices
    else:
        tools = [_expected(call, made) for call in seen.tools]
    typed = "" if seen.pressed else seen.say
    label = seen.say if seen.pressed else ""
    return ExpectedTurn(
        say=typed,
        press=seen.ticked or label,
        hand_back=seen.hand_back,
        wait=seen.wait,
        start=seen.start,
        given=seen.given,
        lookups=_without_repeats([call for call in made if call.name in seen.lookup_tools]),
        journey=seen.journeys[-1] if seen.journeys else "",
        path=seen.path,
        fields=seen.fields,
        tools=tools,
        changes=changes,
        contains=[seen.reply] if seen.authored and seen.reply else [],
        choices=choices,
        sources=[source["document"] for source in seen.sources] or None,
        handoff=seen.handoff,
        error=bool(seen.errors),
    )


def updated_to(turn: ExpectedTurn, seen: ObservedTurn) -> ExpectedTurn:
    """The turn, changed only where it no longer holds."""
    fresh = expected_from(seen).plain() | {
        "tools": [_expected(call, list(seen.made)) for call in seen.tools],
        "changes": [_expected(call, list(seen.made)) for call in seen.changes],
    }
    kept = turn.plain()
    action = {
        key: kept[key] for key in ("say", "press", "hand_back", "wait", "start", "given") if key in kept
    }
    allowed = {"handoff": seen.handoff, "error": bool(seen.errors)}
    for key in kept.keys() - action.keys() - allowed.keys():
        only_this_key = ExpectedTurn.model_validate({**action, **allowed, key: kept[key]})
        if any(checks.problems(only_this_key, seen)):
            kept[key] = fresh.get(key, ExpectedTurn.model_fields[key].default)
    return ExpectedTurn.model_validate(kept | allowed)
