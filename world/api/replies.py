"""The types of a world's replies."""

from datetime import datetime
from typing import Annotated, Literal, NotRequired

from pydantic import Field, JsonValue, RootModel
from typing_extensions import TypedDict

from core.api.replies import ErrorReply
from core.schema import IdText
from world.rules.schema import Profile, Settings


class Ok(TypedDict):
    ok: Literal[True]


class NotOk(TypedDict):
    ok: Literal[False]
    error: str


class WorldError(RootModel[NotOk | ErrorReply]):
    """A request that is refused before it reaches the world, as one that is too large is, gets the usual error."""


class ProfilesImported(Ok):
    updated: list[str]


class CharacterAdded(Ok):
    npc_id: str


class SaveMade(Ok):
    tick: int


class WorldForked(Ok):
    slug: str
    url: str


class SettingsReply(Settings):
    api_key_set: bool
    simulation_running: bool


class CharacterTraits(TypedDict):
    title: str
    backstory: str
    personality: str
    goals: list[str]
    speech_style: str
    relationships: dict[str, str]


class ProfileRow(CharacterTraits):
    npc_id: str
    name: str
    color: str


class ProfileRows(RootModel[list[ProfileRow]]):
    pass


class WholeProfiles(RootModel[list[Profile]]):
    pass


class PriceQuote(TypedDict):
    base: float
    current: float
    min: float
    max: float
    trend: Literal["up", "down", "stable"]
    change_pct: float


class MarketOffer(TypedDict):
    """The gold for buying one, and for selling `sell_qty`."""

    buy: int
    sell_qty: int
    sell: int


class MarketReport(TypedDict):
    prices: dict[str, PriceQuote]
    history: dict[str, list[float]]
    last_update_tick: int
    stock: dict[str, int]
    purse: int
    offers: dict[str, MarketOffer]


class NamedSave(TypedDict):
    name: str
    tick: int
    created_at: datetime


class SavesReply(TypedDict):
    has_game_state: bool
    npc_memories: Annotated[dict[str, int], Field(description="How many each character has.")]
    saves: list[NamedSave]


class WorldEvent(TypedDict):
    type: str
    tick: int
    actor: str | None
    summary: str
    metadata: dict[str, JsonValue]


class RecentEvents(TypedDict):
    tick: int
    events: list[WorldEvent]


class WorldTime(TypedDict):
    hour: float
    day: int
    phase: str
    time_str: str


class Tile(TypedDict):
    x: int
    y: int
    t: Annotated[str, Field(description="The terrain's letter.")]
    r: NotRequired[Annotated[str, Field(description="The resource's letter.")]]
    q: NotRequired[Annotated[int, Field(description="How much of it there is.")]]
    mq: NotRequired[Annotated[int, Field(description="The most that there can be.")]]
    e: NotRequired[Annotated[int, Field(description="1 at the exchange.")]]
    n: NotRequired[Annotated[list[str], Field(description="The characters here.")]]
    p: NotRequired[Annotated[int, Field(description="1 where the player is.")]]


class Person(TypedDict):
    id: str
    name: str
    x: int
    y: int
    energy: int
    inventory: dict[str, int]
    last_action: str
    last_message: str
    last_message_tick: int
    active_tool: bool
    active_rope: bool
    resting: str | None
    hungry: bool


class Npc(Person):
    color: str
    is_processing: bool
    pending_proposals: int
    profile: CharacterTraits
    home: list[int]
    look: str
    choices: list[str]
    thought: NotRequired[str]


TradeProposal = TypedDict(
    "TradeProposal",
    {
        "from": str,
        "offer_item": str,
        "offer_qty": int,
        "request_item": str,
        "request_qty": int,
        "counter": NotRequired[bool],
        "tick": int,
    },
)


class Player(Person):
    is_god_mode: bool
    inbox: list[str]
    proposals: list[TradeProposal]


class TokenCount(TypedDict):
    total: int
    prompt: int
    completion: int


class TokenUsage(TypedDict):
    total_tokens_used: int
    prompt_tokens: int
    completion_tokens: int
    limit: int
    paused: bool
    usage_pct: float
    per_agent: dict[str, TokenCount]


class GodCommentary(TypedDict):
    commentary: str


class MindStatus(TypedDict):
    mode: Literal["model", "no_model", "limit", "failing"]
    error: str


class WorldState(TypedDict):
    type: Literal["world_state"]
    tick: int
    simulation_running: bool
    weather: str
    time: WorldTime
    tiles: list[Tile]
    npcs: list[Npc]
    player: Player
    god: GodCommentary
    events: list[WorldEvent]
    token_usage: TokenUsage
    settings: Settings
    market: MarketReport
    mind: MindStatus
    speed: float
    fast_forward: int
    recipes: dict[str, dict[str, int]]


class ModelInUse(TypedDict):
    name: str | None


class MemoryRow(TypedDict):
    tick: int
    kind: str
    text: str
    importance: int


class ActionReason(TypedDict):
    by: str
    text: str
    thought: NotRequired[str]
    memories: NotRequired[list[str]]


class CharacterReply(TypedDict):
    """At a tick before the character came, it has only `profile` and `memories`."""

    last_action: NotRequired[str]
    why: NotRequired[ActionReason | None]
    intention: NotRequired[str | None]
    plan: NotRequired[str]
    refusal: NotRequired[str]
    bonds: NotRequired[dict[str, int]]
    profile: Profile
    memories: list[MemoryRow]


class Tie(TypedDict):
    a: str
    b: str
    strength: Annotated[int, Field(description="From -100 to 100.")]


class Ties(TypedDict):
    people: list[str]
    ties: list[Tie]


class TimelineReply(TypedDict):
    run: IdText
    first_tick: int
    tick: int
    snapshots: list[int]
