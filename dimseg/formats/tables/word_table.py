"""The word table, ``*.words.csv``: ``dialogue,speaker,start,end,word`` and optional others.

Row order is word order, and a segment table refers to rows by number, so rows are read as they are.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dimseg.dialogue import Dialogue, Words
from dimseg.formats.base.output import write_csv
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.tokens import is_event
from dimseg.formats.tables.layout import TableLayout
from dimseg.formats.tables.sheet import sheets_of

SUFFIX = ".words.csv"
EVERY_DIMENSION = "all"
_FIRST_COLUMNS = ("dialogue", "speaker", "start", "end", "word")
_OWN_COLUMNS = ("estimated", "uniform", "unannotated")
_TRUE = frozenset({"1", "true", "yes", "y", "x"})


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    sheet = sheets_of(file, request.mapping)[0]
    own = sheet.has(*_FIRST_COLUMNS) or (
        sheet.has("word") and file.path.name.lower().endswith(SUFFIX)
    )
    return own and not TableLayout(sheet, request).label_columns and not sheet.has("function")


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    layout = TableLayout(sheets_of(file, request.mapping)[0], request)
    dialogues = [dialogue for dialogue, _ in read_with_unannotated(file, request)]
    skipped = request.unwanted(layout.rows_by_dialogue(file.stem))
    return ReadResult(dialogues, roles=layout.roles(), skipped=skipped)


def read_with_unannotated(
    file: SourceFile, request: ReadRequest
) -> list[tuple[Dialogue, set[str]]]:
    """Each dialogue, and the dimensions that its ``unannotated`` column names."""
    sheet = sheets_of(file, request.mapping)[0]
    layout = TableLayout(sheet, request)
    (start, end), text = layout.times, layout.cells("word")
    if (halves := np.isnan(start) != np.isnan(end)).any():
        raise sheet.error(
            "has only one of start and end. Give both or neither.", int(halves.argmax())
        )
    vocal = np.array([cell.lower() == "vocal" for cell in layout.cells("kind")], dtype=bool)
    if not layout.has("kind"):
        vocal = np.array([bool(word) and is_event(word) for word in text], dtype=bool)
    estimated = np.array([cell.lower() in _TRUE for cell in sheet.column("estimated")], dtype=bool)
    uniform, unannotated = sheet.column("uniform"), sheet.column("unannotated")
    read_apart = {layout.index.get(role) for role in (*_FIRST_COLUMNS, "kind")}
    extra = [
        at for at, key in enumerate(sheet.keys) if at not in read_apart and key not in _OWN_COLUMNS
    ]

    found = []
    for name, rows in layout.rows_by_dialogue(file.stem).items():
        if not request.wants(name):
            continue
        columns = {sheet.header[at]: _picked(sheet.columns[at], rows) for at in extra}
        words = Words(
            _picked(text, rows),
            _picked(layout.speakers, rows),
            start[rows],
            end[rows],
            vocal[rows],
            estimated[rows],
            {header: cells for header, cells in columns.items() if any(cells)},
        )
        utterances: dict[str, list[int]] = {}
        for position, number in enumerate(_picked(uniform, rows)):
            utterances.setdefault(number, []).append(position)
        unknown = _picked(unannotated, rows)
        dialogue = Dialogue(
            name,
            words,
            utterances=tuple(tuple(unit) for number, unit in utterances.items() if number),
            unlabelled=tuple(at for at, cell in enumerate(unknown) if cell == EVERY_DIMENSION),
            source=file.path,
        )
        found.append((dialogue, {each for cell in set(unknown) for each in cell.split("|")}))
    return found


def _picked(cells: list[str], rows: list[int]) -> tuple[str, ...]:
    return tuple([cells[row] for row in rows])


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    dimensions = list(dict.fromkeys(s.dimension for d in dialogues for s in d.segments))
    tables = [_columns(dialogue, dimensions) for dialogue in dialogues]
    header = list(dict.fromkeys([*_FIRST_COLUMNS, "kind", *(name for t in tables for name in t)]))
    rows = (
        row
        for table in tables
        for row in zip(
            *(table.get(name, [""] * len(table["word"])) for name in header), strict=True
        )
    )
    write_csv(path, header, rows)


def _columns(dialogue: Dialogue, dimensions: list[str]) -> dict[str, Any]:
    words = dialogue.words
    columns: dict[str, Any] = {
        "dialogue": [dialogue.id] * len(words),
        "speaker": words.speaker,
        "start": words.start.tolist(),
        "end": words.end.tolist(),
        "word": words.text,
        "kind": np.where(words.vocal, "vocal", "word").tolist(),
    }
    if words.estimated.any():
        columns["estimated"] = words.estimated.astype(int).tolist()
    if dialogue.utterances:
        numbers = {at: number for number, unit in enumerate(dialogue.utterances) for at in unit}
        columns["uniform"] = [numbers.get(position) for position in range(len(words))]
    missing = "|".join(
        name
        for name in dict.fromkeys([*dimensions, *dialogue.unmeasurable])
        if name not in dialogue.dimensions
    )
    if missing or dialogue.unlabelled:
        skipped = set(dialogue.unlabelled)
        columns["unannotated"] = [
            EVERY_DIMENSION if at in skipped else missing for at in range(len(words))
        ]
    return columns | {name: cells for name, cells in words.extra.items() if name not in columns}
