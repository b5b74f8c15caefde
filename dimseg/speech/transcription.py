"""The words of a recording that has no transcript, microphone by microphone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dimseg.dialogue import MIX, Dialogue, Words
from dimseg.errors import InputError, inform, warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER
from dimseg.runtime.tasks import run_tasks
from dimseg.speech.bleed import find_bleed
from dimseg.speech.chunks import cut_chunks, find_own_sound
from dimseg.speech.estimates import Mask
from dimseg.speech.hearing import detect_language, hear
from dimseg.speech.microphones import Microphone, group_by_microphone
from dimseg.speech.retiming import rebuild
from dimseg.speech.whisper import ENGLISH

_MOST_SHARED_SOUND = 0.6
_SECONDS_PER_CHUNK = 8.0


def recognise_words(
    dialogue: Dialogue, recogniser: str, language: str | None, aligner: str | None, jobs: int | None
) -> Dialogue:
    """Each microphone's words go to its first speaker."""
    if not (groups := group_by_microphone(dialogue)):
        raise InputError(
            f"{dialogue.place}: has neither words nor sound. Name its recording with --audio."
        )
    bleed = find_bleed(groups)
    if _is_stereo_of_one_scene(dialogue, bleed):
        mix = replace(dialogue.speakers[0], label=UNNAMED_SPEAKER, channel=MIX)
        groups = group_by_microphone(dialogue := replace(dialogue, speakers=(mix,)))
        bleed = find_bleed(groups)
    chunks = [chunk for microphone in groups for chunk in cut_chunks(microphone, bleed[microphone])]
    if not chunks:
        raise InputError(
            f"{dialogue.place}: has neither words nor audible sound. Check that it plays."
        )
    if language is None:
        # A call may open with music or a menu, so listen in the middle.
        longest = max(chunk.duration for chunk in chunks)
        long = [chunk for chunk in chunks if 2 * chunk.duration > longest]
        language = detect_language(long[len(long) // 2], recogniser)
        inform(f"{dialogue.id}: the language is taken to be {language}; --language says otherwise.")
    heard = run_tasks(
        hear,
        [(chunk, recogniser, language, aligner) for chunk in chunks],
        "Recognising speech",
        jobs=jobs or 1,  # PyTorch uses all cores by itself
        seconds=len(chunks) * _SECONDS_PER_CHUNK,
    )
    words = Words.of(
        replace(word, speaker=groups[chunk.microphone][0])
        for chunk, chunk_words in zip(chunks, heard, strict=True)
        for word in chunk_words
    )
    if not len(words):
        raise InputError(f"{dialogue.place}: no speech was recognised in it. Check that it plays.")
    if language != ENGLISH and aligner is None:
        warn(
            f"{dialogue.id}: word times in {language!r} are only estimated. To measure them, give "
            "--aligner a CTC model of that language."
        )
    bare = replace(dialogue, words=words, segments=(), dimensions=(), recognised=True)
    return rebuild(bare, words, ())


def _is_stereo_of_one_scene(dialogue: Dialogue, bleed: Mapping[Microphone, Mask]) -> bool:
    """Whether a file's channels, taken for speakers, mostly have the same sound equally loud."""
    if len(bleed) < 2 or any(s.label != f"channel{s.channel}" for s in dialogue.speakers):
        return False
    sounds = np.array([find_own_sound(microphone, bleed[microphone]) for microphone in bleed])
    return bool(sounds.all(axis=0).sum() > _MOST_SHARED_SOUND * sounds.any(axis=0).sum())
