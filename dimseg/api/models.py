"""Commands that train, apply and score models, and the one that shows schemes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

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
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, choose, warn
from dimseg.formats.base.output import refuse_overwriting
from dimseg.formats.writers import Destination
from dimseg.runtime.tasks import check_jobs
from dimseg.schemes import load_scheme
from dimseg.speech.recognition import DEFAULT_RECOGNISER
from dimseg.tagging.model import SHIPPED_MODEL, Model, TagOptions, load_model

if TYPE_CHECKING:
    from dimseg.analysis.scheme_tables import SchemeTable
    from dimseg.analysis.score import Agreement


def train(
    *sources: Sources,
    output: str | Path | None = None,
    classifier: str | None = None,
    encoder: str | Path | None = None,
    steps: int | None = None,
    learner: str | None = None,
    first_words: str | None = None,
    entities: Names = (),
    roles: bool = True,
    turn_history: str | None = None,
    order: Names = (),
    features: Names = (),
    without: Names = (),
    dimension: Names = (),
    seed: int = 0,
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> Model:
    """A model from annotated dialogues, in their own scheme.

    Parameters
    ----------
    classifier
        ``light`` (the default) or ``encoder`` find segments in each dimension, with gaps.
        ``cascade``, ``nb``, ``ripper``, ``ib1`` and ``linear`` label the units of a turn.
    encoder, steps
        What the encoder starts from (``shipped``, a model file, a hub name or a folder), and how
        long it trains.
    learner, first_words, entities, roles, turn_history, order
        The cascade's settings: see :class:`dimseg.tagging.cascade.settings.CascadeSettings`.
    features, without
        Feature groups. The light tagger uses prosody where there is audio, unless it is left out.
    """
    from dimseg.tagging.cascade.settings import CASCADE, CascadeSettings
    from dimseg.tagging.cascade.stored_links import STORABLE
    from dimseg.tagging.training import train_model
    from dimseg.tagging.training_data import select_learnable

    check_jobs(jobs)
    if seed < 0 or (steps is not None and steps < 1):
        raise UsageError("--seed cannot be negative, and --steps is at least 1.")
    kind = choose(
        "classifier",
        classifier or ("encoder" if encoder else "light"),
        ["light", "encoder", CASCADE, *STORABLE],
    )
    settings = CascadeSettings.from_options(
        kind,
        learner=learner and choose("learner", learner, STORABLE),
        first_words=first_words,
        entities=as_names(entities),
        roles=roles,
        turn_history=turn_history,
        order=as_names(order),
        features=as_names(features),
        without=as_names(without),
    )
    found, _ = load_sources(sources, options, as_names(dimension), pooled=True)
    if output is not None:
        refuse_overwriting(Path(output), found.files)
    dialogues = select_learnable(only_dimensions(found.dialogues, as_names(dimension)))
    model = train_model(
        dialogues,
        kind,
        settings,
        encoder=str(encoder or "shipped"),
        steps=steps,
        seed=seed,
        jobs=jobs,
    )
    if output is not None:
        model.save(Path(output), found.files)
    return model


def tag(
    *sources: Sources,
    output: str | Path | None = None,
    format: str | None = None,
    model: str | Path | Model | None = None,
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
    if not isinstance(model, Model):
        model_files.add(path := Path(model or SHIPPED_MODEL))
        model = load_model(path)
    target = load_scheme(scheme) if (scheme := options.pop("scheme", None)) else None
    kept = {
        choose("dimension", name, target.dimensions if target else model.card.labels)
        for name in as_names(dimension)
    }
    found, _ = load_sources(sources, options, keep_going=True)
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
        print(destination.summary(tagged), file=sys.stderr)
    return tagged


def score(
    reference: Sources, other: Sources, *, dimension: Names = (), **options: Unpack[ReadOptions]
) -> "Agreement":
    """One annotation against another: segment error rates, word and boundary F1, and kappa.

    >>> score("example", "example").scores["task"]["dser"]
    0.0
    """
    from dimseg.analysis.score import score as scored

    references = load_sources([reference], options, as_names(dimension))[0].dialogues
    others = load_counterparts(references, other, options, as_names(dimension)).dialogues
    schemes = [
        next((dialogue.scheme for dialogue in side if dialogue.scheme), None)
        for side in (references, others)
    ]
    if all(schemes) and schemes[0] != schemes[1]:
        others = in_scheme(others, schemes[0], closest=True)
    return scored(references, others, as_names(dimension))


def schemes(*name: str | Path) -> "SchemeTable":
    """List the schemes; show one, or a label; or relate two labels or two schemes.

    >>> schemes("iso:answer", "iso:inform").records()[0]["relation"]
    'more specific'
    """
    from dimseg.analysis.scheme_tables import describe

    return describe([str(each) for each in name])
