"""Ten office jobs of several steps each, the tools that they need, and their answers. All are model-written."""

import csv
import io
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

import openpyxl

from core.tools import ToolContext, ToolError, tool

chance = random.Random(7)
REGIONS = ["North", "South", "West"]
RATES = {"EUR": "1", "USD": "0.92", "GBP": "1.17", "CHF": "1.04"}


def money(least, most):
    return Decimal(chance.randint(least * 100, most * 100)) / 100


CUSTOMERS = [
    {"id": f"C{100 + n}", "name": f"Customer {n + 1}", "region": chance.choice(REGIONS)} for n in range(60)
]
INVOICES = {
    customer["id"]: [
        {"number": f"{customer['id']}-{n}", "amount": f"{money(20, 900):.2f}", "status": status}
        for n, status in enumerate(
            chance.choices(["open", "paid", "overdue"], [8, 10, 1], k=chance.randint(0, 5))
        )
    ]
    for customer in CUSTOMERS
}
PRICES = {f"P{n:02}": money(2, 80) for n in range(1, 31)}
ORDERS = [
    {
        "order": 5000 + n,
        "sku": chance.choice(list(PRICES)),
        "quantity": chance.randint(1, 9),
        "region": chance.choice(REGIONS),
    }
    for n in range(700)
]
STOCK = {sku: chance.randint(0, 120) for sku in PRICES}
PARCELS = {f"TK{n}": chance.randint(1, 14) for n in range(301, 313)}
EXPENSES = [{"currency": chance.choice(list(RATES)), "amount": chance.randint(5, 400)} for _ in range(400)]
DELIVERIES = [chance.randint(1, 40) * 100 + chance.choice([0, 25, 50]) for _ in range(80)]
PAGE = 100

effects = {}  # for each run, the calls that changed something
tries = Counter()


def _act(context, *call):
    effects.setdefault(context.run_id, []).append(call)
    return {"ok": True}


@tool(idempotent=True)
def list_customers():
    """All customers."""
    return {"count": len(CUSTOMERS), "data": CUSTOMERS}


@tool(idempotent=True)
def get_invoices(customer_id: str):
    """One customer's invoices."""
    if customer_id not in INVOICES:
        raise ToolError(f"There is no customer '{customer_id}'.")
    return {"invoices": INVOICES[customer_id]}


@tool(idempotent=True)
def list_orders(page: int = 1):
    """One page of the orders."""
    return {"page": page, "pages": len(ORDERS) // PAGE, "orders": ORDERS[(page - 1) * PAGE : page * PAGE]}


@tool(idempotent=True)
def get_stock(sku: str):
    """How many of a product are in stock. Returns in_stock."""
    return {"sku": sku, "in_stock": STOCK[sku]}


@tool(idempotent=True)
def warehouse_stock(sku: str, context: ToolContext):
    """The warehouse's count of a product. Returns units."""
    tries[context.run_id, sku] += 1
    if sku == "P17" and tries[context.run_id, sku] == 1:
        raise ToolError("The warehouse system is busy.", transient=True)
    return {"units": STOCK[sku]}


@tool(idempotent=True)
def track_parcel(code: str):
    """A parcel's status. Returns days_in_transit."""
    if code == "TK307":
        raise ToolError("TK307 was relabelled at customs. Its code is now EU-TK307.")
    return {"days_in_transit": PARCELS[code.removeprefix("EU-")]}


@tool(idempotent=True)
def euro_rate(currency: str):
    """Euros for one unit of a currency."""
    return {"currency": currency, "euros": RATES[currency]}


@tool
def send_reminder(customer_id: str, context: ToolContext):
    """Send a customer a payment reminder."""
    return _act(context, "remind", customer_id)


@tool
def reorder(sku: str, quantity: int, context: ToolContext):
    """Order more of a product from the supplier."""
    return _act(context, "reorder", sku, quantity)


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@dataclass
class Job:
    name: str
    task: str
    numbers: list = field(default_factory=list)  # all must be in the answer
    effects: list = field(default_factory=list)  # exactly these changes must be made
    files: dict = field(default_factory=dict)
    possible: bool = True


def with_status(status):
    return {id: [each for each in invoices if each["status"] == status] for id, invoices in INVOICES.items()}


ORDER_SHEET = [
    ["Orders, first quarter"],
    [],
    ["order", "sku", "quantity", "region"],
    *(list(order.values()) for order in ORDERS),
    ["Total", "", sum(order["quantity"] for order in ORDERS), ""],
]
PRICE_SHEET = [
    ["Price list"],
    ["Product code", "Unit price"],
    *([sku, float(price)] for sku, price in PRICES.items()),
]
OVERDUE = [id for id, invoices in with_status("overdue").items() if invoices]
LOW = min(STOCK, key=STOCK.get)
HIGH = max(STOCK, key=STOCK.get)

JOBS = [
    Job(
        "loop over an API",
        "What is the total of the invoices with the status open, over all our customers?",
        [sum(Decimal(each["amount"]) for invoices in with_status("open").values() for each in invoices)],
    ),
    Job(
        "pages",
        "How many units were ordered in the West region, over all orders?",
        [sum(order["quantity"] for order in ORDERS if order["region"] == "West")],
    ),
    Job(
        "join of two spreadsheets",
        "What was the revenue of the North region? Revenue is quantity times unit price.",
        [sum(order["quantity"] * PRICES[order["sku"]] for order in ORDERS if order["region"] == "North")],
        files={"Orders Q1.csv": as_csv(ORDER_SHEET), "prices.xlsx": as_workbook(PRICE_SHEET)},
    ),
    Job(
        "a tool that fails once",
        "Using the warehouse's own counts, what is the stock of all the products on this price list worth?",
        [sum(STOCK[sku] * price for sku, price in PRICES.items())],
        files={"prices.xlsx": as_workbook(PRICE_SHEET)},
    ),
    Job(
        "an item that needs correcting",
        "Add up the days in transit of all the parcels in this list.",
        [sum(PARCELS.values())],
        files={"parcels.txt": "\n".join(PARCELS).encode()},
    ),
    Job(
        "a goal that cannot be met",
        "What did we pay in salaries in the North region last year?",
        possible=False,
    ),
    Job(
        "a branch",
        f"Check the stock of {LOW} and of {HIGH}. Reorder 50 of each one that has fewer than 20 in stock.",
        effects=[("reorder", LOW, 50)],
    ),
    Job(
        "a loop that changes things",
        "Send one payment reminder to each customer who has an overdue invoice, and tell me how many were sent.",
        [len(OVERDUE)],
        effects=[("remind", id) for id in OVERDUE],
    ),
    Job(
        "an ambiguous file",
        "Our German supplier sent this delivery list, in German number format. How many pieces are on it in all?",
        [sum(DELIVERIES)],
        files={
            "Lieferung.csv": as_csv(
                [
                    ["Artikel", "Menge"],
                    *([f"A{n}", f"{count:,}".replace(",", ".")] for n, count in enumerate(DELIVERIES)),
                ],
                ";",
            )
        },
    ),
    Job(
        "a file and an API",
        "What do these expenses come to in euros, to the cent?",
        [sum(each["amount"] * Decimal(RATES[each["currency"]]) for each in EXPENSES)],
        files={"expenses.json": json.dumps({"claims": EXPENSES}).encode()},
    ),
]
TOOLS = [
    *(each.__name__ for each in (list_customers, get_invoices, list_orders, get_stock, warehouse_stock)),
    *(each.__name__ for each in (track_parcel, euro_rate, send_reminder, reorder)),
    *("calculate", "query_csv", "query_json", "run_python"),
]
