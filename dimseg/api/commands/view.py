"""The command that draws a dialogue."""

from pathlib import Path
from typing import Any, Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    in_scheme,
    load_counterparts,
    load_sources,
    only_dimensions,
)
from dimseg.conversion.matching import match_dialogues
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, listed
from dimseg.formats.base.output import atomic_write

_MOST_DIALOGUES = 30


def view(
    source: Sources,
    other: Sources | None = None,
    *,
    output: str | Path,
    sound: bool = True,
    dimension: Names = (),
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> Path:
    """Write a page that shows dialogues with a lane per dimension, and return its path.

    Parameters
    ----------
    other
        Another annotation of the same dialogues, to lay over the first with the differences marked.
        ``only`` picks among the first; their counterparts are found by id, or else by their words.
    sound
        Whether the page holds the recording, so that a segment can be heard.
    """
    from dimseg.report.pages.viewer import viewer_page

    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: the viewer is a page. Give -o a name that ends in .html.")
    found = load_sources([source], options, as_names(dimension))
    dialogues = only_dimensions(found.dialogues, as_names(dimension))
    if len(dialogues) > _MOST_DIALOGUES:
        raise UsageError(
            f"A page holds up to {_MOST_DIALOGUES} dialogues, and there are {len(dialogues):,} "
            f"({listed((each.id for each in dialogues), 3)}). Pick some with --only."
        )
    pairs: list[tuple[Dialogue, Dialogue | None]] = [(dialogue, None) for dialogue in dialogues]
    if other is not None:
        soundless: Any = {
            key: own for key, own in options.items() if key not in ("audio", "speakers")
        }
        second = load_counterparts(dialogues, other, soundless, as_names(dimension))
        found.files |= second.files
        others = in_scheme(
            second.dialogues, dialogues[0].scheme if second.dialogues[0].scheme else None
        )
        pairs = list(match_dialogues(dialogues, only_dimensions(others, as_names(dimension))))
        if not pairs:
            raise InputError(f"{source} and {other} have no dialogue in common, by id or by words.")
    sides = [
        Path(each).name if isinstance(each, str | Path) else name
        for each, name in ((source, "the first"), (other, "the second"))
    ]
    page = viewer_page(pairs, sides if other is not None else [], sound=sound, jobs=jobs)
    with atomic_write([path], found.files) as (draft,):
        draft.write_text(page, encoding="utf-8")
    return path
