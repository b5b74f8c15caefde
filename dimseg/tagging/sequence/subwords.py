"""A view's words as an encoder's subword pieces, cut into windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.tagging.sequence.view import CUE_VALUES, CUES, View

WINDOW = 192
N_CUES = len(CUES) + 2  # and which speaker of the window it is, and whether it begins a word
NO_WORD = -1
_MOST_SUBWORDS = 4
_MARGIN, _ANCHOR_REACH = 24, 8
_SILENT_MARKS = ("'", "-")  # as pieces of their own they would take room and say nothing


class Window(NamedTuple):
    """Subwords, their cues as rows of one table of embeddings, and the word that each begins."""

    ids: NDArray[np.int64]
    cues: NDArray[np.int64]
    words: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Subwords:
    """A whole dialogue between two separators. ``word_of`` gives each piece's word in the view."""

    ids: NDArray[np.int64]
    word_of: NDArray[np.intp]
    opening: int

    def __len__(self) -> int:
        return len(self.ids)

    def window(self, view: View, start: int, size: int) -> Window:
        """The encoder's opening piece, then up to ``size - 1`` pieces from ``start`` on."""
        words = np.append(NO_WORD, self.word_of[start : start + size - 1])
        spoken = words != NO_WORD
        begins = spoken & (words != np.append(NO_WORD, words[:-1]))
        begins[1] &= self.word_of[start - 1] != words[1]
        _, first_seen, speaker = np.unique(
            view.speakers[words[spoken]], return_index=True, return_inverse=True
        )
        cues = np.zeros((len(words), N_CUES), dtype=np.int64)
        cues[spoken, :-2] = view.cues[words[spoken]]
        cues[spoken, -2] = np.minimum(1 + first_seen.argsort().argsort()[speaker], CUE_VALUES - 1)
        cues[:, -1] = begins
        return Window(
            np.append(self.opening, self.ids[start : start + size - 1]),
            cues + CUE_VALUES * np.arange(N_CUES),
            np.where(begins, words, NO_WORD),
        )

    def covering_windows(self, view: View, *, anchored: bool = True) -> Iterator[Window]:
        """Windows of one size. Each word is in the one where it has context on both sides.

        Where an ``anchored`` window ends depends on the words there. So a word that is added to a
        transcript does not shift every later window, and the tags far from it stay the same.
        """
        done, room = 0, WINDOW - 1
        while done < len(self):
            start = max(min(done - _MARGIN, len(self) - room), 0)
            until = len(self) if start + room >= len(self) else start + room - _MARGIN
            if anchored and until < len(self):
                until -= int(self.ids[until : until - _ANCHOR_REACH : -1].argmax())
            window = self.window(view, start, WINDOW)
            window.words[: 1 + done - start] = window.words[1 + until - start :] = NO_WORD
            yield window
            done = until


class Vocabulary:
    """An encoder's tokenizer, with a memory of the words that it has split."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        special = tokenizer.encode("").ids or [0]
        self._opening, self._separator = special[0], special[-1]
        masks = (tokenizer.token_to_id(name) for name in ("[MASK]", "<mask>"))
        self.hiding: int = next(filter(None, masks), 0)
        self._silent = {tokenizer.token_to_id(mark) for mark in _SILENT_MARKS}
        self._known: dict[str, list[int]] = {}

    def split(self, view: View) -> Subwords:
        known = self._known
        for token in set(view.tokens).difference(known):
            ids = self.tokenizer.encode(f" {token}", add_special_tokens=False).ids
            known[token] = [subword for subword in ids if subword not in self._silent][
                :_MOST_SUBWORDS
            ] or [0]
        sizes = [len(known[token]) for token in view.tokens]
        ids = [self._separator, *(subword for token in view.tokens for subword in known[token])]
        return Subwords(
            np.array([*ids, self._separator], dtype=np.int64),
            np.pad(np.repeat(np.arange(len(view)), sizes), 1, constant_values=NO_WORD),
            self._opening,
        )
