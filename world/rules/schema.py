"""What an author decides about a world: its rules, settings, map and cast."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, field_validator, model_validator

from core.schema import Shape

Resource = Literal["wood", "stone", "ore", "food", "herb"]
Weather = Literal["sunny", "rainy", "storm"]
Language = Literal["en", "zh"]
RESOURCES: tuple[str, ...] = get_args(Resource)
WEATHERS: tuple[str, ...] = get_args(Weather)
ITEMS = ("wood", "stone", "ore", "food", "gold", "herb", "rope", "potion", "tool", "bread")
TERRAIN = "grfo"
PLAYER = "player"
GOD = "god"
RESERVED_IDS = (PLAYER, GOD, "import", "export")


def _must_match(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.DOTALL):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


Amount = Annotated[int, Field(ge=0, le=1_000_000)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Energy = Annotated[int, Field(ge=0, le=100)]
Hour = Annotated[float, Field(ge=0, le=24)]
Seconds = Annotated[float, Field(ge=0, le=1_000_000)]
Share = Annotated[float, Field(ge=0, le=0.9)]
Name = Annotated[str, Field(max_length=80), _must_match(r"\s*\S.*", "it is empty")]
Line = Annotated[str, Field(max_length=200)]
Text = Annotated[str, Field(max_length=4000)]
Item = Annotated[str, _must_match(r"\w{1,30}", "an item is one word of at most 30 letters")]
Address = Annotated[
    str,
    Field(max_length=200),
    _must_match(r"https?://[^\s/@]+(/\S*)?", "give an http:// or https:// address"),
]
Colour = Annotated[str, _must_match(r"#([0-9a-fA-F]{3}){1,2}", "give a colour such as #6c8ebf")]
Id = Annotated[str, _must_match(r"[A-Za-z0-9_-]{1,50}", "use up to 50 letters, digits, '-' and '_'")]

BASE_PRICES = {
    "wood": 1.5, "stone": 2.5, "ore": 6, "food": 3, "herb": 4, "rope": 4, "potion": 10, "tool": 8, "bread": 6,
}  # fmt: skip
CAPS = {"wood": 10, "stone": 10, "ore": 5, "food": 5, "herb": 5}
RECIPES = {"rope": {"wood": 2}, "tool": {"stone": 1, "wood": 1}, "potion": {"herb": 2}, "bread": {"food": 2}}


class Rules(Shape):
    start_hour: Hour = 6
    hours_per_tick: Annotated[float, Field(ge=0.01, le=4)] = 0.5
    dawn_hour: Hour = 5
    day_hour: Hour = 8
    dusk_hour: Hour = 18
    night_hour: Hour = 21
    move_energy: Energy = 2
    storm_move_energy: Energy = 3
    gather_energy: Energy = 5
    gather_yield: Count = 2
    day_drain: Energy = 1
    night_drain: Energy = 2
    storm_drain: Energy = 1
    rest_energy: Energy = 20
    rest_ticks: Count = 4
    sleep_ticks: Count = 8
    hungry_hours: Count = 24
    potion_energy: Energy = 60
    bread_energy: Energy = 50
    tool_uses: Count = 10
    rope_uses: Count = 20
    regrow_ticks: Count = 10
    regrow: Amount = 1
    rain_regrow: Amount = 2
    proposal_range: Count = 3
    proposal_ticks: Count = 10
    market_ticks: Count = 5
    price_floor: Annotated[float, Field(ge=0.01, le=1)] = 0.3
    price_ceiling: Annotated[float, Field(ge=1, le=100)] = 3
    spread: Share = 0.05
    price_impact: Annotated[float, Field(ge=0, le=0.2)] = 0.015
    exchange_stock: Count = 30
    daily_purse: Amount = 240
    actions_per_thought: Count = 7
    starting_goods: dict[Item, Amount] = {"food": 3, "gold": 10}
    caps: dict[Resource, Count] = Field(default={}, validate_default=True)
    prices: dict[Item, Annotated[float, Field(ge=0.1, le=1e6)]] = Field(default={}, validate_default=True)
    recipes: dict[Item, Annotated[dict[Item, Count], Field(min_length=1)]] = RECIPES

    @field_validator("caps")
    @classmethod
    def every_resource_has_a_cap(cls, caps: dict[str, int]) -> dict[str, int]:
        return CAPS | caps

    @field_validator("prices")
    @classmethod
    def every_good_has_a_price(cls, prices: dict[str, float]) -> dict[str, float]:
        if "gold" in prices:
            raise ValueError("gold is the currency and has no price")
        return {item: float(price) for item, price in (BASE_PRICES | dict(sorted(prices.items()))).items()}

    @model_validator(mode="after")
    def is_coherent(self) -> Self:
        if not self.dawn_hour <= self.day_hour <= self.dusk_hour <= self.night_hour:
            raise ValueError("dawn, day, dusk and night must come in that order")
        if "gold" in self.recipes:
            raise ValueError("gold cannot be crafted")
        named = {*self.recipes, *self.starting_goods, *(i for parts in self.recipes.values() for i in parts)}
        if unpriced := sorted(named - {*self.prices, "gold"}):
            raise ValueError(f"give {', '.join(unpriced)} a base price before using it")
        return self


class Settings(Shape):
    model_name: Line = "gemini-2.5-flash"
    llm_provider: Literal["gemini", "local", "default"] = "gemini"
    local_llm_base_url: Address = "http://localhost:11434/v1"
    local_llm_model: Line = "llama3"
    token_limit: Annotated[int, Field(ge=0, le=10**12)] = 200_000
    show_npc_thoughts: bool = True
    npc_vision_radius: Annotated[int, Field(ge=0, le=1000)] = 2
    npc_hearing_radius: Annotated[int, Field(ge=0, le=1000)] = 5
    world_tick_seconds: Annotated[float, Field(ge=0.05, le=86_400)] = 3.0
    npc_min_think: Seconds = 5.0
    npc_max_think: Seconds = 10.0
    god_min_think: Seconds = 20.0
    god_max_think: Seconds = 40.0
    food_energy_restore: Energy = 30
    sleep_energy_restore: Energy = 50
    exchange_rate_wood: Amount = 1
    exchange_rate_stone: Amount = 2
    exchange_rate_ore: Amount = 5
    food_cost_gold: Amount = 3
    player_name: Name = "Player"

    @field_validator("*", mode="before")
    @classmethod
    def true_is_not_a_number(cls, value: Any, info: Any) -> Any:
        if isinstance(value, bool) and info.field_name != "show_npc_thoughts":
            raise ValueError("true and false are not allowed here")
        return value


class Profile(Shape):
    npc_id: Id
    name: Name
    title: Line = ""
    backstory: Text = ""
    personality: Text = ""
    goals: Annotated[list[Text], Field(max_length=50)] = []
    speech_style: Text = ""
    relationships: Annotated[dict[Line, Text], Field(max_length=200)] = {}
    color: Colour = "#6c8ebf"
    gathers: list[Resource] = []
    crafts: list[Item] = []
    sayings: Annotated[list[Line], Field(max_length=50)] = []
    look: Literal["plain", "long_hair", "child", "elder", "hat", "hood"] = "plain"
    agent: Line = ""

    @field_validator("npc_id")
    @classmethod
    def is_not_reserved(cls, npc_id: str) -> str:
        if npc_id in RESERVED_IDS:
            raise ValueError(f"the id {npc_id} is reserved")
        return npc_id


class Definition(Shape):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    language: Language = "en"
    width: Annotated[int, Field(ge=8)] = 20
    height: Annotated[int, Field(ge=8)] = 20
    terrain: list[str] = []
    rules: Rules = Field(default_factory=Rules)
    settings: Settings = Field(default_factory=Settings)
    characters: list[Profile] = []

    @model_validator(mode="after")
    def is_coherent(self) -> Self:
        if self.terrain and (len(self.terrain), {*map(len, self.terrain)}) != (self.height, {self.width}):
            raise ValueError(f"terrain must be {self.height} rows of {self.width} letters")
        if set("".join(self.terrain)) - set(TERRAIN):
            raise ValueError("terrain letters are g (grass), r (rock), f (forest) and o (town)")
        if len({profile.npc_id for profile in self.characters}) < len(self.characters):
            raise ValueError("two characters have the same npc_id")
        return self
