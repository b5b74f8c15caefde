"""How DialogBank's transcripts write what is not a word."""

import re

# The first are Map Task's names for noises; TRAINS puts VOC_ before its own.
_EVENT = re.compile(
    r"nonvocal|(?:in|out)?breath|lipsmack|lowamp|phongesture|noi|VOC_\w+|<.+>", re.IGNORECASE
)
PAUSES = frozenset({"_", "SIL", "sil"})


def event_text(word: str) -> str | None:
    """``<breath>`` for a vocal event, None for a word."""
    if not _EVENT.fullmatch(word):
        return None
    return f"<{word.strip('<>').lower().removeprefix('voc_')}>"
