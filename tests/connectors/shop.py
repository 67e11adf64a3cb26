"""An agent with buttons, numbers as choices, a tick list, a confirmation and a tool that changes things."""

SHOP = """
format: 1
tools:
  - name: order
    parameters: {type: object, properties: {item: {type: string}, size: {type: integer}, extras: {type: array}}}
    http: {method: POST, url: "SERVICE/order"}
agents:
  - slug: shop
    greeting: {en: Welcome to the shop!, de: Willkommen im Laden!}
    journeys:
      - slug: buy
        title: Buy something
        examples: [buy something]
        fields:
          item: {choices: [Mug, Salt & <pepper>, Tea]}
          size: {type: integer, choices: [4, 2, 6]}
          extras: {choices: [Card, Ribbon, Box], many: true}
        states:
          start: {next: item}
          item: {ask: item, reply: "What would you like?", next: size}
          size: {ask: size, reply: "How many in a pack?", next: extras}
          extras: {ask: extras, reply: "Any extras?", next: confirm}
          confirm:
            reply: "Order {{ size }} of {{ item }} with {{ extras | join(' and ') }}?"
            next: [{to: order, when: they agree, label: "Yes"}, {to: end, when: they decline, label: "No"}]
          order: {tool: order, next: done}
          done: {reply: Ordered.}
      - slug: donate
        title: Donate
        examples: [donate]
        fields: {amount: {type: integer}}
        states:
          start: {next: amount}
          amount:
            ask: amount
            reply: How much?
            next: [{to: end, when: they would rather not, label: Not now}, {to: confirm}]
          confirm:
            reply: Give {{ amount }}?
            next: [{to: give, when: they agree, label: "Yes"}, {to: end, when: they decline, label: "No"}]
          give: {tool: order, args: {size: "{{ amount }}"}, next: done}
          done: {reply: Thank you.}
      - slug: address
        examples: [change my email]
        fields: {email: {type: email}}
        states:
          start: {next: ask}
          ask: {ask: email, reply: "To what?", next: done}
          done: {reply: "It is {{ email }}."}
"""


def install(site, service):
    service.on("/order", {"ok": True})
    site.load(SHOP.replace("SERVICE", service.url))
