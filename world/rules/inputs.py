"""Everything that reaches a world from outside. Applying the same inputs at the same ticks replays it."""

from collections.abc import Callable

from world.rules import god, intentions, land, market, minds
from world.rules.actions import checks, perform
from world.rules.character import Character
from world.rules.records import Json
from world.rules.schema import PLAYER, RESOURCES, Definition
from world.rules.state import State
from world.rules.supplies import FARTHEST_LOOK

SPEEDS = (0.5, 1, 2, 4, 8, 16)
LONGEST_HURRY = 10_000


def create(definition: Definition) -> State:
    world = State(definition)
    land.lay_out(world, keep=False)
    _settle_people(world)
    market.open_stalls(world)
    return world


def apply(world: State, entry: Json) -> None:
    """Apply one input, or raise `Refused` and change nothing."""
    HANDLERS[entry["kind"]](world, entry)


def _settle_people(world: State) -> None:
    """Make the people match the cast: newcomers move in, and those written out leave."""
    known = world.people
    world.people = {PLAYER: known.get(PLAYER) or _newcomer(world, PLAYER, land.player_start(world))}
    homes = {(known[who].home[0], known[who].home[1]) for who in world.profiles if who in known}
    for who, profile in world.profiles.items():
        person = known.get(who)
        if not person:
            home = land.find_home(world, homes)
            homes.add(home)
            person = _newcomer(world, who, home)
            person.bonds = dict.fromkeys(sorted(profile.relationships)[:8], 20)
            _learn_surroundings(world, person)
        world.people[who] = person
    for person in world.people.values():
        person.bonds = {who: bond for who, bond in person.bonds.items() if who in world.people}
        person.proposals = {
            who: terms
            for who, terms in person.proposals.items()
            if who in world.people
            and {terms["offer_item"], terms["request_item"]} <= {*world.rules.prices, "gold"}
        }


def _newcomer(world: State, who: str, home: tuple[int, int]) -> Character:
    goods = {item: qty for item, qty in sorted(world.rules.starting_goods.items()) if qty}
    x, y = home
    return Character(who, x, y, home=list(home), inventory=goods, ate=world.tick)


def _learn_surroundings(world: State, person: Character) -> None:
    """Villagers have lived here a while, and know where their own work lies."""
    profile = world.profiles[person.id]
    parts = {part for item in profile.crafts for part in world.rules.recipes.get(item, ())}
    for resource in RESOURCES:
        if resource in ("food", *(profile.gathers or RESOURCES), *parts):
            spot = world.supplies().nearest(land.LETTERS[resource], person.x, person.y, FARTHEST_LOOK)
            if spot is not None:
                person.spots[resource] = spot


def _configure(world: State, entry: Json) -> None:
    before = world.definition
    world.define(Definition.model_validate(entry["definition"]))
    world.shift += world.tick * (before.rules.hours_per_tick - world.rules.hours_per_tick)
    same_size = (before.width, before.height) == (world.width, world.height)
    land.lay_out(world, keep=same_size)
    if not same_size:
        _rehouse(world)
    _settle_people(world)
    market.open_stalls(world)
    if before.settings != world.settings:
        world.mind["retry"] = 0


def _rehouse(world: State) -> None:
    homes: set[tuple[int, int]] = set()
    for person in world.people.values():
        if person.id == PLAYER:
            home = land.player_start(world)
        else:
            home = land.find_home(world, homes)
            homes.add(home)
        world.place(person, *home)
        person.home = list(home)
        person.spots = {}
        person.intention = None


def _control(world: State, entry: Json) -> None:
    command = entry["command"]
    if command == "set_speed":
        if entry.get("value") not in SPEEDS:
            raise world.refuse("one_of", key="value", options=", ".join(map(str, SPEEDS)))
        world.speed = float(entry["value"])
    elif command == "fast_forward":
        world.hurry = checks.whole(world, entry, "value", 1, LONGEST_HURRY)
    elif command == "resume" or (command == "toggle_sim" and not world.running):
        world.running = True
    else:
        _stop_clock(world)


def _stop_clock(world: State) -> None:
    world.running = False
    world.hurry = 0


def _model(world: State, entry: Json) -> None:
    world.mind |= {"model": entry["model"], "error": "", "failures": 0, "retry": 0}


def _restored(world: State, entry: Json) -> None:
    """Going back in time does not give back the tokens spent."""
    world.usage = {who: list(entry["usage"][who]) for who in ("npcs", "god")}
    world.mind["retry"] = 0
    _stop_clock(world)
    minds.forget_requests(world)


def _forget(world: State, entry: Json) -> None:
    for person in world.npcs:
        if entry.get("who") in (None, person.id):
            person.news = []
            person.plan = ""
            person.why = None
            person.cue = None
            person.intention = None
            person.thought = ""
            person.choices = []
            # A thought in flight was formed from the old memories, so its answer will be dropped.
            person.asked = person.asked and -abs(person.asked)
            world.out.memories = [memory for memory in world.out.memories if memory.npc_id != person.id]


def _say(world: State, entry: Json) -> None:
    """A chat agent's reply, spoken by its character. Without one, the routine answers."""
    world.usage["npcs"][0] += entry.get("tokens", (0, 0))[0]
    world.usage["npcs"][1] += entry.get("tokens", (0, 0))[1]
    person = world.people.get(entry["who"])
    if person and not entry.get("message"):
        person.refusal = entry.get("error", "")
        person.cue = {"kind": "spoken", "from": PLAYER, "message": "", "tick": world.tick, "asked": True}
    elif person:
        person.cue = None
        person.choices = entry.get("choices", [])
        person.refusal = ""
        waiting = []  # earlier replies that it has not yet spoken
        if person.intention and person.intention.by == "agent":
            waiting = person.intention.steps
        step = {"action": "talk", "target_id": PLAYER, "message": entry["message"][: checks.LONGEST_MESSAGE]}
        text = world.say("intentions", "find", name=world.name(PLAYER))
        intentions.intend(world, person, text, [*waiting, step], "agent")


HANDLERS: dict[str, Callable[[State, Json], None]] = {
    "configure": _configure,
    "control": _control,
    "forget": _forget,
    "god": lambda world, entry: god.decide(world, entry["decision"]),
    "model": _model,
    "player": lambda world, entry: perform(world, world.player, entry["decision"]),
    "restored": _restored,
    "say": _say,
    "thought": minds.receive,
}
