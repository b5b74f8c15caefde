"""Writing dialogues in the format that the output's extension picks, and saying what it loses."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, counted, warn
from dimseg.formats import dialogue_json
from dimseg.formats.base.output import atomic_write
from dimseg.formats.base.request import ReadRequest
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.dialogbank import diaml, multitab
from dimseg.formats.tables import segment_table, word_table
from dimseg.formats.tiers import elan, textgrid
from dimseg.runtime.progress import track

_CONTENTS: dict[str, Callable[[Dialogue], object]] = {
    "segments": lambda d: d.segments,
    "word times": lambda d: d.words.timed,
    "drawn times": lambda d: any(segment.drawn for segment in d.segments),
    "segments without words": lambda d: any(not segment.words for segment in d.segments),
    "confidences": lambda d: any(segment.confidence is not None for segment in d.segments),
    "notes on words and segments": lambda d: d.words.extra or any(s.extra for s in d.segments),
    "the uniform segmentation": lambda d: d.utterances,
    "which words are unlabelled": lambda d: d.unlabelled,
    "other tiers": lambda d: d.tiers,
    "links to audio": lambda d: any(speaker.audio for speaker in d.speakers),
    "people and roles": lambda d: any(s.person or s.role or s.extra for s in d.speakers),
}
_NOTES, _UNITS = (
    "notes on words and segments",
    ("the uniform segmentation", "which words are unlabelled"),
)
_BY_WORD = (
    "drawn times",
    "segments without words",
    "other tiers",
    "links to audio",
    "people and roles",
)


class Writer(NamedTuple):
    suffix: str
    write: Callable[[Sequence[Dialogue], Path, Path], None]
    one_per_file: bool
    loses: tuple[str, ...]


WRITERS = (
    Writer(word_table.SUFFIX, word_table.write, False, ("segments", *_BY_WORD[2:])),
    Writer(
        multitab.SUFFIX,
        multitab.write,
        True,
        ("word times", "confidences", _NOTES, *_UNITS, *_BY_WORD),
    ),
    Writer(".csv", segment_table.write, False, ("other tiers", "links to audio")),
    Writer(".json", dialogue_json.write, False, ()),
    Writer(".TextGrid", textgrid.write, True, (_NOTES, "links to audio", "people and roles")),
    Writer(".eaf", elan.write, True, (_NOTES,)),
    Writer(".diaml", diaml.write, True, (_NOTES, *_UNITS, *_BY_WORD)),
)


def writer_for(path: Path) -> Writer:
    for writer in WRITERS:
        if path.name.lower().endswith(writer.suffix.lower()):
            return writer
    suffixes = ", ".join(writer.suffix for writer in WRITERS)
    raise UsageError(f"{path}: the extension picks the format. Use one of {suffixes}.")


@dataclass(frozen=True)
class Destination:
    """One file for all dialogues, or with ``file_each`` a folder with a file for each."""

    path: Path
    writer: Writer
    file_each: bool

    @classmethod
    def of(
        cls, path: Path, format: str | None, dialogues: Sequence[Dialogue], n_unread: int = 0
    ) -> Self:
        """A path with no extension is a folder.

        So is ``out`` of ``out.eaf``, for several dialogues.
        """
        if format or path.is_dir() or not path.suffix:
            writer = writer_for(Path(f"x.{(format or 'json').lstrip('.')}"))
            destination = cls(path, writer, not path.name.lower().endswith(writer.suffix.lower()))
        else:
            destination = cls(path, writer := writer_for(path), False)
        if not destination.file_each and writer.one_per_file and len(dialogues) + n_unread > 1:
            destination = cls(path.with_name(path.name[: -len(writer.suffix)]), writer, True)
        if destination.file_each and len(
            {str(destination.file_of(d)).casefold() for d in dialogues}
        ) < len(dialogues):
            raise InputError(
                f"{destination.path}: two dialogues would get the same file name. "
                "Pick one with --only."
            )
        return destination

    def file_of(self, dialogue: Dialogue) -> Path:
        """Its id comes from data, so it must not lead out of the folder."""
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.', "_", dialogue.id)[:200]
        return self.path / (name + self.writer.suffix) if self.file_each else self.path

    def write(self, dialogues: Sequence[Dialogue], inputs: Collection[Path] = ()) -> None:
        """A segment table gets its word table beside it."""
        jobs = {}
        for held in [[each] for each in dialogues] if self.file_each else [list(dialogues)]:
            path = self.file_of(held[0])
            jobs[path] = (self.writer.write, held)
            if self.writer.write is segment_table.write and _needs_word_table(held, path, inputs):
                jobs[segment_table.words_beside(path)] = (word_table.write, held)
        with atomic_write(list(jobs), inputs) as written:
            for draft, (target, (write, held)) in track(
                zip(written, jobs.items(), strict=True), "Writing", len(jobs)
            ):
                write(held, draft, target.parent)

    def report_losses(self, dialogues: Sequence[Dialogue]) -> None:
        if lost := [name for name in self.writer.loses if any(map(_CONTENTS[name], dialogues))]:
            warn(
                f"{self.path}: this format cannot hold {', '.join(lost)}. "
                "A .json file holds everything."
            )

    def summary(self, dialogues: Sequence[Dialogue]) -> str:
        segments = counted(sum(len(dialogue.segments) for dialogue in dialogues), "segment")
        where = f"a file each in {self.path}" if self.file_each else str(self.path)
        if self.writer.write is segment_table.write and not self.file_each:
            where += f", with the words in {segment_table.words_beside(self.path).name}"
        return f"Wrote {counted(len(dialogues), 'dialogue')} with {segments} to {where}."


def write_dialogues(
    dialogues: Sequence[Dialogue],
    path: Path,
    inputs: Collection[Path] = (),
    format: str | None = None,
) -> Destination:
    destination = Destination.of(path, format, dialogues)
    destination.write(dialogues, inputs)
    destination.report_losses(dialogues)
    return destination


def _needs_word_table(dialogues: Sequence[Dialogue], path: Path, inputs: Collection[Path]) -> bool:
    """The user did not name that file, so one that is there is replaced only with its own table."""
    beside = segment_table.words_beside(path)
    if not beside.exists():
        return True
    is_input = any(each.exists() and beside.samefile(each) for each in inputs)
    if path.exists() and not is_input:
        return True
    try:
        there = {
            each.id: each.words
            for each in word_table.read(SourceFile(beside), ReadRequest()).dialogues
        }
    except InputError:
        there = {}
    if any(each.id not in there or there[each.id].text != each.words.text for each in dialogues):
        raise UsageError(
            f"{beside} holds other words, and {path.name} would need it. Give -o another name."
        )
    return False
