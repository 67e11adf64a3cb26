"""Form fields that let people type structured values as plain text."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelect2MultipleWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from core.pages.forms import LinesField

LANGUAGE = re.compile(r"^\[([a-z]{2,3}(?:[-_]\w+)?)\] ?", re.MULTILINE)
IN_LANGUAGES = _("For several languages, start lines with [en], [zh] and so on.")


class WordsField(forms.CharField):
    """One text, or one for each language."""

    widget = UnfoldAdminTextareaWidget({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"[{language}] {text}" for language, text in value.items())
        return value

    def clean(self, value: Any) -> str | dict[str, str]:
        text = super().clean(value).replace("\r\n", "\n")
        before, *parts = LANGUAGE.split(text)
        if before or not parts:
            return text
        languages = parts[::2]
        texts = parts[1::2]
        if len(set(languages)) < len(languages):
            raise forms.ValidationError(_("Give each language once."))
        return {language: words.strip() for language, words in zip(languages, texts, strict=True)}


class ListingField(LinesField):
    """Values, one on each line, each perhaps with synonyms: `large = big, XL`."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{name} = {', '.join(others)}" if others else name for name, others in value.items()]
        return super().prepare_value(value)

    def clean(self, value: Any) -> Any:
        lines = super().clean(value)
        if not any(" = " in line for line in lines):
            return lines
        synonyms = {}
        for line in lines:
            name, _equals, others = line.partition(" = ")
            synonyms[name.strip()] = [word.strip() for word in re.split("[,，]", others) if word.strip()]
        return synonyms


class BoundField(forms.CharField):
    """A limit: a number, a date, or nothing."""

    widget = UnfoldAdminTextInputWidget

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if re.fullmatch(r"-?\d{1,18}(\.\d+)?", text):
            return float(text) if "." in text else int(text)
        return text or None


class NamesField(forms.MultipleChoiceField):
    """Several names from a list that the form fills in with `set_choices`. The form's checks report an unknown one."""

    widget = UnfoldAdminSelect2MultipleWidget

    def valid_value(self, value: Any) -> bool:
        return True


def names(label: Any, hint: Any = "") -> NamesField:
    return NamesField(label=label, required=False, help_text=hint)


def words(label: Any, hint: Any = "") -> WordsField:
    return WordsField(label=label, required=False, help_text=hint or IN_LANGUAGES)


def line(label: Any, hint: Any = "") -> forms.CharField:
    return forms.CharField(label=label, required=False, help_text=hint, widget=UnfoldAdminTextInputWidget)


def lines(label: Any, hint: Any = "") -> LinesField:
    return LinesField(label=label, required=False, help_text=hint or _("One on each line."))


def picker(label: Any, hint: Any = "") -> forms.ChoiceField:
    """A drop-down list that the form fills in with `set_choices`."""
    return forms.ChoiceField(label=label, required=False, help_text=hint, widget=UnfoldAdminSelectWidget)
