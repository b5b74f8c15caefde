"""The function behind `dimseg tag`."""

from pathlib import Path
from typing import Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    load_sources,
)
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, choose, inform, warn
from dimseg.formats.writers import Destination
from dimseg.runtime.tasks import check_jobs
from dimseg.schemes import load_scheme
from dimseg.speech.recognition import DEFAULT_RECOGNISER
from dimseg.tagging.model_file import SHIPPED_MODEL
from dimseg.tagging.registry import load_model
from dimseg.tagging.tagger import Tagger, TagOptions


def tag(
    *sources: Sources,
    output: str | Path | None = None,
    format: str | None = None,
    model: str | Path | Tagger | None = None,
    keep_segments: bool = False,
    back_off: bool = True,
    why: bool = False,
    verbatim: str = "auto",
    recogniser: str = DEFAULT_RECOGNISER,
    entities: Names = (),
    dimension: Names = (),
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> list[Dialogue]:
    """Find and label segments, with the shipped English model unless ``model`` is given.

    Parameters
    ----------
    output, format
        A file, or a folder with a file for each dialogue in ``format`` (``json`` by default).
    keep_segments
        Label the segments that the sources have, without looking at their functions.
    back_off
        Give a more general function where no specific one is likely enough.
    why
        For a model of RIPPER or IB1, note on each segment the rule or the nearest examples.
    verbatim
        ``yes``, ``no`` or ``auto``: whether the transcript has its fillers and backchannels.
    recogniser
        The Whisper model, by hub name or folder, for recordings that have no transcript.
    entities
        For a cascade, the entity files of another language.

    Examples
    --------
    >>> (dialogue,) = tag("example", only="*-library")
    >>> [dialogue.words.quote(s.words) for s in dialogue.segments if s.function == "stalling"][0]
    'um'
    """
    from dimseg.conversion.by_similarity import convert
    from dimseg.tagging.batch import Batch

    check_jobs(jobs)
    is_verbatim = {"auto": None, "yes": True, "no": False}[
        choose("answer to --verbatim", verbatim, ["auto", "yes", "no"])
    ]
    model_files: set[Path] = set()
    if not isinstance(model, Tagger):
        model_files.add(path := Path(model or SHIPPED_MODEL))
        model = load_model(path)
    target = load_scheme(scheme) if (scheme := options.pop("scheme", None)) else None
    kept = {
        choose("dimension", name, target.dimensions if target else model.card.labels)
        for name in as_names(dimension)
    }
    found = load_sources(sources, options, keep_going=True)
    if found.errors and not found.dialogues:
        raise InputError(found.errors[0])
    for error in found.errors:
        warn(f"{error} It is left out.")
    destination = (
        None
        if output is None
        else Destination.of(Path(output), format, found.dialogues, len(found.errors))
    )

    def finish(dialogue: Dialogue) -> Dialogue:
        dialogue = convert([dialogue], target)[0][0] if target else dialogue
        return dialogue.in_dimensions(kept) if kept else dialogue

    tagging = TagOptions(keep_segments, back_off, why, as_names(entities), jobs)
    tagged = Batch(model, tagging, recogniser, is_verbatim, finish).run(
        found.dialogues, destination, found.files | model_files
    )
    if destination:
        inform(destination.summary(tagged))
    return tagged
