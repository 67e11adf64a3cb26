"""The words and forms by which a row's label tells that it is a total, a heading or a footer."""

import re
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

TOTAL = (
    r"(?:grand |sub[ -]?|net |gross |overall )?totals?|sum|(?:gesamt|zwischen)?summe|gesamt(?:betrag)?|insgesamt"
    r"|(?:sous-)?total(?: général| general|e)?|totaal|totalt|sum?ma|soma|somme|razem|celkem|toplam|yhteensä"
    r"|合计|总计|小计|共计|总和|總計|合計|小計|総計|总额|합계|총계|итого?|всего"
)
# These name a total only where the numbers agree.
LOOSE_TOTAL = re.compile(
    r"(?:amount|balance) (?:due|owed|owing|payable|outstanding)|balance|to pay|altogether|in all|tot|ttl|σ"
    r"|net|gross|result|(?:gesamt)?ergebnis|saldo|(?:carried|brought) forward|übertrag"
    r"|\d+ (?:items|rows|records|lines|entries|orders)"
    r"|jumlah?|i ?alt|samlet|sammanlagt|samtals|kokku|kopā|iš viso|spolu|skupaj|ukupno|(?:mind)?összesen|ogółem"
    r"|łącznie|σύνολο|общо|разом|всього|усього|укупно|tổng(?: cộng)?|kabuuan|zusammen|cumul|suma total|genel toplam"
    r"|المجموع|الإجمالي|جمع|סה כ|รวม|ยอดรวม|总共|累计|汇总|总数|計|소계"
)
STATISTICS = {
    "count": re.compile(r"count|n|anzahl|(?:(?:total|number of|no of) )?(?:rows|records|items|entries)"),
    "highest": re.compile(r"max(?:imum)?|highest|largest"),
    "lowest": re.compile(r"min(?:imum)?|lowest|smallest"),
    "median": re.compile(r"median"),
}
AVERAGE = r"average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均值?"
MEASURES = (
    r"all|amounts?|assets|balance|charges|costs?|due|expenses?|hours|income|items|liabilities|net|gross|orders|overall"
    r"|paid|payable|price|revenues?|sales|spend|spent|units|value|year|ytd|q[1-4]|eur|usd|gbp|vat|tax|\d{4}"
)
PLAIN_LABEL = re.compile(rf"(?:{TOTAL})(?: (?:(?:for|of|incl|excl) .*|(?:\w+ )*(?:{MEASURES})))?")
AVERAGE_LABEL = re.compile(rf"(?:{AVERAGE})(?: (?:{MEASURES}))?")
GROUP_LABEL = re.compile(rf"(?:{TOTAL}) (.+)|(.+?) ?(?<![a-z])(?:{TOTAL})")
SUBTOTAL_LABEL = re.compile(r"\b(?:sub[ -]?total|zwischensumme|sous-total)\b")
EVERYTHING = re.compile(r"(?:all|overall|combined|everything)(?: \w+)?")
PRODUCT = re.compile(r"\w+ [A-Z][a-z]+ .*\b[a-z]")  # "Total Care toothpaste", whatever it costs
WHOLE_LABELS = "|".join(each.pattern for each in (EVERYTHING, LOOSE_TOTAL, *STATISTICS.values()))
MENTION = re.compile(rf"{TOTAL}|{AVERAGE}|^\W*(?:{WHOLE_LABELS})\W*$", re.IGNORECASE)
# These speak of many rows more often than they name one. "Bill" and "Invoice" do not.
COLLECTIVE = re.compile(
    r"\b(?:aggregate|amount|both|bottom line|combined|cumulative|due|everyone|everything|grand|overall|owed|owing"
    r"|payable|spend|spending|spent|summary|summed|takings|tally|together|turnover|outgoings|ttc|ytd"
    r"|(?:nation|company|world) ?wide|global|national|quarter|annual)$"
    r"|^(?:whole|entire|the (?:lot|bill)|final (?:bill|amount|price)|full (?:year|amount)|net|gross|all)\b|^gesamt"
    r"|^(?:company|group|year|month|week|season|period|q[1-4]|h[12]|fy ?\d*|kaikki)$"
)
CALENDAR = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?"
    r"|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?",
    re.IGNORECASE,
)
FOOTER = re.compile(
    r"(?:strictly |company )?(?:confidential|proprietary)|(?:for )?internal use(?: only)?|unaudited|eof|footer"
    r"|thanks|thank you|regards|copyright.*|vertraulich|confidentiel|confidencial|机密|保密|以上"
)
# These are as often a status or an event.
FOOTER_OR_DATA = re.compile(
    r"internal|private|restricted|draft|provisional|preliminary|ends?|finished|continued|signed|signature|approved"
    r"|intern|entwurf|ende|fin|完"
)
DECORATED = re.compile(r"^(?:[-=*_~#]{2}|[*\[<©])|(?:[:：]|[-=*_~]{2})$")
SHORTEST_SHOUTED = 5  # shorter capitals are often initials, such as IBM


def words_of(text: str) -> str:
    """In small letters, without punctuation and what is in brackets."""
    return " ".join(re.findall(r"\w+(?:-\w+)?", re.sub(r"\(.*?\)", "", text.lower())))


def hints_at_a_total(label: str) -> bool:
    words = words_of(label)
    misspelt = process.extractOne(
        words, ["total", "subtotal", "grand total"], scorer=OSA.distance, score_cutoff=1
    )
    return bool(misspelt or COLLECTIVE.search(words) or label == "=")


def is_set_off(label: str, others: Sequence[str]) -> bool:
    """Whether it is written unlike all the other labels: decorated, in capitals, or a word among ids or dates."""
    others = [other for other in others if other]
    if not others:
        return False
    if DECORATED.search(label) and not any(map(DECORATED.search, others)):
        return True
    if label.isupper() and len(label) >= SHORTEST_SHOUTED and not any(map(str.isupper, others)):
        return True
    if len(others) > 1 and all(map(CALENDAR.fullmatch, others)):
        return not CALENDAR.fullmatch(label)
    return not has_digit(label) and all(map(has_digit, others))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
