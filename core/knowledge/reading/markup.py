"""Web pages and Word files, which both reach Markdown by way of HTML."""

import io
import re
import warnings
from typing import Any

from bs4 import BeautifulSoup, Tag, UnicodeDammit, UnusualUsageWarning
from markdownify import MarkdownConverter

from core.knowledge.reading.sections import Content, Page, markdown_table, split_sections

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

NOT_TEXT = "title, script, style, noscript, template, svg, iframe, canvas, select, textarea, input, dialog"
AROUND = (
    "nav, footer, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], "
    ".sr-only, .visually-hidden, .screen-reader-text"
)
AROUND_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|sidebar|footer|masthead|breadcrumbs?|newsletter|skip|related|"
    r"(?:cookies?|consent)[_-]?(?:bar|banner|notice|popup))(?:$|[\s_-])",
    re.IGNORECASE,
)
OUTSIDE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:header|menu|topbar|cookies?|consent|banner|promo)(?:$|[\s_-])", re.I
)
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
QUESTIONS = "summary, button[aria-expanded], button[aria-controls], button[class*=accordion]"
WORD_STYLES = "p[style-name='Title'] => h1.title:fresh"


def read_html(data: bytes) -> Content:
    page = BeautifulSoup(
        UnicodeDammit(data, is_html=True, user_encodings=["utf-8"]).unicode_markup or "", "lxml"
    )
    title = page.title.get_text() if page.title else ""
    _remove(page.select(NOT_TEXT))
    return split_sections([Page(_markdown(_main_part(page)))], title)


def read_word(data: bytes) -> Content:
    import mammoth

    no_pictures = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(io.BytesIO(data), style_map=WORD_STYLES, convert_image=no_pictures).value
    page = BeautifulSoup(html, "lxml")
    if page.select_one("h1.title"):  # Word's title stands above its first level of heading
        for heading in page.select("h1:not(.title), h2, h3, h4, h5"):
            heading.name = f"h{int(heading.name[1]) + 1}"
    return split_sections([Page(_markdown(page))])


def _main_part(page: Tag) -> Tag:
    """The page without its menus. When in doubt text is kept: a lost answer costs more than a stray link."""
    marked = page.select("main, [role=main]") or page.select("article")
    if len(marked) == 1 and _length(marked[0]) * 5 > _length(page) - _link_length(page):
        root = marked[0]
        suspects = []
    else:
        root = page
        suspects = [
            tag
            for tag in root.find_all(True)
            if tag.name in ("header", "aside") or OUTSIDE_NAMES.search(_names(tag))
        ]
        suspects = [tag for tag in suspects if _is_outside_text(tag)]
    suspects += root.select(AROUND)
    suspects += [tag for tag in root.find_all(True) if AROUND_NAMES.search(_names(tag)) or _is_menu(tag)]
    prose = _length(root) - _link_length(root)
    # A wrapper of the whole page may well have a class such as "has-sidebar".
    _remove([tag for tag in suspects if not _holds_the_text(tag, prose)])
    return root


def _is_outside_text(tag: Tag) -> bool:
    """A site's header comes before the page's own title; a card's or a question's comes after it."""
    asks = any(re.search("[?？]", question.get_text()) for question in tag.select(QUESTIONS))
    if asks or tag.find_parent(["article", "main", "table"]):
        return False
    return tag.name == "aside" or not tag.find_previous(["h1", "h2"])


def _holds_the_text(tag: Tag, prose: int) -> bool:
    if tag.name in ("nav", "footer"):
        return False
    title = tag.find("h1")
    if title and not title.find("a"):  # a site's name in a heading links to its home page
        return True
    return bool(tag.find(["p", "table"])) and (_length(tag) - _link_length(tag)) * 3 > prose * 2


def _is_menu(tag: Tag) -> bool:
    if tag.name not in ("ul", "div", "td", "aside") or len(tag.find_all("a", limit=3)) < 3:
        return False
    return _link_length(tag) > 0.85 * _length(tag) and not tag.select_one("a[href^=mailto], a[href^=tel]")


def _names(tag: Tag) -> str:
    if tag.name in (*HEADINGS, "html", "body"):
        return ""
    return " ".join([*tag.get_attribute_list("class"), *tag.get_attribute_list("id")])


def _length(tag: Tag) -> int:
    return sum(len(text) for text in tag.stripped_strings if text not in "|·•»/>")


def _link_length(tag: Tag) -> int:
    return sum(_length(link) for link in tag.find_all("a"))


def _remove(tags: Any) -> None:
    for tag in tags:
        tag.extract()


def _markdown(root: Tag) -> str:
    for question in root.select(QUESTIONS):
        if not question.find(HEADINGS) and not question.find_parent(HEADINGS):
            question.name = "h6"
        else:
            question.name = "span" if question.find_parent(HEADINGS) else "div"
    _remove(root.find_all("button"))
    for table in root.find_all("table"):
        if table.find([*HEADINGS, "table"]) or len(table.find_all("tr", limit=2)) < 2:
            _flatten(table)
    converter = Converter(heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False)
    return converter.convert_soup(root)


def _flatten(table: Tag) -> None:
    """A table that only lays the page out."""
    for tag in [inner for inner in table.find_all(["tr", "td", "th"]) if inner.find_parent("table") is table]:
        tag.name = "div"
    table.name = "div"


class Converter(MarkdownConverter):
    """Keeps structure and drops decoration, so that a text reads the same whatever program saved it."""

    def convert_b(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        whole_line = el.parent is not None and el.parent.get_text().strip() == text.strip() != ""
        if whole_line and not parent_tags & {"_inline", "li"}:
            return f"**{text.strip()}**"
        return text

    def convert_i(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    convert_strong = convert_b
    convert_em = convert_i

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href") or "")
        if address.startswith(("https://", "http://")):
            return super().convert_a(el, text, parent_tags)  # type: ignore[misc]
        return "" if text.strip() in ("#", "¶", "↑") else text

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        el["data-text"] = text
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A merged cell is repeated in each row that it spans, so that a row can be read alone."""
        grid: list[dict[int, str]] = [{} for _ in el.find_all("tr")]
        for number, row in enumerate(el.find_all("tr")):
            column = 0
            for cell in row.find_all(["td", "th"]):
                while column in grid[number]:
                    column += 1
                for spanned in grid[number : number + _span(cell, "rowspan")]:
                    spanned.update(dict.fromkeys(range(column, column + _span(cell, "colspan")), ""))
                    spanned[column] = str(cell.get("data-text", ""))
        rows = [[cells.get(column, "") for column in range(max(cells) + 1)] for cells in grid if cells]
        if not rows:
            return text
        return f"\n\n{text.strip()}\n\n{markdown_table(rows)}\n\n"


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))
    return int(value) if re.fullmatch(r"[1-9][0-9]?", value) else 1
