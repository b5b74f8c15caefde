"""A small network over bags of hashed features: one hidden layer, several softmax heads.

It learns from the same sets of allowed choices as the encoder, in seconds, with no dependency
beyond numba.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimseg.runtime.compiling import compiled

_HIDDEN = 48
_ROWS_AT_ONCE = 50_000  # compiled code cannot be interrupted, so it returns often
_HEAD_RATE = 0.01
_PASSES = (3, 25)


class TrainingSchedule(NamedTuple):
    """How a network learns: the features' step, the share of them hidden, and the rows to see."""

    rate: float
    dropout: float
    updates: int


class Bags(NamedTuple):
    """Row i has the feature keys ``keys[starts[i]:starts[i + 1]]``."""

    starts: NDArray[np.int64]
    keys: NDArray[np.uint32]

    @classmethod
    def join(cls, parts: list["Bags"]) -> "Bags":
        sizes = np.concatenate([np.diff(part.starts) for part in parts])
        return cls(np.append(0, np.cumsum(sizes)), np.concatenate([part.keys for part in parts]))


@dataclass(eq=False)
class BagNetwork:
    keys: NDArray[np.uint32]  # ascending
    embeddings: NDArray[np.float32]  # (len(keys), hidden)
    heads: NDArray[np.float32]  # (n_outputs, hidden + 1)

    @classmethod
    def fit(
        cls,
        bags: Bags,
        allowed: NDArray[np.bool_],
        head_starts: NDArray[np.int64],
        schedule: TrainingSchedule,
        seed: int,
    ) -> Self:
        import pandas as pd

        codes, distinct = pd.factorize(bags.keys)
        # In much data, a feature seen once is noise; in little, it may be all there is.
        kept = np.flatnonzero(
            np.bincount(codes) >= (1 if len(allowed) < 2000 else 2 if len(allowed) < 200_000 else 3)
        )
        kept = kept[np.argsort(distinct[kept])]
        row_of = np.full(len(distinct), -1, dtype=np.int32)
        row_of[kept] = np.arange(len(kept))
        random, features = np.random.default_rng(seed), row_of[codes]
        embeddings = (random.random((len(kept), _HIDDEN), dtype=np.float32) - 0.5) * np.float32(0.1)
        heads = random.normal(0, 0.1, (allowed.shape[1], _HIDDEN + 1)).astype(np.float32)
        squares = np.full(len(kept), 1e-3, dtype=np.float32)
        rows = np.flatnonzero(~allowed.all(axis=1))
        passes = int(np.clip(schedule.updates / max(len(rows), 1), *_PASSES))
        order = np.concatenate([random.permutation(rows) for _ in range(passes)])
        rates = np.linspace(1, 0, len(order), dtype=np.float32)
        dropped = random.random(1 << 16) < schedule.dropout
        for start in range(0, len(order), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            _learn(
                order[part],
                rates[part],
                schedule.rate,
                bags.starts,
                features,
                np.roll(dropped, start + 1),
                allowed,
                head_starts,
                embeddings,
                squares,
                heads,
            )
        return cls(
            distinct[kept],
            (embeddings * (1 - schedule.dropout)).astype(np.float16).astype(np.float32),
            heads,
        )

    def logits(self, bags: Bags) -> NDArray[np.float32]:
        rows = np.minimum(np.searchsorted(self.keys, bags.keys), len(self.keys) - 1)
        sizes = np.diff(bags.starts)
        weights = (self.keys[rows] == bags.keys) / np.repeat(np.sqrt(sizes), sizes)
        summed = (
            csr_array(
                (weights.astype(np.float32), rows, bags.starts), shape=(len(sizes), len(self.keys))
            )
            @ self.embeddings
        )
        return np.maximum(summed, 0) @ self.heads[:, :-1].T + self.heads[:, -1]

    def state(self) -> dict[str, Any]:
        return {
            "keys": self.keys,
            "embeddings": self.embeddings.astype(np.float16),
            "heads": self.heads,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], n_outputs: int) -> Self:
        network = cls(state["keys"], state["embeddings"].astype(np.float32), state["heads"])
        hidden = network.embeddings.shape[1]
        if network.embeddings.shape != (len(network.keys), hidden) or network.heads.shape != (
            n_outputs,
            hidden + 1,
        ):
            raise ValueError("its weights and its labels differ")
        return network


@compiled(fastmath=True)
def _learn(
    order: NDArray[np.intp],
    rates: NDArray[np.float32],
    feature_rate: float,
    starts: NDArray[np.int64],
    features: NDArray[np.int32],
    dropped: NDArray[np.bool_],
    allowed: NDArray[np.bool_],
    head_starts: NDArray[np.int64],
    embeddings: NDArray[np.float32],
    squares: NDArray[np.float32],
    heads: NDArray[np.float32],
) -> None:
    """Stochastic gradient descent, with Adagrad's step for each feature."""
    hidden, back = np.ones(_HIDDEN + 1, dtype=np.float32), np.zeros(_HIDDEN, dtype=np.float32)
    shares, drawn = np.zeros(len(heads), dtype=np.float32), 0
    for step in range(len(order)):
        row, rate = order[step], rates[step]
        bag = features[starts[row] : starts[row + 1]]
        scale = np.float32(1 / np.sqrt(max(len(bag), 1)))
        for unit in range(_HIDDEN):
            hidden[unit] = back[unit] = 0
        for slot in range(len(bag)):
            if bag[slot] >= 0 and not dropped[(drawn + slot) & 0xFFFF]:
                embedding = embeddings[bag[slot]]
                for unit in range(_HIDDEN):
                    hidden[unit] += embedding[unit]
        for unit in range(_HIDDEN):
            hidden[unit] = max(hidden[unit] * scale, np.float32(0))
        for head in range(len(head_starts) - 1):
            _learn_head(
                head_starts[head],
                head_starts[head + 1],
                allowed[row],
                hidden,
                heads,
                shares,
                back,
                rate,
            )
        size = np.float32(0)
        for unit in range(_HIDDEN):
            back[unit] *= scale * (hidden[unit] > 0)
            size += back[unit] * back[unit] / _HIDDEN
        for slot in range(len(bag)):
            if bag[slot] >= 0 and not dropped[(drawn + slot) & 0xFFFF]:
                squares[bag[slot]] += size
                embedding, stride = (
                    embeddings[bag[slot]],
                    np.float32(feature_rate) * rate / np.sqrt(squares[bag[slot]]),
                )
                for unit in range(_HIDDEN):
                    embedding[unit] -= stride * back[unit]
        drawn += len(bag) + 7


@compiled(fastmath=True)
def _learn_head(
    first: int,
    stop: int,
    allowed: NDArray[Any],
    hidden: NDArray[Any],
    heads: NDArray[Any],
    shares: NDArray[Any],
    back: NDArray[Any],
    rate: float,
) -> None:
    """The gradient of minus the log of the probability on the allowed choices."""
    n_allowed = 0
    for output in range(first, stop):
        n_allowed += allowed[output]
    if n_allowed == stop - first:
        return
    top = total = kept = np.float32(0)
    for output in range(first, stop):
        weights, logit = heads[output], np.float32(0)
        for unit in range(_HIDDEN + 1):
            logit += weights[unit] * hidden[unit]
        shares[output], top = logit, max(top, logit) if output > first else logit
    for output in range(first, stop):
        shares[output] = np.exp(max(shares[output] - top, np.float32(-30)))
        total += shares[output]
        kept += shares[output] * allowed[output]
    for output in range(first, stop):
        error, weights = (
            np.float32(shares[output] / total - shares[output] * allowed[output] / kept),
            heads[output],
        )
        for unit in range(_HIDDEN):
            back[unit] += error * weights[unit]
        stride = np.float32(_HEAD_RATE * rate * error)
        for unit in range(_HIDDEN + 1):
            weights[unit] -= stride * hidden[unit]
