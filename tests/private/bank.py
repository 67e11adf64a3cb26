"""An agent that takes a card and a PIN, and a search of everything that an installation keeps or sends."""

import re

CARD = "4242 4242 4242 4242"
OTHER_CARD = "5555-5555-5555-4444"
PIN = "907153"
# In any grouping. A PIN has few enough digits to turn up inside a time or an id.
SPELLINGS = re.compile(r"(4242\W{0,3}){3}|(5555\W{0,3}){3}|(?<![\w.])907153(?!\w)")

BANK = """
format: 1
tools:
  - name: debit
    parameters:
      type: object
      properties:
        card: {type: string, pattern: '^\\d{16}$'}
        pin: {type: integer}
        amount: {type: integer}
        note: {type: string}
      required: [card]
    reveal: [card, pin]
    requires: [{if: "args.card[0] in '45'", otherwise: "We do not take {{ args.card }}."}]
    approval: get(args, 'amount', 0) > 100
    http: {method: POST, url: "URL/debit"}
agents:
  - slug: bank
    mask: [card, email]
    widget: {origins: ["*"]}
    journeys:
      - slug: pay
        examples: [pay my bill]
        fields:
          amount: {type: integer}
          card: {sensitive: true, pattern: '\\d{16}'}
          pin: {sensitive: true, pattern: '\\d{6}'}
        states:
          start: {ask: amount, reply: "How much?", next: card}
          card: {ask: card, reply: "Which card?", next: pin}
          pin: {ask: pin, reply: "Your PIN?", next: [{to: weak, if: "pin == '123456'"}, confirm]}
          weak: {reply: That PIN is too easy.}
          confirm:
            reply: "Pay {{ amount }} with {{ card }}?"
            next: [{to: debit, when: they confirm}, {to: end, when: they decline}]
          debit:
            tool: debit
            args: {card: "{{ card }}", pin: "{{ pin }}", amount: "{{ amount }}", note: "for {{ card }}"}
            next: [{to: failed, if: error}, paid]
          failed: {reply: "It failed: {{ error }}"}
          paid: {reply: "Paid with {{ result.card }}."}
"""
TO_THE_CONFIRMATION = ["pay my bill", "20", CARD, PIN]
SENT = {"card": CARD.replace(" ", ""), "pin": int(PIN), "amount": 20, "note": "for ••••4242"}


def open_bank(site, service):
    service.on("/debit", lambda request: request.body)  # it echoes all that it is sent
    site.load(BANK.replace("URL", service.url))


def debits(service):
    return [request.body for request in service.calls("/debit")]


def leaks(places):
    """The names of the texts that hold a card or the PIN."""
    return {name for name, text in places.items() if SPELLINGS.search(text)}
