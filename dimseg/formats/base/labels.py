"""Labels as a person types them in a tier or a cell, and their proper spelling.

::

    answer #7 ->#4 @B ~0.83

The function comes first. ``#7`` names the segment, and every part with that name belongs to it; a
part labelled just ``+`` continues the segment before it. ``->#4`` is the segment responded to,
``@B`` the addressee and ``~0.83`` a confidence.
"""

import difflib
import re
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import warn
from dimseg.formats.base.mapping import TierMapping
from dimseg.schemes import is_iso, load_scheme

CONTINUATION = "+"
NO_FUNCTION = frozenset({"", "-", "none", "n/a", "#n/a"})

_LAST_MARK = re.compile(r"(?:^|\s)(#|->\s?#?|@|~(?=[01]\.?\d*$))(\S+)$")


class TypedLabel(NamedTuple):
    function: str
    id: str | None = None
    responds_to: str | None = None
    addressee: str | None = None
    confidence: float | None = None


def parse_label(text: str) -> TypedLabel:
    """
    >>> parse_label("answer  #7 -> #4")
    TypedLabel(function='answer', id='7', responds_to='4', addressee=None, confidence=None)
    """
    text, marks = " ".join(text.split()), {}
    while (mark := _LAST_MARK.search(text)) and (mark.start() or mark[1] == "#"):
        marks[mark[1][0]], text = unquote(mark[2]), text[: mark.start()]
    confidence = float(marks["~"]) if "~" in marks else None
    return TypedLabel(text, marks.get("#"), marks.get("-"), marks.get("@"), confidence)


def typed_label(segment: Segment, *, with_id: bool) -> str:
    confidence = None if segment.confidence is None else f"{segment.confidence:.3f}"
    marks = {
        "#": segment.id if with_id else None,
        "->#": segment.responds_to,
        "@": segment.addressee,
        "~": confidence,
    }
    escaped = (
        mark + value.replace("%", "%25").replace(" ", "%20")
        for mark, value in marks.items()
        if value
    )
    return " ".join([segment.function, *escaped])


def respell_labels(dialogue: Dialogue, mapping: TierMapping) -> Dialogue:
    """The dialogue with the mapping's label merges, its scheme, and that scheme's spellings."""
    merged = {
        (s.dimension, s.function): (s.dimension, mapping.labels.get(s.function, s.function))
        for s in dialogue.segments
    }
    pairs = (merged[segment.dimension, segment.function] for segment in dialogue.segments)
    name = dialogue.scheme or ("iso" if is_iso(pairs) else None)
    dimensions = {dimension: dimension for dimension in dialogue.dimensions}
    if name and not name.endswith(".toml"):
        scheme = load_scheme(name)
        dimensions = {old: scheme.dimension_named(old) or old for old in dimensions}
        for old, (dimension, function) in merged.items():
            proper = scheme.label_named(function)
            if proper is None and not scheme.flat:
                proper = next(
                    iter(difflib.get_close_matches(function, scheme.labels, 1, 0.93)), None
                )
                if proper is not None:
                    warn(f"{dialogue.place}: read the function {function!r} as {proper}.")
            merged[old] = (dimensions[dimension], proper or function)
    changed = any(old != new for old, new in [*merged.items(), *dimensions.items()])
    if not changed:
        return dialogue if name == dialogue.scheme else dialogue.changed(scheme=name)
    segments = (
        replace(segment, dimension=dimension, function=function)
        for segment in dialogue.segments
        for dimension, function in [merged[segment.dimension, segment.function]]
    )
    return replace(
        dialogue, segments=tuple(segments), dimensions=tuple(dimensions.values()), scheme=name
    )
