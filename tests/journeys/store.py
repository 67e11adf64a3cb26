"""A small shop behind HTTP, and an agent that serves it with tools and rules."""

ORDERS = {
    "A1": {"id": "A1", "user_id": "ada", "status": "pending", "total": 30, "parcels": [{"code": "P1"}]},
    "A2": {"id": "A2", "user_id": "ada", "status": "delivered", "total": 12, "parcels": []},
    "A3": {"id": "A3", "user_id": "ada", "status": "pending", "total": 250, "parcels": []},
    "B1": {"id": "B1", "user_id": "bob", "status": "pending", "total": 99, "parcels": []},
}
TOOLS = """
format: 1
tools:
  - name: find_customer
    parameters: {type: object, properties: {email: {type: string}}, required: [email]}
    http: {url: "URL/customers"}
    sets: {user_id: "{{ result.id }}"}
  - name: get_order
    parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
    http: {url: "URL/orders/{order_id}"}
    requires:
      - {if: "result.user_id == variables.user_id", otherwise: That order is not this customer's.}
  - name: track
    parameters: {type: object, properties: {code: {type: string}}}
    http: {url: "URL/track"}
  - name: cancel_order
    parameters:
      type: object
      properties: {order_id: {type: string}, user_id: {type: string}}
      required: [order_id, user_id]
      additionalProperties: false
    http: {method: POST, url: "URL/cancel"}
    bind: {user_id: "{{ variables.user_id }}"}
    lookups:
      order: {tool: get_order, args: {order_id: "{{ args.order_id }}"}}
      parcels: {for_each: order.parcels, tool: track, args: {code: "{{ item.code }}"}}
    requires:
      - {if: "order.status == 'pending'", otherwise: Only a pending order can be cancelled.}
      - {if: "not any(parcel.left for parcel in parcels)", otherwise: A parcel has left.}
    confirm: "Cancel {{ args.order_id }} and refund ${{ order.total }}?"
    approval: order.total > 200
  - name: note
    description: Leave a note
    parameters: {type: object, properties: {text: {type: string}}}
    http: {method: POST, url: "URL/note"}
"""
AGENT = {
    "slug": "store",
    "instructions": "Never promise a date.",
    "tools": ["find_customer", "get_order", "cancel_order", "note"],
    "variables": [{"name": "user_id", "once": True}],
}


def open_store(site, service):
    """Returns the orders, which a test may change."""
    orders = {id: dict(order) for id, order in ORDERS.items()}
    service.on("/customers", lambda request: {"id": request.query["email"].partition("@")[0]})
    service.on("/orders/", lambda request: orders[request.path.rpartition("/")[2]])
    service.on("/track", {"left": False})
    service.on("/cancel", {"cancelled": True})
    service.on("/note", {})
    site.load(TOOLS.replace("URL", service.url))
    return orders


def cancelled(service):
    return [request.body for request in service.calls("/cancel")]
