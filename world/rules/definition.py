"""What an author decides about a world: its rules, settings, map and cast."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Resource = Literal["wood", "stone", "ore", "food", "herb"]
Weather = Literal["sunny", "rainy", "storm"]
Language = Literal["en", "zh"]
RESOURCES: tuple[str, ...] = get_args(Resource)
WEATHERS: tuple[str, ...] = get_args(Weather)
ITEMS = ("wood", "stone", "ore", "food", "gold", "herb", "rope", "potion", "tool", "bread")
TERRAIN = "grfo"
PLAYER = "player"
GOD = "god"
MAX_SIDE = 256
MAX_CHARACTERS = 5000

Amount = Annotated[int, Field(ge=0, le=1_000_000)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Energy = Annotated[int, Field(ge=0, le=100)]
Hour = Annotated[float, Field(ge=0, le=24)]
Seconds = Annotated[float, Field(ge=0, le=1_000_000)]
Share = Annotated[float, Field(ge=0, le=0.9)]
Name = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
Line = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]
Item = Annotated[str, Field(pattern=r"^\w{1,30}$")]

BASE_PRICES = {
    "wood": 1.5, "stone": 2.5, "ore": 6, "food": 3, "herb": 4, "rope": 4, "potion": 10, "tool": 8, "bread": 6,
}  # fmt: skip
CAPS = {"wood": 10, "stone": 10, "ore": 5, "food": 5, "herb": 5}
RECIPES = {"rope": {"wood": 2}, "tool": {"stone": 1, "wood": 1}, "potion": {"herb": 2}, "bread": {"food": 2}}


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Rules(Strict):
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
        named = {*self.recipes, *self.starting_goods, *(i for parts in self.recipes.values() for i in parts)}
        if unpriced := sorted(named - {*self.prices, "gold"}):
            raise ValueError(f"give {', '.join(unpriced)} a base price before using it")
        return self


class Settings(Strict):
    model_name: Line = "gemini-2.5-flash"
    llm_provider: Literal["gemini", "local", "default"] = "gemini"
    local_llm_base_url: Annotated[str, Field(max_length=200, pattern=r"^https?://[^\s\x00]+$")] = (
        "http://localhost:11434/v1"
    )
    local_llm_model: Line = "llama3"
    token_limit: Annotated[int, Field(ge=0, le=10**12)] = 200_000
    show_npc_thoughts: bool = True
    npc_vision_radius: Annotated[int, Field(ge=0, le=MAX_SIDE)] = 2
    npc_hearing_radius: Annotated[int, Field(ge=0, le=MAX_SIDE)] = 5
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


class Profile(Strict):
    npc_id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,50}$")]
    name: Name
    title: Line = ""
    backstory: Text = ""
    personality: Text = ""
    goals: Annotated[list[Text], Field(max_length=50)] = []
    speech_style: Text = ""
    relationships: Annotated[dict[Line, Text], Field(max_length=200)] = {}
    color: Annotated[str, Field(pattern=r"^#([0-9a-fA-F]{3}){1,2}$")] = "#6c8ebf"
    gathers: list[Resource] = []
    crafts: list[Item] = []
    sayings: Annotated[list[Line], Field(max_length=50)] = []
    look: Literal["plain", "long_hair", "child", "elder", "hat", "hood"] = "plain"
    agent: Line = ""

    @field_validator("npc_id")
    @classmethod
    def is_not_reserved(cls, npc_id: str) -> str:
        if npc_id in (PLAYER, GOD):
            raise ValueError(f"the id {npc_id} is reserved")
        return npc_id


class Definition(Strict):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    language: Language = "en"
    width: Annotated[int, Field(ge=8, le=MAX_SIDE)] = 20
    height: Annotated[int, Field(ge=8, le=MAX_SIDE)] = 20
    terrain: list[str] = []
    rules: Rules = Field(default_factory=Rules)
    settings: Settings = Field(default_factory=Settings)
    characters: Annotated[list[Profile], Field(max_length=MAX_CHARACTERS)] = []

    @model_validator(mode="after")
    def is_coherent(self) -> Self:
        if self.terrain and [len(row) for row in self.terrain] != [self.width] * self.height:
            raise ValueError(f"terrain must be {self.height} rows of {self.width} letters")
        if set("".join(self.terrain)) - set(TERRAIN):
            raise ValueError("terrain letters are g (grass), r (rock), f (forest) and o (town)")
        if len({profile.npc_id for profile in self.characters}) < len(self.characters):
            raise ValueError("two characters have the same npc_id")
        return self
