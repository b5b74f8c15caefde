"""Users' own tables, with a row per word, utterance or segment and their own column names."""

import re
from dataclasses import replace
from itertools import compress, pairwise
from pathlib import PureWindowsPath

from dimseg.audio.files import AUDIO_SUFFIXES
from dimseg.dialogue import Interval
from dimseg.errors import listed, warn
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.labels import CONTINUATION
from dimseg.formats.base.mapping import Role
from dimseg.formats.base.request import ReadRequest, ReadResult, SetAside
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.tables.annotator_rows import choose_rows
from dimseg.formats.tables.columns import TIMES
from dimseg.formats.tables.layout import TableLayout
from dimseg.formats.tables.noticing import check_one_clock, notice_columns, split_off_speakers
from dimseg.formats.tables.row_times import MILLISECOND
from dimseg.formats.tables.sheet import Sheet, sheets_of
from dimseg.formats.tables.table_dialogue import TableDialogue
from dimseg.formats.transcripts.notation import strip_utterances
from dimseg.formats.transcripts.rttm import build_with_speech_tiers

_MISSING_IN_R = "NA"
_NAME_ENDING = re.compile(r"^(\d+)\.0$|\s*:$")


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    layouts = [TableLayout(sheet, request) for sheet in sheets_of(file, request.mapping)]
    usable = [layout for layout in layouts if _holds_dialogue(layout)]
    if not usable and _holds_only_speech_times(layouts[0]):
        return _read_speech_times(layouts[0], file)
    if not usable:
        if file.path not in request.named:
            return ReadResult(roles=layouts[0].roles())
        raise file.error(
            f"has no column of words or text among {listed(map(repr, layouts[0].roles()), 12)}. "
            "Name it with --tier 'COLUMN=words', or add a header row such as speaker,text."
        )
    set_aside = [SetAside("sheet", text=one.sheet.name) for one in layouts if one not in usable]
    roles: dict[str, Role | None] = {}
    dialogues, skipped, annotators, in_milliseconds = [], [], [], False
    for raw in usable:
        layout = _tidy_layout(raw, request, set_aside)
        default_id = f"{file.stem}.{layout.sheet.name}" if len(usable) > 1 else file.stem
        for name, rows in layout.rows_by_dialogue(default_id).items():
            if not request.wants(dialogue_id := _without_extension(name)):
                skipped.append(dialogue_id)
                continue
            chosen = choose_rows(layout, rows, request.annotator)
            check_one_clock(layout, chosen.rows)
            table = TableDialogue(layout, DialogueBuilder(dialogue_id, file.path), chosen)
            dialogues.append(table.build())
            annotators += [*layout.annotators, *chosen.annotators]
            set_aside += table.set_aside
            others = sorted({*rows} - {*chosen.rows})
            set_aside += (
                SetAside("another annotator's row", layout.sheet.lines[r]) for r in others
            )
        roles |= layout.roles()
        in_milliseconds |= layout.row_times.unit == MILLISECOND
    return ReadResult(
        dialogues,
        roles=roles,
        set_aside=set_aside,
        annotators=list(dict.fromkeys(annotators)),
        skipped=skipped,
        format="a table with times in milliseconds" if in_milliseconds else None,
    )


def _holds_dialogue(layout: TableLayout) -> bool:
    labelled = bool(layout.label_columns) or layout.has("function") or bool(layout.annotators)
    return layout.has_words or (labelled and layout.has("start"))


def _holds_only_speech_times(layout: TableLayout) -> bool:
    has_times = layout.has("start") and (layout.has("end") or layout.has("duration"))
    return has_times and layout.has("speaker") and not layout.others


def _read_speech_times(layout: TableLayout, file: SourceFile) -> ReadResult:
    """Who speaks when, which is read as from an RTTM."""
    (starts, ends), dialogues = layout.times, []
    for name, rows in layout.rows_by_dialogue(file.stem).items():
        turns = [
            Interval(float(starts[row]), float(ends[row]), layout.speakers[row])
            for row in rows
            if starts[row] <= ends[row]
        ]
        builder = DialogueBuilder(_without_extension(name), file.path)
        dialogues.append(build_with_speech_tiers(builder, turns))
    return ReadResult(dialogues, roles=layout.roles(), format="a table of who speaks when")


def _without_extension(name: str) -> str:
    """A column of file names gives ids by which the sound is found."""
    path = PureWindowsPath(name)
    return path.stem if path.suffix.lower() in AUDIO_SUFFIXES else name


def _tidy_layout(raw: TableLayout, request: ReadRequest, set_aside: list[SetAside]) -> TableLayout:
    """The layout of the rows that hold speech or labels, with all that can be noticed in them."""
    layout = raw
    for tidy in (
        _without_r_blanks,
        split_off_speakers,
        _without_notation,
        _without_idle_rows,
        _with_plain_names,
    ):
        if (sheet := tidy(layout)) is not layout.sheet:
            layout = TableLayout(sheet, request)
    set_aside += layout.sheet.set_aside
    notice_columns(layout)
    _warn_of_blank_speakers(layout)
    return layout


def _label_columns(layout: TableLayout) -> list[int]:
    function = [layout.index["function"]] if layout.has("function") else []
    return [*layout.label_columns.values(), *function]


def _without_r_blanks(layout: TableLayout) -> Sheet:
    """R writes NA for an empty cell, and then writes no empty cell. Elsewhere NA is a label."""
    sheet = layout.sheet
    speaker, labels = layout.index.get("speaker"), _label_columns(layout)
    with_na = [
        c for c, cells in enumerate(sheet.columns) if c != speaker and _MISSING_IN_R in cells
    ]
    if not with_na or not all(all(sheet.columns[column]) for column in with_na):
        return sheet
    in_times = any(layout.index.get(role) in with_na for role in TIMES)
    means_empty = len(with_na) > 1 or in_times or (len(labels) > 1 and with_na[0] in labels)
    is_mapped = _MISSING_IN_R in layout.mapping.labels
    if not is_mapped and (column := next((c for c in labels if c in with_na), None)) is not None:
        reading, other = ("an empty cell", "NA") if means_empty else ("a label", "")
        warn(
            f"{sheet.at(sheet.columns[column].index(_MISSING_IN_R))}: NA is read as {reading}. "
            f'If that is wrong, put NA = "{other}" under [labels] in a mapping file.'
        )
    if not means_empty:
        return sheet
    columns = list(sheet.columns)
    for column in set(with_na) - set(labels if is_mapped else ()):
        columns[column] = [cell * (cell != _MISSING_IN_R) for cell in columns[column]]
    return replace(sheet, columns=columns)


def _without_notation(layout: TableLayout) -> Sheet:
    sheet, texts = layout.sheet, layout.text
    if layout.has("word") or (stripped := strip_utterances(texts)) == texts:
        return sheet
    columns = list(sheet.columns)
    columns[layout.index["text"]] = [
        old if layout.mapping.is_silence(old) else new
        for old, new in zip(texts, stripped, strict=True)
    ]
    return replace(sheet, columns=columns)


def _without_idle_rows(layout: TableLayout) -> Sheet:
    """Such as a total or a heading, whose cells would be taken for times or a speaker."""
    sheet = layout.sheet
    if all(layout.text):
        return sheet
    columns = [layout.text, *(sheet.columns[column] for column in _label_columns(layout))]
    busy = [any(cells) for cells in zip(*columns, strict=True)]
    if all(busy) or layout.annotators:
        return sheet
    # A name or a dialogue's number may stand on a row of its own, above those that it is for.
    filled = list(sheet.columns)
    for role in ("speaker", "dialogue"):
        if layout.has(role):
            filled[layout.index[role]] = _hand_down(layout.cells(role), busy)
    idle = [
        SetAside("row without words or labels", line, " ".join(cells).strip())
        for line, is_busy, *cells in zip(sheet.lines, busy, *sheet.columns, strict=True)
        if not is_busy
    ]
    lines, kept = list(compress(sheet.lines, busy)), [list(compress(c, busy)) for c in filled]
    return replace(sheet, columns=kept, lines=lines, set_aside=[*sheet.set_aside, *idle])


def _hand_down(cells: list[str], busy: list[bool]) -> list[str]:
    """Copy the cell of a row that will be left out to the empty cell below it."""
    cells = list(cells)
    for row in range(1, len(cells)):
        if not (cells[row] or busy[row - 1]):
            cells[row] = cells[row - 1]
    return cells


def _with_plain_names(layout: TableLayout) -> Sheet:
    """``Ann:`` is Ann, and ``7.0`` is how pandas writes 7 in a column with empty cells."""
    sheet, columns = layout.sheet, list(layout.sheet.columns)
    for role in ("speaker", "dialogue", "annotator"):
        plain = {name: _NAME_ENDING.sub(r"\1", name) for name in set(layout.cells(role))}
        if any(name != bare for name, bare in plain.items()):
            columns[layout.index[role]] = [plain[name] for name in layout.cells(role)]
    return sheet if columns == sheet.columns else replace(sheet, columns=columns)


def _warn_of_blank_speakers(layout: TableLayout) -> None:
    """An empty cell is a convention only in a table that never repeats a name on the next row."""
    names = layout.cells("speaker")
    if all(names) or not layout.has("speaker"):
        return
    labels = [layout.sheet.columns[column] for column in _label_columns(layout)]
    blank = [
        row
        for row, name in enumerate(names)
        if not name and all(cells[row] != CONTINUATION for cells in labels)
    ]
    repeats = any(name and name == following for name, following in pairwise(names))
    if blank and (repeats or not names[0] or len(blank) < max(2, len(names) / 20)):
        warn(
            f"{layout.sheet.at_rows(blank)}: has no speaker, and is given to the speaker of the "
            "row above. Fill it in if that is wrong."
        )
