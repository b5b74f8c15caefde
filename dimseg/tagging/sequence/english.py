"""What the tagger knows of English spelling, and whether a transcript is English and verbatim."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from dimseg.dialogue import Words

# About 40% of the words of English conversation are on the list of common ones.
_LEAST_COMMON_SHARE = 0.12
_FEWEST_WORDS_FOR_LANGUAGE = 20
# Verbatim talk has several fillers and hums in 100 words; recognisers leave about half of one.
_LEAST_NOISE_SHARE = 0.009
_FEWEST_WORDS_FOR_NOISES = 150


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
    return [
        usual_spelling(token)
        for token, vocal in zip(words.tokens, words.vocal, strict=True)
        if not vocal
    ]


def is_plainly_not_english(words: Words) -> bool:
    spoken, common = _spoken(words), set(_lists()["common"])
    enough = len(spoken) >= _FEWEST_WORDS_FOR_LANGUAGE or sum(map(len, spoken)) >= 100
    return enough and sum(token in common for token in spoken) < _LEAST_COMMON_SHARE * len(spoken)


def is_tidied(words: Words, *, suspected: bool = False) -> bool:
    """Whether someone, or a recogniser, has removed the fillers.

    A short text may lack them by chance, so it counts only if it is ``suspected`` already.
    """
    spoken, noises = _spoken(words), set(_lists()["noises"])
    enough = suspected or len(spoken) >= _FEWEST_WORDS_FOR_NOISES
    return enough and sum(token in noises for token in spoken) < _LEAST_NOISE_SHARE * len(spoken)
