"""Features of when an instance was said. Times are seconds.

A measure that would rest on an estimated word edge is missing.
"""

import numpy as np

from dimseg.errors import warn
from dimseg.features.columns import Columns
from dimseg.features.instances import Instances


def timing(instances: Instances) -> Columns:
    """How much later it starts (``dss``) and ends (``dse``) than its reply and within units."""
    timeline, others = instances.timeline, instances.context.timeline
    starts, ends = np.append(others.measured_start, np.nan), np.append(others.measured_end, np.nan)
    columns: Columns = {}
    for name in ("reply", "within"):
        other = getattr(instances.neighbours, name)
        columns[f"dss_{name}"] = (timeline.measured_start - starts[other]).round(6)
        columns[f"dse_{name}"] = (timeline.measured_end - ends[other]).round(6)
    return columns


def rate(instances: Instances) -> Columns:
    """The number of spoken words, and that number per second."""
    n_words, duration = instances.timeline.n_spoken, instances.timeline.duration
    known = (duration > 0) & (len(instances.words) > 0)
    return {"n_words": n_words, "speech_rate": n_words / np.where(known, duration, np.nan)}


def pauses(instances: Instances) -> Columns:
    """How long the speaker was silent before and after."""
    timeline, words = instances.timeline, instances.words
    before, after = np.full((2, len(instances)), np.nan)
    for speaker in dict.fromkeys(timeline.speakers):
        rows = np.flatnonzero(timeline.speakers == speaker)
        if speaker in words.by_speaker:
            spoken = words.by_speaker[speaker]
            spoken = spoken[~words.vocal[spoken]]
            starts = np.where(words.start_estimated, np.nan, words.start)[spoken]
            ends = np.where(words.end_estimated, np.nan, words.end)[spoken]
            earlier = np.searchsorted(spoken, timeline.first[rows]) - 1
            later = np.searchsorted(spoken, timeline.last[rows], side="right")
        else:
            starts, ends = np.sort(timeline.start[rows]), np.sort(timeline.end[rows])
            earlier = np.searchsorted(ends, timeline.start[rows], side="right") - 1
            later = np.searchsorted(starts, timeline.end[rows])
        before[rows] = timeline.measured_start[rows] - np.append(ends, np.nan)[earlier]
        after[rows] = np.append(starts, np.nan)[later] - timeline.measured_end[rows]
    return {"pause_before": before.clip(0).round(6), "pause_after": after.clip(0).round(6)}


def overlap(instances: Instances) -> Columns:
    """1 if another speaker talks during any part. On a mix, prosody then holds both voices."""
    timeline = instances.timeline
    overlapped = np.where(np.isnan(timeline.start) | timeline.estimated, np.nan, 0.0)
    for speaker in dict.fromkeys(timeline.speakers):
        parts = np.flatnonzero(timeline.parts_of(speaker))
        shared = timeline.others_speak(speaker, timeline.part_spans[parts])
        overlapped[timeline.part_owner[parts[shared]]] = 1.0
    return {"overlap": overlapped}


def warn_of_estimated_edges(dialogue_id: str) -> None:
    warn(
        "Prosody, duration, rate and pauses are missing for units that begin or end at a word "
        f"whose time is only estimated, as in {dialogue_id}. To have word times measured, give the "
        "recording with --audio and see that the transcript has what was said."
    )
