"""Unit boundaries from a 4-gram model.

A boundary is one more word in it (Stolcke & Shriberg 1996).
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

ORDER = 4
BOUNDARY = "</unit>"
_TURN, _RARE = "<turn>", "<rare>"
_DISCOUNT = 0.8

Gram = tuple[str, ...]
_Path = tuple[float, tuple[int, ...]]  # a log probability, and the cuts that give it


class BoundaryModel:
    """Interpolated Kneser-Ney over the 4-grams in ``counts``."""

    def __init__(self, counts: Mapping[Gram, int]) -> None:
        self.counts = counts
        self._levels = [Counter(counts)]
        for _ in range(ORDER - 1):
            self._levels.append(Counter(gram[1:] for gram in self._levels[-1]))
        self._grams = {gram: count for level in self._levels for gram, count in level.items()}
        self._totals, self._kinds = Counter[Gram](), Counter[Gram]()
        for gram, count in self._grams.items():
            self._totals[gram[:-1]] += count
            self._kinds[gram[:-1]] += 1
        self.vocabulary = {gram[0] for gram in self._levels[-1]}
        self._probability = cache(self._interpolated)

    def __reduce__(self) -> tuple[type, tuple[Mapping[Gram, int]]]:
        """For worker processes; the remembered probabilities cannot be pickled."""
        return type(self), (self.counts,)

    @classmethod
    def learn(cls, turns: Iterable[Sequence[Sequence[str]]]) -> "BoundaryModel":
        """From turns, each a list of units, each a list of tokens."""
        turns = list(turns)
        seen = Counter(token for turn in turns for unit in turn for token in unit)
        counts: Counter[Gram] = Counter()
        for turn in turns:
            tokens = [_TURN, _TURN, BOUNDARY]
            for unit in turn:
                tokens += [*(token if seen[token] > 1 else _RARE for token in unit), BOUNDARY]
            counts.update(zip(*(tokens[skip:] for skip in range(ORDER)), strict=False))
        return cls(counts)

    def _interpolated(self, gram: Gram) -> float:
        lower = self._probability(gram[1:]) if len(gram) > 1 else 1 / (len(self.vocabulary) + 1)
        total = self._totals.get(gram[:-1])
        if not total:
            return lower
        return (
            max(self._grams.get(gram, 0) - _DISCOUNT, 0)
            + _DISCOUNT * self._kinds[gram[:-1]] * lower
        ) / total

    def cuts(self, turn: Sequence[str]) -> list[int]:
        """The indices of the tokens before which the likeliest reading has a boundary."""
        paths: dict[Gram, _Path] = {(_TURN, _TURN, BOUNDARY): (0.0, ())}
        for index, token in enumerate(turn):
            token = token if token in self.vocabulary else _RARE
            extended: dict[Gram, _Path] = {}
            for context, (score, cuts) in paths.items():
                readings = [(context, score, cuts)]
                if index:
                    with_cut = score + self._log(context, BOUNDARY)
                    readings.append(((*context[1:], BOUNDARY), with_cut, (*cuts, index)))
                for before, so_far, its_cuts in readings:
                    state, total = (*before[1:], token), so_far + self._log(before, token)
                    if state not in extended or total > extended[state][0]:
                        extended[state] = (total, its_cuts)
            paths = extended
        best = max(paths, key=lambda state: paths[state][0] + self._log(state, BOUNDARY))
        return list(paths[best][1])

    def _log(self, context: Gram, token: str) -> float:
        return math.log(self._probability((*context, token)))
