"""Praat's TextGrids.

A text file is a sequence of quoted strings and free-standing numbers; whatever else the long form
has is comment. The binary and chronological forms go through Praat itself.
"""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dimseg.audio.praat import load_parselmouth
from dimseg.dialogue import Dialogue, Interval
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import number
from dimseg.formats.tiers.reading import read_tiers
from dimseg.formats.tiers.roles import RawTier
from dimseg.formats.tiers.writing import tiers_of

_VALUE = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])([-+]?\.?\d[\d.,eE+-]*)(?!\S)|![^\n]*')


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    binary = file.data.startswith(b"ooBinaryFile")
    text = _through_praat(file) if binary or "chronological" in file.text[:60] else file.text
    return read_tiers(file, _Parser(file, text).tiers(), request)


def _through_praat(file: SourceFile) -> str:
    parselmouth = load_parselmouth()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy.TextGrid")
        try:
            parselmouth.read(str(file.path)).save(str(copy), "SHORT_TEXT")
        except (parselmouth.PraatError, UnicodeError) as error:
            problem = f"Praat cannot open it ({str(error).splitlines()[0]}). Save it again as text."
            raise file.error(problem) from error
        return SourceFile(copy).text


class _Parser:
    def __init__(self, file: SourceFile, text: str) -> None:
        self.file, self.text = file, text
        self.values = (found for found in _VALUE.finditer(text) if found.lastindex)

    def tiers(self) -> list[RawTier]:
        if "TextGrid" not in self.text[:200]:
            raise self.file.error(
                "is not a TextGrid. In Praat, select one and use Save as text file."
            )
        self._string(), self._string(), self._number(), self._number()
        n_tiers = 0 if "<absent>" in self.text[:300] else int(self._number())
        tiers = [tier for _ in range(n_tiers) if (tier := self._tier())]
        if (rest := next(self.values, None)) is not None:
            raise self._error("goes on after its last interval, so a size is wrong", rest)
        return tiers

    def _tier(self) -> RawTier | None:
        kind, name = self._string(), self._string()
        self._number(), self._number()
        size = int(self._number())
        if kind != "IntervalTier":  # points have no length, so they hold neither words nor acts
            for _ in range(size):
                self._number(), self._string()
            return None
        intervals = [Interval(self._number(), self._number(), self._string()) for _ in range(size)]
        for start, end, _ in intervals:
            if end < start:
                raise self.file.error(
                    f"tier {name!r} has an interval from {start} back to {end}. Mend it."
                )
        return RawTier(name, intervals)

    def _next(self, group: int, expected: str) -> re.Match[str]:
        found = next(self.values, None)
        if found is None or found.lastindex != group:
            raise self._error(
                f"{'ends' if found is None else 'has something else'} where {expected} belongs",
                found,
            )
        return found

    def _string(self) -> str:
        return self._next(1, "a text in quotes")[1].replace('""', '"')

    def _number(self) -> float:
        found = self._next(2, "a number")
        try:
            return number(found[2])
        except ValueError:
            raise self._error(f"has {found[2]!r} where a number belongs", found) from None

    def _error(self, problem: str, found: re.Match[str] | None) -> Exception:
        line = self.text.count("\n", 0, found.start() if found else len(self.text)) + 1
        return self.file.error(f"{problem}. Check that Praat opens it, and save it again.", line)


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    """One dialogue, in the long text form."""
    (dialogue,) = dialogues
    tiers = tiers_of(dialogue)
    drawn = [interval for tier in tiers for interval in tier.intervals]
    first, last = (
        min([0.0, *(each.start for each in drawn)]),
        max([0.001, *(each.end for each in drawn)]),
    )
    extent = [f"xmin = {first!r}", f"xmax = {last!r}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for index, tier in enumerate(tiers, 1):
        intervals = _filled(tier.intervals, first, last)
        heading = ['class = "IntervalTier"', f"name = {_quoted(tier.name)}", *extent]
        lines += [f"    item [{index}]:", *(f"        {line}" for line in heading)]
        lines.append(f"        intervals: size = {len(intervals)}")
        for at, (start, end, label) in enumerate(intervals, 1):
            values = [f"xmin = {start!r}", f"xmax = {end!r}", f"text = {_quoted(label)}"]
            lines += [f"        intervals [{at}]:", *(f"            {line}" for line in values)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _filled(intervals: Sequence[Interval], first: float, last: float) -> list[Interval]:
    """An interval tier leaves no time uncovered."""
    filled, reached = [], first
    for interval in [*intervals, Interval(last, last, "")]:
        if interval.start > reached:
            filled.append(Interval(reached, interval.start, ""))
        filled.append(interval)
        reached = interval.end
    return filled[:-1]
