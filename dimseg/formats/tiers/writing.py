"""From a dialogue to tiers: one per speaker and dimension, with no overlap within a tier."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dimseg.dialogue import Dialogue, Interval, Words
from dimseg.errors import counted, warn
from dimseg.formats.base.labels import format_marks
from dimseg.formats.base.tokens import bracketed
from dimseg.formats.tables.columns import iso_dimension
from dimseg.formats.tiers.roles import EMPTY, ESTIMATED, OWN_DIMENSION_ENDING, UNTIMED, RawTier
from dimseg.schemes import FLAT_DIMENSION
from dimseg.segmentation import Segmenter, Unit

_SHORTEST = 0.002  # two of ELAN's milliseconds, so that a word has a middle
_UNTIMED_WORD_SECONDS = 0.4


def tiers_of(dialogue: Dialogue, digits: int = 9) -> list[RawTier]:
    """Times are rounded to ``digits`` decimals."""
    words = _drawable(dialogue, digits)
    segmenter = Segmenter(
        replace(dialogue, words=words), pause=1.0 if dialogue.words.timed else 0.0
    )
    targets = {segment.responds_to for segment in dialogue.segments}
    targets.update(link.target for segment in dialogue.segments for link in segment.links)
    acts: dict[tuple[str, str], list[list[Interval]]] = {}
    for segment, unit in zip(dialogue.segments, segmenter.segments, strict=True):
        parts = _parts(segmenter, unit, digits)
        marks = format_marks(segment, with_id=len(parts) > 1 or segment.id in targets)
        label = f"{segment.function} {marks}".strip()
        acts.setdefault((segment.speaker, segment.dimension), []).append(
            [Interval(*p, label) for p in parts]
        )
    used = {segment.dimension for segment in dialogue.segments}
    note = (
        UNTIMED
        if not dialogue.words.timed
        else ESTIMATED
        if 2 * words.estimated.sum() > len(words)
        else None
    )

    tiers = []
    for speaker in (each.label for each in dialogue.speakers):
        own = words.by_speaker.get(speaker, np.empty(0, dtype=int)).tolist()
        spoken = [
            Interval(
                float(words.start[at]),
                float(words.end[at]),
                bracketed(words.text[at]) if words.vocal[at] else words.text[at],
            )
            for at in own
        ]
        tiers.append(
            RawTier(f"{speaker} - words{f' ({note})' if note and own else ''}", spoken, speaker)
        )
        tiers += [
            RawTier(f"{speaker} - {_tier_name(name)}", [], speaker)
            for name in dialogue.unmeasurable
        ]
        for dimension in dialogue.dimensions:
            name = (
                f"{speaker} - {_tier_name(dimension)}{'' if dimension in used else f' ({EMPTY})'}"
            )
            tiers += _lanes(name, speaker, acts.get((speaker, dimension), []))
        for name, stretches in (
            ("uniform", dialogue.utterances),
            ("unlabelled", words.runs(sorted(set(own) & set(dialogue.unlabelled)))),
        ):
            if drawn := [
                _stretch(segmenter, n, s, digits)
                for n, s in enumerate(stretches)
                if words.speaker[s[0]] == speaker
            ]:
                tiers += _lanes(f"{speaker} - {name}", speaker, drawn)
    for tier in dialogue.tiers:
        intervals = [[Interval(*_rounded(a, b, digits), label)] for a, b, label in tier.intervals]
        tiers += _lanes(
            f"{tier.speaker} - {tier.name}" if tier.speaker else tier.name, tier.speaker, intervals
        )
    return tiers


def _tier_name(dimension: str) -> str:
    if dimension == FLAT_DIMENSION:
        return "acts"
    return dimension if iso_dimension(dimension) == dimension else dimension + OWN_DIMENSION_ENDING


def _rounded(start: float, end: float, digits: int) -> tuple[float, float]:
    return round(start, digits), round(max(end, start + _SHORTEST), digits)


def _parts(segmenter: Segmenter, unit: Unit, digits: int) -> list[tuple[float, float]]:
    return [_rounded(start, end, digits) for start, end in segmenter.part_times(unit)]


def _stretch(
    segmenter: Segmenter, number: int, positions: tuple[int, ...], digits: int
) -> list[Interval]:
    parts = _parts(segmenter, Unit("", positions), digits)
    return [Interval(*part, f"unit #u{number}" if len(parts) > 1 else "unit") for part in parts]


def _lanes(name: str, speaker: str | None, items: Iterable[list[Interval]]) -> list[RawTier]:
    """Items that overlap go to further tiers, ``A - task (2)``, each with all its parts."""
    lanes: list[list[Interval]] = [[]]
    open_parts: list[list[Interval]] = [[]]
    for parts in sorted(items):
        for at in range(len(lanes) + 1):
            if at == len(lanes):
                lanes.append([])
                open_parts.append([])
            open_parts[at] = [other for other in open_parts[at] if other.end > parts[0].start]
            if not any(a.start < b.end and b.start < a.end for a in parts for b in open_parts[at]):
                lanes[at] += parts
                open_parts[at] += parts
                break
    return [
        RawTier(f"{name} ({n})" if n > 1 else name, sorted(lane), speaker)
        for n, lane in enumerate(lanes, 1)
    ]


def _drawable(dialogue: Dialogue, digits: int) -> Words:
    """The words, each with some length and after the one before. Vocal events give way first."""
    words = dialogue.words
    if not words.timed:
        start = (np.arange(len(words), dtype=np.float64) * _UNTIMED_WORD_SECONDS).round(3)
        return replace(words, start=start, end=(start + _UNTIMED_WORD_SECONDS).round(3))
    start, end = words.start.round(digits), words.end.round(digits)
    for own in words.by_speaker.values():
        next_spoken = np.fmin.accumulate(np.where(words.vocal[own], np.inf, start[own])[::-1])[::-1]
        reached = -np.inf
        for at, limit in zip(own.tolist(), [*next_spoken[1:].tolist(), np.inf], strict=True):
            opening = (
                max(min(start[at], limit), reached)
                if not np.isnan(start[at])
                else max(reached, 0.0)
            )
            start[at], end[at] = _rounded(
                float(opening), float(np.fmin(np.fmax(end[at], opening), limit)), digits
            )
            reached = end[at]
    moved = ~(np.maximum(np.abs(start - words.start), np.abs(end - words.end)) <= 2.5 * _SHORTEST)
    if moved.any():
        warn(
            f"{dialogue.place}: {counted(int(moved.sum()), 'word')} had no time or overlapped "
            "the speaker's next, which a tier cannot show, and got other times."
        )
    return replace(words, start=start, end=end)
