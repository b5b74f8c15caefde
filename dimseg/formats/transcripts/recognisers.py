"""JSON from speech recognisers: Whisper, WhisperX, whisper-timestamped and AssemblyAI."""

import math
from collections.abc import Iterable
from typing import Any

from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.transcripts.rttm import take_speakers

_LISTS = ("segments", "utterances", "words", "word_segments")
_OF_ASSEMBLYAI = ("audio_url", "audio_duration", "acoustic_model", "utterances")


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    data = file.json
    lists = [data.get(key) for key in _LISTS] if isinstance(data, dict) else [data]
    firsts = [items[0] for items in lists if isinstance(items, list) and items]
    silent = isinstance(data, dict) and data.get("segments") == [] and "text" in data
    return silent or any(
        isinstance(first, dict) and {"text", "word", "words"} & set(first) for first in firsts
    )


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    data = file.json if isinstance(file.json, dict) else {"segments": file.json}
    transcript = DialogueBuilder(file.stem, file.path)
    try:
        segments = data.get("segments") or data.get("utterances") or []
        loose = data.get("words") or data.get("word_segments")
        if loose and not any(segment.get("words") for segment in segments):
            segments = [{"words": loose}]
        named = add_segments(transcript, segments, _unit(data, segments))
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise file.error(
            f"has a word or time of the wrong kind ({error}). Export it again."
        ) from error
    companions = [] if named else take_speakers(transcript, request)
    return ReadResult([transcript.dialogue(recognised=True)], companions=companions)


def _unit(data: dict[str, Any], segments: list[Any]) -> float:
    """AssemblyAI counts milliseconds, and so does whatever takes over twenty units for a word."""
    words = [word for segment in segments for word in segment.get("words") or []]
    lengths = sorted(
        _time(word, "end", 1) - _time(word, "start", 1) for word in words if "end" in word
    )
    whole = all(isinstance(each.get("start", 0), int) for each in [*segments, *words])
    long = bool(lengths) and lengths[len(lengths) // 2] > 20
    return 0.001 if long or (whole and any(key in data for key in _OF_ASSEMBLYAI)) else 1.0


def _time(item: dict[str, Any], key: str, unit: float) -> float:
    time = math.nan if item.get(key) is None else round(float(item[key]) * unit, 6)
    if math.isinf(time):
        raise ValueError(time)
    return time


def add_segments(
    transcript: DialogueBuilder, segments: Iterable[dict[str, Any]], unit: float = 1.0
) -> bool:
    """Add the words, and say whether the recogniser named speakers.

    A word with no speaker has its segment's, or that of the word before.
    """
    segments = list(segments)
    items = (item for segment in segments for item in [segment, *(segment.get("words") or [])])
    first = next((item["speaker"] for item in items if item.get("speaker") is not None), None)
    speaker = UNNAMED_SPEAKER if first is None else str(first).strip()
    for segment in segments:
        for item in segment.get("words") or [segment]:
            named = [each["speaker"] for each in (item, segment) if each.get("speaker") is not None]
            speaker = str(named[0]).strip() if named else speaker
            text = item.get("word", item.get("text")) or ""
            transcript.add_text(text, speaker, _time(item, "start", unit), _time(item, "end", unit))
    return first is not None
