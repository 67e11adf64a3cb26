"""Fetching a public page."""

import html
import re
from typing import Annotated, TypedDict
from urllib.parse import urlsplit

import nh3
from pydantic import Field

from core.tools import ToolError, network, tool

BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "pre"}
UNSEEN = {"script", "style", "title", "noscript", "template", "svg"}
USUAL_LENGTH = 20_000
TITLE = re.compile(r"<title[^<>]{0,200}>([^<]{0,500})", re.IGNORECASE)


class Page(TypedDict):
    url: str
    title: str
    text: str
    truncated: bool


@tool(idempotent=True)
async def fetch_page(
    url: str, max_characters: Annotated[int, Field(ge=1, le=500_000)] = USUAL_LENGTH
) -> Page:
    """Fetch a public web page, or a JSON or CSV file, by its address. Returns title and text."""
    page = await network.fetch("GET", url)
    if page.status >= 400:
        raise ToolError(
            f"HTTP {page.status} from {page.url}", transient=page.status in (408, 429) or page.status >= 500
        )
    if page.content_type and not re.search("text|json|xml|csv", page.content_type):
        raise ToolError(f"The address holds {page.content_type[:100]}, which is not text.")
    title = ""
    text = page.text
    if "html" in page.content_type:
        title, text = _readable(page.text)
    elif _is_table(page) and max_characters == USUAL_LENGTH:
        max_characters = len(text)  # a sum over the start of a table would be wrong, and look right
    return {
        "url": page.url,
        "title": title,
        "text": text[:max_characters],
        "truncated": len(text) > max_characters,
    }


def _is_table(page: network.Fetched) -> bool:
    path = urlsplit(page.url).path.lower()
    return bool(re.search("csv|tab-separated", page.content_type)) or path.endswith((".csv", ".tsv"))


def _readable(source: str) -> tuple[str, str]:
    title = TITLE.search(source)
    bare = nh3.clean(source, tags={*BLOCKS, "td", "th"}, attributes={"*": set()}, clean_content_tags=UNSEEN)
    lines = html.unescape(re.sub("<[^>]*>", "\n", re.sub("</?t[dh]>", " ", bare))).splitlines()
    text = "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    return html.unescape(title[1]).strip() if title else "", text
