"""The function behind `dimseg check`."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from dimseg.analysis.check import Check
from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    load_sources,
)
from dimseg.errors import DimsegWarning


def check(
    *sources: Sources,
    draft: str | Path | None = None,
    dimension: Names = (),
    **options: Unpack[ReadOptions],
) -> Check:
    """What the sources hold, and every problem with its place.

    Parameters
    ----------
    draft
        A folder in which to start a ``mapping.toml`` and a ``speakers.csv``.
    """
    from dimseg.analysis.check import check as checked
    from dimseg.analysis.drafts import write_drafts

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DimsegWarning)
        found = load_sources(sources, options, as_names(dimension), keep_going=True)
    ours = [warning for warning in caught if warning.category is DimsegWarning]
    result = checked(found.dialogues, found.roles, found.errors, ours)
    if draft is None:
        return result
    written, kept = write_drafts(result, Path(draft))
    option = {".toml": "--mapping", ".csv": "--speakers"}
    lines = [
        f"Drafted {path}: complete it, and give it with {option[path.suffix]}." for path in written
    ]
    return replace(result, drafted=(*lines, *(f"Kept {path}, which was there." for path in kept)))
