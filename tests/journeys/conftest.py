import pytest

from tests.support.chats import Chat

BISTRO = """
format: 1
tools:
  - name: book
    parameters: {type: object, properties: {guests: {type: integer}, day: {type: string}, name: {type: string}}}
    http: {method: POST, url: "URL/book"}
  - name: find_order
    parameters: {type: object, properties: {number: {type: string, description: the order number}}, required: [number]}
    http: {url: "URL/orders/{number}"}
agents:
  - slug: bistro
    name: Bistro
    description: Takes bookings and tracks deliveries
    journeys:
      - slug: book
        title: Book a table
        when: [the customer wants to book a table]
        examples: ["I'd like to reserve a table", "Can I book for dinner?"]
        fields:
          guests: {type: integer, description: how many people, min: 1, max: 12}
          area: {choices: {inside: [indoors], terrace: [outside, outdoors]}}
          day: {type: date}
          name: {description: the name on the booking}
        states:
          start: {next: [{to: ask_guests}]}
          ask_guests: {ask: guests, reply: "How many?", next: [{to: ask_area}]}
          ask_area: {ask: area, reply: "Inside or terrace?", next: [{to: ask_day}]}
          ask_day: {ask: day, reply: "Which day?", next: [{to: ask_name}]}
          ask_name: {ask: name, reply: "What name?", next: [{to: confirm}]}
          confirm:
            reply: "{{ guests }} {{ area }} on {{ day }} for {{ name }}. Shall I book it?"
            next: [{to: place, when: they confirm}, {to: dropped, when: they decline}]
          place:
            tool: book
            args: {guests: "{{ guests }}", day: "{{ day }}", name: "{{ name }}"}
            next: [{to: booked}]
          booked:
            reply: "Booked: {{ result.code }}. Anything else?"
            next: [{to: end, when: they are finished}]
          dropped: {reply: Nothing was booked.}
      - slug: track
        title: Track a delivery
        when: [the customer asks where a delivery is]
        examples: ["Where is my order?", "Track my delivery"]
        fields:
          number: {pattern: '^[A-Z]\\d{3}$'}
        states:
          start: {ask: number, reply: "Which order?", next: [{to: find}]}
          find: {tool: find_order, args: {number: "{{ number }}"}, next: [{to: found}]}
          found: {reply: "It is {{ result.state }}."}
    guidelines:
      - condition: the customer asks about parking
        examples: ["Is there parking?"]
        action: Say that parking is free
        reply: Parking is free.
    glossary:
      - {name: corkage, synonyms: [bottle fee], description: Ten euros for a bottle that you bring.}
    capabilities:
      - {title: Vegan menu, description: We have six vegan dishes., examples: ["Do you have vegan food?"]}
"""


@pytest.fixture
def bistro(site, service):
    service.on("/book", {"code": "B7"})
    service.on("/orders/", {"state": "on its way"})
    site.load(BISTRO.replace("URL", service.url))
    return lambda **session: Chat(site, "bistro", **session)


@pytest.fixture
def at_confirm(bistro):
    return lambda: bistro().say("Book a table for two outside on 2031-05-06", "Ada")


@pytest.fixture
def agent(site):
    """An agent with one journey, which the message "start the demo" begins."""

    def make(states, fields=None, tools=(), others=(), session=None, **more):
        journey = {"slug": "demo", "examples": ["start the demo"], "fields": fields or {}, "states": states}
        site.load(
            {"tools": list(tools), "agents": [{"slug": "demo", "journeys": [journey, *others], **more}]}
        )
        return Chat(site, "demo", **(session or {}))

    return make
