"""Reading a unit's prosody off its speaker's frames.

The frames of a unit's parts are pooled, and voice breaks are counted within parts only, so a stall
inside an answer does not colour the answer. Semitones are relative to 100 Hz.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.features.prosody.track import Spans, Track

Floats = NDArray[np.float64]

MEASURES = (
    *(f"pitch_{name}" for name in ("min", "max", "mean", "sd", "median")),
    *(f"pitch_{name}_st" for name in ("min", "max", "mean", "sd", "median")),
    *("energy", "energy_median", "unvoiced_fraction", "voice_breaks", "voiced_frames"),
    *("pitch_relative", "energy_relative", "pitch_slope"),
)

_DIGITAL_SILENCE_DB = -299.0
_LONGEST_PERIOD = 1.25  # times that of the pitch floor
_FINAL_SECONDS, _SHORTEST_SLOPE = 0.2, 0.045
_LARGEST_STEP, _FASTEST_GLIDE = 3.0, 30.0  # semitones between frames, and more for each second


def semitones(hertz: Any) -> Any:
    return 12 * np.log2(hertz / 100)


def contour_names(points: int) -> list[str]:
    return [f"contour_{point}{unit}" for unit in ("", "_st") for point in range(1, points + 1)]


def measure(track: Track, owner: NDArray[np.intp], spans: Spans, points: int) -> dict[str, Floats]:
    """Measures of the units numbered 0 to ``owner[-1]``; ``owner`` gives each span's unit.

    A unit that reaches outside the recording, or lies in digital silence, has none.
    """
    frames, size = track.frames, int(owner[-1]) + 1
    spans = spans - track.speaker.offset
    with np.errstate(invalid="ignore", divide="ignore"):
        unit, index = _gather(frames.pitch_time, owner, spans)
        n_frames = np.bincount(unit, minlength=size)
        measures = {"unvoiced_fraction": _mean(unit, ~frames.locally_voiced[index], size)}
        unit, index = unit[frames.pitch[index] > 0], index[frames.pitch[index] > 0]
        hertz = frames.pitch[index].astype(float)
        measures["voiced_frames"] = np.bincount(unit, minlength=size).astype(float)
        for suffix, values in (("", hertz), ("_st", semitones(hertz))):
            measures |= {f"pitch_{k}{suffix}": v for k, v in _summarise(unit, values, size).items()}
        measures["pitch_relative"] = measures["pitch_median_st"] - semitones(track.typical_pitch)
        measures["pitch_slope"] = _final_slope(
            unit, frames.pitch_time[index], semitones(hertz), size
        )
        breaks = _voice_breaks(frames.pulses, spans, _LONGEST_PERIOD / track.pitch_range[0])
        measures["voice_breaks"] = np.where(n_frames > 0, np.bincount(owner, breaks), np.nan)

        unit, index = _gather(frames.intensity_time, owner, spans)
        decibels = frames.intensity[index].astype(float)
        measures["energy"] = 10 * np.log10(_mean(unit, 10 ** (decibels / 10), size))
        audible = decibels > _DIGITAL_SILENCE_DB
        measures["energy_median"] = _summarise(unit[audible], decibels[audible], size)["median"]
        measures["energy_relative"] = measures["energy"] - track.typical_intensity
        measures |= _contour(track, owner, spans, points)
    missing = ~(measures["energy"] > _DIGITAL_SILENCE_DB)
    missing[owner[outside(track, spans)]] = True
    return {name: np.where(missing, np.nan, values) for name, values in measures.items()}


def outside(track: Track, spans: Spans) -> NDArray[np.bool_]:
    """Which spans, in the recording's time, reach beyond it by more than a rounded time can."""
    return (spans[:, 0] < -0.02) | (spans[:, 1] > track.duration + 0.02)


def _window(times: Floats, spans: Spans) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    first = np.searchsorted(times, spans[:, 0] - 1e-9)
    return first, np.searchsorted(times, spans[:, 1] + 1e-9)


def _gather(times: Floats, owner: NDArray[np.intp], spans: Spans) -> tuple[Any, Any]:
    """The unit and the index of every frame that lies in a span."""
    first, stop = _window(times, spans)
    sizes = stop - first
    shift = np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
    return np.repeat(owner, sizes), np.arange(sizes.sum()) + shift


def _mean(unit: NDArray[np.intp], values: NDArray[Any], size: int) -> Floats:
    return np.bincount(unit, values, size) / np.bincount(unit, minlength=size)


def _summarise(unit: NDArray[np.intp], values: Floats, size: int) -> dict[str, Floats]:
    counts, mean = np.bincount(unit, minlength=size), _mean(unit, values, size)
    ordered = np.append(values[np.lexsort((values, unit))], np.nan)
    starts = np.cumsum(counts) - counts

    def ranked(rank: Any) -> Floats:
        return ordered[np.where(counts > 0, starts + rank, -1)]

    squares = np.bincount(unit, (values - mean[unit]) ** 2, size)
    return {
        "min": ranked(0),
        "max": ranked(counts - 1),
        "mean": mean,
        "sd": np.sqrt(squares / np.maximum(counts - 1, 0)),
        "median": (ranked((counts - 1) // 2) + ranked(counts // 2)) / 2,
    }


def _final_slope(unit: NDArray[np.intp], times: Floats, pitch: Floats, size: int) -> Floats:
    """Semitones per second, by least squares over the last 200 ms before voicing ends.

    There is none across a jump that no voice could make, which is an octave error or creak, nor
    where the voicing is so short that it shows only the consonants around it.
    """
    last = np.full(size, -np.inf)
    np.maximum.at(last, unit, times)
    final = times >= last[unit] - _FINAL_SECONDS
    unit, times, pitch = unit[final], times[final], pitch[final]
    jumps = abs(np.diff(pitch)) > _LARGEST_STEP + _FASTEST_GLIDE * np.diff(times)
    jumping = unit[1:][jumps & (np.diff(unit) == 0)]
    span = np.zeros(size)
    np.maximum.at(span, unit, last[unit] - times)
    times = times - _mean(unit, times, size)[unit]
    slope = np.bincount(unit, times * pitch, size) / np.bincount(unit, times**2, size)
    slope[jumping] = np.nan
    return np.where(span >= _SHORTEST_SLOPE, slope, np.nan)


def _voice_breaks(pulses: Floats, spans: Spans, longest_period: float) -> NDArray[np.intp]:
    """Runs of long gaps between pulses. Like Praat, this leaves out each span's last gap."""
    long = np.append(np.diff(pulses) > longest_period, [False, False])
    continues = long & np.append(False, long[:-1])
    runs_before = np.append(0, np.cumsum(long & ~continues))
    first, stop = _window(pulses, spans)
    stop = np.maximum(stop - 2, first)
    return runs_before[stop] - runs_before[first] + (continues[first] & (stop > first))


def _contour(track: Track, owner: NDArray[np.intp], spans: Spans, points: int) -> dict[str, Floats]:
    """Pitch at the middles of equal shares of each unit's parts; missing where unvoiced."""
    times, pitch = track.frames.pitch_time, track.frames.pitch
    if not points or not pitch.any():
        return {}
    lengths = spans[:, 1] - spans[:, 0]
    totals, passed = np.bincount(owner, lengths), np.cumsum(lengths)
    along = (np.cumsum(totals) - totals)[:, None] + totals[:, None] * (
        np.arange(points) + 0.5
    ) / points
    part = np.minimum(np.searchsorted(passed, along), len(spans) - 1)
    moments = spans[part, 1] - (passed[part] - along)
    index = np.interp(moments, times, np.arange(len(times)))
    nearest = pitch[np.rint(index).astype(int)]
    before, after = (pitch[side(index).astype(int)] for side in (np.floor, np.ceil))
    between = np.where((before > 0) & (after > 0), before + (after - before) * (index % 1), nearest)
    hertz = np.where(nearest > 0, between, np.nan).T
    return dict(zip(contour_names(points), [*hertz, *semitones(hertz)], strict=True))
