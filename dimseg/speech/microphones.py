"""The sound in which each speaker is heard, at the rate that speech models expect."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.dialogue import Dialogue, Samples, Speaker

Sound = NDArray[np.float32]
"""Samples at 16 kHz."""


class Microphone(NamedTuple):
    """One channel of a recording. ``offset`` is the dialogue time at which it begins."""

    audio: Path | Samples
    channel: int | None
    offset: float

    def open(self) -> Channel:
        return Channel(self.audio, self.channel)


def microphone_of(speaker: Speaker) -> Microphone | None:
    return Microphone(speaker.audio, speaker.channel, speaker.offset) if speaker.audio else None


def group_by_microphone(dialogue: Dialogue) -> dict[Microphone, list[str]]:
    """The labels of the speakers who share each microphone."""
    groups: dict[Microphone, list[str]] = {}
    for speaker in dialogue.speakers:
        if microphone := microphone_of(speaker):
            groups.setdefault(microphone, []).append(speaker.label)
    return groups


def read_speech(channel: Channel, first: int, stop: int) -> Sound:
    """Samples ``first`` to ``stop`` at 16 kHz, with silence beyond the recording's ends."""
    ratio = channel.rate / ANALYSIS_RATE
    start = round(first * ratio)
    samples = channel.read(start, start + round((stop - first) * ratio) + 2).astype(np.float32)
    np.nan_to_num(samples, copy=False, posinf=0, neginf=0)
    if channel.rate != ANALYSIS_RATE:
        samples = soxr.resample(samples, channel.rate, ANALYSIS_RATE)
    return samples[: stop - first]
