"""Dialogues written for the project, with their segments marked in the text.

::

    A: [setQuestion Which room are we in tomorrow?]
    B: [answer^ [autoPositive^ Tomorrow] we're in the <stalling um> library.]

``[function words]`` is a segment, whose words also belong to those around it; ``<function words>``
makes a gap in those around it. Several functions on one stretch are joined by commas, and one that
needs its dimension is written ``dimension:function``. ``^`` links it to the other speaker's latest
segment with content. ``[+ words]`` continues the speaker's latest task segment, and
``{function words | words}`` is a repair, of which only the second part belongs to those around it.
"""

import re
from dataclasses import replace
from pathlib import Path

from dimseg.formats.base.builder import DialogueBuilder
from dimseg.schemes import load_scheme

_PIECE = re.compile(r"[\[<{]\S+|[\]>}|]|[^\s\[\]<>{}|]+")
_FORMAL = ("turnManagement", "timeManagement", "ownCommunicationManagement")


def read_script(
    name: str, lines: list[str], source: Path
) -> tuple[DialogueBuilder, list[list[int]]]:
    """The transcript without times, and the words of each line."""
    transcript, spoken = DialogueBuilder(name, source), []
    for line in lines:
        speaker, text = line.split(": ", 1)
        spoken.append(_read_line(transcript, speaker, text))
    return transcript, spoken


def _read_line(transcript: DialogueBuilder, speaker: str, text: str) -> list[int]:
    line: list[int] = []
    stack: list[tuple[str, list[int]]] = []  # each open bracket, and its segments
    for piece in _PIECE.findall(text):
        if piece[0] in "[<{":
            stack.append(
                (piece[0], [_open(transcript, speaker, label) for label in piece[1:].split(",")])
            )
        elif piece == "|":
            stack[-1] = ("[", stack[-1][1])
        elif piece in "]>}":
            stack.pop()
        else:
            line += (words := transcript.add_word(piece, speaker))
            for bracket, indices in reversed(stack):
                for index in indices:
                    segment = transcript.segments[index]
                    transcript.segments[index] = replace(segment, words=(*segment.words, *words))
                if bracket != "[":
                    break
    if stack:
        raise ValueError(f"a bracket is not closed in: {text}")
    return line


def _open(transcript: DialogueBuilder, speaker: str, label: str) -> int:
    earlier = list(enumerate(transcript.segments))[::-1]
    if label == "+":
        return next(index for index, s in earlier if s.speaker == speaker and s.dimension == "task")
    dimension, _, function = label.rstrip("^").rpartition(":")
    dimension = dimension or load_scheme("iso").labels[function].dimension or "task"
    others = (s for _, s in earlier if s.speaker != speaker and s.dimension not in _FORMAL)
    said = (s for s in others if s.function != "autoPositive")
    target = next(said).id if label.endswith("^") else None
    transcript.add_segment(speaker, dimension, function, (), responds_to=target)
    return len(transcript.segments) - 1
