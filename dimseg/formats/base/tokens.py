"""Telling words from punctuation, silence marks and vocal events in transcribed text."""

import re
import unicodedata
from functools import lru_cache

SILENCE = frozenset(
    {"_", "sp", "sil", "#", "<sil>", "[sil]", "{sl}", "<p>", "<p:>", "<eps>", "<s>", "</s>"}
    | {f"{a}{word}{b}" for word in ("pause", "silence") for a, b in ("{}", "<>", "[]", "()")}
)
"""Lower case. ``sp`` and ``sil`` count only as the whole label of an interval."""

_EVENT_WORDS = (
    "laugh|chuckl|giggl|cough|breath|inhal|exhal|sigh|sniff|sneez|noise|music|applau|inaudible|"
    "unintelligible|indistinct|crosstalk|clears|throat|lipsmack|click|blank_audio|bracketed|unk\\b|"
    "rire|toux|bruit|soupir|lach|risa|hust|räusper|seufz"
)
# Square and round brackets also mark overlap and doubt, so they hold an event only by name.
_EVENT = (
    rf"<[^\s<>]+>|\{{[^{{}}]{{1,40}}\}}"
    rf"|[<\[(]+(?:\w+[ -]){{0,2}}(?:{_EVENT_WORDS})\w*(?:[ -]\w+){{0,2}}[>\])]+"
)
_TOKEN = re.compile(rf"(?:{_EVENT})[^\w\s]*(?!\S)|\S+", re.IGNORECASE)
_WHOLE_EVENT = re.compile(rf"(?:{_EVENT}|<[^<>]+>)[^\w\s]*", re.IGNORECASE)
_BRACKET = re.compile(r"[<\[({]")
_TIMED_PAUSE = re.compile(r"\((?:\.+|\d*[.,]\d+)\)")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, with their punctuation.
UNSPACED_SCRIPT = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f\U00020000-\U0002ffff]"
)


def count_words(text: str) -> float:
    """Roughly, for scripts without spaces, whose words have about two characters."""
    unspaced = 0 if text.isascii() else len(UNSPACED_SCRIPT.findall(text))
    return max(len(text.split()), unspaced / 2)


def split_words(text: str) -> list[str]:
    """At spaces, but keeping an event whole.

    >>> split_words("[yeah I] know [clears throat] so")
    ['[yeah', 'I]', 'know', '[clears throat]', 'so']
    """
    return _TOKEN.findall(text) if _BRACKET.search(text) else text.split()


def is_event(text: str) -> bool:
    return text[0] in "<[({" and _WHOLE_EVENT.fullmatch(text) is not None


def is_pause_mark(text: str) -> bool:
    if text[0].isalpha():
        return False
    return text.lower() in SILENCE or _TIMED_PAUSE.fullmatch(text) is not None


@lru_cache(maxsize=1 << 16)
def is_punctuation(text: str) -> bool:
    return all(
        mark in "+<>=|~^ " or (unicodedata.category(mark)[0] == "P" and mark not in "&%@")
        for mark in text
    )


def bracketed(event: str) -> str:
    """An event's text as formats without a column for it show one: ``<laugh>``."""
    return event if _WHOLE_EVENT.fullmatch(event) else f"<{event}>"


def as_event(note: str) -> str:
    """
    >>> as_event("[phone rings]")
    '<phone_rings>'
    """
    return f"<{'_'.join(note.strip('()[] ').split())}>"
