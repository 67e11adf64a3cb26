"""Finding cards, IBANs, email addresses and phone numbers in a normalised text, for an agent's `mask`."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import regex

from journeys.rules.fields import Locale
from journeys.rules.fields.checks import is_email

GAP = r"(?:\s{1,3}|\s?[-._/]\s?)"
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
IBAN_START = regex.compile(r"(?<![A-Z\d])[A-Z]{2} ?\d\d(?:\s{0,2}[-.]?[A-Z\d]){11,30}", regex.IGNORECASE)
ADDRESS = regex.compile(
    r"(?<![a-z\d_.+'%-])[\p{Latin}\d_][\p{Latin}\d_.+'%-]{0,63}@[\p{Latin}\d.-]{3,255}", regex.I
)


@dataclass(frozen=True)
class Find:
    """A part of a message that is to be hidden."""

    start: int
    end: int
    value: Any
    kind: str = ""  # one of `mask`; a sensitive field's value has none
    sure: bool = True
    is_contested: bool = False  # an ordinary field could take it too, so no field gets it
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
            if iban.is_valid(regex.sub(r"\W", "", written), check_country=False):
                yield Find(found.start(), found.start() + word.end(), written, "iban")


def emails(text: str, locale: Locale) -> Iterator[Find]:
    for found in ADDRESS.finditer(text) if "@" in text else ():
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
    for found in phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE):
        is_international = "+" in found.raw_string
        if is_international or phonenumbers.is_valid_number(found.number):
            value = phonenumbers.format_number(found.number, phonenumbers.PhoneNumberFormat.E164)
            is_placed = is_international or locale.region
            yield Find(found.start, found.end, value if is_placed else found.raw_string, "phone")


DETECTORS: dict[str, Callable[[str, Locale], Iterator[Find]]] = {
    "card": cards,
    "iban": ibans,
    "email": emails,
    "phone": phones,
}
