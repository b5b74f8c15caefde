"""The dialogue viewer: the data that its page draws."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from dimseg.conversion.matching import match_words
from dimseg.corpora import example
from dimseg.dialogue import Dialogue
from dimseg.features.context import Context
from dimseg.features.groups import extract
from dimseg.features.instances import Instances
from dimseg.features.prosody.measures import semitones
from dimseg.features.prosody.recordings import load_tracks
from dimseg.features.prosody.track import Track
from dimseg.features.timeline import Timeline
from dimseg.report.pages.rendering import render
from dimseg.report.pages.sound import CLIP_SECONDS, clips
from dimseg.segmentation import Segmenter, Unit

_GROUPS = ("prosody", "intonation", "rate", "pauses", "overlap")
# In the order of base.css's colours, of which the commonest dimensions get the clearest.
_COLOURED = (
    *("task", "autoFeedback", "alloFeedback", "turnManagement", "timeManagement"),
    *("ownCommunicationManagement", "socialObligationsManagement", "taskManagement"),
    *("discourseStructuring", "partnerCommunicationManagement", "contactManagement"),
)
_POINTS_PER_WORD = 8
_PITCH_SPAN, _ENERGY_SPAN = (-8, 12), (-30, 12)  # around the speaker's usual, in semitones and dB


def viewer_page(
    pairs: Sequence[tuple[Dialogue, Dialogue | None]],
    names: Sequence[str],
    *,
    sound: bool,
    jobs: int | None,
) -> str:
    """The page for pairs of a dialogue and perhaps another annotation of it.

    ``names`` names the two sides.
    """
    data = [_dialogue_data(dialogue, other, jobs) for dialogue, other in pairs]
    colours = _colours([name for each in data for name in each["dimensions"]])
    for each in data:
        each["colours"] = [colours[name] for name in each["dimensions"]]
    sounds = {
        f"{at}-{number}": clip
        for at, (dialogue, _) in enumerate(pairs)
        for number, clip in (clips(dialogue) if sound else {}).items()
    }
    return render(
        "viewer.html",
        title=pairs[0][0].id if len(pairs) == 1 else f"{len(pairs)} dialogues",
        data={"dialogues": data, "names": list(names), "clipSeconds": CLIP_SECONDS},
        sounds=sounds,
        note=example.CAVEAT if example.is_among(dialogue for dialogue, _ in pairs) else None,
    )


def _colours(dimensions: Sequence[str]) -> dict[str, int]:
    """An ISO dimension has its own colour. Others take first those that the page leaves free."""
    fixed = {name: number for number, name in enumerate(_COLOURED)}
    spare = (fixed[name] for name in sorted(fixed, key=dimensions.__contains__))
    others = dict.fromkeys(name for name in dimensions if name not in fixed)
    return fixed | dict(zip(others, cycle(spare)))


def _dialogue_data(dialogue: Dialogue, other: Dialogue | None, jobs: int | None) -> dict[str, Any]:
    segmenter, words = Segmenter(dialogue), dialogue.words
    sides = [(dialogue, segmenter.segments)]
    if other is not None:
        match = match_words(other.words, words)
        moved = [tuple(sorted(match[at] for at in s.words if at in match)) for s in other.segments]
        speakers = [
            words.speaker[own[0]] if own else s.speaker
            for s, own in zip(other.segments, moved, strict=True)
        ]
        units = [
            Unit(who, tuple(at for at in own if words.speaker[at] == who), (), s.drawn)
            for s, own, who in zip(other.segments, moved, speakers, strict=True)
        ]
        sides.append((other, units))
    shown = [
        (side, segment, unit)
        for side, (own, units) in enumerate(sides)
        for segment, unit in zip(own.segments, units, strict=True)
        if unit.words or unit.drawn
    ]
    timeline = Timeline(segmenter, [unit for _, _, unit in shown])
    has_audio = any(speaker.audio for speaker in dialogue.speakers)
    (tracks,) = (
        load_tracks([segmenter], [timeline.units], ignore_clicks=True, jobs=jobs)
        if has_audio
        else [{}]
    )
    extracted = extract(Instances(timeline, Context(Timeline(segmenter, [])), [], tracks), _GROUPS)
    features: dict[str, Any] = {
        name: values for group in extracted.values() for name, values in group.items()
    }
    parts = np.split(timeline.part_spans, np.flatnonzero(np.diff(timeline.part_owner)) + 1)
    index = {(side, segment.id): at for at, (side, segment, _) in enumerate(shown)}

    def label(segment: Any, unit: Unit) -> tuple[Any, ...]:
        return (
            segment.dimension,
            segment.function,
            tuple(at for at in unit.words if not words.vocal[at]) or unit.drawn,
        )

    labels = [
        {label(segment, unit) for own, segment, unit in shown if own == side} for side in (0, 1)
    ]
    segments = [
        {
            "side": side,
            "speaker": unit.speaker,
            "dimension": segment.dimension,
            "function": segment.function,
            "words": unit.words,
            "parts": [] if np.isnan(parts[at]).any() else parts[at].round(3).tolist(),
            "to": index.get((side, segment.responds_to or "")),
            "confidence": segment.confidence,
            "differs": len(sides) > 1
            and segment.dimension in sides[1 - side][0].dimensions
            and label(segment, unit) not in labels[1 - side],
            "notes": {
                **({"addressee": segment.addressee} if segment.addressee else {}),
                **(segment.extra or {}),
            },
            "features": [_rounded(values[at]) for values in features.values()],
        }
        for at, (side, segment, unit) in enumerate(shown)
    ]
    return {
        "id": dialogue.id,
        "text": words.text,
        "vocal": np.flatnonzero(words.vocal).tolist(),
        "turns": [
            {
                "speaker": words.speaker[turn[0]],
                "start": _rounded(words.start[turn[0]]),
                "words": turn,
            }
            for turn in segmenter.turns
        ],
        "dimensions": list(
            dict.fromkeys(
                s.dimension
                for name in [*dialogue.dimensions, *(other.dimensions if other else ())]
                for _, s, _ in shown
                if s.dimension == name
            )
        ),
        "unannotated": dialogue.unmeasurable,
        "segments": segments,
        "featureNames": list(features),
        "contours": _contours(dialogue, tracks) if tracks else None,
    }


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 2)


def _contours(dialogue: Dialogue, tracks: Mapping[str, Track]) -> dict[str, list[list[int]]]:
    """For each word, a few heights from 0 to 100; -1 where there is no value."""
    words = dialogue.words
    heights = np.full((2, len(words), _POINTS_PER_WORD), np.nan)
    for speaker, track in tracks.items():
        own, frames = words.by_speaker.get(speaker, np.empty(0, dtype=np.intp)), track.frames
        shares = (np.arange(_POINTS_PER_WORD) + 0.5) / _POINTS_PER_WORD
        moments = (words.start[own] - track.speaker.offset)[:, None] + np.outer(
            words.end[own] - words.start[own], shares
        )
        pitch = semitones(np.where(frames.pitch > 0, frames.pitch, np.nan)) - semitones(
            track.typical_pitch
        )
        curves = (
            (frames.pitch_time, pitch, _PITCH_SPAN),
            (frames.intensity_time, frames.intensity - track.typical_intensity, _ENERGY_SPAN),
        )
        for row, (times, values, (low, high)) in enumerate(curves):
            if len(times):
                nearest = np.minimum(np.searchsorted(times, moments), len(times) - 1)
                near = np.abs(times[nearest] - moments) < 0.03
                heights[row, own] = np.where(
                    near, 100 * (values[nearest] - low) / (high - low), np.nan
                )
    pitch, energy = np.nan_to_num(heights.clip(0, 100), nan=-1).astype(int).tolist()
    return {"pitch": pitch, "energy": energy}
