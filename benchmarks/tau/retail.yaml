# The retail domain of τ²-bench. The benchmark adds the policy as `instructions`, and each tool's
# `description` and `parameters`, from the data file.
format: 1
agents:
  - slug: retail
    name: the shop's assistant
    handoff: false  # the domain has a tool of its own for that
    max_steps: 20
    variables:
      - {name: user_id, once: true}
    tools:
      - find_user_id_by_email
      - find_user_id_by_name_zip
      - get_user_details
      - get_order_details
      - get_product_details
      - list_all_product_types
      - calculate
      - cancel_pending_order
      - modify_pending_order_address
      - modify_pending_order_payment
      - modify_pending_order_items
      - return_delivered_order_items
      - exchange_delivered_order_items
      - modify_user_address
      - transfer_to_human_agents

tools:
  # Who the customer is. The first success settles it for the whole conversation.
  - name: find_user_id_by_email
    http: {method: POST, url: "http://tau.example/find_user_id_by_email"}
    idempotent: true
    requires: &found
      - {if: "'_' in result and ' ' not in result", otherwise: No customer has these details.}
    sets: {user_id: "{{ result }}"}

  - name: find_user_id_by_name_zip
    http: {method: POST, url: "http://tau.example/find_user_id_by_name_zip"}
    idempotent: true
    requires: *found
    sets: {user_id: "{{ result }}"}

  # Reading
  - name: get_user_details
    http: {method: POST, url: "http://tau.example/get_user_details"}
    idempotent: true
    bind: {user_id: "{{ variables.user_id }}"}

  - name: get_order_details
    http: {method: POST, url: "http://tau.example/get_order_details"}
    idempotent: true
    requires:
      - {if: "get(variables, 'user_id', false)", otherwise: Identify the customer first.}
      - {if: "result.user_id == variables.user_id", otherwise: This customer has no such order.}

  - name: get_product_details
    http: {method: POST, url: "http://tau.example/get_product_details"}
    idempotent: true

  - name: list_all_product_types
    http: {method: POST, url: "http://tau.example/list_all_product_types"}
    idempotent: true

  - name: calculate
    http: {method: POST, url: "http://tau.example/calculate"}
    idempotent: true

  # Changing an order. Looking it up passes its own gate, so it must be the customer's.
  - name: cancel_pending_order
    http: {method: POST, url: "http://tau.example/cancel_pending_order"}
    lookups:
      order: &order {tool: get_order_details, args: {order_id: "{{ args.order_id }}"}}
    requires:
      - &untouched {if: "order.status == 'pending'", otherwise: "It is {{ order.status }}, and must be pending."}
    confirm: >-
      Cancel the whole of order {{ args.order_id }} ({{ order.items | join(', ', 'name') }}),
      as "{{ args.reason }}", and refund it to the way you paid?

  - name: modify_pending_order_address
    http: {method: POST, url: "http://tau.example/modify_pending_order_address"}
    lookups:
      order: *order
    requires:
      - &pending {if: "'pending' in order.status", otherwise: "It is {{ order.status }}, and must be pending."}
    confirm: >-
      Send order {{ args.order_id }} to {{ args.address1 }} {{ args.address2 }}, {{ args.city }},
      {{ args.state }} {{ args.zip }}, {{ args.country }}?

  - name: modify_pending_order_payment
    http: {method: POST, url: "http://tau.example/modify_pending_order_payment"}
    lookups:
      order: *order
      user: &user {tool: get_user_details}
    requires:
      - *pending
      - &own_payment
        if: args.payment_method_id in user.payment_methods
        otherwise: That payment method is not in the customer's profile.
      - if: args.payment_method_id != order.payment_history[0].payment_method_id
        otherwise: The order is already paid that way.
    confirm: Pay for order {{ args.order_id }} with {{ args.payment_method_id }}, and refund the earlier payment?

  - name: modify_pending_order_items
    http: {method: POST, url: "http://tau.example/modify_pending_order_items"}
    lookups: &swap_lookups
      order: *order
      user: *user
      products:  # of the items that go, in their order
        for_each: "[[line for line in order.items if line.item_id == id][0] for id in args.item_ids]"
        tool: get_product_details
        args: {product_id: "{{ item.product_id }}"}
    requires:
      - *untouched
      - *own_payment
      - &one_for_one
        if: len(args.new_item_ids) == len(args.item_ids) > 0
        otherwise: Give one new item for each item that goes.
      - &in_stock
        if: all(any(id in p.variants and p.variants[id].available for p in products) for id in args.new_item_ids)
        otherwise: Each new item must be an available variant of the same product.
    confirm: &swap |-
      In order {{ args.order_id }}, replace:
      {%- for id in args.new_item_ids %}
      {%- set product = products[loop.index0] %}
      {%- set old = order.items | selectattr('item_id', 'eq', args.item_ids[loop.index0]) | first %}
      * {{ product.name }} ({{ values(old.options) }}; ${{ "%.2f" | format(old.price) }})
      {{- ' ' }}with {{ values(product.variants[id].options) }} (${{ "%.2f" | format(product.variants[id].price) }})
      {%- endfor %}

      Any difference goes through {{ args.payment_method_id }}.
      This can be done only once for an order. Is that everything, and shall I go ahead?

  - name: exchange_delivered_order_items
    http: {method: POST, url: "http://tau.example/exchange_delivered_order_items"}
    lookups: *swap_lookups
    requires:
      - &delivered {if: "order.status == 'delivered'", otherwise: "It is {{ order.status }}, and must be delivered."}
      - *own_payment
      - *one_for_one
      - *in_stock
    confirm: *swap

  - name: return_delivered_order_items
    http: {method: POST, url: "http://tau.example/return_delivered_order_items"}
    lookups:
      order: *order
      user: *user
    requires:
      - *delivered
      - *own_payment
      - if: all(id in [line.item_id for line in order.items] for id in args.item_ids)
        otherwise: Not all of those items are in the order.
      - if: >-
          args.payment_method_id == order.payment_history[0].payment_method_id
          or user.payment_methods[args.payment_method_id].source == 'gift_card'
        otherwise: A refund goes to the way the order was paid, or to a gift card.
    confirm: |-
      From order {{ args.order_id }}, return:
      {%- for id in args.item_ids %}
      {%- set line = order.items | selectattr('item_id', 'eq', id) | first %}
      * {{ line.name }} ({{ values(line.options) }}; ${{ "%.2f" | format(line.price) }})
      {%- endfor %}

      The refund goes to {{ args.payment_method_id }}. Is that everything, and shall I go ahead?

  # The rest
  - name: modify_user_address
    http: {method: POST, url: "http://tau.example/modify_user_address"}
    bind: {user_id: "{{ variables.user_id }}"}
    confirm: >-
      Make {{ args.address1 }} {{ args.address2 }}, {{ args.city }}, {{ args.state }} {{ args.zip }},
      {{ args.country }} your default address?

  - name: transfer_to_human_agents
    http: {method: POST, url: "http://tau.example/transfer_to_human_agents"}
    confirm: false
