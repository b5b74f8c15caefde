"""The function behind `dimseg score`."""

from typing import Unpack

from dimseg.analysis.score import Agreement
from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    in_scheme,
    load_counterparts,
    load_sources,
)


def score(
    reference: Sources, other: Sources, *, dimension: Names = (), **options: Unpack[ReadOptions]
) -> Agreement:
    """One annotation against another: segment error rates, word and boundary F1, and kappa.

    >>> score("example", "example").scores["task"]["dser"]
    0.0
    """
    from dimseg.analysis.score import score as scored

    references = load_sources([reference], options, as_names(dimension)).dialogues
    others = load_counterparts(references, other, options, as_names(dimension)).dialogues
    schemes = [
        next((dialogue.scheme for dialogue in side if dialogue.scheme), None)
        for side in (references, others)
    ]
    if all(schemes) and schemes[0] != schemes[1]:
        others = in_scheme(others, schemes[0], closest=True)
    return scored(references, others, as_names(dimension))
