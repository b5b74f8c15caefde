"""What the tagger knows of English spelling, and whether a transcript is English and verbatim."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from dimseg.dialogue import Words

# Under a third of these would be remarkable for English: conversation has about 40%.
_LEAST_COMMON_SHARE = 0.12
_FEWEST_WORDS_FOR_LANGUAGE = 20
# Verbatim talk has 2 to 5 fillers in 100 words; recognisers leave under 0.4.
_LEAST_FILLER_SHARE = 0.005
_FEWEST_WORDS_FOR_FILLERS = 60


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "data" / "english.toml").read_text("utf-8"))


def usual_spelling(token: str) -> str:
    """
    >>> usual_spelling("erm"), usual_spelling("th-"), usual_spelling("t_v_")
    ('um', 'th', 'tv')
    """
    bare = token.strip("-").replace("_", "") or token
    return _lists()["spellings"].get(bare, bare)


def _spoken(words: Words) -> list[str]:
    return [usual_spelling(token) for token, vocal in zip(words.tokens, words.vocal, strict=True) if not vocal]


def is_plainly_not_english(words: Words) -> bool:
    spoken, common = _spoken(words), set(_lists()["common"])
    enough = len(spoken) >= _FEWEST_WORDS_FOR_LANGUAGE or sum(map(len, spoken)) >= 100
    return enough and sum(token in common for token in spoken) < _LEAST_COMMON_SHARE * len(spoken)


def is_tidied(words: Words) -> bool:
    """Whether so much talk has so few fillers that someone, or a recogniser, has removed them."""
    spoken = _spoken(words)
    fillers = sum(token in ("uh", "um") for token in spoken)
    return len(spoken) >= _FEWEST_WORDS_FOR_FILLERS and fillers < _LEAST_FILLER_SHARE * len(spoken)
