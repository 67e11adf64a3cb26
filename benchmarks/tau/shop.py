"""The retail domain's back end, written from its tools' descriptions. Like the original, it trusts its caller."""

import copy
from typing import Any

from core.expressions import evaluate

Record = dict[str, Any]


def need(condition: Any, message: str) -> None:
    if not condition:
        raise ValueError(message)


class Shop:
    def __init__(self, records: Record) -> None:
        self.records = copy.deepcopy(records)
        self.users = self.records["users"]
        self.orders = self.records["orders"]
        self.products = self.records["products"]

    def call(self, name: str, arguments: Record) -> Any:
        return getattr(self, name)(**arguments)

    def find_user_id_by_email(self, email: str) -> str:
        found = [id for id, user in self.users.items() if user["email"].lower() == email.lower()]
        need(found, "No such user.")
        return found[0]

    def find_user_id_by_name_zip(self, first_name: str, last_name: str, zip: str) -> str:
        wanted = f"{first_name} {last_name} {zip}".lower()
        for id, user in self.users.items():
            if f"{' '.join(user['name'].values())} {user['address']['zip']}".lower() == wanted:
                return id
        raise ValueError("No such user.")

    def get_user_details(self, user_id: str) -> Record:
        need(user_id in self.users, "No such user.")
        return self.users[user_id]

    def get_order_details(self, order_id: str) -> Record:
        need(order_id in self.orders, "No such order.")
        return self.orders[order_id]

    def get_product_details(self, product_id: str) -> Record:
        need(product_id in self.products, "No such product.")
        return self.products[product_id]

    def list_all_product_types(self) -> Record:
        return {product["name"]: id for id, product in self.products.items()}

    def calculate(self, expression: str) -> float:
        return round(evaluate(expression, {}), 2)

    def transfer_to_human_agents(self, summary: str) -> str:
        return "Transferred."

    def modify_user_address(self, user_id: str, **address: str) -> Record:
        user = self.get_user_details(user_id)
        user["address"] = address
        return user

    def modify_pending_order_address(self, order_id: str, **address: str) -> Record:
        order = self.get_order_details(order_id)
        need("pending" in order["status"], "The order is not pending.")
        order["address"] = address
        return order

    def cancel_pending_order(self, order_id: str, reason: str) -> Record:
        order = self._order(order_id, "pending")
        for payment in list(order["payment_history"]):
            self._charge(order, payment["payment_method_id"], -payment["amount"])
        order |= {"status": "cancelled", "cancel_reason": reason}
        return order

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> Record:
        order = self.get_order_details(order_id)
        need("pending" in order["status"] and len(order["payment_history"]) == 1, "It cannot be paid anew.")
        (paid,) = order["payment_history"]
        need(paid["payment_method_id"] != payment_method_id, "It is already paid that way.")
        self._afford(order, payment_method_id, paid["amount"])
        self._charge(order, payment_method_id, paid["amount"])
        self._charge(order, paid["payment_method_id"], -paid["amount"])
        return order

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        order = self._order(order_id, "pending")
        swaps, difference = self._swaps(order, item_ids, new_item_ids, payment_method_id)
        self._charge(order, payment_method_id, difference)
        for line, variant in swaps:
            line |= {key: variant[key] for key in ("item_id", "price", "options")}
        order["status"] = "pending (item modified)"
        return order

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        order = self._order(order_id, "delivered")
        _, difference = self._swaps(order, item_ids, new_item_ids, payment_method_id)
        order |= {"status": "exchange requested", "exchange_items": sorted(item_ids)}
        order |= {"exchange_new_items": sorted(new_item_ids), "exchange_payment_method_id": payment_method_id}
        order["exchange_price_difference"] = difference
        return order

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> Record:
        order = self._order(order_id, "delivered")
        is_original = payment_method_id == order["payment_history"][0]["payment_method_id"]
        is_gift_card = self._method(order, payment_method_id)["source"] == "gift_card"
        need(is_original or is_gift_card, "A refund goes to the original payment method or to a gift card.")
        self._lines(order, item_ids)
        order |= {"status": "return requested", "return_items": sorted(item_ids)}
        order["return_payment_method_id"] = payment_method_id
        return order

    def _order(self, order_id: str, status: str) -> Record:
        order = self.get_order_details(order_id)
        need(order["status"] == status, f"The order is not {status}.")
        return order

    def _method(self, order: Record, id: str) -> Record:
        methods = self.users[order["user_id"]]["payment_methods"]
        need(id in methods, "No such payment method.")
        return methods[id]

    def _afford(self, order: Record, method_id: str, amount: float) -> None:
        need(
            self._method(order, method_id).get("balance", amount) >= amount,
            "The gift card's balance is too low.",
        )

    def _charge(self, order: Record, method_id: str, amount: float) -> None:
        method = self._method(order, method_id)
        if "balance" in method:
            method["balance"] = round(method["balance"] - amount, 2)
        kind = "payment" if amount > 0 else "refund"
        order["payment_history"].append(
            {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method_id}
        )

    def _lines(self, order: Record, item_ids: list[str]) -> list[Record]:
        left = list(order["items"])
        lines = []
        for id in item_ids:
            ids = [line["item_id"] for line in left]
            need(id in ids, f"{id} is not in the order, or not that often.")
            lines.append(left.pop(ids.index(id)))
        return lines

    def _swaps(
        self, order: Record, item_ids: list[str], new_ids: list[str], method_id: str
    ) -> tuple[list[tuple[Record, Record]], float]:
        need(len(item_ids) == len(new_ids), "The two lists differ in length.")
        swaps = []
        for line, new_id in zip(self._lines(order, item_ids), new_ids, strict=True):
            variant = self.products[line["product_id"]]["variants"].get(new_id)
            need(variant and variant["available"], f"{new_id} is not an available variant.")
            swaps.append((line, variant))
        difference = round(sum(variant["price"] - line["price"] for line, variant in swaps), 2)
        self._afford(order, method_id, difference)
        return swaps, difference


def after_the_right_calls(records: Record, task: Record) -> Record:
    shop = Shop(records)
    for call in task["calls"]:
        try:
            shop.call(call["name"], call["arguments"])
        except ValueError:  # some right calls are ones that the shop refuses
            continue
    return shop.records
