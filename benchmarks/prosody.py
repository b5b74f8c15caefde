"""Prosody of a long headset channel, beside Praat on the whole file and on each segment cut out."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import parselmouth
import soundfile
import soxr

from benchmarks.measuring import Clock, Options, measure, row
from dimseg import api
from dimseg.dialogue import Dialogue, Segment, Speaker, Word, Words

RANGE = (75.0, 600.0)
_SPEECH_SHARE = 0.22


def headset(data: Path, path: Path, seconds: float, rate: int, seed: int = 0) -> Dialogue:
    """A recording of the AMI clips with faint noise between, and words and segments over them."""
    clips = [
        soundfile.read(clip, always_2d=True)[0][:, 0]
        for clip in sorted((data / "ami-clips").glob("ami-*.wav"))
    ]
    speech = soxr.resample(
        np.concatenate([0.3 * clip / np.abs(clip).max() for clip in clips]), 16_000, rate
    )
    random, clock = np.random.default_rng(seed), 0.0
    words: list[Word] = []
    segments: list[Segment] = []
    noise = random.normal(0, 3e-4, 90 * rate)
    with soundfile.SoundFile(path, "w", rate, 1, "PCM_16") as file:
        while clock < seconds:
            n_words = int(random.integers(1, 24))
            silence = round(
                0.3 * n_words * (1 / _SPEECH_SHARE - 1) * random.uniform(0.6, 1.4) + 0.3, 2
            )
            first = int(random.integers(len(speech) - 8 * rate))
            file.write(
                np.concatenate(
                    [
                        noise[: round(silence * rate)],
                        speech[first : first + round(0.3 * n_words * rate)],
                    ]
                )
            )
            own = tuple(range(len(words), len(words) + n_words))
            words += [
                Word(
                    "la",
                    "A",
                    round(clock + silence + 0.3 * n, 2),
                    round(clock + silence + 0.3 * (n + 1), 2),
                )
                for n in range(n_words)
            ]
            clock += silence + 0.3 * n_words
            # As in AMI's ISO view, about a fifth of the words are in a second dimension too.
            parts = {
                "task": own,
                "timeManagement": own[: n_words // 8],
                "ownCommunicationManagement": own[2 : 2 + n_words // 6],
            }
            segments += [
                Segment(f"{name}{own[0]}", "A", name, "x", held)
                for name, held in parts.items()
                if held
            ]
    return Dialogue(
        path.stem, Words.of(words), tuple(segments), speakers=(Speaker("A", audio=path),)
    )


def ours(
    clock: Clock, dialogues: list[Dialogue], cache: Path, jobs: int, pitch_range: Any = RANGE
) -> Any:
    os.environ["DIMSEG_CACHE"] = str(cache)
    api.features("example", only="*-library", features="prosody", jobs=1)  # imports
    with clock.running():
        table = api.features(
            dialogues, features="prosody", pitch_range=pitch_range, level="peak", jobs=jobs
        )
    return table["pitch_mean"].to_numpy()


def _analysed(sound: Any) -> Any:
    pitch = sound.to_pitch_ac(pitch_floor=RANGE[0], pitch_ceiling=RANGE[1])
    sound.to_intensity()
    parselmouth.praat.call([sound, pitch], "To PointProcess (cc)")
    return pitch


def whole_file(clock: Clock, dialogue: Dialogue) -> Any:
    with clock.running():
        pitch = _analysed(parselmouth.Sound(str(dialogue.speakers[0].audio)))
    times, values = pitch.xs(), pitch.selected_array["frequency"]
    frames = (
        values[slice(*np.searchsorted(times, np.add(dialogue.span(s), [-1e-9, 1e-9])))]
        for s in dialogue.segments
    )
    return np.array([hertz[hertz > 0].mean() if hertz.any() else np.nan for hertz in frames])


def cut_out(clock: Clock, dialogues: list[Dialogue]) -> None:
    with clock.running():
        for dialogue in dialogues:
            sound = parselmouth.Sound(str(dialogue.speakers[0].audio))
            for segment in dialogue.segments:
                _analysed(sound.extract_part(*dialogue.span(segment)))


def run(options: Options) -> None:
    folder = options.scratch
    for rate in (16_000, 48_000):
        name = f"{rate // 1000} kHz"
        meeting = [
            headset(options.data, folder / f"{rate}-{n}.wav", 2400, rate, n) for n in range(4)
        ]
        first, theirs = (
            measure(ours, meeting[:1], folder / f"a{rate}", 1),
            measure(whole_file, meeting[0]),
        )
        same = np.isclose(first.result, theirs.result, rtol=1e-3, equal_nan=True).mean()
        row(
            f"prosody, a 40-minute channel, {name}",
            first,
            "Praat, whole file",
            theirs,
            f"mean pitch within 0.1% in {same:.1%} of segments",
        )
        row(
            "  the same by wall time on two cores",
            measure(ours, meeting[:1], folder / f"c{rate}", 2, cores=2),
            "Praat, whole file",
            measure(whole_file, meeting[0], cores=2),
        )
        halves = tuple(
            segment.on(segment.words[: len(segment.words) // 2 + 1])
            for segment in meeting[0].segments
        )
        again = measure(ours, [replace(meeting[0], segments=halves)], folder / f"a{rate}", 1)
        row("  again, with other segments", again, "the first run", first)
        both = measure(ours, meeting, folder / f"b{rate}", 2, cores=2)
        row(
            f"prosody, four such channels, two cores, {name}",
            both,
            "Praat, segments cut out",
            measure(cut_out, meeting, cores=2),
        )
    hours = 10 if options.full else 2
    long = headset(options.data, folder / "long.wav", 3600 * hours, 16_000)
    row(
        f"prosody, a {hours}-hour channel, range estimated",
        measure(ours, [long], folder / "long", 1, None),
    )
