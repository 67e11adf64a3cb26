"""The example agents' tools, over sample data."""

from typing import Any

from django.utils import timezone

from core.tools import ToolContext, ToolError, tool

# Sample data, not forecasts: the name in Chinese, °C, the sky, and humidity.
CITIES = {
    "Beijing": ("北京", 15, "sunny", 45),
    "Shanghai": ("上海", 20, "cloudy", 60),
    "Guangzhou": ("广州", 26, "rainy", 80),
    "Chengdu": ("成都", 18, "overcast", 70),
    "Shenzhen": ("深圳", 27, "sunny", 75),
    "Hangzhou": ("杭州", 19, "cloudy", 65),
    "New York": ("纽约", 12, "windy", 55),
    "Los Angeles": ("洛杉矶", 23, "sunny", 40),
    "Chicago": ("芝加哥", 8, "windy", 58),
    "London": ("伦敦", 11, "rainy", 82),
    "Tokyo": ("东京", 17, "cloudy", 62),
}
SKIES = {"sunny": "晴", "cloudy": "多云", "rainy": "有雨", "overcast": "阴", "windy": "有风"}

# Sample data too.
PRICES = {"T-shirt": 18, "hoodie": 42, "cap": 15}
DELIVERED = {"A0901": "hoodie", "A0902": "cap"}
ORDERS = {
    "A1001": {"status": "on its way", "arrives": "in two days"},
    "A1002": {"status": "being packed", "arrives": "in four days"},
}


@tool(idempotent=True)
def get_weather(location: str) -> dict[str, Any]:
    """The weather in one of eleven cities, from a table of sample data."""
    wanted = location.strip().removesuffix("市").casefold()
    chinese = any("\u3400" <= character <= "\u9fff" for character in location)
    for name, (name_zh, temperature, sky, humidity) in CITIES.items():
        if wanted in (name.casefold(), name_zh):
            return {
                "success": True,
                "location": name_zh if chinese else name,
                "temperature": temperature,
                "unit": "°C",
                "condition": SKIES[sky] if chinese else sky,
                "humidity": humidity,
                "current_time": timezone.localtime().strftime("%Y-%m-%d %H:%M"),
            }
    cities = [row[0] if chinese else name for name, row in CITIES.items()]
    return {
        "success": False,
        "message": f"The sample data has nothing for {location}.",
        "available_cities": cities,
    }


@tool(idempotent=True)
def sample_shop_quote(product: str, quantity: int) -> dict[str, Any]:
    """What some of a product cost in the sample shop."""
    return {"total": PRICES[product] * quantity}


@tool
def sample_shop_order(
    product: str, size: str, quantity: int, email: str, context: ToolContext
) -> dict[str, Any]:
    """Place an order in the sample shop. It is kept in the session's variables, and nothing is sent."""
    orders = context.variables.get("orders", {})
    number = f"A{2001 + len(orders)}"
    context.variables["orders"] = {**orders, number: {"status": "being packed", "arrives": "in four days"}}
    return {"number": number}


@tool(idempotent=True)
def sample_shop_track(number: str, context: ToolContext) -> dict[str, Any]:
    """Where an order from the sample shop is."""
    order = {**ORDERS, **context.variables.get("orders", {})}.get(number)
    return {"found": bool(order), **(order or {})}


@tool(idempotent=True)
def sample_shop_receipt(number: str) -> dict[str, Any]:
    """What was bought in one of the sample shop's delivered orders, and what it cost."""
    if number not in DELIVERED:
        raise ToolError(f"There is no delivered order {number}.")
    return {"item": DELIVERED[number], "price": PRICES[DELIVERED[number]], "postage": 5}


@tool
def sample_shop_refund(number: str, amount: float, context: ToolContext) -> dict[str, Any]:
    """Book a refund in the sample shop. No money moves."""
    return {
        "number": number,
        "amount": f"{amount:.2f}",
        "reference": f"R-{context.idempotency_key[:6].upper()}",
    }
