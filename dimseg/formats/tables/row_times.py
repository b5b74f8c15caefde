"""The times of a table's rows: their notation and unit, and what to do where one is missing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dimseg.errors import warn
from dimseg.formats.base.times import NO_VALUE, SLOW_WORD_SECONDS, USUAL_WORD_SECONDS
from dimseg.formats.tables.date_times import has_date_times, read_date_times
from dimseg.formats.tables.sheet import Sheet

Times = NDArray[np.float64]

MILLISECOND = 0.001
# The time per word that a table's median row can have, pauses included.
_MOST_SECONDS_PER_WORD, _LEAST_MILLISECONDS_PER_WORD = 20, 60
_MOST_MILLISECONDS_PER_WORD = 4000  # without the pauses between rows
_DAY, _YEARS_IN_SECONDS, _EXCELS_DAYS_TO_1990 = 86_400, 1e8, 32_874
_TWENTY_HOURS = 72_000
_SPAN = re.compile(r"(.*\d[\])]?)\s*(?:-->|[-\u2013\u2014])\s*([\[(]?\d.*)")
_NAME_THE_UNIT = (
    "Put the unit in the columns' names, as in 'start (s)' or 'start (ms)', or give a mapping "
    'file with times = "seconds" or "milliseconds".'
)


@dataclass(frozen=True)
class RowTimes:
    """Each row's start and end in seconds, NaN where it has none, and which were estimated.

    ``unit`` is what bare numbers were found to count, where neither they nor their column say.
    """

    start: Times
    end: Times
    start_estimated: NDArray[np.bool_]
    end_estimated: NDArray[np.bool_]
    unit: float = 1.0


def read_times(
    sheet: Sheet,
    columns: Mapping[str, int],
    units: Mapping[str, float | None],
    words: Times,
    dialogues: Sequence[str],
) -> RowTimes:
    """``columns`` and their ``units`` go by role; ``words`` and ``dialogues`` by row."""
    sheet, columns = _split_spans(sheet, columns)
    times = dict.fromkeys(("start", "end", "duration"), np.full(len(sheet), np.nan))
    edges = {role: column for role, column in columns.items() if role != "duration"}
    if dated := any(has_date_times(sheet.columns[column]) for column in edges.values()):
        times |= zip(edges, read_date_times(sheet, list(edges.values())), strict=True)
    shared_unit = units.get("start") or units.get("end")
    bare = []
    for role, column in columns.items():
        if role == "duration" or not dated:
            unit = units.get(role) or (shared_unit if role in edges else None)
            alike = [columns[other] for other in columns if units.get(other) == units.get(role)]
            times[role] = sheet.numbers(column, unit or 1.0, alike)
            bare += [role] * (unit is None and _are_bare_numbers(sheet.columns[column]))
    unit = _find_unit(sheet, times, bare, words)
    times |= {role: (times[role] * unit).round(9) for role in bare if unit != 1}
    start, end = times["start"], times["end"]
    end = np.where(np.isnan(end), (start + times["duration"]).round(9), end)
    start = np.where(np.isnan(start), (end - times["duration"]).round(9), start)
    if "start" in columns and not dated:
        _warn_of_excel_minutes(sheet, sheet.columns[columns["start"]], start, words)
    if "start" not in bare:
        start, end = _past_midnight(start, end, dialogues)
    start, end = _from_first_row(start, end, dialogues)
    return replace(_mend(sheet, start, end, words), unit=unit)


def _split_spans(sheet: Sheet, columns: Mapping[str, int]) -> tuple[Sheet, Mapping[str, int]]:
    """One column may hold both times, as in ``0:05 - 0:09``."""
    cells = sheet.columns[columns["start"]] if list(columns) == ["start"] else []
    first = next(filter(None, cells), "")
    if not _SPAN.fullmatch(first) or has_date_times([first]):
        return sheet, columns
    pairs = [span.groups() if (span := _SPAN.fullmatch(cell)) else (cell, "") for cell in cells]
    halves = [list(half) for half in zip(*pairs, strict=True)]
    header = [sheet.header[columns["start"]]] * 2
    return replace(sheet, header=header, columns=halves), {"start": 0, "end": 1}


def _are_bare_numbers(cells: Sequence[str]) -> bool:
    timed = (cell for cell in cells[:200] if cell.lower() not in NO_VALUE)
    return not any(":" in cell or cell[-1].isalpha() for cell in timed)


def _find_unit(sheet: Sheet, times: Mapping[str, Times], bare: list[str], words: Times) -> float:
    """Seconds or milliseconds, by which of them gives a possible speed of speech."""
    start = times["start"] if "start" in bare else np.full(len(sheet), np.nan)
    lengths = times["end"] - start
    if "duration" in bare:
        lengths = np.where(np.isnan(lengths), times["duration"], lengths)
    gaps, no_ends = np.diff(start, append=np.nan), np.isnan(lengths).all()
    rates = (gaps if no_ends else lengths) / words
    if not (rates > 0).any():
        return 1.0
    rate, latest = np.median(rates[rates > 0]), np.nanmax(start, initial=0)
    if latest > _YEARS_IN_SECONDS:  # counted from 1970
        return MILLISECOND if latest > _YEARS_IN_SECONDS / MILLISECOND else 1.0
    if rate < MILLISECOND and not 1 <= latest <= _EXCELS_DAYS_TO_1990:
        raise sheet.error("its times look like Excel's fractions of a day. Format them as times.")
    # Where rows have no ends, or each ends as the next starts, a pause of any length is in them.
    with_pauses = no_ends or (words.max() > 1 and len(sheet) > 2 and (lengths == gaps)[:-1].all())
    has_decimals = (np.append(start, lengths) % 1 > 0).any()
    slowest = (
        _LEAST_MILLISECONDS_PER_WORD if with_pauses or has_decimals else _MOST_SECONDS_PER_WORD
    )
    if rate <= slowest:
        return 1.0
    # Numbers of samples would pass for the milliseconds of very slow speech.
    most = _MOST_SECONDS_PER_WORD / MILLISECOND if with_pauses else _MOST_MILLISECONDS_PER_WORD
    possible = _LEAST_MILLISECONDS_PER_WORD <= rate <= most
    if possible and (not with_pauses or latest > (_DAY if no_ends else 1 / MILLISECOND)):
        return MILLISECOND
    if possible and latest > 1 / MILLISECOND and (start % 60 > 0).any() and not has_decimals:
        warn(f"{sheet.place}: its times are read as milliseconds. {_NAME_THE_UNIT}")
        return MILLISECOND
    raise sheet.error(f"it is not clear in which unit the times are. {_NAME_THE_UNIT}")


def _warn_of_excel_minutes(sheet: Sheet, cells: list[str], start: Times, words: Times) -> None:
    if len(cells) > 1 and all(cell.count(":") == 2 and cell.endswith(":00") for cell in cells):
        rate = np.median(np.diff(start) / words[:-1])
        if rate > _MOST_SECONDS_PER_WORD / 2:
            warn(
                f"{sheet.place}: every time is a whole minute, and is read so. Excel turns a typed "
                "1:30 into an hour and a half; if that happened, divide the times by 60."
            )


def _past_midnight(start: Times, end: Times, dialogues: Sequence[str]) -> tuple[Times, Times]:
    """A time of day that falls by over twenty hours is one of the next day."""
    falls = (np.diff(start, prepend=np.nan) < -_TWENTY_HOURS) & (start < _DAY)
    if not (falls.any() or (end < start - _TWENTY_HOURS).any()):
        return start, end
    opens = np.array([True, *(one != following for one, following in pairwise(dialogues))])
    days = np.cumsum(falls.astype(int))
    days -= np.maximum.accumulate(days * opens)
    return start + _DAY * days, end + _DAY * (days + (end < start - _TWENTY_HOURS))


def _from_first_row(start: Times, end: Times, dialogues: Sequence[str]) -> tuple[Times, Times]:
    """Times with a date count from each dialogue's first."""
    if not (start > _YEARS_IN_SECONDS).any():
        return start, end
    _, dialogue_of = np.unique(np.array(dialogues, dtype=object), return_inverse=True)
    first = np.full(dialogue_of.max() + 1, np.nan)
    np.fmin.at(first, dialogue_of, start)
    return (start - first[dialogue_of]).round(6), (end - first[dialogue_of]).round(6)


def _mend(sheet: Sheet, start: Times, end: Times, words: Times) -> RowTimes:
    """Estimate the start of a row that has only an end, and the end of one that runs backwards."""
    backward = np.flatnonzero(end < start).tolist()
    if 2 * len(backward) > len(sheet):
        row = backward[0]
        problem = f"ends at {end[row]:g}, before it starts at {start[row]:g}. Correct the times."
        raise sheet.error(problem, row)
    if backward:
        warn(f"{sheet.at_rows(backward)}: ends before it starts. Its end is estimated.")
    no_start, no_end = np.isnan(start) & ~np.isnan(end), ~np.isnan(start) & np.isnan(end)
    if np.isnan(start).all():
        no_start, end = np.zeros_like(no_start), start
    halves = no_start | (no_end & (not np.isnan(end).all()))
    if halves.any():
        place = sheet.at_rows(np.flatnonzero(halves).tolist())
        warn(f"{place}: has only one of start and end. The other is estimated.")
    previous_end = np.append(np.nan, end[:-1])
    earliest = np.fmax(end - SLOW_WORD_SECONDS * words, np.minimum(end, 0))
    usual = np.maximum(end - USUAL_WORD_SECONDS * words, earliest)
    start = np.where(no_start, np.fmin(np.maximum(previous_end, earliest), usual).round(3), start)
    no_end[backward] = True
    return RowTimes(start, np.where(no_end, estimate_ends(start, words), end), no_start, no_end)


def estimate_ends(start: Times, words: Times) -> Times:
    """A row lasts until the next row starts, but no longer than its words could."""
    following = np.append(start[1:], np.nan)
    longest = start + SLOW_WORD_SECONDS * words
    return np.where(following >= start, np.minimum(following, longest), longest)


def estimate_starts(start: Times, end: Times, words: Times) -> Times:
    """Rows with no times share, by their words, the time between the rows around them."""
    before, known = np.cumsum(words) - words, ~np.isnan(start)
    total, first = words.sum(), known.argmax()
    # An end lies a little before the next row's start, since interpolation needs rising places.
    places = np.column_stack([before, before + words - 1e-6])[known].ravel()
    times = np.column_stack([start, end])[known].ravel()
    opening = max(start[first] - USUAL_WORD_SECONDS * before[first], min(start[first], 0))
    places, times = places[~np.isnan(times)], times[~np.isnan(times)]
    closing = times[-1] + USUAL_WORD_SECONDS * (total - places[-1])
    spread = np.interp(before, [-1e-6, *places, total], [opening, *times, closing])
    return np.where(known, start, spread.round(3))
