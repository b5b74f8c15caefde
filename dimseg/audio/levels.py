"""What takes a pass over a whole channel: its reference level, and where it has sound."""

import numpy as np

from dimseg.audio.channel import Channel
from dimseg.errors import InputError
from dimseg.runtime.cache import Entry

# The peak of clean speech is 1.3 to 3 times the 99.9th percentile of its amplitude.
_CLICK_RATIO = 5.0
_PERCENTILE = 0.999
_MOST_SAMPLES_RANKED = 4_000_000

_STEP_SECONDS = 0.01
_SHORTEST_SOUND = 0.1


def reference_level(channel: Channel, *, ignore_clicks: bool = True) -> float:
    """The amplitude against which Praat judges silence.

    Praat takes the file's peak, so one knock on the microphone unvoices all quiet speech. Where the
    peak is far above the 99.9th percentile, that percentile is taken in its place.
    """
    entry = Entry("levels", channel.identity)
    stored = entry.load()
    if stored is None:
        stored = {"levels": np.array(_peak_and_percentile(channel))}
        entry.store(stored)
    peak, percentile = stored["levels"].tolist()
    return percentile if ignore_clicks and peak > _CLICK_RATIO * percentile > 0 else peak


def _peak_and_percentile(channel: Channel) -> tuple[float, float]:
    stride = channel.native_length // _MOST_SAMPLES_RANKED | 1
    low, high, picked = np.inf, -np.inf, [np.empty(0, dtype=np.float32)]
    for block in channel.blocks():
        if not np.isfinite(lowest := block.min(initial=0.0) + block.max(initial=0.0)):
            raise InputError(f"{channel.source}: has samples that are {lowest}. Save it again.")
        low, high = block.min(initial=low), block.max(initial=high)
        picked.append(block[::stride].copy())
    samples = np.concatenate(picked)
    if not samples.any():
        return 0.0, 0.0
    mean = samples.mean(dtype=np.float64)
    amplitudes = np.abs(samples[samples != 0] - mean)  # digital silence is no part of the speech
    return float(max(high - mean, mean - low)), float(np.quantile(amplitudes, _PERCENTILE))


def sounding_stretches(channel: Channel, pause: float) -> list[tuple[float, float]]:
    """Stretches of sound, in seconds, separated by more than ``pause`` of silence.

    Sound is what lies within 35 dB of the loud parts and 10 dB above the background.
    """
    step = round(_STEP_SECONDS * channel.native_rate)
    powers, rest = [np.empty(0)], np.empty(0, dtype=np.float32)
    for block in channel.blocks():
        block = np.concatenate([rest, block])
        whole = len(block) // step * step
        powers.append(block[:whole].reshape(-1, step).var(axis=1))
        rest = block[whole:]
    power = np.concatenate(powers)
    if not power.any():
        return []
    background, loud = np.quantile(power[power > 0], [0.1, 0.99])
    sounding = power > max(loud / 10**3.5, min(10 * background, loud / 10))
    edges = np.flatnonzero(np.diff(sounding, prepend=False, append=False))
    starts, ends = (edges * step / channel.native_rate).reshape(-1, 2).T
    breaks = starts[1:] - ends[:-1] > pause
    starts, ends = starts[np.append(True, breaks)], ends[np.append(breaks, True)]
    long_enough = ends - starts >= _SHORTEST_SOUND
    return list(zip(starts[long_enough].tolist(), ends[long_enough].tolist(), strict=True))
