"""Finding a customer's own words for a number or a time that somebody else has rewritten."""

from journeys.rules.fields.dates import time_spans
from journeys.rules.fields.message import parse
from journeys.rules.fields.numbers import number_spans
from journeys.rules.fields.records import Locale


def words_for(value: str, text: str, locale: Locale) -> str:
    """For "1470", the "one thousand four hundred and seventy dollars" of the text. Empty if it has no such words."""
    wanted = parse(value, locale)
    message = parse(text, locale)
    for find in (time_spans, number_spans):
        whole = [
            span for span in find(wanted) if len(span.tokens) == len(wanted) and span.values and not span.weak
        ]
        same = [span for span in find(message) if whole and span.values == whole[0].values and not span.weak]
        if len(same) == 1:
            return message.written(same[0].tokens)
    return ""
