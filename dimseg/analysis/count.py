"""Counts and rates of functions, by dialogue, speaker or role."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dimseg.dialogue import Dialogue, Speaker, place_of
from dimseg.errors import InputError, choose, listed, warn
from dimseg.formats.tables.segment_table import speaker_columns
from dimseg.schemes import UNSPECIFIED, load_scheme
from dimseg.scoring.metrics import share

ALL_FUNCTIONS = "all"
_GROUPINGS = ("corpus", "dialogue", "speaker", "person", "role")


@dataclass
class _Tally:
    """One group in one dimension, over the dialogues in which that dimension is annotated."""

    functions: Counter[str] = field(default_factory=Counter)
    words: int = 0
    minutes: dict[str, float] = field(default_factory=dict)


def count(dialogues: Sequence[Dialogue], by: str, wanted: Sequence[str]) -> pd.DataFrame:
    """A row per group, dimension and function, also where the count is zero.

    ``count`` includes a function's subtypes, so ``question`` counts every kind; ``exact`` does not.
    Rates are per minute of the group's dialogues and per 100 of the group's own spoken words.
    Where a dimension was not annotated, they are all missing: not measurable, rather than zero.
    """
    if not any(dialogue.segments for dialogue in dialogues):
        raise InputError(
            f"{place_of(dialogues)}: has no labelled segment to count. "
            "`dimseg tag` labels a bare transcript."
        )
    further = dict.fromkeys(name for d in dialogues for s in d.speakers for name in s.extra or ())
    by = choose("grouping", by, [*_GROUPINGS, *further])
    scheme = next((load_scheme(dialogue.scheme) for dialogue in dialogues if dialogue.scheme), None)
    dimensions = list(
        dict.fromkeys(name for d in dialogues for name in (*d.dimensions, *d.unmeasurable))
    )
    known = [*dimensions, *(scheme.dimensions if scheme else ())]
    dimensions = [choose("dimension", name, known) for name in wanted] or dimensions

    def line(function: str) -> list[str]:
        above = scheme.ancestors(function) if scheme else [function]
        return [ALL_FUNCTIONS, *reversed(above)]

    heads, tallies = _tallied(dialogues, by, dimensions)
    functions = {
        name: sorted(
            {ALL_FUNCTIONS}
            | {
                f
                for (_, own), t in tallies.items()
                if own == name
                for used in t.functions
                for f in line(used)
            },
            key=lambda f: (f != ALL_FUNCTIONS, f == UNSPECIFIED, line(f)),
        )
        for name in dimensions
    }
    rows: list[dict[str, object]] = []
    for group, head in heads.items():
        for dimension in dimensions:
            tally = tallies.get((group, dimension))
            for function in functions[dimension]:
                where = head | {"dimension": dimension, "function": function}
                if tally is None:
                    rows.append(where | {"note": "not measurable"})
                    continue
                total = sum(
                    size for used, size in tally.functions.items() if function in line(used)
                )
                minutes = sum(tally.minutes.values())
                counts = {
                    "count": total,
                    "exact": total if function == ALL_FUNCTIONS else tally.functions[function],
                }
                rates = {
                    "per_minute": share(total, minutes),
                    "per_100_words": share(100 * total, tally.words),
                }
                rows.append({**where, **counts, **rates, "minutes": minutes, "words": tally.words})
    _warn_of_unmeasurable(dialogues, dimensions)
    figures = ["count", "exact", "per_minute", "per_100_words", "minutes", "words", "note"]
    names = dict.fromkeys(
        [*(name for head in heads.values() for name in head), "dimension", "function", *figures]
    )
    return pd.DataFrame(rows, columns=list(names)).astype(
        dict.fromkeys(["count", "exact", "words"], "Int64")
    )


def _tallied(
    dialogues: Sequence[Dialogue], by: str, dimensions: Sequence[str]
) -> tuple[dict[Any, dict[str, str]], dict[Any, _Tally]]:
    heads: dict[Any, dict[str, str]] = {}
    tallies: dict[Any, _Tally] = {}
    for dialogue in dialogues:
        words = dialogue.words
        counted = ~words.vocal
        counted[list(dialogue.unlabelled)] = False
        labels = Counter((s.speaker, s.dimension, s.function) for s in dialogue.segments)
        minutes = _minutes(dialogue)
        for speaker in dialogue.speakers:
            head = _head(dialogue, speaker, by)
            heads.setdefault(group := tuple(head.values()), head)
            own = words.by_speaker.get(speaker.label, np.empty(0, dtype=int))
            skipped = bool(dialogue.unlabelled) and len(own) and not counted[own].any()
            for dimension in () if skipped else set(dimensions) & set(dialogue.dimensions):
                tally = tallies.setdefault((group, dimension), _Tally())
                tally.words += int(counted[own].sum())
                tally.minutes[dialogue.id] = minutes
                tally.functions.update(
                    {
                        f: n
                        for (s, d, f), n in labels.items()
                        if (s, d) == (speaker.label, dimension)
                    }
                )
    return heads, tallies


def _head(dialogue: Dialogue, speaker: Speaker, by: str) -> dict[str, str]:
    if by == "corpus":
        return {}
    if by == "dialogue":
        return {"dialogue": dialogue.id}
    known = speaker_columns(speaker)
    if by == "speaker":  # a label is local to its dialogue
        return {"dialogue": dialogue.id, "speaker": speaker.label, **known}
    if by not in known:
        raise InputError(
            f"{dialogue.place}: speaker {speaker.label} has no {by}. Give it in a table with "
            "--speakers, which `dimseg check --draft` starts for you."
        )
    return {by: known[by]}


def _minutes(dialogue: Dialogue) -> float:
    """From the first word or segment to the last."""
    drawn = [time for segment in dialogue.segments for part in segment.drawn for time in part]
    times = np.concatenate([dialogue.words.start, dialogue.words.end, drawn])
    return (
        float(np.nanmax(times) - np.nanmin(times)) / 60 if not np.isnan(times).all() else math.nan
    )


def _warn_of_unmeasurable(dialogues: Sequence[Dialogue], dimensions: Sequence[str]) -> None:
    tidied = [dialogue.id for dialogue in dialogues if set(dialogue.unmeasurable) & set(dimensions)]
    if tidied:
        warn(
            f"Some dimensions are not measurable in {listed(tidied, 4)}, because they were left "
            "unannotated. If `tag` did so, the transcript is not verbatim: restore its fillers, "
            "repairs and backchannels, and tag it again."
        )
