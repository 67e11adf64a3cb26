"""A real model for the tabletop, whose answers can be kept in a file so that a slow run can be taken up again."""

import json

import openai

from core.jsonutil import digest
from journeys.prompting import PROMPTS
from journeys.services import MAX_TOKENS


class RememberingModel:
    def __init__(self, url, name, path=None):
        self.client = openai.OpenAI(base_url=url, api_key="none", timeout=3600)
        self.name = name
        self.path = path
        self.known = dict(map(json.loads, path.read_text().splitlines())) if path and path.exists() else {}
        self.calls = 0
        self.tokens = 0
        self.last = ""

    def __call__(self, prompt, values):
        messages = PROMPTS.messages(prompt, **values)
        key = digest(messages)
        if key not in self.known:
            reply = self.client.chat.completions.create(
                model=self.name, messages=messages, temperature=0, max_tokens=MAX_TOKENS
            )
            self.known[key] = reply.choices[0].message.content, reply.usage.total_tokens
            if self.path:
                with self.path.open("a") as file:
                    file.write(json.dumps([key, self.known[key]]) + "\n")
        self.last, tokens = self.known[key]
        self.calls += 1
        self.tokens += tokens
        return self.last
