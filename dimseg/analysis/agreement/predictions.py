"""A table of predicted labels as an annotation of the reference's words.

Every table names each row's ``dialogue``, and a row is one of these:

- a word, by its ``position`` or by its order, with a function or a BIO tag;
- a unit or segment, by the positions in ``words``, or by ``speaker``, ``start`` and ``end``;
- a whole dialogue, with the lists of ``words`` and ``tags`` that ``convert -o x.jsonl`` writes.

Words that no row covers are not scored, so a table may hold a test set alone. A segment table is
the exception: what it leaves out has no function.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import InputError, UsageError, choose, listed
from dimseg.formats.base.alignment import spelling
from dimseg.formats.tables.prediction_table import PREDICTION_COLUMNS
from dimseg.formats.tiers.matching import WordFinder
from dimseg.segmentation import NONE, Segmenter

_NO_LABELS = (
    *("dialogue", "speaker", "position", "word", "words", "text", "start", "end", "id"),
    *("dimension", "target", "reference", "place", "responds_to", "segment_ids"),
)
_WHOLE_TAG = "whole tag"
_BIO_TAG = re.compile(r"([BI])-(.+)|O")
_LONGEST_GAP = 20  # of a speaker's words, after which an I tag begins a new segment
_RUNS_NOTE = (
    "The predictions label words and mark no boundaries, so each run of one label in a turn is "
    "taken as a segment. Go by the figures by word."
)


class _Unit(NamedTuple):
    words: tuple[int, ...]
    label: str
    id: str = ""
    responds_to: str = ""


class Predictions(NamedTuple):
    name: str
    dialogues: list[Dialogue]
    notes: tuple[str, ...]


def annotate_with_predictions(
    references: Sequence[Dialogue], table: pd.DataFrame, column: str | None, wanted: Sequence[str]
) -> Predictions:
    """``column`` names the labels where that is unclear, and ``wanted`` their dimension."""
    table = table.rename(columns=str).reset_index(drop=True)
    if table.empty or table.columns.has_duplicates:
        raise InputError("The table of predictions has no rows, or two columns of one name.")
    if "dialogue" not in table:
        if len(references) > 1:
            raise InputError("The table of predictions needs a column 'dialogue' with their ids.")
        table = table.assign(dialogue=references[0].id)
    known = dict.fromkeys(name for dialogue in references for name in dialogue.dimensions)
    if "tags" in table and pd.api.types.is_list_like(table["tags"].iloc[0]):
        table, column = _spread_tags(table, column), column or "tags"
    column = _choose_column(table, column, references)
    rows = _split_by_dimension(table.assign(label=table[column]), list(known), wanted)
    is_complete = {"dimension", "function"} <= {*table} and NONE not in set(rows["label"])
    by_id = dict(iter(rows.groupby(rows["dialogue"].astype(str))))
    if not by_id.keys() & {dialogue.id for dialogue in references}:
        raise InputError(
            f"The predictions are for {listed(by_id, 3)}, but the reference has "
            f"{listed((dialogue.id for dialogue in references), 3)}. Give the source that they "
            "were made for."
        )
    labels = rows["label"].dropna().unique()
    is_bio = all(map(_BIO_TAG.fullmatch, labels))
    names_units = bool({"words", "start"} & {*rows}) and not {"position", "place", "word"} & {*rows}
    by_word = is_bio or not names_units
    dimensions = tuple(rows["dimension"].unique()) if is_complete else ()
    dialogues = [
        _annotate(reference, by_id[reference.id], by_word, dimensions)
        for reference in references
        if reference.id in by_id
    ]
    return Predictions(column, dialogues, (_RUNS_NOTE,) * (by_word and not is_bio))


def _spread_tags(table: pd.DataFrame, column: str | None) -> pd.DataFrame:
    """From a row per dialogue to a row per word and dimension."""
    source = choose("column", column, list(table)) if column else _find_named(table) or "tags"
    parts = []
    for row in table.to_dict("records"):
        tags = row[source] if isinstance(row[source], Mapping) else {None: row[source]}
        for dimension, sequence in tags.items():
            if sequence is None:
                continue
            if "words" in row and len(sequence) != len(row["words"]):
                raise InputError(
                    f"Dialogue {row['dialogue']} has {len(row['words']):,} words and "
                    f"{len(sequence):,} predicted tags. Give one tag for each word."
                )
            place = {"dialogue": row["dialogue"], "dimension": dimension, "word": row.get("words")}
            parts.append(pd.DataFrame({**place, column or "tags": list(sequence)}))
    return pd.concat(parts, ignore_index=True).dropna(axis=1, how="all")


def _find_named(table: pd.DataFrame) -> str | None:
    named = [name for name in table if name.lower() in PREDICTION_COLUMNS]
    return named[0] if len(named) == 1 else None


def _choose_column(table: pd.DataFrame, column: str | None, references: Sequence[Dialogue]) -> str:
    functions = {segment.function for dialogue in references for segment in dialogue.segments}
    functions |= {NONE, "O"}

    def holds_labels(name: str) -> bool:
        values = table[name].dropna().unique()
        return any(
            isinstance(value, str) and re.sub(r"^[BI]-|^.*:", "", value) in functions
            for value in values
        )

    if chosen := choose("column", column, list(table)) if column else _find_named(table):
        if pd.api.types.is_numeric_dtype(table[chosen]) and not functions & {
            *map(str, table[chosen])
        }:
            raise InputError(f"The column {chosen!r} holds numbers. Give the labels by name.")
        return chosen
    from dimseg.classifiers.registry import BASELINES  # it loads scikit-learn

    others = [name for name in table if name not in _NO_LABELS and table[name].dtype.kind == "O"]
    candidates = list(filter(holds_labels, others)) or others
    candidates = [name for name in candidates if name not in BASELINES] or candidates
    if not candidates:
        raise InputError("The table has no column of predicted labels. Add one named 'predicted'.")
    if len(candidates) > 1:
        raise UsageError(
            f"The table has several columns of labels: {listed(map(repr, candidates), 12)}. Name "
            f"the one to score, as in predicted={candidates[0]!r}, or with --predicted."
        )
    return candidates[0]


def _split_by_dimension(
    rows: pd.DataFrame, known: Sequence[str], wanted: Sequence[str]
) -> pd.DataFrame:
    """The rows, each with a ``dimension`` of the reference, its ``part``, and a ``label``."""
    rows["label"] = rows["label"].map(str, na_action="ignore").astype(object).replace("", None)
    if "dimension" not in rows and "target" not in rows:
        if len(wanted or known) != 1:
            raise UsageError(
                "The table does not say which dimension its labels are in. Name one with "
                f"dimension=, from {listed(known, 24)}."
            )
        return rows.assign(part="", dimension=choose("dimension", (wanted or known)[0], known))
    names = rows["dimension" if "dimension" in rows else "target"].astype(str)
    # Experiments score turn management in two parts, such as turnManagement.initial.
    whole = names.where(names.isin(known), names.str.rpartition(".")[0])
    rows = rows.assign(dimension=whole, part=names)
    if rows["dimension"].isin(known).any():
        return rows[rows["dimension"].isin(known)]
    if not (names == _WHOLE_TAG).any():
        raise InputError(
            f"The predictions are in {listed(names.unique())}, "
            f"but the reference has {listed(known)}."
        )
    rows = rows[names == _WHOLE_TAG]
    parts = []
    for name in known:
        functions = rows["label"].str.extract(rf"(?:^|;){re.escape(name)}:([^;]+)")[0]
        parts.append(rows.assign(dimension=name, label=functions.fillna(NONE)))
    return pd.concat(parts, ignore_index=True)


def _annotate(
    reference: Dialogue, rows: pd.DataFrame, by_word: bool, complete: tuple[str, ...]
) -> Dialogue:
    """``complete`` names the dimensions, if the rows are all the segments that there are."""
    segments: dict[str, Segment] = {}
    covered: set[int] = set()
    for (dimension, _), group in rows.groupby(["dimension", "part"], sort=False):
        labels = group["label"].tolist()
        ids, targets = (
            group[name].fillna("").astype(str).tolist() if name in group else [""] * len(group)
            for name in ("id", "responds_to")
        )
        units = [
            _Unit(*fields)
            for fields in zip(_locate(reference, group), labels, ids, targets, strict=True)
            if fields[0] and isinstance(fields[1], str)
        ]
        covered.update(*(unit.words for unit in units))
        if not complete and len({unit.words for unit in units}) < len(units):
            raise InputError(
                f"The table has several predictions for the same words of dialogue {reference.id}, "
                "as repeated folds give. Keep one for each."
            )
        for words, label, id, target in _join_words(reference, units) if by_word else units:
            if label != NONE:
                id = id if id and id not in segments else f"predicted-{len(segments) + 1}"
                fields = reference.words.speaker[words[0]], str(dimension), label, words
                segments[id] = Segment(id, *fields, responds_to=target)
    return reference.changed(
        segments=tuple(
            s if s.responds_to in segments else replace(s, responds_to=None)
            for s in segments.values()
        ),
        dimensions=complete or tuple(rows["dimension"].unique()),
        unlabelled=() if complete else tuple(sorted({*range(len(reference.words))} - covered)),
        origin=None,
    )


def _locate(reference: Dialogue, rows: pd.DataFrame) -> list[tuple[int, ...]]:
    """The positions of each row's words, which must be the words that the row quotes."""
    words, unfit = reference.words, f"The predictions do not fit {reference.place}:"
    spoken = np.flatnonzero(~words.vocal).tolist()
    column = next((name for name in ("position", "words") if name in rows), None)
    if column:
        try:
            units = list(map(_parse_positions, rows[column]))
        except ValueError:
            raise InputError(f"The column {column!r} must hold the numbers of words.") from None
    elif {"speaker", "start", "end"} <= {*rows} and "word" not in rows:
        finder, times = WordFinder(words), rows[["start", "end"]].apply(pd.to_numeric).to_numpy()
        speakers = rows["speaker"].astype(str)
        return [finder.inside(who, *span) for who, span in zip(speakers, times, strict=True)]
    elif len(rows) in (len(words), len(spoken)):
        units = [(p,) for p in (range(len(words)) if len(rows) == len(words) else spoken)]
    else:
        raise InputError(
            f"{unfit} it has {len(words):,} words, and the table {len(rows):,} rows. Say which "
            "words a row is for, in a column 'position' or 'words'."
        )
    quotes = next((rows[name] for name in ("word", "text") if name in rows), [None] * len(rows))
    for unit, quote in zip(units, quotes, strict=True):
        if unit and not 0 <= unit[0] <= unit[-1] < len(words):
            raise InputError(f"{unfit} it has no word {unit[-1]}. Words are numbered from 0.")
        actual = words.quote(unit)
        if isinstance(quote, str) and quote != actual and spelling(quote) != spelling(actual):
            raise InputError(
                f"{unfit} they have {quote!r} where it has {actual!r}. Give the source that they "
                "were made for, read with the same options."
            )
    return units


def _parse_positions(cell: Any) -> tuple[int, ...]:
    if not pd.api.types.is_list_like(cell):
        cell = (
            re.findall(r"[^\s,()\[\]]+", cell) if isinstance(cell, str) else [cell] * pd.notna(cell)
        )
    return tuple(sorted(set(map(int, cell))))


def _join_words(reference: Dialogue, tagged: Sequence[_Unit]) -> list[_Unit]:
    """Segments from words with BIO tags, or else from runs of one label in a turn."""
    words, turn_of = reference.words, Segmenter(reference).turn_of
    segments: list[tuple[list[int], str]] = []
    latest: dict[tuple[str, str], list[int]] = {}
    previous: dict[str, int] = {}
    for position, label in sorted((p, unit.label) for unit in tagged for p in unit.words):
        speaker, tag = words.speaker[position], _BIO_TAG.fullmatch(label)
        function = (tag[2] or NONE) if tag else label
        open_segment = latest.get((speaker, function), [])
        last = open_segment[-1] if open_segment else None
        if last is None:
            continues = False
        elif tag:
            gap = words.own_rank[position] - words.own_rank[last] - 1
            continues = tag[1] == "I" and gap <= _LONGEST_GAP
        else:
            continues = last == previous[speaker] and turn_of[last] == turn_of[position]
        if not continues:
            latest[speaker, function] = open_segment = []
            segments.append((open_segment, function))
        open_segment.append(position)
        previous[speaker] = position
    return [_Unit(tuple(positions), function) for positions, function in segments]
