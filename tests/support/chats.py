"""A conversation over the REST API."""

from tests.support.sites import ok


def understands(request):
    """Whether a request to the scripted provider asks what a message means, rather than for a reply."""
    return "into commands" in request.prompt


class Chat:
    """`chat.say("Hello")` returns the chat, so that its last turn can be looked at."""

    def __init__(self, site, agent, wait=60, **session):
        self.site, self.wait, self.turns = site, wait, []
        self.id = site.post("sessions", agent=agent, **session)["id"]

    def send(self, **body):
        response = self.site.api.post(
            f"sessions/{self.id}/messages?wait={self.wait}", json=body, timeout=self.wait + 30
        )
        assert response.status_code == 200, response.text
        self.turns.append(ok(response))
        return self

    def say(self, *texts):
        for text in texts:
            self.send(text=text)
        return self

    def press(self, label):
        return self.send(choice=next(each["id"] for each in self.turn["choices"] if each["label"] == label))

    @property
    def turn(self):
        return self.turns[-1]

    @property
    def message(self):
        return self.turn["message"]

    @property
    def labels(self):
        return [choice["label"] for choice in self.turn["choices"]]

    @property
    def statuses(self):
        return {update["journey"]: update["status"] for update in self.turn["journey_updates"]}

    @property
    def path(self):
        return self.turn["journey_updates"][-1]["path"]

    @property
    def fields(self):
        return self.turn["journey_updates"][-1]["fields"]

    def spent(self, what):
        return sum(turn["metadata"][what] for turn in self.turns)

    def calls(self, tool=None):
        made = [event["data"] for event in self.site.events(self.id, "tool_call")]
        return [call["tool_params"] for call in made if tool in (None, call["tool_name"])]

    def errors(self):
        return [
            event["data"]["error"]
            for event in self.site.events(self.id, "status")
            if "error" in event["data"]
        ]
