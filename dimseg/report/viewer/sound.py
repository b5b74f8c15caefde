"""A dialogue's sound for a page: all speakers mixed, as short MP3s that are decoded when played."""

import base64
import io
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import soundfile
import soxr

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, warn
from dimseg.features.prosody.track import merge_spans
from dimseg.runtime.progress import track

CLIP_SECONDS = 20
_STEP = 0.05
"""Seconds. Sound is told from digital silence in steps this long."""
_QUIETEST = 2**-16
_MARGIN = 0.1
"""Seconds that a clip runs on into the next, since Firefox drops the very end of an MP3."""


class PackedSound(NamedTuple):
    """
    Attributes
    ----------
    clips
        Base64 by the clip's number, from dialogue time 0. Silent clips are left out.
    description
        Where there is sound and who has none, or else why there is none at all.
    """

    clips: dict[int, str]
    description: dict[str, Any] | str


def playable(dialogue: Dialogue) -> Dialogue:
    """The dialogue without the recordings that cannot be opened, since it can still be read."""
    unusable = set()
    for audio, channel in dict.fromkeys((s.audio, s.channel) for s in dialogue.speakers if s.audio):
        try:
            Channel(audio, channel).close()
        except InputError as error:
            warn(f"{error} The page is without this sound.")
            unusable.add((audio, channel))
    speakers = (
        replace(speaker, audio=None) if (speaker.audio, speaker.channel) in unusable else speaker
        for speaker in dialogue.speakers
    )
    return dialogue.changed(speakers=tuple(speakers)) if unusable else dialogue


def pack_sound(dialogue: Dialogue) -> PackedSound:
    sounds = dict.fromkeys((s.audio, s.channel, s.offset) for s in dialogue.speakers if s.audio)
    if not sounds:
        return PackedSound({}, "no recording was found. dimseg view takes one with --audio.")
    clips, starts = {}, []
    with ExitStack() as stack:
        channels = [(stack.enter_context(Channel(*sound)), offset) for *sound, offset in sounds]
        count = math.ceil(max(c.duration + offset for c, offset in channels) / CLIP_SECONDS)
        for number in track(range(count), "Packing the sound", count):
            mixed = _mix(channels, number * CLIP_SECONDS)
            peaks = np.abs(mixed).reshape(-1, round(_STEP * ANALYSIS_RATE)).max(axis=1)
            if len(steps := np.flatnonzero(peaks > _QUIETEST)):
                clips[number] = _encode(mixed / max(peaks.max(), 1))
                starts.append(number * CLIP_SECONDS + steps * _STEP)
    if not clips:
        return PackedSound({}, "the recording is silent.")
    heard = merge_spans(np.concatenate(starts)[:, None] + [0, _STEP], gap=1.5 * _STEP)
    unrecorded = [speaker.label for speaker in dialogue.speakers if not speaker.audio]
    return PackedSound(clips, {"heard": heard.round(2).tolist(), "unrecorded": unrecorded})


def _mix(channels: Sequence[tuple[Channel, float]], start: float) -> np.ndarray:
    """One clip, from channels and the dialogue times at which they begin."""
    mixed = np.zeros(round((CLIP_SECONDS + _MARGIN) * ANALYSIS_RATE))
    for channel, offset in channels:
        first = round((start - offset) * channel.rate)
        if (stop := first + round((CLIP_SECONDS + _MARGIN) * channel.rate)) > 0:
            samples = soxr.resample(channel.read(first, stop), channel.rate, ANALYSIS_RATE)
            mixed[: len(samples)] += samples[: len(mixed)]
    return mixed


def _encode(samples: np.ndarray) -> str:
    buffer = io.BytesIO()
    soundfile.write(
        buffer,
        samples,
        ANALYSIS_RATE,
        format="MP3",
        compression_level=0.85,
        bitrate_mode="VARIABLE",
    )
    return base64.b64encode(buffer.getvalue()).decode()
