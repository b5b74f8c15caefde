"""The features that PocketSphinx's English model was trained on, as its ``feat.params`` gives them.

Thirteen mel cepstra for each 10 ms, with their first and second differences. Noise is removed
by plain spectral subtraction, which gave better word times in noise than PocketSphinx's own method.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.speech.microphones import read_speech
from dimseg.speech.search import FRAME_RATE

_STEP, _WINDOW, _FFT_SIZE = ANALYSIS_RATE // FRAME_RATE, 410, 512
_LOWEST_HZ, _HIGHEST_HZ, _N_FILTERS = 130, 6800, 25
_N_CEPSTRA, _LIFTER, _PRE_EMPHASIS = 13, 22, 0.97
_CONTEXT = 3  # frames on either side that the differences reach
_INNER = slice(_CONTEXT, -_CONTEXT)

_FLOOR = 1e-5  # of the loud frames' power; the model has never heard digital silence
_NO_SOUND = 1e-14
_LONGEST_CLOSURE = 15  # frames; the silence inside a stop may be digital too
_SPEECH_RANGE = 1e-2
_SPEECH_REACH = 41
_NOISE_SHARE, _OVER_SUBTRACTION, _LEAST_GAIN = 0.15, 1.5, 0.05
_CLEAN_SPREAD, _MOST_STRETCH = 13.0, 1.8

Floats = NDArray[np.float32]


def compute_features(channel: Channel, first: int, stop: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The features, shaped (3, frames, 13), and which frames lie in digital silence."""
    margin = _CONTEXT * _STEP + (_WINDOW - _STEP) // 2  # each window is centred on its frame
    powers = mel_powers(read_speech(channel, first * _STEP - margin - 1, stop * _STEP + margin))
    empty = powers.mean(axis=1) < _NO_SOUND
    if empty.all():
        return np.zeros((3, stop - first, _N_CEPSTRA), np.float32), empty[_INNER]
    powers = _subtract_noise(powers, powers[~empty])
    level = powers.mean(axis=1)
    loud = max(np.quantile(level, 0.98), level.max() * _SPEECH_RANGE)
    lifter = 1 + _LIFTER / 2 * np.sin(np.arange(_N_CEPSTRA, dtype=np.float32) * np.pi / _LIFTER)
    cepstra = fft.dct(np.log(powers / loud + _FLOOR), norm="ortho")[:, :_N_CEPSTRA] * lifter
    # The norm is that of speech with short pauses, however much silence lies around it.
    near_speech = ndimage.maximum_filter1d(level > loud * _SPEECH_RANGE, _SPEECH_REACH)
    cepstra -= cepstra[near_speech].mean(axis=0)
    change = cepstra[4:] - cepstra[:-4]
    features = np.stack([cepstra[_INNER], change[1:-1], change[2:] - change[:-2]])
    # Noise and echo flatten the cepstra, so they are stretched back.
    spread = np.sqrt(
        np.average((change[:, 1:] ** 2).mean(axis=1), weights=near_speech[2:-2] + 1e-9)
    )
    features *= _CLEAN_SPREAD / np.clip(spread, _CLEAN_SPREAD / _MOST_STRETCH, _CLEAN_SPREAD)
    return features, ndimage.binary_opening(empty, np.ones(_LONGEST_CLOSURE))[_INNER]


def _subtract_noise(powers: Floats, sounding: Floats) -> Floats:
    """Spectral subtraction, with the quietest frames as the noise."""
    level = sounding.mean(axis=1)
    noise = sounding[level <= np.quantile(level, _NOISE_SHARE)].mean(axis=0)
    smoothed = ndimage.uniform_filter1d(powers, 3, axis=0).clip(1e-20)
    gain = (1 - _OVER_SUBTRACTION * noise / smoothed).clip(_LEAST_GAIN)
    return powers * ndimage.uniform_filter1d(gain, 5, axis=1)


def mel_powers(samples: Floats) -> Floats:
    """Of sound at 16 kHz, shaped (frames, filters)."""
    samples = samples[1:] - _PRE_EMPHASIS * samples[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW)[::_STEP]
    spectra = fft.rfft(windows * np.hamming(_WINDOW).astype(np.float32), _FFT_SIZE)
    return (spectra.real**2 + spectra.imag**2) @ _mel_filters()


@cache
def _mel_filters() -> Floats:
    """Triangles of equal area, their corners rounded to bins of the spectrum."""
    ends = np.log1p(np.array([_LOWEST_HZ, _HIGHEST_HZ]) / 700)
    hertz = 700 * np.expm1(np.linspace(ends[0], ends[1], _N_FILTERS + 2))
    corners = np.round(hertz * _FFT_SIZE / ANALYSIS_RATE)
    bins = np.arange(_FFT_SIZE // 2 + 1)
    filters = np.array([np.interp(bins, corners[n : n + 3], [0, 1, 0]) for n in range(_N_FILTERS)])
    return (filters / filters.sum(axis=1, keepdims=True)).T.astype(np.float32)
