"""A view's words as an encoder's subword pieces, cut into windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimseg.tagging.sequence.view import CUE_VALUES, CUES, View

WINDOW = 96
N_CUES = len(CUES) + 2  # and which speaker of the window it is, and whether it begins a word
_MOST_PIECES = 4
_MARGIN = 16


@dataclass(frozen=True, eq=False)
class Pieces:
    """``word_of`` gives each piece's word in the view, and ``first`` each word's first piece."""

    ids: NDArray[np.int64]
    word_of: NDArray[np.intp]
    first: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of(cls, view: View, tokenizer: Any, known: dict[str, list[int]]) -> Self:
        """``known`` keeps each word's pieces for the next call."""
        new = [token for token in dict.fromkeys(view.tokens) if token not in known]
        # An apostrophe or hyphen would be a piece of its own that says nothing.
        texts = [" " + (token.replace("'", " ").replace("-", " ").strip() or "?") for token in new]
        for token, encoded in zip(
            new, tokenizer.encode_batch(texts, add_special_tokens=False), strict=True
        ):
            known[token] = encoded.ids[:_MOST_PIECES] or [0]
        sizes = np.array([len(known[token]) for token in view.tokens], dtype=np.intp)
        ids = np.array([piece for token in view.tokens for piece in known[token]], dtype=np.int64)
        return cls(ids, np.repeat(np.arange(len(view)), sizes), np.cumsum(sizes) - sizes)

    def window(self, view: View, start: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ids from ``start`` on, and their cues as rows of one table of embeddings."""
        words = self.word_of[start : start + WINDOW]
        _, first_seen, speaker = np.unique(
            view.speakers[words], return_index=True, return_inverse=True
        )
        slot = np.minimum(np.argsort(np.argsort(first_seen))[speaker], CUE_VALUES - 1)
        begins_word = self.first[words] == np.arange(start, start + len(words))
        cues = np.column_stack([view.cues[words], slot, begins_word]).astype(np.int64)
        return self.ids[start : start + WINDOW], cues + CUE_VALUES * np.arange(N_CUES)

    def covering_windows(self) -> Iterator[tuple[int, slice]]:
        """Each window's start, and the pieces for which it has the most context on both sides."""
        done = 0
        while done < len(self):
            start = max(min(done - _MARGIN, len(self) - WINDOW), 0)
            until = len(self) if start + WINDOW >= len(self) else start + WINDOW - _MARGIN
            yield start, slice(done, until)
            done = until
