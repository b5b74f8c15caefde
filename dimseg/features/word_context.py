"""Features of single words, by which a classifier decides where segments are.

A word's neighbours are its speaker's words in the same turn. Counts and pauses are capped, since a
long one says no more than a fairly long one and would stretch the scale on which IB1 compares them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dimseg.features import timing, voice
from dimseg.features.columns import Columns
from dimseg.features.instances import Instances

TURN_EDGE = "(no word)"
_MOST_WORDS = 6
_LONGEST_PAUSE = 1.5
_LONGEST_REPEAT, _FARTHEST_ECHO = 3, 4
_MARKS = {mark: mark for mark in "?!,."} | {"…": ".", "。": ".", "\uff1f": "?", "\uff0c": ","}


def words_around(instances: Instances) -> Columns:
    tokens = np.array(instances.words.tokens, dtype=object)
    offsets = {"word": 0, "previous_word": -1, "next_word": 1}
    offsets |= {"second_previous_word": -2, "second_next_word": 2}
    return {name: _nearby(instances, tokens, step, TURN_EDGE) for name, step in offsets.items()}


def repetitions(instances: Instances) -> Columns:
    """Whether the word is in an exact repetition, how near it is said again, or broken off."""
    columns: Columns = {"repetition": find_repetitions(instances)}
    near = _tokens_near(instances, _FARTHEST_ECHO)
    for name, direction in (("said_again", 1), ("said_before", -1)):
        distance = np.full(len(instances), "no", dtype=object)
        for step in range(_FARTHEST_ECHO, 0, -1):
            distance[near[0] == near[direction * step]] = str(step)
        columns[name] = distance
    tokens = np.array(instances.words.tokens, dtype=object)
    pairs = zip(*(_nearby(instances, tokens, step, "") for step in (0, 1)), strict=True)
    cut_off = [a.endswith("-") or (a != b and b.startswith(a)) for a, b in pairs]
    columns["broken_off"] = _yes_or_no(cut_off)
    return columns


def find_repetitions(instances: Instances) -> NDArray[np.object_]:
    """For each word of the instances: ``first copy``, ``second copy`` or ``no``."""
    near = _tokens_near(instances, 2 * _LONGEST_REPEAT)
    copies = np.full(len(near[0]), "no", dtype=object)
    for name, direction in (("second copy", -1), ("first copy", 1)):
        for length in range(1, _LONGEST_REPEAT + 1):
            for first in range(1 - length, 1):
                steps = range(first, first + length)
                same = [near[step] == near[step + direction * length] for step in steps]
                copies[np.logical_and.reduce(same)] = name
    return copies


def _tokens_near(instances: Instances, reach: int) -> dict[int, NDArray[np.intp]]:
    """A number for the token at each step. Places outside the turn equal no other."""
    codes, _ = pd.factorize(np.array(instances.words.tokens, dtype=object))
    steps = range(-reach, reach + 1)
    return {step: _nearby(instances, codes, step, step - reach - 1) for step in steps}


def punctuation(instances: Instances) -> Columns:
    """The marks beside the word, whether it has a capital, and the mark that ends its sentence."""
    text = instances.words.text
    marks = np.array(list(map(final_mark, text)), dtype=object)
    capitals = _yes_or_no([word[:1].isupper() for word in text])
    order, place, turn = instances.timeline.segmenter.in_turn_order
    is_last = np.isin(marks[order], list(".?!")) | (np.diff(turn, append=-1) != 0)
    ends = np.flatnonzero(is_last)
    last_words = order[ends[np.searchsorted(ends, place[instances.timeline.positions])]]
    return {
        "mark_before": _nearby(instances, marks, -1, TURN_EDGE),
        "mark_after": _nearby(instances, marks, 0, TURN_EDGE),
        "sentence_mark": marks[last_words],
        "capital": capitals[instances.timeline.positions],
    }


def final_mark(text: str) -> str:
    """The punctuation that ends a word: one of ``? ! , .``, or ``none``."""
    return _MARKS.get(text.rstrip("\"'”»)")[-1:], "none")


def place_in_turn(instances: Instances) -> Columns:
    columns: Columns = {}
    present = np.ones(len(instances.words))
    for name, direction in (("words_before", -1), ("words_after", 1)):
        steps = range(1, _MOST_WORDS + 1)
        columns[name] = np.sum([_nearby(instances, present, direction * n, 0) for n in steps], 0)
    return columns


def prosody(instances: Instances) -> Columns:
    return _where_measured(instances, voice.prosody(instances))


def intonation(instances: Instances) -> Columns:
    return _where_measured(instances, voice.intonation(instances))


def pauses(instances: Instances) -> Columns:
    measured = _where_measured(instances, timing.pauses(instances))
    return {name: np.minimum(values, _LONGEST_PAUSE) for name, values in measured.items()}


def _where_measured(instances: Instances, columns: Mapping[str, Any]) -> dict[str, Any]:
    """Estimated words have no timing: their only pauses are the edges that someone drew."""
    estimated = instances.words.estimated[instances.timeline.positions]
    return {name: np.where(estimated, np.nan, values) for name, values in columns.items()}


def other_speakers(instances: Instances) -> Columns:
    """Whether someone else speaks during the word, just before it and just after it."""
    speakers = np.array([*instances.words.speaker, None], dtype=object)
    positions = instances.timeline.positions
    changes = {
        name: _yes_or_no(speakers[positions + step] != speakers[positions])
        for name, step in (("other_before", -1), ("other_after", 1))
    }
    overlap = _where_measured(instances, timing.overlap(instances))["overlap"]
    answers = _yes_or_no(overlap > 0)
    answers[np.isnan(overlap)] = None
    return {"overlap": answers, **changes}


def _yes_or_no(truths: Any) -> NDArray[np.object_]:
    """A category, since naive Bayes would fit a Gaussian to the numbers 0 and 1."""
    return np.array(["no", "yes"], dtype=object)[np.asarray(truths, dtype=np.intp)]


def _nearby(instances: Instances, values: NDArray[Any], step: int, beyond: object) -> NDArray[Any]:
    """For each word, the value of the word so many steps on; ``beyond`` outside its turn."""
    order, place, turn = instances.timeline.segmenter.in_turn_order
    here = place[instances.timeline.positions]
    there = (here + step).clip(0, max(len(order) - 1, 0))
    inside = (there == here + step) & (turn[there] == turn[here])
    return np.where(inside, values[order[there]], np.array(beyond, dtype=values.dtype))
