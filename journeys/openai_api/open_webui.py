"""What Open WebUI sends to a model besides the user's own words."""

import re

from core.jsonutil import dumps, shorten

USER_HEADER = "X-OpenWebUI-User-Id"
TASK = "### Task:"
# Whichever block opens first is the template's own. The chat or the document inside may quote the other.
FIRST_BLOCK = re.compile(r"^[ \t]*<(chat_history|context)>", re.MULTILINE)
WANTED_KEY = re.compile(r'"(title|prompt|text|tags|follow_ups|queries)"\s*:')
QUOTED_USER = re.compile(r"^[ \t]*USER:[ \t]*(\S.*)", re.MULTILINE | re.IGNORECASE)


def _first_block(text: str) -> re.Match[str] | None:
    if not text.lstrip().startswith(TASK):
        return None
    return FIRST_BLOCK.search(text)


def question_in(text: str) -> str:
    """The user's words, without the instructions and excerpts that come with a question about documents."""
    block = _first_block(text)
    if not block or block[1] != "context":
        return text
    _, closed, rest = text.rpartition("</context>")
    if "<user_query>" in rest:
        rest = rest.partition("<user_query>")[2].partition("</user_query>")[0]
    if closed and rest.strip():
        return rest.strip()
    return text


def background_answer(system: str, text: str) -> str | None:
    """An answer to a request that is about a chat and not part of it, or None. It is made without an agent."""
    if system.startswith("Available Tools:") and '"tool_calls"' in system:
        return dumps({"tool_calls": []})
    if text.startswith("Your task is to reflect the speaker's likely facial expression"):
        return "🙂"
    block = _first_block(text)
    if not block or block[1] != "chat_history" or "<user_query>" in text.rpartition("</chat_history>")[2]:
        return None
    wanted = WANTED_KEY.search(text, endpos=block.start())
    if not wanted:
        return "{}"
    asked = QUOTED_USER.findall(text[block.end() :].rpartition("</chat_history>")[0]) or [""]
    answers = {
        "title": shorten(asked[0].strip(), 50) or "Chat",
        "prompt": asked[-1].strip(),  # for a picture
        "text": "",  # autocompletion
        "tags": [],
        "follow_ups": [],
        "queries": asked[-1:] if asked[-1] else [],
    }
    return dumps({wanted[1]: answers[wanted[1]]})
