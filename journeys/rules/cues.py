"""The small words that similarity is blind to: yes, no, doubt, and the ways to stop or ask for a person."""

import functools
import re
from dataclasses import dataclass

from core.matching.lexical import IS_UNSPACED, content_words, words

LEXICON = {
    "yes": "yes|yeah|yep|yup|yea|y|ok|okay|sure|correct|right|alright|all right|confirm|confirmed|go ahead|go for it|"
    "do it|proceed|please do|sounds good|looks good|all good|absolutely|definitely|certainly|of course|perfect|fine|"
    "great|agree|agreed|approve|exactly|that works|no problem|是|是的|对|对的|好|好的|可以|确认|确定|没错|没问题|行|嗯|"
    "同意|当然|sí|si|claro|vale|oui|daccord|ja|sim|はい|да",
    "no": "no|nope|nah|n|not|dont|doesnt|didnt|isnt|wont|cant|cannot|never|neither|wrong|incorrect|decline|without|"
    "thats all|thats everything|all done|im done|im good|im fine|nothing|goodbye|bye|不|不是|不要|不用|不对|不行|不好|"
    "不想|不可以|否|没|没有|别|再见|就这样|够了|non|pas|nein|nicht|não|いいえ|нет",
    "doubt": "but|however|except|although|though|unless|if|maybe|perhaps|probably|possibly|wait|hold on|hang on|think|"
    "hmm|hm|later|not sure|unsure|dont know|not yet|instead|actually|first|before|only|guess|suppose|yeah right|"
    "thats ok|thats okay|its ok|its okay|"
    "但|但是|不过|可是|也许|可能|等|考虑|如果|先|吗|不确定|不知道|pero|mais|aber",
    "filler": "thanks|thank you|please|good|all|much|lot|everything|sounds|looks|indeed|谢谢|gracias|merci|danke|bitte",
}
CORRECTING = re.compile(
    r"\b(actually|instead|rather|change|changed|make (that|it)|i meant?|sorry|oops|correction|should be|switch|no)\b|"
    "改|换|其实|错了|不对|不是"
)
RESTARTING = re.compile(r"\b(start|begin) (over( again)?|again|afresh)\b|重新开始|从头开始")
STOPPING = re.compile(
    r"\b(cancel|stop|quit|abort|exit|never ?mind|forget (about )?(it|that|this)|changed my mind|give up|"
    rf"dont want( to)?( do)?( (this|that|it))? any ?more|no longer)\b|算了|取消|不办了|不要了|退出|{RESTARTING.pattern}"
)
PERSON = re.compile(
    r"\b(talk|speak|chat|connect|transfer|put|get|want|need)\b( \w+){0,4} "
    r"(human|real person|operator|representative)\b|"
    r"\b(talk|speak|connect me|transfer me|put me through) (to|with) (an? |the |your )?(live )?"
    r"(person|someone|somebody|agent|manager|staff|support)\b|"
    r"^(human|operator|representative|agent|a person)( please)?$|人工|真人"
)
ASKING = re.compile(
    r"^(by the way |btw |wait |also |and |but )?"
    r"(what|whats|where|when|why|who|how|which|do|does|is|are|can|could|will)\b|吗|什么|几点|怎么|哪|多少"
)
UNMARKED_QUESTION = re.compile(
    r"(do|can|are) you|can i|(what|where|when) (is|are|time)|how (much|long|do|does|can)\b"
)
STALLING = re.compile(
    r"((um+|hm+|uh|sorry|just) )*(hold on|hang on|wait|one (moment|sec\w*|minute)|(i )?(dont know|am not sure)|"
    r"(im )?not sure|no idea|let me (think|check|see)|um+|hm+)( (please|\w+ (sec|min|moment)\w*))?|等一?下|稍等|不知道"
)
UNWANTED = re.compile(
    r"\b(dont|do not|no longer|never) (want|need|wish)\b|\bno need\b|^(please )?(dont|do not)\b|不想|不要|不用|不需要"
)
AGREEING = re.compile(
    r"\b(confirm|agree|accept|approve|yes|correct|right|go ahead|proceed|another|more|continue)|确认|同意"
)
DECLINING = re.compile(
    r"\b(declin|refus|reject|den(y|ies)|disagree|finish|done|gives? up|changed? \w+ mind)|拒绝|放弃|结束"
)


def _pattern(phrases: str) -> str:
    longest_first = sorted(phrases.split("|"), key=len, reverse=True)
    return "|".join(each if IS_UNSPACED.match(each) else rf"\b{each}\b" for each in longest_first)


MEANINGS = {phrase: meaning for meaning, phrases in LEXICON.items() for phrase in phrases.split("|")}
KNOWN = re.compile(_pattern("|".join(MEANINGS)))


def flat(text: str) -> str:
    """Lower-case words with single spaces, and no punctuation."""
    return " ".join(words(text[:2000].replace("👍", " yes ").replace("👎", " no ")))


@dataclass(frozen=True)
class Sense:
    yes: bool
    no: bool
    doubt: bool
    rest: frozenset[str]  # the content words that are left

    @property
    def polarity(self) -> bool | None:
        """True for a yes and False for a no, if it is only that."""
        return None if self.doubt or not (self.yes or self.no) else not self.no

    @property
    def hesitant(self) -> bool:
        return self.no or self.doubt


@functools.lru_cache(maxsize=4096)
def sense(text: str) -> Sense:
    plain = flat(text)
    found = {MEANINGS[match] for match in KNOWN.findall(plain)}
    doubt = "doubt" in found or any(mark in text for mark in ("?", "？", "..", "…")) or len(text) > 2000
    return Sense("yes" in found, "no" in found, doubt, frozenset(content_words(KNOWN.sub(" ", plain))))


def vocabulary(*texts: str) -> set[str]:
    return {word for text in texts for word in content_words(text.replace("_", " "))}


def is_question(text: str) -> bool:
    plain = flat(text)
    return bool(
        ASKING.search(plain) if text.rstrip().endswith(("?", "？")) else UNMARKED_QUESTION.match(plain)
    )


def is_stalling(text: str) -> bool:
    return bool(STALLING.fullmatch(flat(text)))


def is_shaky(text: str) -> bool:
    """Whether a message that holds a value may not be asking for it to be acted on. "Can you…?" is asking."""
    plain = flat(text)
    wonders = is_question(text) and not re.match(r"(can|could|will|would) (you|i|we)", plain)
    heard = sense(plain)
    return wonders or heard.no or (heard.doubt and not is_correcting(text))


def is_correcting(text: str) -> bool:
    return bool(CORRECTING.search(flat(text)))


def beside_stopping(text: str) -> set[str] | None:
    """The other content words of a message that says to stop; None if it does not."""
    plain = flat(text)
    if not STOPPING.search(plain) or re.search(r"\b(dont|not|never) (cancel|stop)|[不别]要?取消", plain):
        return None
    return set(sense(STOPPING.sub(" ", plain)).rest)


def wants_person(text: str) -> bool:
    return bool(PERSON.search(flat(text))) and not UNWANTED.search(flat(text))


def leaning(when: str, sayings: list[str]) -> bool | None:
    """Whether a transition is the yes or the no of its question, judged by its button, examples and condition."""
    for each in map(sense, sayings):
        if each.polarity is not None and (not each.rest or flat(sayings[0]).split(" ")[0] in ("yes", "no")):
            return each.polarity
    plain = flat(when)
    if DECLINING.search(plain) or (sense(when).no and "no problem" not in plain):
        return False
    return True if AGREEING.search(plain) else None
