"""Finding which words of a transcript a quoted segment consists of.

The quotation may skip words, so this is a search for the cheapest subsequence. Leaving a quoted
word unmatched costs most, then a gap; the caller adds what it knows about each word.
"""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

_UNMATCHED = 10.0
_MISSPELLED = 4.0
_GAP = 1.0
_PER_SKIPPED_WORD = 0.02
_PREFER_LATER = 1e-4  # of "from uh from", the segment has the second


class _Path(NamedTuple):
    cost: float
    matches: tuple[int, ...]
    n_quoted: int


def spelling(word: str) -> str:
    """Only the letters and digits, since quotations drop apostrophes and punctuation."""
    return re.sub(r"[\W_]", "", word.casefold().removeprefix("voc_"))


def align(
    quoted: Sequence[str],
    words: Sequence[str],
    word_costs: Sequence[float],
    opening_costs: Sequence[float],
) -> tuple[int, ...]:
    """The indices in ``words`` of the quoted words that are found. Both are spellings.

    >>> align("from what".split(), "from uh from what".split(), [0] * 4, [0] * 4)
    (2, 3)
    """
    places: dict[str, list[int]] = {}
    for index, word in enumerate(words):
        places.setdefault(word, []).append(index)
    best: dict[int, _Path] = {-1: _Path(0.0, (), 0)}
    for number, word in enumerate(quoted):
        similar = (
            [word] if word in places else difflib.get_close_matches(word, list(places), cutoff=0.8)
        )
        extended = {}
        for index in (index for form in similar for index in places[form]):
            word_cost = word_costs[index] + (0 if words[index] == word else _MISSPELLED)
            cost, before = min(
                (
                    path.cost
                    + _UNMATCHED * (number - path.n_quoted)
                    + _step(last, index, opening_costs),
                    last,
                )
                for last, path in best.items()
                if last < index
            )
            extended[index] = _Path(
                cost + word_cost - _PREFER_LATER * index, (*best[before].matches, index), number + 1
            )
        for index, path in extended.items():
            if index not in best or _total(path, number + 1) < _total(best[index], number + 1):
                best[index] = path
    return min(best.values(), key=lambda path: _total(path, len(quoted))).matches


def _step(last: int, index: int, opening_costs: Sequence[float]) -> float:
    if last < 0:
        return opening_costs[index]
    return 0.0 if index == last + 1 else _GAP + _PER_SKIPPED_WORD * (index - last)


def _total(path: _Path, n_quoted: int) -> float:
    return path.cost + _UNMATCHED * (n_quoted - path.n_quoted)
