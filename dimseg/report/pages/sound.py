"""A dialogue's sound for a page: all speakers mixed, as short MP3s that are decoded when played."""

import base64
import io
from contextlib import ExitStack

import numpy as np
import soundfile
import soxr

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.dialogue import Dialogue
from dimseg.runtime.progress import track

CLIP_SECONDS = 20


def clips(dialogue: Dialogue) -> dict[int, str]:
    """Base64 by the clip's number, from dialogue time 0. Silent clips are left out."""
    sounds = dict.fromkeys(
        (s.audio, s.channel, s.offset) for s in dialogue.speakers if s.audio is not None
    )
    found = {}
    with ExitStack() as stack:
        channels = [
            (stack.enter_context(Channel(audio, channel)), offset)
            for audio, channel, offset in sounds
        ]
        n_clips = (
            int(
                max((each.duration + offset for each, offset in channels), default=-1)
                // CLIP_SECONDS
            )
            + 1
        )
        for number in track(range(n_clips), "Packing the sound", n_clips):
            mixed = np.zeros(CLIP_SECONDS * ANALYSIS_RATE)
            for channel, offset in channels:
                first = round((number * CLIP_SECONDS - offset) * channel.rate)
                if first + CLIP_SECONDS * channel.rate > 0:
                    own = soxr.resample(
                        channel.read(first, first + CLIP_SECONDS * channel.rate),
                        channel.rate,
                        ANALYSIS_RATE,
                    )
                    mixed[: len(own)] += own[: len(mixed)]
            if mixed.any():
                found[number] = _mp3(mixed / max(np.abs(mixed).max(), 1))
    return found


def _mp3(samples: np.ndarray) -> str:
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
