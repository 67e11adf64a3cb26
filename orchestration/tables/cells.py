"""Numbers and dates in cells. A column is read as a whole, since one cell can settle how the rest is meant."""

import contextlib
import functools
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]{1,2})?")
POINTED = re.compile(r"-?(0|[1-9][0-9]{0,14})\.([0-9]{1,2}|[0-9]{4,})")
CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥₠-₿]|[元円]|(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL|MXN|kr\.?|zł)"
)
AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-−–(])?"
    r"(?P<digits>[0-9.,](?:[0-9., '’]*[0-9])?)(?P<exponent>[eE][-+][0-9]{1,2})?"
    rf" ?(?P<after>{CURRENCY})?(?P<end>[-)])?"
)
# With each decimal mark: the whole part, perhaps in groups, and the fraction.
DIGITS = {
    ".": re.compile(
        r"(0?|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[, '’]\d{3}){1,4}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"
    ),
    ",": re.compile(r"(0?|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[. '’]\d{3}){1,4})(?:,(\d+))?"),
}
PHONE = re.compile(r"\+[\d ]{7,}")
EXCEL_TEXT = re.compile(r'="(.*)"|\'(?=[-+\d])(.*)')
PLACEHOLDERS = {"-", "--", "–", "—", "n/a", "n.a.", "na", "null", "none", "nan"}
TIME = r"(?:[ T](?P<time>\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?))?"
YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{TIME}")
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){TIME}")
ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.+Z-]*)?")
NAMED_MONTH = re.compile(r"\d\d?[ .-]+[A-Za-z]{3,9}[ .,-]+\d{2,4}|[A-Za-z]{3,9}[ .]+\d\d?,? \d{4}")
NAMED_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
DATE_NAME = re.compile(r"(^|[ _])(date|datum|fecha)$|日期$", re.IGNORECASE)
SERIAL = re.compile(r"[3-5]\d{4}")  # 1982 to 2064
SERIAL_ZERO = date(1899, 12, 30)
MAX_LENGTH = 40


class Doubtful(str):
    """A cell that could be read in two ways. It stays as written, and whoever relies on it gets `doubt`."""

    doubt: str
    is_date: bool

    @classmethod
    def of(cls, text: str, doubt: str, is_date: bool = False) -> "Doubtful":
        cell = cls(text)
        cell.doubt = doubt
        cell.is_date = is_date
        return cell


class Rewritten(str):
    """A date in ISO form, which still equals the way that the file wrote it."""

    written: str


@dataclass(slots=True)
class Amount:
    values: dict[str, int | float]  # under each decimal mark with which it makes sense
    currency: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves, if any."""
        return next(iter(self.values)) if len(self.values) == 1 else None


def read_amount(text: str) -> Amount | None:
    """Not 007, a long id or a phone number: those stay text."""
    if not text or len(text) > MAX_LENGTH:
        return None
    if text.isascii() and text.isdigit():
        return Amount(dict.fromkeys(DIGITS, int(text))) if PLAIN.fullmatch(text) else None
    if POINTED.fullmatch(text):  # by far the commonest form
        return Amount({".": float(text)})
    if not (found := AMOUNT.fullmatch(unicodedata.normalize("NFKC", text))):
        return None
    in_brackets = bool(found["open"]) or found["inner"] == "("
    if in_brackets != (found["end"] == ")") or PHONE.fullmatch(text):
        return None
    is_negative = bool(found["end"] or found["inner"]) or found["sign"] not in (None, "+")
    values = {}
    for mark, pattern in DIGITS.items():
        if digits := pattern.fullmatch(found["digits"]):
            number = re.sub(r"\D", "", digits[1]) or "0"
            if digits[2]:
                number += f".{digits[2]}"
            value = json.loads(number + (found["exponent"] or ""))
            values[mark] = -value if is_negative else value
    if not values:
        return None
    return Amount(values, found["before"] or found["after"] or "")


def read_dates(text: str) -> dict[bool, str]:
    """The ISO form of a date, by whether the day comes first. Empty if the text is no date."""
    if not 6 <= len(text) <= MAX_LENGTH:
        return {}
    if ISO.fullmatch(text):
        return dict.fromkeys((True, False), text)
    readings: dict[bool, str | None] = {}
    if found := YEAR_FIRST.fullmatch(text):
        readings = dict.fromkeys((True, False), _iso(found[1], found[2], found[3], found["time"]))
    elif found := YEAR_LAST.fullmatch(text):
        first, mark, second, year, time = found.groups()
        if mark == "." and len(year) == 2 and len(first + second) < 4:
            return {}  # a version, such as 1.2.10
        readings = {True: _iso(year, second, first, time), False: _iso(year, first, second, time)}
        if mark == "." and readings[True]:
            del readings[False]
    elif NAMED_MONTH.fullmatch(text):
        for pattern in NAMED_FORMATS:
            with contextlib.suppress(ValueError):
                day = datetime.strptime(re.sub("[ .,-]+", " ", text), pattern).date()
                return dict.fromkeys((True, False), day.isoformat())
    return {day_first: iso for day_first, iso in readings.items() if iso}


def _iso(year: str, month: str, day: str, time: str | None) -> str | None:
    try:
        if len(year) == 2:
            year = str(datetime.strptime(year, "%y").year)
        text = date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None
    if not time:
        return text
    hour, rest = time.lower().split(":", 1)
    if rest.endswith("m"):
        hour = str(int(hour) % 12 + 12 * rest.endswith("pm"))
    return f"{text} {int(hour):02}:{rest.rstrip(' apm')}"


def is_value(text: str) -> bool:
    """Whether a cell holds a number or a date, as no header does."""
    return bool(read_amount(text.removesuffix("%").strip()) or read_dates(text) or text.isdigit())


def is_missing(text: str) -> bool:
    return not text or text.lower() in PLACEHOLDERS


def _without_serials(name: str, texts: Sequence[str]) -> Sequence[str]:
    """A spreadsheet's date that lost its format is a count of days: 47488 is 2030-01-05."""
    if not (DATE_NAME.search(name) and all(SERIAL.fullmatch(text) for text in texts if text)):
        return texts
    return [text and (SERIAL_ZERO + timedelta(days=int(text))).isoformat() for text in texts]


class Column:
    def __init__(self, name: str, texts: Sequence[str], lines: Sequence[int]) -> None:
        self.name = name
        self.texts = texts = _without_serials(name, texts)
        self.lines = dict(zip(reversed(texts), reversed(lines), strict=True))  # where each text first stands
        self.amounts = {text: amount for text in self.lines if (amount := read_amount(text))}
        given = [text for text in texts if not is_missing(text)]
        self.is_numeric = bool(given) and 2 * sum(text in self.amounts for text in given) >= len(given)
        self.dates = (
            {} if self.is_numeric else {text: found for text in self.lines if (found := read_dates(text))}
        )

    @functools.cached_property
    def marks(self) -> set[str]:
        """The decimal marks that its cells prove."""
        if not self.is_numeric:
            return set()
        return {amount.mark for amount in self.amounts.values() if amount.mark}

    @property
    def day_orders(self) -> set[bool]:
        return {next(iter(found)) for found in self.dates.values() if len(found) == 1}

    def read(self, mark: str | None, day_first: bool | None) -> list[Any]:
        """`mark` and `day_first` settle the cells that do not settle themselves."""
        currencies = sorted({amount.currency for amount in self.amounts.values()} - {""})
        values = {text: self._value(text, mark, day_first, currencies) for text in self.lines}
        return [values[text] for text in self.texts]

    def _value(self, text: str, mark: str | None, day_first: bool | None, currencies: list[str]) -> Any:
        if self.is_numeric and text in self.amounts:
            return self._number(text, mark, currencies)
        if not text or (self.is_numeric and is_missing(text)):
            return None
        if text in self.dates:
            return self._date(text, day_first)
        if wrapped := EXCEL_TEXT.fullmatch(text):
            text = wrapped[1] or wrapped[2] or ""
        return json.loads(text) if PLAIN.fullmatch(text) else text

    def _place(self, text: str) -> str:
        return f"On line {self.lines[text]}, '{text}' in the column '{self.name}'"

    def _number(self, text: str, mark: str | None, currencies: list[str]) -> Any:
        values = self.amounts[text].values
        if len(currencies) > 1:
            doubt = f"The column '{self.name}' mixes currencies ({', '.join(currencies)}). Give each its own column."
            return Doubtful.of(text, doubt)
        if only := sole(values.values()):
            return only[0]
        if mark:
            return values[mark]
        doubt = f"{self._place(text)} could be {values['.']:g} or {values[',']:g}."
        return Doubtful.of(text, f"{doubt} Set query_csv's decimal to '.' or ','.")

    def _date(self, text: str, day_first: bool | None) -> str:
        readings = self.dates[text]
        if only := sole(readings.values()):
            cell = Rewritten(only[0])
        elif day_first is not None:
            cell = Rewritten(readings[day_first])
        else:
            doubt = f"{self._place(text)} could be {readings[True]} or {readings[False]}."
            return Doubtful.of(text, f"{doubt} Set query_csv's day_first to true or false.", is_date=True)
        cell.written = text
        return cell


def sole(values: Iterable[Any]) -> list[Any]:
    """A list of the one value that all agree on, or else an empty one."""
    distinct = list(dict.fromkeys(values))
    return distinct if len(distinct) == 1 else []
