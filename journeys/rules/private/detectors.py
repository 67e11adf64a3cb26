"""Finding cards, IBANs, email addresses and phone numbers in a normalised text, for an agent's `mask`."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import regex

from journeys.rules.fields import Locale
from journeys.rules.fields.checks import is_email
from journeys.rules.language.text import LETTER

GAP = r"(?:\s{1,3}|\s?[-._/,*]\s?)"
DIGIT_GROUPS = regex.compile(rf"(?<!\d)(\d+)(?:{GAP}(\d+))*")
# The issuers' first digits, each with the lengths that they issue. With the check digit, few other numbers pass.
ISSUERS = regex.compile(
    r"""4(\d{12}|\d{15}|\d{18})                                 # Visa
    | (5[1-5]|2[2-7])\d{14}                                     # Mastercard, Mir
    | 3[47]\d{13}                                               # American Express
    | 3[0689](\d{12}|\d{14}|\d{17})                             # Diners Club
    | (35|5[06-8]|6\d|8[12])(\d{14}|\d{16,17})                  # JCB, Maestro, Discover, UnionPay, RuPay
    | 9792\d{12}                                                # Troy""",
    regex.VERBOSE,
)
MOST_CARD_DIGITS = 19
IBAN_START = regex.compile(
    r"(?<![A-Z\d](?<!IBAN))[A-Z]{2} ?\d\d(?:\s{0,2}[-.]?[A-Z\d]){11,30}", regex.IGNORECASE
)
SHORTEST_IBAN = 15
IN_A_WORD = rf"(?:{LETTER}|[\d_])"
ADDRESS = regex.compile(
    rf"(?<!{IN_A_WORD}){IN_A_WORD}(?:{IN_A_WORD}|[.+'%-]){{0,63}}@(?:{IN_A_WORD}|[.-]){{3,255}}"
)
PART_OF_A_CODE = regex.compile(r"(?r)[A-Za-z][-_/]?$")  # ORD-2024-000123


@dataclass(frozen=True)
class Find:
    """A part of a message that is to be hidden."""

    start: int
    end: int
    value: Any
    kind: str = ""  # one of `mask`; a sensitive field's value has none
    sure: bool = True
    is_contested: bool = False  # it may as well be something else, so no field gets it
    field: str = ""  # the sensitive one that it was found for

    def overlaps(self, other: "Find") -> bool:
        return self.start < other.end and other.start < self.end


def cards(text: str, locale: Locale) -> Iterator[Find]:
    """Any run of neighbouring groups counts, since an expiry date or an amount may stand beside the number."""
    from stdnum import luhn

    for run in DIGIT_GROUPS.finditer(text):
        groups = run.spans(1) + run.spans(2)
        for position, (start, _) in enumerate(groups):
            digits = ""
            for first, end in groups[position : position + MOST_CARD_DIGITS]:
                digits += "".join(str(int(each)) for each in text[first:end])  # of any script
                if ISSUERS.fullmatch(digits) and luhn.is_valid(digits):
                    yield Find(start, end, text[start:end], "card")


def ibans(text: str, locale: Locale) -> Iterator[Find]:
    """The words after an IBAN look like more of it, so each end is tried."""
    from stdnum import iban

    for found in IBAN_START.finditer(text, overlapped=True):
        for word in regex.finditer(r"[A-Za-z\d]+", found[0]):
            written = found[0][: word.end()]
            bare = regex.sub(r"\W", "", written)
            if len(bare) >= SHORTEST_IBAN and iban.is_valid(bare, check_country=False):
                yield Find(found.start(), found.start() + word.end(), written, "iban")


def emails(text: str, locale: Locale) -> Iterator[Find]:
    if "@" not in text:
        return
    for found in ADDRESS.finditer(text):
        address = found[0].rstrip(".-")
        if is_email(address):
            yield Find(found.start(), found.start() + len(address), address, "email")


@functools.lru_cache(maxsize=32)
def _likely_region(language: str) -> str | None:
    from babel.core import get_global

    tag = language.replace("-", "_")
    return get_global("likely_subtags").get(tag, tag).rpartition("_")[2].upper() or None


def phones(text: str, locale: Locale) -> Iterator[Find]:
    """With no `region`, a national number is looked for as it is written where the agent's language is most spoken."""
    import phonenumbers

    region = locale.region or _likely_region(locale.languages[-1])
    with_plus = regex.sub(r"(?<![\w-]|\d )00(?=[1-9]\d{0,2}[ -])", " +", text)
    for found in phonenumbers.PhoneNumberMatcher(with_plus, region, phonenumbers.Leniency.POSSIBLE):
        written = found.raw_string
        value = phonenumbers.format_number(found.number, phonenumbers.PhoneNumberFormat.E164)
        if "+" in written:
            start = found.start
            if text[start] == "0":  # its "00" was replaced by " +"
                start -= 1
            yield Find(start, found.end, value, "phone")
            continue
        # A number that is not in use, or not yet known to be, counts if it is grouped as its country groups them.
        national = phonenumbers.format_number(found.number, phonenumbers.PhoneNumberFormat.NATIONAL)
        groups = regex.findall(r"\d+", written)
        is_usual = len(groups) > 1 and groups == regex.findall(r"\d+", national)
        is_whole = (
            phonenumbers.is_possible_number_with_reason(found.number)
            == phonenumbers.ValidationResult.IS_POSSIBLE
        )
        is_phone = phonenumbers.is_valid_number(found.number) or (is_usual and is_whole)
        if is_phone and not PART_OF_A_CODE.search(text, endpos=found.start):
            yield Find(found.start, found.end, value if locale.region else written, "phone")


DETECTORS: dict[str, Callable[[str, Locale], Iterator[Find]]] = {
    "card": cards,
    "iban": ibans,
    "email": emails,
    "phone": phones,
}
