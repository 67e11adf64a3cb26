"""A running installation, as a program sees it from outside."""

import httpx2
from websockets.sync.client import connect

from tests.support.waiting import eventually


def ok(response):
    assert response.is_success, f"{response.status_code} {response.request.url.path}: {response.text[:2000]}"
    return response.json() if response.content else None


class Site:
    url: str
    key: str
    api: httpx2.Client  # under /api/v1, with a key that has every scope
    replies = None  # a ReplyChecker, if replies are to be checked against the OpenAPI document

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        hooks = {"response": [self.replies.on_response]} if self.replies else {}
        return httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers=headers,
            timeout=90,
            trust_env=False,
            verify=False,
            event_hooks=hooks,
        )

    def scoped(self, *scopes):
        """A client whose key has only these scopes."""
        return self.client(self.post("keys", name="narrow", scopes=scopes)["key"])

    def get(self, path, /, **params):
        return ok(self.api.get(path, params=params or None))

    def post(self, path, /, **body):
        return ok(self.api.post(path, json=body))

    def load(self, bundle):
        """Load a bundle given as YAML text or as data; `format: 1` may be left out of data."""
        if isinstance(bundle, dict):
            return ok(self.api.post("bundles", json={"format": 1, **bundle}))
        return ok(self.api.post("bundles", content=bundle, headers={"Content-Type": "application/yaml"}))

    def use_model(self, provider, name="scripted", **fields):
        """Add a model at a scripted provider or an address; it is the default unless `default_for` says otherwise."""
        self.post(
            "providers", name=name, base_url=getattr(provider, "url", provider), api_key="sk-scripted-key"
        )
        return self.post("models", **{"name": name, "provider": name, "default_for": "chat", **fields})

    def run(self, run_id):
        return self.get(f"runs/{run_id}")

    def wait(self, run_id, *statuses, seconds=40):
        """The run, once it has one of these statuses; by default, once it has ended."""
        ended = ("succeeded", "failed", "cancelled")

        def reached():
            run = self.run(run_id)
            assert run["status"] in (statuses or ended) or run["status"] not in ended, run
            return run["status"] in (statuses or ended) and run

        return eventually(reached, seconds, lambda: self.run(run_id))

    def question(self, run_id):
        """The run's first open question, once it has one."""
        return eventually(lambda: self.run(run_id)["waiting_for"], describe=lambda: self.run(run_id))[0]

    def events(self, run_id, kind=None):
        found = []
        while page := self.get(f"runs/{run_id}/events", min_offset=len(found))["events"]:
            found += page
        return [event for event in found if kind in (None, event["kind"])]

    def socket(self, path, **options):
        options.setdefault("additional_headers", {"Authorization": f"Bearer {self.key}"})
        return connect(self.url.replace("http", "ws") + path, proxy=None, **options)
