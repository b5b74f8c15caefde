"""Telling the tables that dimseg's commands write as results from tables that hold dialogues."""

import re
from pathlib import Path

from dimseg.formats.tables import segment_table

_OPENING_BYTES = 1 << 14
_FIRST_COLUMNS = re.compile(
    r"(?:[^,]*,)*?(?:count,exact,per_minute"  # count
    r"|kind,offset,previous_speaker"  # turns
    r"|dimension,disagreement"  # score
    r"|dialogue,position,word,reference"  # an experiment's predictions
    r"|person,role,audio,channel"  # a drafted speaker table
    r"|metric,value)(?:,|$)"  # and its scores
)
_NOT_FEATURES = {"addressee", "confidence", "drawn", "links", "qualifiers", "checked"}
_FEWEST_FEATURES = 4


def holds_results(path: Path) -> bool:
    """Whether this is a table of features, counts, transitions, predictions, scores or speakers."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return False
    with path.open("rb") as file:
        first_line = file.readline(_OPENING_BYTES).decode("utf-8-sig", "replace").strip()
    header = re.split("[,;\t]", first_line.replace('"', ""))
    return bool(_FIRST_COLUMNS.match(",".join(header))) or _holds_features(path, header)


def _holds_features(path: Path, header: list[str]) -> bool:
    """They follow the columns of a segment table, but have no word table to go with them."""
    shared = len(segment_table.COLUMNS)
    further = set(header[shared:]) - _NOT_FEATURES - {"person", "role"}
    if tuple(header[:shared]) != segment_table.COLUMNS or not further:
        return False
    if segment_table.words_beside(path).exists():
        return False
    word_tables = path.parent.glob("*words.[ct]sv")
    return len(further) >= _FEWEST_FEATURES or not any(word_tables)
