"""95% percentile bootstrap intervals, resampling whole dialogues or blocks of turns.

Words of one turn, or one dialogue, are not independent, so resampling them singly would make
intervals too narrow.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ENOUGH_DIALOGUES = 20
_BLOCKS_WANTED = 40
_RESAMPLES = 2000


def blocks(turn_numbers: Sequence[NDArray[np.intp]]) -> NDArray[np.intp]:
    """The block of every item, given for each dialogue the turn that each of its items is in."""
    n_turns = [int(turns.max(initial=0)) + 1 for turns in turn_numbers]
    size = (
        max(n_turns) if len(n_turns) >= ENOUGH_DIALOGUES else max(sum(n_turns) // _BLOCKS_WANTED, 1)
    )
    starts = np.cumsum([0, *(-(-count // size) for count in n_turns[:-1])])
    return np.concatenate(
        [t // size + start for t, start in zip(turn_numbers, starts, strict=True)]
    )


class Bootstrap:
    """One set of resamples for all scores, so that differences between them are paired."""

    def __init__(self, block_of: NDArray[np.intp], weights: NDArray[Any], seed: int) -> None:
        self.block_of, self.weights = block_of, weights
        totals = np.bincount(block_of, weights)
        self.used = totals > 0
        size = int(self.used.sum())
        self.draws = np.random.default_rng(seed).multinomial(
            size, np.full(size, 1 / size), _RESAMPLES
        )
        self.totals = self.draws @ totals[self.used]

    def interval(self, values: NDArray[Any]) -> tuple[float, float]:
        """Of the weighted mean of the items' values."""
        sums = np.bincount(self.block_of, values * self.weights)[self.used]
        low, high = np.quantile(self.draws @ sums / self.totals, [0.025, 0.975])
        return float(low), float(high)
