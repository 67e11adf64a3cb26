"""A `run` action's command as one line, quoted as for a shell. No shell ever reads it."""

import re
import shlex

SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
# A template may hold spaces and quotes of its own, so it is set aside while the rest is split or quoted.
TEMPLATE = re.compile(r"\{\{.*?\}\}")
PLACEHOLDER = "\0"


def split(line: str) -> list[str]:
    masked = TEMPLATE.sub(PLACEHOLDER, line)
    try:
        words = shlex.split(masked)
    except ValueError:
        raise ValueError("the command has a quote that is never closed") from None
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", masked)
    if operators := SHELL_OPERATORS.intersection(unquoted.split()):
        raise ValueError(f"no shell reads the command; to use '{min(operators)}', write: sh -c '…'")
    templates = iter(TEMPLATE.findall(line))
    return [re.sub(PLACEHOLDER, lambda _: next(templates, ""), word) for word in words]


def join(words: list[str]) -> str:
    templates = (template for word in words for template in TEMPLATE.findall(word))
    masked = shlex.join(TEMPLATE.sub(PLACEHOLDER, word) for word in words)
    return re.sub(PLACEHOLDER, lambda _: next(templates, ""), masked)
