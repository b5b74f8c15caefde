"""The words of one chunk: recognised by Whisper, timed by the aligner, and rid of inventions."""

import hashlib
import re
import tomllib
import zlib
from dataclasses import replace
from functools import cache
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
from dimseg.speech.whisper import ENGLISH, load_whisper
from dimseg.words import token

_UNSPACED_LETTER = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")  # Chinese and Japanese
_COPIED_WORDS = 5  # so many of the prompt's words in a row are no coincidence
_LONGEST_MISHEARING, _LEAST_EVIDENCE_FOR_INTERJECTION = 3, 5.0
_LEEWAY, _SHORTEST_REST = 0.1, 3.0
_OMITTED_SPEECH = 0.3  # Whisper leaves out whole remarks, most of all in overlap
_FEWEST_WORDS_PER_SECOND, _MOST_COMPRESSION, _SHORTEST_HALVED = 1.0, 2.4, 16.0


@cache
def _hesitant_prompts() -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "data" / "prompts.toml").read_text("utf-8"))


def detect_language(chunk: Chunk, recogniser: str) -> str:
    samples = chunk.read()
    entry = Entry("language", (hashlib.sha256(samples.data).digest(), model_identity(recogniser)))
    if (stored := entry.load()) is None:
        entry.store(stored := {"code": np.array(load_whisper(recogniser).detect_language(samples))})
    return str(stored["code"])


def hear(chunk: Chunk, recogniser: str, language: str, aligner: str | None) -> list[Word]:
    """In the dialogue's time. Without an aligner for the language, their times are estimates."""
    samples, can_align = chunk.read(), aligner is not None or language == ENGLISH
    prompt = _hesitant_prompts().get(language, "")
    words = _recognise(samples, recogniser, language, prompt, timed=not can_align)
    if _loops(words) or _copies(words, prompt):
        if chunk.duration > _SHORTEST_HALVED:
            halves = chunk.halve()
            return [word for half in halves for word in hear(half, recogniser, language, aligner)]
        words = _recognise(samples, recogniser, language, "", timed=not can_align)
    if not len(words) or _loops(words):
        return []
    times = np.column_stack([words.start, words.end])
    aligned = invented = np.zeros(len(words), dtype=bool)
    if can_align:
        alignment = _align(words, samples, aligner)
        aligned, invented = alignment.found, _is_unheard(words, alignment, prompt, chunk.duration)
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
        while heard[-1].estimated:
            heard.pop()
        heard += hear(rest, recogniser, language, aligner)
    return heard


def _recognise(
    samples: NDArray[np.float32], recogniser: str, language: str, prompt: str, *, timed: bool
) -> Words:
    key = (
        hashlib.sha256(samples.data).digest(),
        model_identity(recogniser),
        language,
        prompt,
        timed,
    )
    entry = Entry("recognised", key)
    if (stored := entry.load()) is None:
        stretches = load_whisper(recogniser).recognise(samples, language, prompt, timed=timed)
        spans, texts = [s[:2] for s in stretches], [s.label for s in stretches]
        entry.store(stored := {"spans": np.array(spans), "texts": np.array(texts, dtype=str)})
    builder = DialogueBuilder("chunk", Path())
    for (start, end), text in zip(stored["spans"].tolist(), stored["texts"].tolist(), strict=True):
        builder.add_text(_UNSPACED_LETTER.sub(r" \g<0>", text), UNNAMED_SPEAKER, start, end)
    return builder.dialogue().words


def _align(words: Words, samples: NDArray[np.float32], aligner: str | None) -> Alignment:
    """Find the words among whatever else was said, and then measure them phrase by phrase."""
    tokens = np.where(words.vocal, "", np.array(words.tokens, dtype=object))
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


def _loops(words: Words) -> bool:
    """Whisper's authors' test: text that compresses this well repeats itself."""
    text = " ".join(words.text).encode()
    return len(text) > _MOST_COMPRESSION * len(zlib.compress(text))


def _copies(words: Words, prompt: str) -> bool:
    """Whisper may write its prompt again, in place of what was said."""
    prompted, text = list(map(token, prompt.split())), f" {' '.join(words.tokens)} "
    starts = range(len(prompted) - _COPIED_WORDS + 1)
    return any(f" {' '.join(prompted[n : n + _COPIED_WORDS])} " in text for n in starts)


def _is_unheard(words: Words, alignment: Alignment, prompt: str, seconds: float) -> Mask:
    """The words that the aligner does not bear out, where they look like Whisper's inventions.

    Those are the prompt's interjections, a long passage, or a few words for a long noise.
    Other words that are not found were more likely misheard or drowned.
    """
    if not alignment.found.any():
        return np.full(len(words), len(words) < _FEWEST_WORDS_PER_SECOND * seconds)
    interjections = {token(part.strip()) for part in re.split("[.,]", prompt)}
    unheard = np.array(
        [token(text) in interjections and not text[-1].isalpha() for text in words.text]
    )
    unheard &= alignment.evidence < _LEAST_EVIDENCE_FOR_INTERJECTION
    for run in words.runs(np.flatnonzero(~alignment.found & ~words.vocal).tolist()):
        unheard[list(run)] |= len(run) > _LONGEST_MISHEARING
    return unheard
