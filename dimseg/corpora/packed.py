"""A corpus's dialogues as a few cached arrays, which are far faster to read back than to parse."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dimseg.dialogue import Dialogue, Segment, Speaker, Words
from dimseg.runtime.cache import Arrays, Entry, file_stamp

_LABELS = ("id", "speaker", "dimension", "function", "addressee", "responds_to")
_FIELDS = ("id", "scheme", "dimensions", "split", "origin")


def entry_for(kind: str, files: Iterable[Path], view: object) -> Entry:
    """The cache's place for what is read from these files; it moves when any of them changes."""
    return Entry(kind, ([file_stamp(path) for path in files], view))


def remembered(
    entry: Entry, read: Callable[[], tuple[Dialogue, list[str]]], source: Path
) -> tuple[Dialogue, list[str]]:
    """A dialogue and the problems found in it, from the cache if they are there."""
    if (stored := entry.load()) is not None:
        return unpacked(stored, source)
    dialogue, problems = read()
    entry.store(packed(dialogue, problems))
    return dialogue, problems


def packed(dialogue: Dialogue, problems: Sequence[str] = ()) -> Arrays:
    """Holds what AMI and MRDA have: no audio, tiers, drawn times or notes."""
    words, segments = dialogue.words, dialogue.segments
    labels = [speaker.label for speaker in dialogue.speakers]
    code_of = {label: code for code, label in enumerate(labels)}
    stretches = [
        *(segment.words for segment in segments),
        *dialogue.utterances,
        dialogue.unlabelled,
    ]
    head = {
        "fields": {name: getattr(dialogue, name) for name in _FIELDS},
        "speakers": [(speaker.label, speaker.person) for speaker in dialogue.speakers],
        "labels": [[getattr(segment, name) for segment in segments] for name in _LABELS],
        "sizes": list(map(len, stretches)),
        "text": "\n".join(text.replace("\n", " ") for text in words.text),
        "problems": list(problems),
    }
    return {
        "head": np.frombuffer(json.dumps(head).encode(), dtype=np.uint8),
        "columns": np.array(
            [
                words.start,
                words.end,
                words.vocal,
                words.estimated,
                [code_of[s] for s in words.speaker],
            ],
            dtype=float,
        ),
        "positions": np.fromiter(chain.from_iterable(stretches), dtype=np.int32),
    }


def unpacked(stored: Arrays, source: Path) -> tuple[Dialogue, list[str]]:
    head: dict[str, Any] = json.loads(stored["head"].tobytes())
    start, end, vocal, estimated, codes = stored["columns"]
    labels = np.array([label for label, _ in head["speakers"]], dtype=object)
    text = tuple(head["text"].split("\n")) if len(start) else ()
    words = Words(text, tuple(labels[codes.astype(int)].tolist()), start, end, vocal, estimated)
    flat = tuple(stored["positions"].tolist())
    stretches = [flat[a:b] for a, b in pairwise(accumulate(head["sizes"], initial=0))]
    ids, speakers, dimensions, functions, addressees, links = head["labels"]
    segments = tuple(
        map(
            Segment,
            ids,
            speakers,
            dimensions,
            functions,
            stretches,
            [()] * len(ids),
            addressees,
            links,
        )
    )
    fields = head["fields"] | {"dimensions": tuple(head["fields"]["dimensions"])}
    dialogue = Dialogue.trusted(
        words=words,
        segments=segments,
        speakers=tuple(Speaker(*each) for each in head["speakers"]),
        utterances=tuple(stretches[len(ids) : -1]),
        unlabelled=stretches[-1],
        source=source,
        **fields,
    )
    return dialogue, head["problems"]
