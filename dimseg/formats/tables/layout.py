"""Which column of a table holds what, by the mapping or by its usual name."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dimseg.errors import listed
from dimseg.formats.base.builder import UNNAMED_SPEAKER
from dimseg.formats.base.mapping import Role
from dimseg.formats.base.request import ReadRequest
from dimseg.formats.tables.columns import iso_dimension, squeeze_name, usual_role
from dimseg.formats.tables.sheet import Sheet
from dimseg.schemes import FLAT_DIMENSION

_TIMES = ("start", "end", "duration")
_LONGEST_WORD_SECONDS = 20


class TableLayout:
    """
    Attributes
    ----------
    index
        The column of each role that was found.
    label_columns
        The columns that hold one dimension's functions, by dimension.
    others
        The columns that have no role.
    """

    def __init__(self, sheet: Sheet, request: ReadRequest) -> None:
        self.sheet, self.mapping = sheet, request.mapping
        self.label_columns: dict[str, int] = {}
        self._units: dict[int, float | None] = {}
        self._assigned: dict[str, int] = {}
        self._guessed: dict[str, list[int]] = {}
        ignored = [at for at, name in enumerate(sheet.header) if not self._place(at, name)]
        self.index = {role: self._pick(role, found) for role, found in self._guessed.items()}
        self.index |= self._assigned
        if "words" in self.index and not self.has("dimension", "function"):
            words = self.index.pop("words")
            if not self.has("word"):
                self.index.setdefault("text", words)
        if "function" in self.index and "dimension" not in self.index:
            self.label_columns.setdefault(FLAT_DIMENSION, self.index.pop("function"))
        used = {*self.index.values(), *self.label_columns.values(), *ignored}
        self.others = [at for at in range(len(sheet.header)) if at not in used]

    def _place(self, at: int, name: str) -> bool:
        """Note the column's role; false if the mapping says that it has none."""
        usual, self._units[at] = usual_role(name)
        chosen = [
            each for each in self.mapping.dimensions if squeeze_name(each) == squeeze_name(name)
        ]
        if (role := self.mapping.role(name)) is not None:
            if role.kind == "dimension":
                self.label_columns[role.name or name] = at
            elif role.kind == "words":
                lengths = [len(cell.split()) for cell in self.sheet.columns[at] if cell]
                self._assigned["word" if np.mean(lengths or 1) < 1.2 else "text"] = at
            elif role.kind != "nothing":
                self._assigned[role.kind] = at
            return role.kind != "nothing"
        if dimension := iso_dimension(name) or (chosen[0] if chosen and not usual else None):
            self.label_columns[dimension] = at
        elif usual:
            self._guessed.setdefault(usual, []).append(at)
        return True

    def _pick(self, role: str, found: list[int]) -> int:
        exact = [at for at in found if self.sheet.keys[at] == squeeze_name(role)]
        if len(exact) == 1 or len(found) == 1 or role in self._assigned:
            return (exact or found)[0]
        same = len({tuple(self.sheet.columns[at]) for at in found}) == 1
        if same or role in _TIMES:  # ELAN exports each time in several notations
            return found[-1]
        names = [self.sheet.header[at] for at in found]
        target = {"text": "words", "word": "words", "function": "dimension"}.get(role, role)
        raise self.sheet.error(
            f"the columns {listed(names)} could each be the {role}. Choose with "
            f"--tier '{names[0]}={target}' and --tier '{names[1]}=nothing'."
        )

    def has(self, *roles: str) -> bool:
        return all(role in self.index for role in roles)

    def cells(self, role: str) -> list[str]:
        return (
            self.sheet.columns[self.index[role]] if role in self.index else self.sheet.empty_column
        )

    def carried_down(self, role: str, default: str) -> list[str]:
        """People leave a speaker's or dialogue's cell empty while it stays the same."""
        cells = self.cells(role)
        if all(cells):
            return cells
        latest = default
        return [latest := cell or latest for cell in cells]

    @cached_property
    def speakers(self) -> list[str]:
        return self.carried_down("speaker", UNNAMED_SPEAKER)

    def rows_by_dialogue(self, default: str) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(self.carried_down("dialogue", default)):
            rows.setdefault(name, []).append(row)
        return rows

    @cached_property
    def times(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each row's start and end in seconds."""
        start, end, duration = (self._time(role) for role in _TIMES)
        end = np.where(np.isnan(end), (start + duration).round(9), end)
        if self._in_milliseconds(start, end):
            start, end = (start / 1000).round(9), (end / 1000).round(9)
        if (end < start).any():
            row = int((end < start).argmax())
            problem = (
                f"ends at {end[row]:g}, before it starts at {start[row]:g}. Correct the times."
            )
            raise self.sheet.error(problem, row)
        return start, end

    def _time(self, role: str) -> NDArray[np.float64]:
        if role not in self.index:
            return np.full(len(self.sheet), np.nan)
        at = self.index[role]
        times = [self.index[each] for each in _TIMES if self.has(each)]
        alike = [other for other in times if self._units[other] == self._units[at]]
        return self.sheet.numbers(at, self._units[at] or self.mapping.time_unit or 1.0, alike)

    def _in_milliseconds(self, start: NDArray[np.float64], end: NDArray[np.float64]) -> bool:
        """Nobody takes twenty seconds over the usual word."""
        if self.mapping.time_unit or any(self._units[self.index[r]] for r in _TIMES if self.has(r)):
            return False
        lengths = np.where(np.isnan(end), np.diff(start, append=np.nan), end - start)
        if self.has("text") and not self.has("word"):
            lengths = lengths / [max(len(cell.split()), 1) for cell in self.cells("text")]
        lengths = lengths[lengths > 0]
        return bool(len(lengths)) and float(np.median(lengths)) > _LONGEST_WORD_SECONDS

    def extra(self, row: int, without: Sequence[str] = ()) -> dict[str, str] | None:
        cells = ((self.sheet.header[at], self.sheet.columns[at][row]) for at in self.others)
        return {name: cell for name, cell in cells if cell and name not in without} or None

    def roles(self) -> dict[str, Role | None]:
        """What each column was taken for."""
        kinds = {"word": "words", "text": "words", "speaker": "speaker", "dialogue": "dialogue"}
        header = self.sheet.header
        roles: dict[str, Role | None] = {
            header[at]: Role(kinds.get(role, role))
            for role, at in self.index.items()
            if role in kinds or role in _TIMES
        }
        roles |= {header[at]: Role("dimension", name) for name, at in self.label_columns.items()}
        return roles | {header[at]: None for at in self.others if header[at] not in roles}
