"""A table of text cells, from a delimited file or a workbook, however it was saved."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dimseg.errors import InputError, listed
from dimseg.formats.base.mapping import TierMapping
from dimseg.formats.base.output import from_text
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.tables.columns import is_known, squeeze_name

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 30
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")

Row = tuple[int, list[str]]
_sheets: WeakKeyDictionary[SourceFile, list["Sheet"]] = WeakKeyDictionary()


@dataclass
class Sheet:
    """Cells are stripped. ``lines`` holds each row's number in the file."""

    place: str
    name: str
    header: list[str]
    columns: list[list[str]]
    lines: list[int]

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [squeeze_name(name) for name in self.header]

    def has(self, *keys: str) -> bool:
        return all(key in self.keys for key in keys)

    def column(self, *keys: str) -> list[str]:
        """The first of these columns that is there, or else empty cells."""
        found = [self.columns[self.keys.index(key)] for key in keys if key in self.keys]
        return found[0] if found else self.empty_column

    @cached_property
    def empty_column(self) -> list[str]:
        return [""] * len(self)

    def error(self, problem: str, row: int | None = None) -> InputError:
        return InputError(f"{self.at(row)}: {problem}")

    def at(self, row: int | None) -> str:
        return self.place if row is None else f"{self.place}, line {self.lines[row]}"

    def numbers(
        self, index: int, unit: float = 1.0, alike: Sequence[int] = ()
    ) -> NDArray[np.float64]:
        """A column of numbers or times, NaN where empty. Columns ``alike`` are written as it is."""
        cells = self.columns[index]
        if any(_has_thousands_marks(self.columns[at]) for at in (index, *alike)) and all(
            not cell or cell.isdigit() or _THOUSANDS.fullmatch(cell) for cell in cells
        ):
            cells = [re.sub("[.,]", "", cell) for cell in cells]
        try:
            plain = np.array([cell or "nan" for cell in cells], dtype=float)
            if not np.isinf(plain).any():
                return plain if unit == 1 else (plain * unit).round(9)
        except ValueError:
            pass
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = seconds(cell, unit)
            except ValueError:
                problem = f"{self.header[index]} is {cell!r}. Write a number, or a time as mm:ss.s."
                raise self.error(problem, row) from None
        return values


def _has_thousands_marks(cells: Sequence[str]) -> bool:
    """``850`` beside ``1,200`` and never ``0,850`` or ``1,25``: whole numbers with separators."""
    marked = 0
    for cell in cells:
        if _THOUSANDS.fullmatch(cell):
            marked += 1
        elif cell and not (cell.isdigit() and len(cell) <= 3):
            return False
    # 12,345 could be seconds too, and then reads the same; only bare hundreds tell them apart.
    return marked > 0 and any(len(cell) == 3 and cell.isdigit() for cell in cells)


def sheets_of(file: SourceFile, mapping: TierMapping) -> list[Sheet]:
    """The file's table, or each table of a workbook that has a header that is known."""
    if file not in _sheets:
        if file.path.suffix.lower() in WORKBOOKS:
            every = [_sheet(file, name, iter(rows), mapping) for name, rows in _workbook(file)]
            filled = [sheet for sheet in every if sheet.header]
            known = [sheet for sheet in filled if _score(sheet.header, mapping)]
            _sheets[file] = known or filled[:1] or every[:1]
        else:
            delimiter = max(_DELIMITERS, key=lambda d: _header(_opening(file, d), mapping)[0])
            _sheets[file] = [_sheet(file, "", _rows(file, file.text, delimiter), mapping)]
    return _sheets[file]


def _opening(file: SourceFile, delimiter: str) -> list[Row]:
    return list(islice(_rows(file, file.text[:100_000], delimiter, strict=False), MOST_TITLE_ROWS))


def _score(cells: Iterable[str], mapping: TierMapping) -> int:
    return sum(is_known(cell) or mapping.role(cell) is not None for cell in set(cells) if cell)


def _header(rows: Sequence[Row], mapping: TierMapping) -> tuple[tuple[int, int], int]:
    """How much the best of these rows looks like a header, and its index."""
    scores = [(_score(cells, mapping), sum(map(bool, cells))) for _, cells in rows]
    if not scores:
        return (0, 0), 0
    most = max(known for known, _ in scores)
    widest = max(width for _, width in scores)
    # One known name may be a word of the transcript; then the first full row is the better guess.
    fits = [known == most if most > 1 else width == widest for known, width in scores]
    return scores[fits.index(True)], fits.index(True)


def _rows(file: SourceFile, text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    # A quotation mark that opens a cell and does not close it is a typed one, not the format's.
    typed_quotes = re.search(rf'(?m)(?:^|{re.escape(delimiter)})"[^"\n]*"[^"\n{delimiter}]', text)
    quoting: Any = csv.QUOTE_NONE if typed_quotes and delimiter in "\t|" else csv.QUOTE_MINIMAL
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True
    )
    line = 0
    try:
        for cells in reader:
            if strict and reader.line_num - line > MOST_TITLE_ROWS:
                raise csv.Error("a quotation mark is opened and not closed")
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield line + 1, stripped
            line = reader.line_num
    except csv.Error as error:
        if strict:
            raise file.error(f"is not a table: {error}. Mend this row.", line + 1) from error


def _sheet(file: SourceFile, name: str, rows: Iterator[Row], mapping: TierMapping) -> Sheet:
    place = f"{file}, sheet {name}" if name else str(file)
    opening = list(islice(rows, MOST_TITLE_ROWS))
    if not opening:
        return Sheet(place, name, [], [], [])
    at = _header(opening, mapping)[1]
    header = opening[at][1]
    body = [row for row in (*opening[at + 1 :], *rows) if row[1] != header]
    for line, cells in body:
        if len(cells) > len(header) and any(cells[len(header) :]) and _score(header, mapping):
            raise InputError(
                f"{place}, line {line}: has more cells than the header ({listed(header)}). "
                "Put quotation marks around a cell that holds the separator."
            )
    columns = list(zip_longest(header, *(cells for _, cells in body), fillvalue=""))
    kept = [list(map(from_text, column)) for column in columns if column[0]]
    return Sheet(place, name, [c[0] for c in kept], [c[1:] for c in kept], [n for n, _ in body])


def _workbook(file: SourceFile) -> list[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    file.check_unpacked_size()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        tables = [
            (
                name,
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                ),
            )
            for name in book.sheet_names
        ]
    except (CalamineError, NotImplementedError) as error:
        raise file.error(f"is not a workbook ({error}). Save it again as .xlsx or .csv.") from error
    numbered = (
        (name, [(line, list(map(_cell_text, cells))) for line, cells in enumerate(rows, 1)])
        for name, rows in tables
    )
    return [(name, [row for row in rows if any(row[1])]) for name, rows in numbered]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
