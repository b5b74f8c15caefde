"""The rows of a workbook's sheets, as text."""

import io
from datetime import timedelta
from typing import Any
from unicodedata import normalize

from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.tables.delimited import Row

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_workbook(file: SourceFile) -> dict[str, list[Row]]:
    """The rows that hold something, by the name of their sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    file.check_unpacked_size()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
        tables = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    except (CalamineError, NotImplementedError) as error:
        raise file.error(f"is not a workbook ({error}). Save it again as .xlsx or .csv.") from error
    return {name: _numbered_rows(values) for name, values in tables.items()}


def _numbered_rows(values: list[list[Any]]) -> list[Row]:
    rows = ((line, list(map(_cell_text, cells))) for line, cells in enumerate(values, 1))
    return [row for row in rows if any(row[1])]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    return normalize("NFC", str(value).strip())
