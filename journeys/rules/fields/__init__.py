"""Reading a customer's words with no model.

A reading is `whole` only if every word and sign of the message is accounted for. It is then acted on with no
further question, so it must never be wrong. Any other reading is a guess, to be read back to the customer, but
still never a fragment of a value, nor one that the message denies.
"""

from journeys.rules.fields.checks import bound, coerce, is_free_text, problem_with
from journeys.rules.fields.free_text import read_free_text
from journeys.rules.fields.message import vocabulary
from journeys.rules.fields.reading import read_message, read_value
from journeys.rules.fields.records import (
    Found,
    FreeText,
    Locale,
    Option,
    Problem,
    Reading,
    Request,
    Slot,
    YesNo,
)
from journeys.rules.fields.replies import (
    asks_for_meaning,
    is_polite_request,
    is_question,
    leaning,
    negates,
    never_a_yes,
    question_words,
    read_ordinal,
    read_request,
    read_yes_no,
)
from journeys.rules.fields.wording import words_for
from journeys.rules.language.text import flat, fold

__all__ = [
    "Found", "FreeText", "Locale", "Option", "Problem", "Reading", "Request", "Slot", "YesNo", "asks_for_meaning",
    "bound", "coerce", "flat", "fold", "is_free_text", "is_polite_request", "is_question", "leaning", "negates",
    "never_a_yes", "problem_with", "question_words", "read_free_text", "read_message", "read_ordinal",
    "read_request", "read_value", "read_yes_no", "vocabulary", "words_for",
]  # fmt: skip
