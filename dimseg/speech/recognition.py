"""Words for a recording that has no transcript, from Whisper."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.audio.levels import sounding_stretches
from dimseg.dialogue import Dialogue, Interval, Speaker
from dimseg.errors import InputError, UsageError
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.transcripts.recognisers import add_segments
from dimseg.formats.transcripts.rttm import SPEECH_TIER, assign_speakers
from dimseg.runtime.cache import Entry
from dimseg.runtime.progress import track

DEFAULT_RECOGNISER = "openai/whisper-small"
_LONGEST_CHUNK = 28.0  # Whisper hears 30 seconds at a time
_PAUSE, _PADDING = 0.5, 0.2


def transcribe(dialogue: Dialogue, recogniser: str) -> Dialogue:
    """Transcribe a recording, each channel as a speaker.

    Where several speakers share a channel, an RTTM must have said who speaks when.
    """
    transcript = DialogueBuilder(dialogue.id, dialogue.source or Path(dialogue.id))
    sounds: dict[object, list[Speaker]] = {}
    for speaker in (each for each in dialogue.speakers if each.audio is not None):
        sounds.setdefault((speaker.audio, speaker.channel), []).append(speaker)
    if not sounds:
        raise InputError(
            f"{dialogue.place}: has neither words nor sound. Name its recording with --audio."
        )
    for speakers in sounds.values():
        words = [word | {"speaker": speakers[0].label} for word in _words(speakers[0], recogniser)]
        add_segments(transcript, [{"words": words}] if words else [])
    turns = [
        Interval(a, b, str(t.speaker))
        for t in dialogue.tiers
        if t.name == SPEECH_TIER and t.speaker
        for a, b, _ in t.intervals
    ]
    if turns and len(sounds) == 1:
        assign_speakers(transcript, sorted(turns))
    return replace(
        dialogue, words=transcript.dialogue().words, segments=(), dimensions=(), recognised=True
    )


def _words(speaker: Speaker, recogniser: str) -> list[dict[str, Any]]:
    assert speaker.audio is not None
    with Channel(speaker.audio, speaker.channel) as channel:
        chunks, words = list(_chunks(sounding_stretches(channel, _PAUSE))), []
        for stretches in track(chunks, "Recognising speech", len(chunks)):
            entry = Entry("recognised", (channel.identity, recogniser, stretches))
            if (stored := entry.load()) is None:
                entry.store(
                    stored := {
                        "words": np.array(json.dumps(_recognise(channel, stretches, recogniser)))
                    }
                )
            words += json.loads(str(stored["words"]))
    return [
        word | {edge: word[edge] + speaker.offset for edge in ("start", "end")} for word in words
    ]


def _chunks(stretches: list[tuple[float, float]]) -> Iterator[list[tuple[float, float]]]:
    """Stretches of sound that fit in one hearing.

    Silence is left out, since Whisper invents words in it.
    """
    chunk: list[tuple[float, float]] = []
    for start, end in stretches:
        edges = np.linspace(
            start - _PADDING, end + _PADDING, int((end - start) // (_LONGEST_CHUNK - 1)) + 2
        ).tolist()
        for piece in pairwise(edges):
            if sum(b - a for a, b in [*chunk, piece]) > _LONGEST_CHUNK:
                yield chunk
                chunk = []
            chunk.append(piece)
    if chunk:
        yield chunk


def _recognise(
    channel: Channel, stretches: list[tuple[float, float]], recogniser: str
) -> list[dict[str, Any]]:
    samples = np.concatenate(
        [channel.read(round(a * channel.rate), round(b * channel.rate)) for a, b in stretches]
    )
    sound = {
        "raw": soxr.resample(samples, channel.rate, ANALYSIS_RATE).astype(np.float32),
        "sampling_rate": ANALYSIS_RATE,
    }
    heard = _pipeline(recogniser)(sound, return_timestamps="word", generate_kwargs={"num_beams": 1})
    ends, words = np.cumsum([b - a for a, b in stretches]), list[dict[str, Any]]()
    for chunk in heard["chunks"]:
        start, end = chunk["timestamp"][0], chunk["timestamp"][1] or ends[-1]
        if words and not chunk["text"].startswith(" ") and chunk["text"].isascii():
            words[-1]["word"] += chunk["text"]  # the rest of a word, as in "-bye"
            continue
        at = min(int(np.searchsorted(ends, (start + end) / 2)), len(ends) - 1)
        start, end = (
            np.clip(
                np.array([start, end]) + stretches[at][1] - ends[at],
                max(stretches[at][0], 0),
                stretches[at][1],
            )
            .round(3)
            .tolist()
        )
        words.append({"word": chunk["text"], "start": start, "end": end})
    return words


@cache
def _pipeline(recogniser: str) -> Any:
    try:
        import torch  # noqa: F401
        from transformers import logging, pipeline
    except ImportError:
        raise UsageError(
            "A recording with no transcript needs Whisper. Install dimseg with its extra "
            "(pip install '.[speech]'), or give a transcript."
        ) from None
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return pipeline(
            "automatic-speech-recognition",
            recogniser,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{recogniser}: cannot be loaded as Whisper ({str(error).splitlines()[0]}). "
            "Give --recogniser a hub name or a folder."
        ) from error
