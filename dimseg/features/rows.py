"""What a row of the feature table stands for, and the columns that say which one it is."""

from bisect import bisect_right
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from dimseg.audio.channel import Channel
from dimseg.audio.levels import sounding_stretches
from dimseg.dialogue import Dialogue, Tier
from dimseg.errors import UsageError, listed
from dimseg.formats.tables.segment_table import segment_records, unit_record
from dimseg.formats.tiers.matching import WordFinder
from dimseg.formats.transcripts.rttm import SPEECH_TIER
from dimseg.segmentation import NONE, Reference, Segmenter, Unit, scored_dimensions, turns

UNITS = ("segment", "stretch", "word", "turn")


class Rows(NamedTuple):
    segmenter: Segmenter
    units: list[Unit]
    records: list[dict[str, Any]]


def rows_of(
    segmenter: Segmenter, unit: str | None, dimensions: Collection[str], pause: float
) -> Rows:
    """By default the segments; without them, stretches between pauses; without words, of sound."""
    dialogue = segmenter.dialogue
    unit = unit or ("segment" if dialogue.segments else "stretch")
    tiers = [tier for tier in dialogue.tiers if _is_called(tier, unit)]
    if unit.casefold() not in UNITS and not tiers and unit.casefold().removesuffix("s") in UNITS:
        unit = unit[:-1]
    if unit in dialogue.dimensions and unit not in UNITS:
        unit, dimensions = "segment", [unit]

    if unit.casefold() == "segment":
        pairs = zip(segmenter.segments, segment_records(dialogue), strict=True)
        kept = [pair for pair in pairs if not dimensions or pair[1]["dimension"] in dimensions]
        return Rows(segmenter, [row for row, _ in kept], [record for _, record in kept])
    speech = [tier for tier in dialogue.tiers if tier.name == SPEECH_TIER]
    if unit.casefold() in UNITS and speech and not len(dialogue.words):
        return _interval_rows(segmenter, speech)
    if unit.casefold() in UNITS:
        if len(dialogue.words):
            return _label_rows(segmenter, _word_units(segmenter, unit.casefold(), pause), None)
        return _label_rows(segmenter, _sound_units(dialogue, pause), None)
    if not tiers:
        names = [*UNITS, *dict.fromkeys(tier.name for tier in dialogue.tiers)]
        raise UsageError(
            f"{dialogue.place}: has no unit {unit!r}. Choose from {listed(names, 20)}."
        )
    return _interval_rows(segmenter, tiers)


def _is_called(tier: Tier, name: str) -> bool:
    return name.casefold() in (tier.name.casefold(), f"{tier.speaker} - {tier.name}".casefold())


def _word_units(segmenter: Segmenter, kind: str, pause: float) -> list[Unit]:
    words = segmenter.words
    if kind == "word":
        return [segmenter.unit([position]) for position in range(len(words))]
    stretches = segmenter.turns if kind == "turn" else turns(words, pause)
    return [segmenter.unit(stretch) for stretch in stretches]


def _sound_units(dialogue: Dialogue, pause: float) -> list[Unit]:
    units = []
    for speaker in dialogue.speakers:
        if speaker.audio is not None:
            with Channel(speaker.audio, speaker.channel) as channel:
                stretches = np.round(sounding_stretches(channel, pause), 6) + speaker.offset
            units += [Unit(speaker.label, (), (), ((a, b),)) for a, b in stretches.tolist()]
    return sorted(units, key=lambda unit: unit.drawn)


def _interval_rows(segmenter: Segmenter, tiers: list[Tier]) -> Rows:
    dialogue = segmenter.dialogue
    finder = WordFinder(dialogue.words)
    units, labels = [], []
    for tier in tiers:
        for start, end, label in tier.intervals:
            speaker = tier.speaker or finder.speaker_at(start, end) or dialogue.speakers[0].label
            positions = finder.inside(speaker, start, end) or finder.around(speaker, start, end)
            units.append(Unit(speaker, positions, segmenter.touching(positions), ((start, end),)))
            labels.append(label)
    return _label_rows(segmenter, units, labels)


def _label_rows(segmenter: Segmenter, units: list[Unit], labels: list[str] | None) -> Rows:
    """Rows with the function in each dimension, and the label of each tier, around the unit."""
    dialogue, reference = segmenter.dialogue, Reference(segmenter.dialogue)
    records = [
        unit_record(dialogue, unit.speaker, unit.words, f"u{number}")
        for number, unit in enumerate(units, 1)
    ]
    if labels is not None:
        for record, label in zip(records, labels, strict=True):
            record["label"] = label
    reserved = set(records[0]) if records else set()
    spans = [segmenter.part_times(unit) for unit in units] if dialogue.tiers or labels else []
    for dimension in scored_dimensions([dialogue]):
        indices = (reference.touching_segment(unit, dimension) for unit in units)
        functions = reference.functions(indices)
        if labels is not None:  # an interval may be shorter than a word, so time decides
            drawn = [segmenter.segments[index] for index in reference.in_dimension(dimension)]
            functions = [
                name or NONE
                for name in _find_labels_around(_as_tiers(segmenter, drawn), units, spans)
            ]
        column = f"{dimension}_function" if dimension in reserved else dimension
        for record, function in zip(records, functions, strict=True):
            record[column] = function
    for name in dict.fromkeys(tier.name for tier in dialogue.tiers):
        named = [tier for tier in dialogue.tiers if tier.name == name]
        around = _find_labels_around(named, units, spans)
        for record, tier_label in zip(records, around, strict=True):
            record[f"tier={name}"] = tier_label
    return Rows(segmenter, units, records)


def _as_tiers(segmenter: Segmenter, units: list[Unit]) -> list[Tier]:
    intervals: dict[str, list[Any]] = {}
    for unit in units:
        function = segmenter.dialogue.segments[unit.segments[0]].function
        parts = segmenter.part_times(unit)
        intervals.setdefault(unit.speaker, []).extend((*part, function) for part in parts)
    return [Tier("", speaker, tuple(sorted(spans))) for speaker, spans in intervals.items()]


def _find_labels_around(tiers: list[Tier], units: list[Unit], spans: list[Any]) -> list[str | None]:
    """The label of the interval that holds each unit's middle and is not much shorter than it."""
    starts = [[interval[0] for interval in tier.intervals] for tier in tiers]
    labels: list[str | None] = []
    for unit, parts in zip(units, spans, strict=True):
        middle, length = (parts[0][0] + parts[-1][1]) / 2, parts[-1][1] - parts[0][0]
        holding = (
            tier.intervals[latest]
            for tier, its_starts in zip(tiers, starts, strict=True)
            if tier.speaker in (None, unit.speaker)
            and (latest := bisect_right(its_starts, middle) - 1) >= 0
        )
        fitting = (name for a, b, name in holding if b >= middle and 2 * (b - a) > length)
        labels.append(next(fitting, None))
    return labels
