"""Giving speakers to words that have none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from dimseg.dialogue import Dialogue, Interval, Words
from dimseg.errors import InputError, UsageError, counted, inform, warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.transcripts.rttm import SPEECH_TIER, assign_speakers
from dimseg.runtime.cache import Entry
from dimseg.speech.microphones import group_by_microphone

_PHRASE_PAUSE, _STRAY_WORDS = 0.5, 2


def check_speaker_count(count: int | None) -> None:
    if count is not None and not 1 <= count <= len(ascii_uppercase):
        raise UsageError(f"--speaker-count takes 1 to {len(ascii_uppercase)}, not {count}.")


def assign_marked_speakers(dialogue: Dialogue) -> Dialogue:
    """Among speakers who share a microphone, give each word to the one whom an RTTM marks there."""
    speakers = np.array(dialogue.words.speaker, dtype=object)
    for labels in group_by_microphone(dialogue).values():
        turns = [
            Interval(start, end, str(tier.speaker))
            for tier in dialogue.tiers
            if tier.name == SPEECH_TIER and tier.speaker in labels
            for start, end, _ in tier.intervals
        ]
        if turns:
            shared = np.isin(speakers, labels)
            speakers[shared] = np.array(_speakers_by_turn(dialogue, turns), dtype=object)[shared]
    return replace(dialogue, words=replace(dialogue.words, speaker=tuple(speakers)))


def tell_speakers_apart(dialogue: Dialogue, count: int | None = None) -> Dialogue:
    """Call the voices A, B and so on, if no word has a named speaker and nothing is annotated.

    ``count`` is a hint: what is plainly one voice is not split to reach it.
    """
    groups = group_by_microphone(dialogue)
    unnamed = [speaker.label for speaker in dialogue.speakers] == [UNNAMED_SPEAKER]
    annotated = dialogue.segments or dialogue.tiers
    if count == 1 or not (unnamed and groups and dialogue.words.timed) or annotated:
        if count not in (None, len(dialogue.speakers)):
            warn(
                f"{dialogue.id} keeps its {counted(len(dialogue.speakers), 'speaker')}. "
                "--speaker-count is for one channel whose words have no speakers and no acts."
            )
        return dialogue
    (microphone,) = groups
    try:
        with microphone.open() as channel:
            entry = Entry("speakers", (channel.identity, count))
            if (stored := entry.load()) is None:
                from dimseg.speech.voices import find_speakers  # loads numba and SciPy

                entry.store(stored := {"turns": np.array(find_speakers(channel, count))})
    except InputError as error:
        warn(f"{error} All words of {dialogue.id} are given to one speaker.")
        return dialogue
    turns = [
        Interval(start + microphone.offset, end + microphone.offset, str(voice))
        for start, end, voice in stored["turns"].tolist()
    ]
    voices = _speakers_by_turn(dialogue, turns) if turns else list(dialogue.words.speaker)
    _keep_phrases_whole(dialogue.words, voices)
    labels = {
        voice: ascii_uppercase[n % 26] * (n // 26 + 1)
        for n, voice in enumerate(dict.fromkeys(voices))
    }
    told = f"{dialogue.id}: {counted(len(labels), 'speaker')} could be told apart by voice"
    if count in (None, len(labels)):
        inform(f"{told}.")
    else:
        warn(f"{told}, not {count}. An RTTM file beside the recording can say who speaks when.")
    return replace(
        dialogue,
        words=replace(dialogue.words, speaker=tuple(labels[voice] for voice in voices)),
        speakers=tuple(replace(dialogue.speakers[0], label=label) for label in labels.values()),
        utterances=(),
    )


def _speakers_by_turn(dialogue: Dialogue, turns: Sequence[Interval]) -> list[str]:
    words, builder = dialogue.words, DialogueBuilder(dialogue.id, Path())
    builder.add_plain_words(words.text, UNNAMED_SPEAKER, words.start.tolist(), words.end.tolist())
    assign_speakers(builder, sorted(turns))
    return builder.speaker


def _keep_phrases_whole(words: Words, voices: list[str]) -> None:
    """A word or two at a change of voice go with the rest of their sentence, in place."""
    ends = np.array([text.endswith((".", "?", "!")) for text in words.text[:-1]], dtype=bool)
    ends |= words.start[1:] - words.end[:-1] > _PHRASE_PAUSE
    for phrase in np.split(np.arange(len(words)), np.flatnonzero(ends) + 1):
        ((usual, _),) = Counter(voices[n] for n in phrase).most_common(1)
        for run in [list(run) for _, run in groupby(phrase, voices.__getitem__)]:
            if len(run) <= _STRAY_WORDS:
                voices[run[0] : run[-1] + 1] = [usual] * len(run)
