"""Documents at addresses, and the pages that a sitemap lists."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit
from xml.etree import ElementTree

from django.conf import settings

from core.knowledge.reading import Unreadable
from core.tools import network
from core.tools.specs import ToolError

MAX_SITEMAPS = 50
MAX_PAGES = 10_000
SITEMAP = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
SUFFIX_BY_TYPE = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv"}


class Gone(Unreadable):
    """The server says that the page no longer exists."""


@dataclass(frozen=True)
class Download:
    data: bytes
    name: str  # tells the reader its format
    url: str  # after redirects

    @property
    def is_sitemap(self) -> bool:
        return self.data.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<") and bool(
            SITEMAP.search(self.data[:1000])
        )


async def download(url: str) -> Download:
    """Through the address guard. Raises `Unreadable`."""
    try:
        reply = await network.fetch("GET", url, limit=settings.REPERTORY_MAX_DOCUMENT_BYTES)
    except ToolError as error:
        raise Unreadable(str(error)) from None
    if reply.status in (404, 410):
        raise Gone(f"The server answered {reply.status}: there is no such page.")
    if not 200 <= reply.status < 300:
        raise Unreadable(f"The server answered {reply.status}.")
    media_type = reply.content_type.partition(";")[0].strip().lower()
    name = PurePosixPath(urlsplit(reply.url).path).name + SUFFIX_BY_TYPE.get(media_type, "")
    return Download(reply.content, f"page-{name}", reply.url)


async def listed_pages(sitemap: Download) -> list[str]:
    """The addresses in a sitemap and in those that it leads to. Only its own site's count."""
    pages: dict[str, None] = {}
    sitemaps = [sitemap.url]
    for number, url in enumerate(sitemaps):
        current = await download(url) if number else sitemap
        try:
            root = ElementTree.fromstring(current.data.lstrip())
        except ElementTree.ParseError as error:
            raise Unreadable(f"The sitemap {url} is not valid XML: {error}.") from None
        found = ((place.text or "").strip() for place in root.iterfind("{*}*/{*}loc"))
        own = [address for address in found if _site(address) == _site(sitemap.url)]
        if root.tag.endswith("sitemapindex"):
            sitemaps += [address for address in dict.fromkeys(own) if address not in sitemaps]
        else:
            pages.update(dict.fromkeys(own))
        if len(sitemaps) > MAX_SITEMAPS or len(pages) > MAX_PAGES:
            raise Unreadable(
                f"A sitemap may lead to {MAX_SITEMAPS} others and {MAX_PAGES:,} pages. Add a part."
            )
    if not pages:
        raise Unreadable("The sitemap lists no pages of its own site.")
    return list(pages)


def _site(url: str) -> str:
    found = re.match(r"https?://(?:www\.)?([^/?#]+)", url.lower())
    return found[1] if found else ""
