"""The function behind `dimseg train`."""

from pathlib import Path
from typing import Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    load_sources,
    only_dimensions,
)
from dimseg.errors import UsageError, choose
from dimseg.formats.base.output import refuse_overwriting
from dimseg.runtime.tasks import check_jobs
from dimseg.tagging.model import Model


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
    found = load_sources(sources, options, as_names(dimension), pooled=True)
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
