"""Scoring by time, for segments that were drawn over words whose times are only estimated."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue, Word, Words
from dimseg.segmentation.units import Segmenter

_SAME_TIME = 0.002  # seconds; files round times to a millisecond
_MOST_ESTIMATED = 0.1  # of a speaker's words, where the source times each word


def needs_time_scoring(dialogue: Dialogue) -> bool:
    """Whether it is uncertain which words the drawn segments hold, or there are no words."""
    words, segments = dialogue.words, dialogue.segments
    if 2 * words.estimated.sum() > len(words):
        return any(segment.drawn for segment in segments)
    return lacks_words(dialogue)


def lacks_words(dialogue: Dialogue) -> bool:
    """Whether most segments were drawn where the transcript has no word."""
    return 2 * sum(not segment.words for segment in dialogue.segments) > len(dialogue.segments)


def hide_utterance_times(dialogue: Dialogue) -> Dialogue:
    """The dialogue, with every time an estimate where a speaker is timed only by utterance.

    Such a speaker's only measured times are the edges of the utterances. A classifier that has to
    find these edges could read them off from which measures are missing. Aligned words keep theirs.
    """
    words, hidden = dialogue.words, np.zeros(len(dialogue.words), dtype=bool)
    for positions in words.by_speaker.values():
        hidden[positions] = words.estimated[positions].mean() > _MOST_ESTIMATED
    if not hidden.any():
        return dialogue
    words = replace(
        words,
        estimated=words.estimated | (hidden & ~words.aligned & ~np.isnan(words.start)),
        start_given=words.start_given & ~hidden,
        end_given=words.end_given & ~hidden,
    )
    return replace(dialogue, words=words)


def count_uncertain_edges(dialogue: Dialogue) -> tuple[int, int]:
    """How many edges of segments were drawn inside a word with estimated times, and of how many."""
    words, n_uncertain = dialogue.words, 0
    for speaker, positions in words.by_speaker.items():
        drawn = (part for s in dialogue.segments if s.speaker == speaker for part in s.drawn)
        edges, estimated = np.ravel(list(drawn)), positions[words.estimated[positions]]
        begun = np.searchsorted(np.sort(words.start[estimated]), edges - _SAME_TIME)
        ended = np.searchsorted(np.sort(words.end[estimated]), edges + _SAME_TIME)
        n_uncertain += int((begun > ended).sum())
    n_parts = sum(len(s.drawn or words.runs(s.words)) for s in dialogue.segments)
    return n_uncertain, 2 * n_parts


def in_time_slices(dialogue: Dialogue) -> Dialogue:
    """The dialogue with each speaker's time cut at every word and segment boundary.

    The slices stand in for words, so segments hold exactly the time that was drawn. A word's text
    goes to the slice that holds its middle; the other slices have none.
    """
    words, segmenter = dialogue.words, Segmenter(dialogue)
    drawn = [segmenter.part_times(unit) for unit in segmenter.segments]
    slices: list[tuple[Word, int]] = []
    for speaker in dialogue.speakers:
        positions = words.by_speaker.get(speaker.label, np.empty(0, dtype=int)).tolist()
        parts = [
            part
            for segment, its_parts in zip(dialogue.segments, drawn, strict=True)
            if segment.speaker == speaker.label
            for part in its_parts
        ]
        slices += _slices(words, positions, parts, speaker.label)
    slices.sort(key=lambda pair: pair[0].start or 0.0)
    sliced = Words.of(word for word, _ in slices)
    middles = (sliced.start + sliced.end) / 2

    def inside(speaker: str, parts: list[tuple[float, float]]) -> tuple[int, ...]:
        positions = sliced.by_speaker.get(speaker, np.empty(0, dtype=int))
        ranges = np.searchsorted(middles[positions], parts)
        return tuple(sorted({position for a, b in ranges for position in positions[a:b].tolist()}))

    segments = [
        replace(segment, words=inside(segment.speaker, list(parts)), drawn=tuple(parts))
        for segment, parts in zip(dialogue.segments, drawn, strict=True)
    ]
    owners = np.array([owner for _, owner in slices], dtype=int)
    utterance_of = np.full(len(words) + 1, -1)
    for number, utterance in enumerate(dialogue.utterances):
        utterance_of[list(utterance)] = number
    return replace(
        dialogue,
        words=sliced,
        segments=tuple(segments),
        utterances=_group_positions(utterance_of[owners]),
        unlabelled=tuple(np.flatnonzero(np.isin(owners, dialogue.unlabelled)).tolist()),
    )


def _slices(
    words: Words, positions: list[int], parts: list[tuple[float, float]], speaker: str
) -> list[tuple[Word, int]]:
    """One speaker's slices, each with the position of the word that it lies in, or -1."""
    edges = np.unique(
        np.concatenate([words.start[positions], words.end[positions], np.ravel(parts)])
    )
    size = max(len(edges) - 1, 0)
    owner, used, text = np.full(size, -1), np.zeros(size, dtype=bool), [""] * size
    for start, end in parts:
        used[slice(*np.searchsorted(edges, [start, end]))] = True
    for position in positions:
        start, end = words.start[position], words.end[position]
        if end > start:
            owner[slice(*np.searchsorted(edges, [start, end]))] = position
            text[np.searchsorted(edges, (start + end) / 2, "right") - 1] = words.tokens[position]
    return [
        (Word(text[index], speaker, edges[index], edges[index + 1]), int(owner[index]))
        for index in np.flatnonzero(used | (owner >= 0))
    ]


def _group_positions(numbers: NDArray[np.intp]) -> tuple[tuple[int, ...], ...]:
    groups: dict[int, list[int]] = {}
    for position, number in enumerate(numbers.tolist()):
        groups.setdefault(number, []).append(position)
    return tuple(tuple(group) for number, group in groups.items() if number >= 0)
