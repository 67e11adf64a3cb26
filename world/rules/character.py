"""The state of one character, or of the player."""

from msgspec import Struct, field

from world.rules.records import Cue, Intention, News, Proposal, Reason, Rest

MAX_BONDS = 12


class Character(Struct):
    """A `Struct`, because thousands are written as JSON on every tick. Its field names are the stored keys."""

    id: str
    x: int
    y: int
    home: list[int]
    inventory: dict[str, int]
    energy: int = 100
    ate: int = 0  # the tick of the last meal
    busy: Rest | None = None
    tool: int = 0  # uses left of the tool in hand
    rope: int = 0
    action: str = "idle"
    message: str = ""
    message_tick: int = -1
    thought: str = ""
    refusal: str = ""  # why its last decision was refused, which the model is told
    proposals: dict[str, Proposal] = {}  # those made to it, by the proposer's id
    intention: Intention | None = None
    why: Reason | None = None
    spots: dict[str, int] = {}  # for each resource, a tile where it has seen some
    bonds: dict[str, int] = {}  # how it feels about others, from -100 to 100
    news: list[News] = []
    cue: Cue | None = None
    asked: int | None = None  # the serial number of its model call in flight; negative to drop the answer
    last_asked: int | None = None  # a tick
    credit: int = 0  # earned by actions, spent on model calls
    chatted: int = 0  # the tick when it last spoke
    lingers: int = 0  # stays put until this tick, in case the player has more to say
    choices: list[str] = []  # the buttons of its chat agent's last reply
    reflected: int = 0  # the day of its last reflection
    plan: str = ""
    today: list[int] = field(default_factory=lambda: [0, 0])  # goods gathered, and gold earned
    remembered: list[int] = field(default_factory=lambda: [0, 0, 0])  # memories so far in each ring

    @property
    def asleep(self) -> bool:
        return self.busy is not None and self.busy.action == "sleep"

    def has(self, item: str) -> int:
        return self.inventory.get(item, 0)

    def add(self, item: str, qty: int) -> None:
        self.inventory[item] = self.has(item) + qty
        if not self.inventory[item]:
            del self.inventory[item]

    def distance(self, x: int, y: int) -> int:
        """In moves, a diagonal being one."""
        across = abs(self.x - x)
        down = abs(self.y - y)
        return across if across > down else down  # much faster than max()

    def change_bond(self, other: str, change: int) -> None:
        self.bonds[other] = max(-100, min(100, self.bonds.get(other, 0) + change))
        if len(self.bonds) > MAX_BONDS:
            strengths = list(map(abs, self.bonds.values()))
            weakest = list(self.bonds)[strengths.index(min(strengths))]
            del self.bonds[weakest]
