"""Which language a customer writes in, and the agent's built-in lines."""

import re

from core.matching.lexical import words
from core.matching.stopwords import ENGLISH

SCRIPTS = {
    "ja": "\u3040-\u30ff", "ko": "\uac00-\ud7af", "zh": "\u3400-\u9fff", "ru": "\u0400-\u04ff",
    "ar": "\u0600-\u06ff", "he": "\u0590-\u05ff", "el": "\u0370-\u03ff", "th": "\u0e00-\u0e7f", "hi": "\u0900-\u097f",
}  # fmt: skip
SMALL_WORDS = {
    "en": (ENGLISH | set("yes where when why not".split())) - set("a me in am so was ok okay d m s t".split()),
    "es": set("el una qué por para cómo quiero está estoy dónde mi es gracias hola hace cuál sí favor pedido".split()),
    "fr": set("le les une je est vous mon pas avec pour quel quelle où bonjour merci veux voudrais oui fait".split()),
    "de": set("der das ich ist und nicht mein meine wie ein eine bitte möchte wo danke hallo ja nein".split()),
    "it": set("che sono voglio vorrei della grazie ciao dove mio buongiorno".split()),
    "pt": set("não quero meu minha você obrigado obrigada olá onde uma sim".split()),
}  # fmt: skip
NAMES = {
    "en": "English", "zh": "Chinese", "ja": "Japanese", "ko": "Korean", "es": "Spanish", "fr": "French",
    "de": "German", "it": "Italian", "pt": "Portuguese",
}  # fmt: skip
COMMA_DECIMALS = {"es", "fr", "de", "it", "pt", "ru"}

PHRASES: dict[str, dict[str, str]] = {
    "introduction": {"en": "I'm {{ name }}. {{ description }}", "zh": "我是{{ name }}。{{ description }}"},
    "abilities": {"en": "I can help with: {{ items }}.", "zh": "我可以帮您：{{ items | join('、') }}。"},
    "no_words": {"en": "Sorry, I can't go into detail just now.", "zh": "抱歉，我现在无法详细说明。"},
    "not_understood": {"en": "Sorry, I didn't get that.", "zh": "抱歉，我没听明白。"},
    "cannot_answer": {"en": "Sorry, I can't answer that.", "zh": "抱歉，这个问题我回答不了。"},
    "be_sure": {"en": "I need a clear yes before I go ahead.", "zh": "我需要您明确确认后才能继续。"},
    "ask": {"en": "Please tell me: {{ what }}", "zh": "请告诉我：{{ what }}"},
    "choose": {"en": "Please choose one.", "zh": "请选择一项。"},
    "which": {
        "en": "Which do you mean: {{ items | join(' or ') }}?",
        "zh": "您指的是{{ items | join('还是') }}？",
    },
    "did_you_mean": {"en": "Is this what you'd like to do?", "zh": "您是想办理这个吗？"},
    "invalid": {"en": "Sorry, I can't use that.", "zh": "抱歉，这个值无法使用。"},
    "too_low": {"en": "It must be at least {{ limit }}.", "zh": "不能小于{{ limit }}。"},
    "too_high": {"en": "It can be at most {{ limit }}.", "zh": "不能大于{{ limit }}。"},
    "too_early": {"en": "It can't be before {{ limit }}.", "zh": "不能早于{{ limit }}。"},
    "too_late": {"en": "It can't be after {{ limit }}.", "zh": "不能晚于{{ limit }}。"},
    "too_short": {"en": "It needs at least {{ limit }} characters.", "zh": "至少需要{{ limit }}个字符。"},
    "too_long": {"en": "It can have at most {{ limit }} characters.", "zh": "最多{{ limit }}个字符。"},
    "not_listed": {"en": "The choices are: {{ limit }}.", "zh": "可选：{{ limit | join('、') }}。"},
    "again": {
        "en": "I've already done this once. Shall I do it again ({{ what }})?",
        "zh": "这个操作已经执行过一次。要再执行一次吗（{{ what }}）？",
    },
    "go_ahead": {"en": "Shall I go ahead with this: {{ what }}?", "zh": "要执行这个操作吗：{{ what }}？"},
    "done_before": {"en": "The first one has already gone through.", "zh": "之前的操作已经完成。"},
    "too_late_to_stop": {
        "en": "That has already gone through, so I can't stop it.",
        "zh": "操作已经完成，无法撤回。",
    },
    "resume": {"en": "Back to: {{ title }}.", "zh": "我们继续：{{ title }}。"},
    "cancelled": {"en": "All right, I've stopped that.", "zh": "好的，已经取消。"},
    "afresh": {"en": "All right, from the beginning.", "zh": "好的，我们重新开始。"},
    "done": {
        "en": "All right. Is there anything else I can help with?",
        "zh": "好的。还有什么可以帮您的吗？",
    },
    "welcome": {"en": "You're welcome!", "zh": "不客气！"},
    "stuck": {
        "en": "Sorry, something went wrong and I can't finish this.",
        "zh": "抱歉，出了点问题，我无法完成。",
    },
    "refused": {
        "en": "Sorry, a colleague did not approve this, so I can't go ahead.",
        "zh": "抱歉，同事没有批准，我无法继续。",
    },
    "offer_person": {"en": "Would you like to talk to a person?", "zh": "需要为您转接人工吗？"},
    "handoff": {
        "en": "I'm fetching a person for you. They'll reply here.",
        "zh": "正在为您转接人工，请稍候。",
    },
    "pending": {
        "en": "A colleague has to check this first. I'll write as soon as they have.",
        "zh": "这一步需要同事确认，有结果我会马上告诉您。",
    },
    "working": {
        "en": "I'm working on it, and will write as soon as it's done.",
        "zh": "正在处理，完成后我会马上告诉您。",
    },
    "stale": {"en": "That choice is no longer on offer.", "zh": "该选项已失效。"},
    "yes": {"en": "Yes", "zh": "是"},
    "no": {"en": "No", "zh": "否"},
    "continue": {"en": "Continue", "zh": "继续"},
    "cancel": {"en": "Cancel", "zh": "取消"},
    "person": {"en": "Talk to a person", "zh": "转人工"},
}


def detect(text: str, before: str = "") -> str:
    """The language of a message. A name, a number or a lone word leaves it as it was."""
    text = text[:400]
    found = words(text)
    counts = {code: sum(word in small for word in found) for code, small in SMALL_WORDS.items()}
    best = max(counts, key=lambda code: (counts[code], code == before))
    for code, letters in SCRIPTS.items():
        if size := len(re.findall(f"[{letters}]", text)):
            is_name = before and size < 4 and len(found) == 1
            if not is_name and size > counts[best] and not (code == "zh" and before == "ja"):
                return code
    enough = 1 if not before or (best == "en" and len(found) > 2) else 2
    return best if counts[best] >= enough else before


def pick(texts: str | dict[str, str], *languages: str) -> str:
    """The text for the first of these languages that has one; else English, else the first."""
    if isinstance(texts, str):
        return texts
    for language in (*languages, "en"):
        for code, text in sorted(texts.items(), key=lambda pair: pair[0] != language):
            if language and re.split("[-_]", code.lower())[0] == re.split("[-_]", language.lower())[0]:
                return text
    return next(iter(texts.values()), "")


def every(texts: str | dict[str, str]) -> list[str]:
    return [text for text in ([texts] if isinstance(texts, str) else texts.values()) if text]
