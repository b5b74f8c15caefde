"""Columns whose name is not known, but whose cells show that they matter.

Left as notes, they would merge conversations or speakers, or have each utterance spoken twice.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from dimseg.errors import listed, warn
from dimseg.formats.tables.layout import TableLayout
from dimseg.formats.tables.sheet import Sheet

_LIKE_A_DIALOGUE = re.compile(
    r"(file|audio|audiofile|video|episode|dyad|pair|group|doc|document|thread|chat|transcript|case)"
    r"(id|no|nr|number|name)?|id"
)
_NAME_FIRST = re.compile(r"((?:[^\s:]+ ){0,3}[^\s:]+) ?:\s+(.*)", re.DOTALL)
_NUMBER_OR_TIME = re.compile(r"[-\d:.,]*\d[:.,]\d+")
_MOST_SPEAKERS, _MOST_ANNOTATORS = 8, 50


def split_off_speakers(layout: TableLayout) -> Sheet:
    """The sheet, with a column of speakers if it has none and its text starts with ``Name:``."""
    sheet = layout.sheet
    if layout.has("speaker") or layout.has("word") or not layout.has("text"):
        return sheet
    named = [_NAME_FIRST.fullmatch(cell) for cell in layout.text]
    if 2 * sum(map(bool, named)) <= len(sheet):
        return sheet
    columns = [*sheet.columns, [match[1] if match else "" for match in named]]
    columns[layout.index["text"]] = [
        match[2] if match else cell for match, cell in zip(named, layout.text, strict=True)
    ]
    return replace(sheet, header=[*sheet.header, "speaker"], columns=columns)


def notice_columns(layout: TableLayout) -> None:
    """Give the layout the annotator and dialogue columns that it lacks, or stop at a speaker's."""
    ids = layout.cells("id")
    if len({pair for pair in zip(ids, layout.speakers, strict=True) if pair[0]}) > len(
        {*ids} - {""}
    ):
        del layout.index["id"]  # a segment has one speaker, so these are not the ids of segments
    for role, fits in (("annotator", _repeats_speech), ("dialogue", _separates_dialogues)):
        if not layout.has(role):
            fitting = (column for column in layout.others if fits(layout, column))
            if (column := next(fitting, None)) is not None:
                layout.assign(role, column)
    if not layout.has("speaker") and layout.has_words:
        _refuse_unknown_speakers(layout)


def _repeats_speech(layout: TableLayout, column: int) -> bool:
    """Whether the same utterances come once for each value of the column."""
    cells = layout.sheet.columns[column]
    if not layout.has_words or not 2 <= len(set(cells)) <= min(_MOST_ANNOTATORS, len(cells) / 2):
        return False
    speech: dict[str, list[tuple[str, ...]]] = {}
    for value, *said in zip(cells, layout.cells("dialogue"), layout.text, strict=True):
        speech.setdefault(value, []).append(tuple(said))
    first, *others = speech.values()
    is_labelled = bool(layout.label_columns) or layout.has("function")
    named_so = _LIKE_A_DIALOGUE.fullmatch(layout.sheet.keys[column])
    return is_labelled and not named_so and all(said == first for said in others)


def _separates_dialogues(layout: TableLayout, column: int) -> bool:
    """Whether each value has one run of rows, and the name or a clock that restarts says so too."""
    sheet, name = layout.sheet, layout.sheet.header[column]
    cells, latest = sheet.columns[column], ""
    values = [latest := cell or latest for cell in cells]
    edges = np.cumsum([0, *(len(list(run)) for _, run in groupby(values))]).tolist()
    if not (all(values) and 2 <= len(edges) - 1 == len(set(values)) < len(sheet)):
        return False
    mixed = [len(set(layout.speakers[first:last])) > 1 for first, last in pairwise(edges)]
    if _LIKE_A_DIALOGUE.fullmatch(sheet.keys[column]):
        return any(mixed) or len(set(layout.speakers)) == 1
    if not any(mixed):
        return False
    if _restarts_at(layout.times[0], edges[1:-1]):
        warn(
            f"{sheet.place}: the times start again wherever {name!r} changes, so it is taken to "
            f"name the dialogue. --tier '{name}=dialogue' ends this note, and "
            f"'{name}=nothing' undoes it."
        )
        return True
    if all(mixed) and not _never_falls(layout.times[0]):
        warn(
            f"{sheet.place}: is read as one dialogue. If {name!r} separates conversations, give "
            f"--tier '{name}=dialogue'; '{name}=nothing' ends this note."
        )
    return False


def check_one_clock(layout: TableLayout, rows: list[int]) -> None:
    """Sorting by time would shuffle conversations that follow each other with no column to say so.

    Rows may be in any order, so the sign of that is a speaker who talks over themselves.
    """
    start, end = (times[rows] for times in layout.times)
    restarts = np.flatnonzero(start[1:] < start[:-1] / 2) + 1
    if not len(restarts) or not layout.has_words or layout.has("dimension"):
        return
    said = {
        (layout.speakers[row], start[i], layout.text[row]): end[i] for i, row in enumerate(rows)
    }
    overlaps = sum(
        first[0] == second[0] and second[1] < (first[1] + said[first]) / 2
        for first, second in pairwise(sorted(said))
    )
    problem = "the times start again. If another conversation begins, add a column named dialogue."
    if overlaps > max(1, len(rows) / 10):
        raise layout.sheet.error(problem, rows[restarts[0]])
    if not (layout.has("end") or layout.has("duration")):
        warn(f"{layout.sheet.at(rows[restarts[0]])}: {problem} The rows are sorted by time.")


def _restarts_at(start: np.ndarray, rows: Sequence[int]) -> bool:
    """Overlap also makes times fall, but not to the first half of what came before."""
    return 2 * sum(start[row] <= start[row - 1] / 2 for row in rows) > len(rows)


def _never_falls(start: np.ndarray) -> bool:
    return bool((np.diff(start) >= 0).all())


def _refuse_unknown_speakers(layout: TableLayout) -> None:
    def could_be_speakers(cells: list[str]) -> bool:
        values = set(filter(None, cells))
        short = all(len(value.split()) <= 4 for value in values)
        numbers = any(map(_NUMBER_OR_TIME.fullmatch, values))
        counts_rows = len(values) == len(cells) and all(map(str.isdigit, values))
        return 2 <= len(values) <= _MOST_SPEAKERS and short and not (numbers or counts_rows)

    sheet = layout.sheet
    names = [sheet.header[c] for c in layout.others if could_be_speakers(sheet.columns[c])]
    if names:
        raise sheet.error(
            f"no column is known as the speaker, and {listed(map(repr, names))} could be. Give "
            f"--tier '{names[0]}=speaker', or if one person speaks, '{names[0]}=nothing'."
        )
    if unknown := [sheet.header[column] for column in layout.others]:
        warn(
            f"{sheet.place}: no column is known as the speaker, so all words are one "
            f"speaker's. If it is one of {listed(unknown)}, say so with --tier 'NAME=speaker'."
        )
