"""The feature table for people: a row per segment, or per stretch, word, turn or interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, listed
from dimseg.features import voice
from dimseg.features.columns import Bag, Columns, presence, stack_columns
from dimseg.features.context import Context
from dimseg.features.groups import NEED_AUDIO, extract, history_length
from dimseg.features.instances import Instances
from dimseg.features.prosody.recordings import load_tracks
from dimseg.features.rows import Rows, rows_of
from dimseg.features.timeline import Timeline
from dimseg.formats.tables.segment_table import speaker_columns
from dimseg.runtime.progress import track
from dimseg.segmentation import Reference, Segmenter

_COUNTS = ("voice_breaks", "voiced_frames", "n_words", "overlap")


@dataclass(frozen=True)
class FrameSettings:
    groups: tuple[str, ...]
    unit: str | None
    dimensions: tuple[str, ...]
    contour_points: int
    annotated_links: bool
    turn_pause: float
    stretch_pause: float
    ignore_clicks: bool
    jobs: int | None


def feature_frame(dialogues: Sequence[Dialogue], settings: FrameSettings) -> pd.DataFrame:
    """The segment table's columns, then the features. Word columns are sparse."""
    rows = [
        rows_of(
            Segmenter(dialogue, settings.turn_pause),
            settings.unit,
            settings.dimensions,
            settings.stretch_pause,
        )
        for dialogue in dialogues
    ]
    rows = [each for each in rows if each.units]
    if not rows:
        raise InputError(
            f"{listed((dialogue.place for dialogue in dialogues), 2)}: there is nothing to make a "
            "row of: no segment, word or sound. `dimseg check` shows what a source holds."
        )
    tracks: list[dict[str, Any]] = [{} for _ in rows]
    if NEED_AUDIO.intersection(settings.groups):
        tracks = load_tracks(
            [each.segmenter for each in rows],
            [each.units for each in rows],
            ignore_clicks=settings.ignore_clicks,
            jobs=settings.jobs,
        )
    annotated = any(dialogue.segments for dialogue in dialogues)
    groups = [name for name in settings.groups if annotated or name != "history"]
    length = history_length(dialogues)
    heads, parts = [], []
    for each, its_tracks in track(zip(rows, tracks, strict=True), "Extracting features", len(rows)):
        instances = _instances(each, its_tracks, length, settings)
        heads.append(_head(each, instances.timeline))
        columns = {k: v for group in extract(instances, groups).values() for k, v in group.items()}
        parts.append(columns | (voice.analysis(instances) if any(tracks) else {}))
    head = pd.DataFrame([row for dialogue_rows in heads for row in dialogue_rows])
    features = stack_columns(parts, [len(each.units) for each in rows])
    for name in ("speaker", "role"):  # these stand among the first columns
        features.pop(name, None)
    if "addressee" in head:
        features.pop("addressee", None)
    head = head.rename(columns={name: f"{name}_given" for name in features})
    return pd.concat([head, *_as_frames(features, len(head))], axis=1)


def _instances(
    rows: Rows, tracks: dict[str, Any], length: int, settings: FrameSettings
) -> Instances:
    segmenter = rows.segmenter
    timeline = Timeline(segmenter, rows.units)
    context = Timeline(segmenter, segmenter.functional) if segmenter.functional else timeline
    reference = Reference(segmenter.dialogue)
    tags: list[Any] = [reference.tag(unit) if unit.segments else None for unit in context.units]
    return Instances(
        timeline,
        Context(context),
        tags,
        tracks,
        length,
        settings.annotated_links,
        settings.contour_points,
    )


def _head(rows: Rows, timeline: Timeline) -> list[dict[str, Any]]:
    dialogue = rows.segmenter.dialogue
    speakers = {speaker.label: speaker_columns(speaker) for speaker in dialogue.speakers}
    return [
        {**record, "start": start, "end": end, **speakers[unit.speaker]}
        for record, unit, start, end in zip(
            rows.records, rows.units, timeline.start.tolist(), timeline.end.tolist(), strict=True
        )
    ]


def _as_frames(features: Columns, n_rows: int) -> list[pd.DataFrame]:
    plain = pd.DataFrame(
        {name: values for name, values in features.items() if not isinstance(values, Bag)},
        index=range(n_rows),
    )
    frames = [plain.astype({name: "Int64" for name in _COUNTS if name in plain})]
    for name, values in features.items():
        if isinstance(values, Bag):
            matrix, names = presence(name, values, n_rows)
            frames.append(pd.DataFrame.sparse.from_spmatrix(matrix.astype(np.int8), columns=names))
    return frames
