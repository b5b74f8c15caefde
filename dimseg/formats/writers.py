"""Writing dialogues in the format that the output's extension picks, and saying what it loses."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, counted, inform, listed, warn
from dimseg.formats import bio_lines, dialogue_json
from dimseg.formats.base.output import InputFiles, atomic_write
from dimseg.formats.dialogbank import diaml_writing, multitab_writing
from dimseg.formats.overwriting import OwnOutput, same_content
from dimseg.formats.tables import segment_table, word_table
from dimseg.formats.tiers import elan_writing, textgrid
from dimseg.runtime.memory import without_collection
from dimseg.runtime.progress import track

_SEGMENTS = "segments"
_TIMES = "word times"
_DRAWN = "drawn times"
_WORDLESS = "segments without words"
_CONFIDENCES = "confidences"
_CHECKED = "which segments are checked"
_LINKS = "further links, qualifiers and addressees"
_FEEDBACK_WORDS = "the exact words that feedback is about"
_NOTES = "notes on words and segments"
_UNIFORM = "the uniform segmentation"
_UNLABELLED = "which words are unlabelled"
_TIERS = "other tiers"
_AUDIO = "links to audio"
_PEOPLE = "people and roles"

_HOLDS: dict[str, Callable[[Dialogue], object]] = {
    _SEGMENTS: lambda d: d.segments,
    _TIMES: lambda d: d.words.timed,
    _DRAWN: lambda d: any(s.drawn for s in d.segments),
    _WORDLESS: lambda d: any(not s.words for s in d.segments),
    _CONFIDENCES: lambda d: any(s.confidence is not None for s in d.segments),
    _CHECKED: lambda d: any(s.checked for s in d.segments),
    _LINKS: lambda d: any(s.links or s.qualifiers or s.addressee for s in d.segments),
    _FEEDBACK_WORDS: lambda d: any(link.words for s in d.segments for link in s.links),
    _NOTES: lambda d: d.words.extra or any(s.extra for s in d.segments),
    _UNIFORM: lambda d: d.utterances,
    _UNLABELLED: lambda d: d.unlabelled,
    _TIERS: lambda d: d.tiers,
    _AUDIO: lambda d: any(speaker.audio for speaker in d.speakers),
    _PEOPLE: lambda d: any(s.person or s.role or s.extra for s in d.speakers),
}
_BEYOND_WORDS = (_NOTES, _UNIFORM, _DRAWN, _WORDLESS, _TIERS, _AUDIO, _PEOPLE)

Outcome = Literal["written", "unchanged", "kept"]


class Writer(NamedTuple):
    """``write`` takes the dialogues, the file to fill, and the folder where that file will lie."""

    suffix: str
    write: Callable[[Sequence[Dialogue], Path, Path], None]
    one_per_file: bool
    loses: tuple[str, ...]


WRITERS = (
    Writer(word_table.SUFFIX, word_table.write, False, (_SEGMENTS, _TIERS, _AUDIO, _PEOPLE)),
    Writer(
        multitab_writing.SUFFIX,
        multitab_writing.write,
        True,
        (_TIMES, _CONFIDENCES, _CHECKED, _UNLABELLED, *_BEYOND_WORDS),
    ),
    Writer(".csv", segment_table.write, False, (_TIERS, _AUDIO)),
    Writer(".json", dialogue_json.write, False, ()),
    Writer(".TextGrid", textgrid.write, True, (_NOTES, _FEEDBACK_WORDS, _AUDIO, _PEOPLE)),
    Writer(".eaf", elan_writing.write, True, (_NOTES, _FEEDBACK_WORDS)),
    Writer(".diaml", diaml_writing.write, True, (_UNLABELLED, *_BEYOND_WORDS)),
    Writer(
        bio_lines.SUFFIX, bio_lines.write, False, (_CONFIDENCES, _CHECKED, _LINKS, *_BEYOND_WORDS)
    ),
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

    def write(
        self,
        dialogues: Iterable[Dialogue],
        inputs: Collection[Path] = (),
        *,
        command: str = "convert",
        overwrite: bool = False,
    ) -> list[Dialogue]:
        """Write the dialogues, into a folder each as soon as it comes, and say what was done.

        A file that may hold corrections is replaced only with ``overwrite``. Otherwise a folder
        keeps it with a warning, and a single file is refused.

        Returns
        -------
        The dialogues that were given.
        """
        input_files = InputFiles(inputs)
        if isinstance(dialogues, Sequence) and self.file_each:
            dialogues = track(dialogues, "Writing", len(dialogues))
        given: list[Dialogue] = []
        outcomes: dict[Outcome, list[Dialogue]] = {"written": [], "unchanged": [], "kept": []}
        for group in ([d] for d in dialogues) if self.file_each else [list(dialogues)]:
            if group:
                outcomes[self._write_file(group, input_files, command, overwrite)] += group
                given += group
        self._report(**outcomes)
        return given

    @without_collection()
    def _write_file(
        self, dialogues: list[Dialogue], inputs: InputFiles, command: str, overwrite: bool
    ) -> Outcome:
        """A segment table gets its word table beside it: both or neither."""
        path, own_output = self.file_of(dialogues[0]), OwnOutput(command, dialogues)
        inputs.refuse(path)
        writers = {path: self.writer.write}
        if self._has_word_table:
            beside = segment_table.words_beside(path)
            if beside in inputs:
                _check_input_word_table(beside, dialogues)
            elif overwrite or own_output.may_replace(beside):
                writers[beside] = word_table.write
            elif not word_table.holds_words(beside, dialogues):
                return self._keep(f"{beside} holds other words or times")
        with atomic_write(list(writers)) as scratch_files:
            drafts = dict(zip(writers, scratch_files, strict=True))
            for target, write in writers.items():
                write(dialogues, drafts[target], target.parent)
            changed = [target for target in drafts if not same_content(target, drafts[target])]
            kept = path in changed and not (overwrite or own_output.may_replace(path))
            for target, draft in drafts.items():
                if kept or target not in changed:
                    draft.unlink()
        if kept:
            return self._keep(f"{path} is there already with other content")
        for target in writers:
            own_output.remember(target)
        return "written" if changed else "unchanged"

    def _keep(self, problem: str) -> Outcome:
        if not self.file_each:
            raise UsageError(
                f"{problem}, which may be someone's corrections. "
                "Give -o another name, or replace it with --overwrite."
            )
        return "kept"

    @property
    def _has_word_table(self) -> bool:
        return self.writer.write is segment_table.write

    def _report(
        self, written: list[Dialogue], unchanged: list[Dialogue], kept: list[Dialogue]
    ) -> None:
        if kept:
            warn(
                f"Kept {counted(len(kept), 'file')} in {self.path} that may hold someone's "
                f"corrections: {listed((self.file_of(d).name for d in kept), 4)}. "
                "Remove one to write it again, or replace them all with --overwrite."
            )
        if lost := [n for n in self.writer.loses if any(map(_HOLDS[n], written + unchanged))]:
            warn(
                f"{self.path}: this format cannot hold {', '.join(lost)}. "
                "A .json file holds everything."
            )
        if written:
            segments = counted(sum(len(dialogue.segments) for dialogue in written), "segment")
            where = f"a file each in {self.path}" if self.file_each else str(self.path)
            if self._has_word_table and not self.file_each:
                where += f", with the words in {segment_table.words_beside(self.path).name}"
            inform(f"Wrote {counted(len(written), 'dialogue')} with {segments} to {where}.")
        if unchanged:
            files = f"{counted(len(unchanged), 'file')} in " if self.file_each else ""
            inform(f"Already up to date: {files}{self.path}.")


def write_dialogues(
    dialogues: Sequence[Dialogue],
    path: Path,
    inputs: Collection[Path] = (),
    format: str | None = None,
    *,
    command: str = "convert",
    overwrite: bool = False,
) -> None:
    """See :meth:`Destination.write`."""
    destination = Destination.of(path, format, dialogues)
    destination.write(dialogues, inputs, command=command, overwrite=overwrite)


def _check_input_word_table(path: Path, dialogues: Sequence[Dialogue]) -> None:
    """An input is never replaced, so it has to serve the new segment table as it is."""
    if not word_table.holds_words(path, dialogues):
        raise UsageError(
            f"{path} is one of the inputs, and the output needs other words or times in a file of "
            "that name. Give -o another name."
        )
