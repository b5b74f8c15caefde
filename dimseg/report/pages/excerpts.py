"""Examples from the corpus: a unit's utterance, after the utterances before it."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from dimseg.dialogue import Dialogue
from dimseg.segmentation import TURN_PAUSE, Unit, turns

_UTTERANCES_BEFORE = 2
_LONGEST_LINE, _WORDS_AROUND = 60, 20
CUT = "…"

Line = tuple[str, tuple[tuple[str, bool], ...]]
"""A speaker, and runs of text with whether each is the example itself."""


def locate(dialogue: Dialogue, unit: Unit) -> str:
    start = unit.drawn[0][0] if unit.drawn else dialogue.words.start[unit.words[0]]
    return f"{dialogue.id}, {f'word {unit.words[0]}' if np.isnan(start) else f'{start:.1f} s'}"


class Excerpts:
    """Examples refer to their lines by number, so that a page holds each line once."""

    def __init__(self, dialogues: Sequence[Dialogue], turn_pause: float = TURN_PAUSE) -> None:
        self.dialogues, self.turn_pause = dialogues, turn_pause
        self._numbers: dict[Line, int] = {}
        self._utterances_of = cache(self._list_utterances)

    @property
    def lines(self) -> list[Line]:
        return list(self._numbers)

    def add(self, index: int, unit: Unit, remark: str = "") -> dict[str, Any]:
        """The example of a unit, given with the index of its dialogue."""
        dialogue, marked = self.dialogues[index], set(unit.words)
        utterances, utterance_of = self._utterances_of(index)
        own = sorted({utterance_of[position] for position in unit.words})
        shown: Sequence[int] = (
            range(max(own[0] - _UTTERANCES_BEFORE, 0), own[-1] + 1) if own else ()
        )
        if len(shown) > 4 * _UTTERANCES_BEFORE:  # a segment that spans many turns
            shown = [*range(shown[0], own[0]), *own]
        lines: list[Line] = []
        for previous, number in zip([None, *shown], shown, strict=False):
            if previous is not None and number > previous + 1:
                lines.append(("", ((CUT, False),)))
            lines.append(_line(dialogue, utterances[number], marked))
        numbers = [self._numbers.setdefault(line, len(self._numbers)) for line in lines]
        return {
            "place": "; ".join(filter(None, [locate(dialogue, unit), remark])),
            "lines": numbers,
        }

    def _list_utterances(self, index: int) -> tuple[list[tuple[int, ...]], dict[int, int]]:
        """The corpus's own utterances and the rest of each turn, in order; and each word's."""
        dialogue = self.dialogues[index]
        taken = set().union(*dialogue.utterances)
        rest = [
            tuple(run)
            for turn in turns(dialogue.words, self.turn_pause)
            for is_taken, run in groupby(turn, taken.__contains__)
            if not is_taken
        ]
        utterances = sorted([*dialogue.utterances, *rest])
        return utterances, {word: n for n, words in enumerate(utterances) for word in words}


def _line(dialogue: Dialogue, utterance: Sequence[int], marked: Collection[int]) -> Line:
    """A long utterance keeps the words near the example. Each cut is shown."""
    words, kept = dialogue.words, slice(None)
    if len(utterance) > _LONGEST_LINE:
        hits = [index for index, position in enumerate(utterance) if position in marked]
        before = bisect_left(utterance, min(marked))
        first, last = (hits[0], hits[-1]) if hits else (before - _WORDS_AROUND, before)
        kept = slice(max(first - _WORDS_AROUND, 0), last + _WORDS_AROUND + 1)
    shown, pieces = utterance[kept], []
    for run in words.runs(shown):
        if run[0] != utterance[0]:
            pieces.append((CUT, False))
        pieces += [(words.quote(part), hit) for hit, part in groupby(run, marked.__contains__)]
    if shown[-1] != utterance[-1]:
        pieces.append((CUT, False))
    return words.speaker[utterance[0]], tuple(pieces)
