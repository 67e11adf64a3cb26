"""A small agent with a tool that reads and a tool that changes things."""

import yaml

MARKUP = '<img src=x onerror="throw new Error(`ran`)"><script>throw Error()</script>'
BANK = """
format: 1
tools:
  - {name: balance, http: {method: GET, url: "SERVICE/balance"}}
  - name: pay
    parameters: {type: object, properties: {amount: {type: integer}}}
    http: {method: POST, url: "SERVICE/pay"}
agents:
  - slug: bank
    name: Penny
    journeys:
      - slug: payment
        title: Pay a bill
        examples: [pay my bill]
        fields: {amount: {type: integer}}
        states:
          start: {next: look}
          look: {tool: balance, args: {}, next: ask}
          ask: {ask: amount, reply: "You owe {{ result.owed }}. How much?", next: confirm}
          confirm:
            reply: Pay {{ amount }}?
            next: [{to: pay, when: they agree, label: "Yes"}, {to: end, when: they decline, label: "No"}]
          pay: {tool: pay, args: {amount: "{{ amount }}"}, next: paid}
          paid: {reply: "Paid, receipt {{ result.receipt }}."}
"""


def install(site, service, settings):
    """Load the bank, and return its bundle."""
    settings.REPERTORY_TOOL_HOSTS = ["127.0.0.1"]
    service.on("/balance", {"owed": 90})
    service.on("/pay", {"receipt": "R1"})
    bundle = yaml.safe_load(BANK.replace("SERVICE", service.url))
    site.load(bundle)
    return bundle


def states(bundle):
    return bundle["agents"][0]["journeys"][0]["states"]


def talk(site, *messages, agent="bank", **opening):
    """Hold a conversation, and return its id. A message in a list is a button to press."""
    session = site.post("sessions", agent=agent, **opening)["id"]
    for message in messages:
        body = {"choice": message[0]} if isinstance(message, list) else {"text": message}
        site.post(f"sessions/{session}/messages", **body)
    return session
