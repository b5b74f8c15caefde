"""Features of how an instance sounded."""

from dimseg.dialogue import MIX
from dimseg.features.columns import Columns
from dimseg.features.instances import Instances

METHOD = "raw autocorrelation"

_PROSODY = (
    *("pitch_min", "pitch_max", "pitch_mean", "pitch_sd"),
    *("energy", "unvoiced_fraction", "voice_breaks"),
)
_INTONATION = ("pitch_relative", "energy_relative", "pitch_slope")


def prosody(instances: Instances) -> Columns:
    """Pitch in Hz, energy in dB, the locally unvoiced share, voice breaks and duration."""
    measured = {name: instances.acoustics[name] for name in _PROSODY}
    return {**measured, "duration": instances.timeline.duration}


def intonation(instances: Instances) -> Columns:
    """Pitch and energy relative to the speaker's usual, and the final pitch slope."""
    return {name: instances.acoustics[name] for name in _INTONATION}


def phonetics(instances: Instances) -> Columns:
    """Medians, semitones, the count of voiced frames and the contour."""
    others = {*_PROSODY, *_INTONATION}
    return {name: values for name, values in instances.acoustics.items() if name not in others}


def analysis(instances: Instances) -> Columns:
    """Which sound was analysed, and with which settings. These describe; they are no features."""
    tracks = instances.tracks.items()
    channels = {label: track.speaker.channel for label, track in tracks}
    return {
        "audio": instances.by_speaker({label: str(track.speaker.audio) for label, track in tracks}),
        "channel": instances.by_speaker(
            {label: "mix" if n == MIX else str(n or "all") for label, n in channels.items()}
        ),
        "pitch_method": instances.by_speaker(dict.fromkeys(instances.tracks, METHOD)),
        "pitch_floor": instances.by_speaker({s: t.pitch_range[0] for s, t in tracks}, float),
        "pitch_ceiling": instances.by_speaker({s: t.pitch_range[1] for s, t in tracks}, float),
        "reference_level": instances.by_speaker({s: t.level for s, t in tracks}, float),
    }
