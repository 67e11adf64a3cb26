"""A knowledge base over REST, and a scripted embedding model."""

import re
import zlib

import numpy as np

from tests.support.sites import ok
from tests.support.waiting import eventually

PAGES = [
    {
        "id": "returns",
        "title": "Returns",
        "text": "Send anything back within 30 days. A refund takes a week.",
    },
    {"id": "shipping", "title": "Shipping", "text": "Delivery costs five dollars and takes three days."},
    {"id": "payment", "title": "Payment", "text": "We accept Visa and PayPal."},
]
SYNONYMS = {"postage": "delivery", "reimbursement": "refund"}


class Base:
    def __init__(self, site, slug="help"):
        self.site = site
        self.route = f"knowledge/{slug}"
        site.load({"knowledge": [{"slug": slug}]})

    def add(self, documents):
        response = self.site.api.post(f"{self.route}/documents", json=documents)
        assert response.status_code == 202, response.text
        return response.json()["documents"]

    def upload(self, files):
        response = self.site.api.post(
            f"{self.route}/documents", files=[("file", each) for each in files.items()]
        )
        assert response.status_code == 202, response.text
        return response.json()["documents"]

    def delete(self, id):
        ok(self.site.api.delete(f"{self.route}/documents/{id}"))

    def status(self):
        return self.site.get(f"{self.route}/status")

    def settled(self):
        return eventually(lambda: not (status := self.status())["pending"] and status, 120, self.status)

    def documents(self):
        return {each["id"]: each for each in self.site.get(f"{self.route}/documents", limit=500)["results"]}

    def search(self, query, **more):
        return self.site.post(f"{self.route}/search", query=query, **more)["results"]

    def found(self, query, **more):
        return [result["document"] for result in self.search(query, **more)]


class Embeddings:
    """A bag of words that knows a few synonyms. `texts` is all that it was asked for."""

    def __init__(self, site, provider):
        self.size = 512
        self.texts = []
        self.before = lambda text: None
        provider.embed = self.embed
        self.row = site.use_model(provider, "vectors", default_for="embedding")

    def embed(self, text):
        self.before(text)
        self.texts.append(text)
        vector = np.zeros(self.size)
        for word in re.findall(r"\w+", text.lower()):
            vector += np.random.default_rng(zlib.crc32(SYNONYMS.get(word, word).encode())).normal(
                size=self.size
            )
        return vector.round(3).tolist()
