import gettext
import re
from pathlib import Path

import pytest

from core.pages.navigation import LINKS

FOLDER = Path(__file__).parents[2] / "core" / "locale" / "zh_Hans" / "LC_MESSAGES"


@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_the_compiled_catalogue_is_up_to_date_and_keeps_every_placeholder(domain):
    with (FOLDER / f"{domain}.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    entries = re.findall(
        r'^msgid "([^\\\n]+)"\nmsgstr "([^\\\n]+)"', (FOLDER / f"{domain}.po").read_text("utf-8"), re.M
    )
    assert len(entries) > 500
    for english, chinese in entries:
        assert compiled.gettext(english) == chinese, "run scripts/translations"
        given, kept = (sorted(re.findall(r"%\(\w+\)s|%[sd]|\{\}", text)) for text in (english, chinese))
        assert given == kept, english


def test_every_page_in_the_sidebar_opens_in_chinese_and_scripts_get_their_text(site):
    site.examples()
    reader = site.visitor()
    reader.headers["Accept-Language"] = "zh-CN"
    for url in (link.url for link in LINKS if not link.url.startswith("/api")):
        page = reader.get(url, follow_redirects=True).raise_for_status().text
        assert 'lang="zh-hans"' in page and "收件箱" in page and "Type to search" not in page, url
    assert "\\u63a5\\u7ba1" in reader.get("/i18n/catalog.js").text
