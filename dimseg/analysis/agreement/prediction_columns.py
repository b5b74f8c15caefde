"""Finding the labels, and their dimension, in a table of predictions."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, choose, listed
from dimseg.formats.tables.prediction_table import PREDICTION_COLUMNS
from dimseg.segmentation import NONE

_NO_LABELS = (
    *("dialogue", "speaker", "position", "word", "words", "text", "start", "end", "id"),
    *("dimension", "target", "reference", "place", "responds_to", "segment_ids"),
)
_WHOLE_TAG = "whole tag"


def find_labels(
    table: pd.DataFrame, references: Sequence[Dialogue], column: str | None, wanted: Sequence[str]
) -> tuple[str, pd.DataFrame]:
    """The column of labels, and rows with ``dialogue``, ``dimension``, ``part`` and ``label``."""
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
    return column, _split_by_dimension(table.assign(label=table[column]), list(known), wanted)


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
            ids = row.get("segment_ids", {}).get(dimension) if source == "tags" else None
            if ids is not None and _fit_tags(ids, sequence):
                place["id"] = ids
            parts.append(pd.DataFrame({**place, column or "tags": list(sequence)}))
    return pd.concat(parts, ignore_index=True).dropna(axis=1, how="all")


def _fit_tags(ids: Sequence[str | None], tags: Sequence[str | None]) -> bool:
    """Whether these are the tags' own segment ids, and not left over from the reference's tags."""
    firsts = {id: position for position, id in reversed(list(enumerate(ids)))}
    expected = ["O" if id is None else "IB"[firsts[id] == n] for n, id in enumerate(ids)]
    return expected == [(tag or "O")[0] for tag in tags]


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
        is_numeric = pd.api.types.is_numeric_dtype(table[chosen])
        if is_numeric and functions.isdisjoint(map(str, table[chosen])):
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
    # `evaluate` names the dimension as its target. Others call the right label that.
    targets = {str(name).partition(".")[0] for name in rows.get("target", ())}
    if "dimension" not in rows and targets.isdisjoint([*known, _WHOLE_TAG]):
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
