"""The two exports that have no header row: ELAN's tab-delimited text, and Audacity's labels.

::

    ELAN      tier  [participant  [annotator]]  begin  end  [duration]  text  [file  [path]]
    Audacity  start  end  label

ELAN can write each time in several notations, side by side.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dimseg.formats.base.times import seconds

FREQUENCY_LINE = "\\"
"""How Audacity starts the line, below a label, that gives its range of frequencies."""

_TIME = re.compile(r"-?\d+(?::\d+){0,3}(?:[.,]\d+)?")
_BEFORE_TIMES = ("tier", "speaker", "annotator")


def name_columns(rows: Sequence[list[str]]) -> tuple[str, list[str]] | None:
    """The format's name and a header for the rows, in which "" marks a column that is redundant.

    >>> name_columns([["A", "Ann", "00:00:01.040", "1040", "00:00:02.000", "2000", "hi"]])[1]
    ['tier', 'speaker', 'start', '', 'end', '', 'text']
    """
    width = max(map(len, rows), default=0)
    columns = list(zip(*(row + [""] * (width - len(row)) for row in rows), strict=True))
    timed = [all(map(_TIME.fullmatch, column)) for column in columns]
    if timed[:2] == [True, True] and width == 3:
        return "Audacity's labels", ["start", "end", "text"]
    first = timed.index(True) if True in timed else 0
    text = next((index for index in range(first, width) if not timed[index]), width)
    files = [all(".eaf" in cell.lower() for cell in column) for column in columns[text + 1 :]]
    if not (1 <= first <= len(_BEFORE_TIMES) and text < width and all(files)):
        return None
    if (times := _name_times(columns[first:text])) is None:
        return None
    after = ["file", *[""] * len(files)][: len(files)]
    return "ELAN's tab-delimited text", [*_BEFORE_TIMES[:first], *times, "text", *after]


def _name_times(columns: Sequence[Sequence[str]]) -> list[str] | None:
    """Each of begin, end and duration comes in the same notations, and the first is read."""
    notations = [(column[0].count(":"), column[0].isdigit()) for column in columns]
    each = next((index for index in range(1, len(columns)) if notations[index] == notations[0]), 0)
    if not each or len(columns) not in (2 * each, 3 * each) or notations[0][0] > 2:
        return None
    start, second = (_as_seconds(columns[index]) for index in (0, each))
    names = ["start", "end" if (second >= start).all() else "duration", ""]
    return [names[index // each] * (index % each == 0) for index in range(len(columns))]


def _as_seconds(cells: Sequence[str]) -> NDArray[np.float64]:
    return np.array([seconds(cell) for cell in cells])
