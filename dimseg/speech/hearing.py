"""The words of one chunk: recognised by Whisper, timed by the aligner, and rid of inventions."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dimseg.audio.channel import ANALYSIS_RATE, Channel
from dimseg.dialogue import Samples, Word, Words
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.runtime.cache import Entry
from dimseg.speech.alignment import load_acoustic_model
from dimseg.speech.chunks import Chunk
from dimseg.speech.estimates import Mask, complete_times
from dimseg.speech.pretrained import model_identity
from dimseg.speech.utterances import Alignment, Utterance, align_utterances, cut_pieces
from dimseg.speech.whisper import ENGLISH, hesitant_prompts, load_whisper
from dimseg.words import token

_COPIED_WORDS = 5  # so many of the prompt's words in a row are no coincidence
_LONGEST_MISHEARING, _LEAST_EVIDENCE_FOR_INTERJECTION = 3, 5.0
_LEEWAY, _SHORTEST_REST = 0.1, 3.0
_OMITTED_SPEECH = 0.3  # Whisper leaves out whole remarks, most of all in overlap
_FEWEST_WORDS_PER_SECOND, _LEAST_VARIETY = 1.0, 0.3


def detect_language(chunk: Chunk, recogniser: str) -> str:
    samples = chunk.read()
    entry = Entry("language", (hashlib.sha256(samples).digest(), model_identity(recogniser)))
    if (stored := entry.load()) is None:
        entry.store(stored := {"code": np.array(load_whisper(recogniser).detect_language(samples))})
    return str(stored["code"])


def hear(chunk: Chunk, recogniser: str, language: str, aligner: str | None) -> list[Word]:
    """In the dialogue's time. Without an aligner for the language, their times are estimates."""
    samples, can_align = chunk.read(), aligner is not None or language == ENGLISH
    words = _recognise(samples, recogniser, language, timed=not can_align)
    prompt = hesitant_prompts().get(language, "")
    times, aligned = np.column_stack([words.start, words.end]), np.zeros(len(words), dtype=bool)
    invented = _is_copied(words.tokens, list(map(token, prompt.split())))
    if can_align and not invented.all():
        alignment = _align(words, invented, samples, aligner)
        aligned = alignment.found
        invented |= _is_unheard(words, alignment, prompt, chunk.duration)
        times[aligned] = alignment.times[aligned]
        complete_times(times, words, [np.flatnonzero(~invented)], aligned, edges_hold=False)
    spans = chunk.dialogue_times(times).tolist()
    heard = [
        replace(words[n], start=start, end=end, estimated=not aligned[n], aligned=bool(aligned[n]))
        for n, (start, end) in enumerate(spans)
        if not invented[n]
    ]
    # Whisper may stop before the sound does, so it hears what is left again.
    rest = chunk.after(times[aligned & ~invented].max(initial=0))
    if _SHORTEST_REST < rest.duration < chunk.duration:
        heard += hear(rest, recogniser, language, aligner)
    return heard


def _recognise(samples: NDArray[np.float32], recogniser: str, language: str, timed: bool) -> Words:
    key = (hashlib.sha256(samples).digest(), model_identity(recogniser), language, timed)
    entry = Entry("recognised", key)
    if (stored := entry.load()) is None:
        stretches = load_whisper(recogniser).recognise(samples, language, timed=timed)
        spans, texts = [s[:2] for s in stretches], [s.label for s in stretches]
        entry.store(stored := {"spans": np.array(spans), "texts": np.array(texts, dtype=str)})
    builder = DialogueBuilder("chunk", Path())
    for (start, end), text in zip(stored["spans"].tolist(), stored["texts"].tolist(), strict=True):
        builder.add_text(text, UNNAMED_SPEAKER, start, end)
    return builder.dialogue().words


def _align(
    words: Words, left_out: Mask, samples: NDArray[np.float32], aligner: str | None
) -> Alignment:
    """Find the words among whatever else was said, and then measure them phrase by phrase."""
    tokens = np.where(words.vocal | left_out, "", np.array(words.tokens, dtype=object))
    model, channel = load_acoustic_model(aligner), Channel(Samples(samples, ANALYSIS_RATE))
    whole = Utterance(np.arange(len(words)), 0.0, channel.duration, channel, 0.0, _OMITTED_SPEECH)
    times, _, found = rough = align_utterances(model, tokens, [whole])
    phrases = [
        Utterance(run, times[run].min() - _LEEWAY, times[run].max() + _LEEWAY, channel, 0.0)
        for run in (cut_pieces([np.flatnonzero(found)], times) if found.any() else ())
    ]
    exact = align_utterances(model, tokens, phrases)
    times[exact.found] = exact.times[exact.found]
    return rough


def _is_copied(tokens: Sequence[str], prompt: Sequence[str]) -> Mask:
    """Where there is little to hear, Whisper tends to write its prompt again."""
    copied = np.zeros(len(tokens), dtype=bool)
    phrases = {tuple(prompt[n : n + _COPIED_WORDS]) for n in range(len(prompt) - _COPIED_WORDS + 1)}
    for n in range(len(tokens)):
        copied[n : n + _COPIED_WORDS] |= tuple(tokens[n : n + _COPIED_WORDS]) in phrases
    return copied


def _is_unheard(words: Words, alignment: Alignment, prompt: str, seconds: float) -> Mask:
    """The words that the aligner does not bear out, where they look like Whisper's inventions.

    Those are the prompt's interjections, a loop, a long passage, or a few words for a long noise.
    Other words that are not found were more likely misheard or drowned.
    """
    tokens, lost = words.tokens, ~alignment.found & ~words.vocal
    if not alignment.found.any():
        sparse = len(tokens) < _FEWEST_WORDS_PER_SECOND * seconds
        return np.full(len(tokens), sparse or len(set(tokens)) < _LEAST_VARIETY * len(tokens))
    interjections = {token(part.strip()) for part in re.split("[.,]", prompt)}
    unheard = np.array(
        [token(text) in interjections and not text[-1].isalpha() for text in words.text]
    )
    unheard &= alignment.evidence < _LEAST_EVIDENCE_FOR_INTERJECTION
    for run in words.runs(np.flatnonzero(lost).tolist()):
        unheard[list(run)] |= len(run) > _LONGEST_MISHEARING
    return unheard
