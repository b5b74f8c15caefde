"""Commands that describe, count, convert and fetch files."""

import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    load_sources,
    only_dimensions,
    with_pitch_range,
)
from dimseg.dialogue import Dialogue
from dimseg.errors import DimsegWarning, InputError, UsageError, choose, counted, warn
from dimseg.formats.writers import Destination, write_dialogues
from dimseg.segmentation import TURN_PAUSE

if TYPE_CHECKING:
    import pandas as pd

    from dimseg.analysis.check import Check


def features(
    *sources: Sources,
    output: str | Path | None = None,
    unit: str | None = None,
    dimension: Names = (),
    features: Names = (),
    without: Names = (),
    words: bool = False,
    contour: int = 0,
    pitch_range: tuple[float, float] | None = None,
    level: str = "robust",
    links: str = "latest",
    pause: float = 0.2,
    turn_pause: float = TURN_PAUSE,
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> "pd.DataFrame":
    """One row of features per segment.

    Parameters
    ----------
    output
        A ``.csv``, ``.tsv``, ``.parquet`` or ``.arff`` file to write.
    unit
        ``segment``, ``stretch``, ``word``, ``turn`` or a tier's name. By default segments; without
        them, stretches between pauses longer than ``pause`` seconds; without words, of sound.
    features, without
        The feature groups to have, or to leave out. ``words`` adds a column for each word.
    contour
        The number of points at which to give the pitch contour.
    pitch_range
        Floor and ceiling in Hz. By default it is estimated for each speaker.
    level
        ``robust`` keeps a click from setting Praat's silence threshold; ``peak`` is plain Praat.
    links
        ``reference`` takes the segment responded to from the annotation.

    Examples
    --------
    >>> table = features("example", only="*-library", features="prosody")
    >>> table.loc[0, ["function", "text"]].tolist()
    ['initGreeting', 'Hi.']
    """
    from dimseg.features.frame import FrameSettings, feature_frame
    from dimseg.features.groups import TABLE_GROUPS, choose_groups
    from dimseg.formats.tables.feature_table import table_writer, write_table

    if output is not None:
        table_writer(Path(output))
    if not 0 <= contour <= 1000 or not (pause >= 0 and turn_pause >= 0):
        raise UsageError("--contour takes 0 to 1000 points, and a pause cannot be negative.")
    wanted = [
        *(as_names(features) or TABLE_GROUPS),
        *["words"] * words,
        *["phonetics"] * bool(contour),
    ]
    groups = choose_groups(wanted, as_names(without), TABLE_GROUPS)
    ignore_clicks = choose("level", level, ["robust", "peak"]) == "robust"
    annotated_links = choose("kind of links", links, ["latest", "reference"]) == "reference"
    found, _ = load_sources(sources, options, as_names(dimension))
    for error in found.errors:
        warn(f"{error} It is left out.")
    known = dict.fromkeys(name for dialogue in found.dialogues for name in dialogue.dimensions)
    dimensions = tuple(choose("dimension", name, known) for name in as_names(dimension))
    settings = FrameSettings(
        groups, unit, dimensions, contour, annotated_links, turn_pause, pause, ignore_clicks, jobs
    )
    frame = feature_frame(with_pitch_range(found.dialogues, pitch_range), settings)
    if output is not None:
        write_table(frame, Path(output), found.files)
    return frame


def convert(
    *sources: Sources,
    output: str | Path | None = None,
    format: str | None = None,
    closest: bool = False,
    learn_from: tuple[Sources, Sources] | None = None,
    method: str = "context",
    dimension: Names = (),
    **options: Unpack[ReadOptions],
) -> list[Dialogue]:
    """Write dialogues in the format of ``output``'s extension; with ``scheme``, in another tag set.

    Parameters
    ----------
    output, format
        A file, or a folder with a file for each dialogue in ``format``.
    closest
        Where the source says too little for any label that annotators use, take the closest such
        label in place of a more general one.
    learn_from, method
        The same dialogues in the source and in the target scheme, from which to learn the
        conversion: from labels, words and neighbours (``context``), by naive Bayes on primitive
        features (``nb``), or from label to label (``direct``).
    dimension
        Keep only these dimensions.
    """
    if output is not None:
        Destination.of(Path(output), format, [])
    if learn_from:
        options.pop("scheme", None)
    found, _ = load_sources(sources, options, as_names(dimension), closest=closest)
    dialogues = found.dialogues
    if learn_from:
        sides = [load_sources([side], {})[0] for side in learn_from]
        found.files.update(*(side.files for side in sides))
        dialogues = _converted_as_learned(
            dialogues, *(side.dialogues for side in sides), method=method
        )
    dialogues = only_dimensions(dialogues, as_names(dimension))
    if output is not None:
        destination = write_dialogues(dialogues, Path(output), found.files, format)
        print(destination.summary(dialogues), file=sys.stderr)
    return dialogues


def _converted_as_learned(
    dialogues: list[Dialogue], *sides: list[Dialogue], method: str
) -> list[Dialogue]:
    from dimseg.conversion.learned import METHODS, LearnedConverter
    from dimseg.conversion.matching import match_dialogues

    method = choose("method", method, METHODS)
    pairs = [pair for pair in match_dialogues(*sides) if all(each.segments for each in pair)]
    if not pairs:
        raise InputError(
            "--learn-from: the two sources have no annotated dialogue in common, by id or by words."
        )
    if dialogues[0].scheme not in (None, pairs[0][0].scheme):
        if dialogues[0].scheme != pairs[0][1].scheme:
            raise InputError(
                f"{dialogues[0].place}: is in {dialogues[0].scheme}, "
                "and neither source of --learn-from is."
            )
        pairs = [(target, source) for source, target in pairs]
    print(
        f"Learning the conversion from {counted(len(pairs), 'dialogue')} in both schemes.",
        file=sys.stderr,
    )
    paired = {id(dialogue) for pair in pairs for dialogue in pair}
    more = [
        d
        for side in sides
        for d in side
        if id(d) not in paired and d.scheme and d.scheme == pairs[0][1].scheme
    ]
    converter = LearnedConverter.from_pairs(pairs, method, more)
    return [converter.convert(dialogue, pairs[0][1]) for dialogue in dialogues]


def check(
    *sources: Sources,
    draft: str | Path | None = None,
    dimension: Names = (),
    **options: Unpack[ReadOptions],
) -> "Check":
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
        found, reading = load_sources(sources, options, as_names(dimension), keep_going=True)
    ours = [warning for warning in caught if warning.category is DimsegWarning]
    result = checked(found.dialogues, reading.found, found.errors, ours)
    if draft is None:
        return result
    written, kept = write_drafts(result, Path(draft))
    option = {".toml": "--mapping", ".csv": "--speakers"}
    lines = [
        f"Drafted {path}: complete it, and give it with {option[path.suffix]}." for path in written
    ]
    return replace(result, drafted=(*lines, *(f"Kept {path}, which was there." for path in kept)))


def count(
    *sources: Sources,
    by: str = "dialogue",
    dimension: Names = (),
    output: str | Path | None = None,
    **options: Unpack[ReadOptions],
) -> "pd.DataFrame":
    """Counts of functions, and rates per minute and per 100 words, with subtypes rolled up.

    Parameters
    ----------
    by
        ``corpus``, ``dialogue``, ``speaker``, ``person``, ``role``, or a further column of the
        speaker table.
    output
        A table file to write.
    """
    from dimseg.analysis.count import count as counted
    from dimseg.formats.tables.feature_table import write_table

    found, _ = load_sources(sources, options, as_names(dimension), pooled=True)
    frame = counted(found.dialogues, by, as_names(dimension))
    if output is not None:
        write_table(frame, Path(output), found.files)
    return frame


def fetch(
    corpus: str,
    *,
    output: str | Path | None = None,
    audio: Names = (),
    mix: bool = False,
    mirror: str | None = None,
) -> Path:
    """Download ``ami``, ``mrda`` or ``swda``, and return the folder to give as a source.

    Parameters
    ----------
    output
        The folder; by default the corpus's name.
    audio
        Patterns for the AMI meetings whose headset recordings to get, or with ``mix`` their mix.
    mirror
        A server that has the files under the same paths as the official hosts.
    """
    from dimseg.corpora.download import fetch as fetched

    return fetched(
        corpus, Path(output) if output else None, as_names(audio), mix=mix, mirror=mirror
    )
