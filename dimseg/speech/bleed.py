"""Bleed: a speaker's voice in another speaker's microphone.

Microphones differ in gain, and people talk at once, so "louder in another channel" is judged
against how loud each speaker usually is in each other microphone.
"""

from collections.abc import Collection
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dimseg.audio.levels import LEVELS_PER_SECOND, find_sound, load_levels
from dimseg.speech.estimates import Mask
from dimseg.speech.microphones import Microphone

Decibels = NDArray[np.float32]

_SMOOTHING, _ECHO = 7, 9  # frames
_LOUD_RANGE = 15.0
_ABOVE_LEAK = 10.0  # a speaker's own voice is this far above the others' in their microphone
_LEAST_DIFFERENCE, _LEAST_SEPARATION = 3.0, 12.0


def find_bleed(microphones: Collection[Microphone]) -> dict[Microphone, Mask]:
    """For each 10 ms of each microphone's recording, whether it has sound that is only bleed."""
    powers = {}
    for microphone in microphones:
        with microphone.open() as channel:
            powers[microphone] = load_levels(channel).power
    levels = {microphone: _decibels(power) for microphone, power in powers.items()}
    bleed = {microphone: np.zeros(len(power), dtype=bool) for microphone, power in powers.items()}
    for here, there in permutations(microphones, 2):
        shift = round((there.offset - here.offset) * LEVELS_PER_SECOND)
        first, stop = max(shift, 0), min(len(levels[here]), len(levels[there]) + shift)
        if first < stop:
            other = levels[there][first - shift : stop - shift]
            bleed[here][first:stop] |= _is_explained(levels[here][first:stop], other)
    return {microphone: bleed[microphone] & find_sound(powers[microphone]) for microphone in bleed}


def _decibels(power: NDArray[np.float32]) -> Decibels:
    return 10 * np.log10(ndimage.uniform_filter1d(power, _SMOOTHING).clip(1e-12))


def _is_explained(level: Decibels, other: Decibels) -> Mask:
    """Where a microphone is no louder than the sound in another makes it."""
    leak, leak_back = _leak(level, other), _leak(other, level)
    # Unless both speakers are heard, a gain cannot be told from a distance.
    gain = (leak - leak_back) / 2 if leak + leak_back < -_LEAST_SEPARATION else 0
    difference = level - ndimage.maximum_filter1d(other, _ECHO)
    return difference < min(leak + _ABOVE_LEAK, gain - _LEAST_DIFFERENCE)


def _leak(level: Decibels, other: Decibels) -> float:
    """How much louder a microphone is than another while that one's speaker talks alone."""
    loud = other >= np.quantile(other, 0.995) - _LOUD_RANGE
    return float(np.quantile((level - other)[loud], 0.3))
