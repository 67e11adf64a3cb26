"""Twenty small tasks, the tools that they need, and a fault for half of them."""

from dataclasses import dataclass

from core.tools import ToolContext, ToolError, tool

ORDERS = {
    "1042": {"customer": "Maya", "total": 87, "tracking": "TK77"},
    "2210": {"customer": "Omar", "total": 154, "tracking": "TK31"},
    "3305": {"customer": "Lena", "total": 39, "tracking": "TK58"},
}
PARCELS = {"tk77": "Leeds", "tk31": "Porto", "tk58": "Graz"}
PRICES = {"lamp": 23, "chair": 61, "desk": 145, "rug": 78}
PEOPLE = {
    "maya": {"city": "Oslo", "phone": "555-0142"},
    "omar": {"city": "Cairo", "phone": "555-0177"},
    "lena": {"city": "Lima", "phone": "555-0119"},
}
WEATHER = {"oslo": 4, "cairo": 33, "lima": 19, "rome": 26}
SPARES = {"get_price": "supplier_price", "city_weather": "weather_station"}
SHOP = ["get_order", "track_parcel", "get_price", "supplier_price", "calculate"]
OFFICE = ["get_person", "open_directory", "city_weather", "weather_station", "calculate"]


@dataclass
class Case:
    tools: list[str]
    task: str
    expected: list[str]  # all must be in the answer
    fault: tuple[str, ...] = ()  # its kind, the tool, and what the kind needs


CASES = [
    Case(SHOP, "What is the total of order 1042?", ["87"]),
    Case(SHOP, "What is the price of a chair?", ["61"]),
    Case(SHOP, "Where is the parcel of order 2210?", ["Porto"]),
    Case(SHOP, "What are the prices of a lamp and of a desk?", ["23", "145"]),
    Case(SHOP, "Look up the price of a rug and multiply it by 7.", ["546"]),
    Case(SHOP, "Who is the customer of order 3305?", ["Lena"], ("busy", "get_order")),
    Case(SHOP, "What is the total of order 2210?", ["154"], ("renamed", "get_order", "2210", "A-2210")),
    Case(SHOP, "What is the price of a lamp?", ["23"], ("renamed", "get_price", "lamp", "table lamp")),
    Case(SHOP, "What is the price of a desk?", ["145"], ("retired", "get_price")),
    Case(SHOP, "Where is the parcel of order 1042?", ["Leeds"], ("renamed", "track_parcel", "TK77", "GB-TK77")),
    Case(OFFICE, "What is the temperature in Rome?", ["26"]),
    Case(OFFICE, "What is Omar's phone number?", ["555-0177"]),
    Case(OFFICE, "What is the temperature in the city where Lena lives?", ["19"]),
    Case(OFFICE, "What are the temperatures in Oslo and in Cairo?", ["4", "33"]),
    Case(OFFICE, "What is 1234 times 17?", ["20978"]),
    Case(OFFICE, "What is the temperature in Lima?", ["19"], ("busy", "city_weather")),
    Case(OFFICE, "What is the temperature in Cairo?", ["33"], ("retired", "city_weather")),
    Case(OFFICE, "Which city does Maya live in?", ["Oslo"], ("renamed", "get_person", "Maya", "Maya Berg")),
    Case(OFFICE, "What is Lena's phone number?", ["555-0119"], ("locked", "get_person", "open_directory")),
    Case(OFFICE, "What is the temperature in the city where Omar lives?", ["33"], ("retired", "city_weather")),
]  # fmt: skip


def _case(context):
    """The case that a call belongs to, and the calls that its run has made."""
    from core.runs.models import Run

    run = Run.objects.get(id=context.run_id)
    case = next(case for case in CASES if case.task == run.title)
    return case, list(run.calls.filter(kind="tool").order_by("id").values_list("name", flat=True))


def _look_up(context, name, table, key):
    case, calls = _case(context)
    kind, faulty, *more = case.fault or ("", "")
    if faulty in SPARES:  # the fault is in whichever of the two the plan tries first
        pair = {faulty, SPARES[faulty]}
        faulty = next((each for each in calls if each in pair), faulty)
        more = list(pair - {faulty}) if kind == "retired" else more
    if name == faulty:
        if kind == "busy" and calls.count(name) == 1:
            raise ToolError("The service is busy.", transient=True)
        if kind == "retired":
            raise ToolError(f"{name} has been retired. Use {more[0]}.")
        if kind == "locked" and more[0] not in calls:
            raise ToolError(f"The directory is closed. Call {more[0]} first.")
        if kind == "renamed" and key.lower() == more[0].lower():
            raise ToolError(f"'{key}' was not found. Did you mean '{more[1]}'?")
        if kind == "renamed" and key.lower() == more[1].lower():
            key = more[0]
    if key.lower() not in table:
        raise ToolError(f"'{key}' was not found.")
    return table[key.lower()]


@tool(idempotent=True)
def get_order(number: str, context: ToolContext):
    """Look up an order. Returns customer, total and tracking."""
    return _look_up(context, "get_order", ORDERS, number)


@tool(idempotent=True)
def track_parcel(tracking: str, context: ToolContext):
    """Find a parcel by its order's tracking code. Returns location."""
    return {"location": _look_up(context, "track_parcel", PARCELS, tracking)}


@tool(idempotent=True)
def get_price(product: str, context: ToolContext):
    """The price of a product. Returns price."""
    return {"price": _look_up(context, "get_price", PRICES, product)}


@tool(idempotent=True)
def supplier_price(product: str, context: ToolContext):
    """A spare source of prices. Returns price."""
    return {"price": _look_up(context, "supplier_price", PRICES, product)}


@tool(idempotent=True)
def get_person(name: str, context: ToolContext):
    """Look up a person in the directory. Returns city and phone."""
    return _look_up(context, "get_person", PEOPLE, name)


@tool(idempotent=True)
def open_directory():
    """Open the directory if it is closed."""
    return {"open": True}


@tool(idempotent=True)
def city_weather(city: str, context: ToolContext):
    """The weather in a city. Returns temperature."""
    return {"temperature": _look_up(context, "city_weather", WEATHER, city)}


@tool(idempotent=True)
def weather_station(city: str, context: ToolContext):
    """A spare source of weather. Returns temperature."""
    return {"temperature": _look_up(context, "weather_station", WEATHER, city)}
