"""Tagging many dialogues, resuming after an interruption and keeping users' corrections."""

import hashlib
import json
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import DimsegWarning, InputError, UsageError, counted, listed, warn
from dimseg.formats.writers import Destination
from dimseg.runtime.cache import Entry, file_stamp
from dimseg.runtime.progress import track
from dimseg.speech.recognition import transcribe
from dimseg.tagging.sequence.english import is_plainly_not_english, is_tidied
from dimseg.tagging.tagger import Tagger, TagOptions

# What a recogniser drops: fillers, repairs and backchannels. Turns are mostly kept by fillers too.
_NEED_VERBATIM = ("autoFeedback", "turnManagement", "timeManagement", "ownCommunicationManagement")


@dataclass
class Batch:
    """``verbatim`` is None where it is to be judged from the words."""

    model: Tagger
    tagging: TagOptions
    recogniser: str
    verbatim: bool | None
    finish: Callable[[Dialogue], Dialogue]

    def run(
        self,
        dialogues: Sequence[Dialogue],
        destination: Destination | None,
        inputs: Collection[Path],
    ) -> list[Dialogue]:
        if destination and not destination.file_each and _was_edited(destination.path):
            raise UsageError(
                f"{destination.path} has been changed since it was tagged. "
                "Give -o another name, or remove it."
            )
        tagged, foreign, kept = [], [], []
        for dialogue in track(dialogues, "Tagging", len(dialogues)):
            try:
                done = self._tagged(dialogue)
            except InputError as error:
                if len(dialogues) == 1:
                    raise
                warn(f"{error} It is left out.")
                continue
            foreign += (
                [done.id] if self._is_english_model and is_plainly_not_english(done.words) else []
            )
            tagged.append(done)
            if (
                destination
                and destination.file_each
                and not _write_own_file(done, destination, inputs)
            ):
                kept.append(destination.file_of(done).name)
        if not tagged:
            raise InputError("No dialogue could be tagged; see the warnings above.")
        self._report(tagged, foreign, kept)
        if destination:
            if not destination.file_each:
                destination.write(tagged, inputs)
                _note_written(destination.path, "")
            destination.report_losses(tagged)
        return tagged

    @property
    def _is_english_model(self) -> bool:
        return self.model.card.settings.get("language") == "en"

    def _tagged(self, dialogue: Dialogue) -> Dialogue:
        if not len(dialogue.words):
            dialogue = transcribe(dialogue, self.recogniser)
        if self.tagging.keep_segments and not (dialogue.segments or dialogue.utterances):
            raise InputError(
                f"{dialogue.place}: has no segments to keep. Leave out --keep-segments."
            )
        tagged = self._remembered(dialogue)
        tidied = self.verbatim is False
        if self.verbatim is None and self._is_english_model and not self.tagging.keep_segments:
            tidied = is_tidied(dialogue.words, suspected=dialogue.recognised)
        if tidied:
            lost = tuple(name for name in tagged.dimensions if name in _NEED_VERBATIM)
            tagged = replace(
                tagged.in_dimensions(set(tagged.dimensions) - set(lost)), unmeasurable=lost
            )
        return self.finish(tagged)

    def _remembered(self, dialogue: Dialogue) -> Dialogue:
        """Tag the dialogue, unless an earlier run did with the same words and model."""
        if (
            self.model.digest is None
            or self.tagging.explain
            or self.tagging.entities
            or self.tagging.keep_segments
        ):
            return self.model.tag(dialogue, self.tagging)
        sound = [
            (
                s,
                file_stamp(s.audio)
                if isinstance(s.audio, Path) and s.audio.exists()
                else id(s.audio) * bool(s.audio),
            )
            for s in dialogue.speakers
        ]
        entry = Entry(
            "tagged", (self.model.digest, self.tagging.back_off, _digest_of_words(dialogue), sound)
        )
        if (stored := entry.load()) is None:
            tagged = self.model.tag(dialogue, self.tagging)
            rows = [
                (s.id, s.speaker, s.dimension, s.function, s.words, s.responds_to, s.confidence)
                for s in tagged.segments
            ]
            entry.store({"result": np.frombuffer(json.dumps(rows).encode(), dtype=np.uint8)})
            return tagged
        rows = json.loads(stored["result"].tobytes())
        segments = [
            Segment(
                name, speaker, dimension, function, tuple(words), responds_to=to, confidence=sure
            )
            for name, speaker, dimension, function, words, to, sure in rows
        ]
        return self.model.annotate(dialogue, segments, self.tagging)

    def _report(
        self, tagged: Sequence[Dialogue], foreign: Sequence[str], kept: Sequence[str]
    ) -> None:
        if foreign:
            warn(
                f"The text of {listed(foreign, 4)} is not English, and the model is. "
                "Do not trust its labels; `dimseg train` makes a model for your language."
            )
        if tidied := [dialogue for dialogue in tagged if dialogue.unmeasurable]:
            warn(
                f"{listed((each.id for each in tidied), 4)}: "
                "the transcript is not verbatim, as a recogniser's seldom is, so "
                f"{listed(tidied[0].unmeasurable)} are left unannotated. "
                "To measure them, restore the "
                "fillers, repairs and backchannels; if they are all there, give --verbatim yes."
            )
        if kept:
            warn(
                f"Kept {counted(len(kept), 'file')} changed since being tagged: "
                f"{listed(kept, 4)}. Remove one to tag it again."
            )


def _digest_of_words(dialogue: Dialogue) -> str:
    words = dialogue.words
    digest = hashlib.sha256(repr((words.text, words.speaker)).encode())
    for column in (words.start, words.end, words.vocal, words.estimated):
        digest.update(column.tobytes())
    return digest.hexdigest()


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _note_on(path: Path) -> Entry:
    return Entry("written", str(path.resolve()), lasting=True)


def _note_written(path: Path, content: str) -> None:
    _note_on(path).store({"digest": np.array(_digest_of_file(path)), "content": np.array(content)})


def _was_edited(path: Path) -> bool:
    note = _note_on(path).load() if path.is_file() else None
    return note is not None and str(note["digest"]) != _digest_of_file(path)


def _write_own_file(dialogue: Dialogue, destination: Destination, inputs: Collection[Path]) -> bool:
    """False if the file there holds someone's corrections. One that is up to date is left alone."""
    path = destination.file_of(dialogue)
    if _was_edited(path):
        return False
    content = hashlib.sha256(
        repr(
            (_digest_of_words(dialogue), dialogue.segments, dialogue.dimensions, dialogue.speakers)
        ).encode()
    ).hexdigest()
    note = _note_on(path).load() if path.is_file() else None
    if note is None or str(note["content"]) != content:
        with warnings.catch_warnings(action="ignore", category=DimsegWarning):
            destination.write([dialogue], inputs)
        _note_written(path, content)
    return True
