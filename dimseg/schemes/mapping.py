"""From a label of one scheme to labels of another, through their features."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from dimseg.schemes.meaning import Meaning
from dimseg.schemes.scheme import UNSPECIFIED, Label, Scheme

# Sharing only this feature does not make two labels alike: "okay" and "hello" both have it.
_ANY_SIGNAL = "signals"


class Mapped(NamedTuple):
    """``guaranteed`` is false for a label that is merely the closest to the source."""

    dimension: str
    function: str
    guaranteed: bool = True


@lru_cache(maxsize=1 << 14)
def map_labels(
    source: Scheme,
    dimension: str,
    function: str,
    target: Scheme,
    *,
    known: str = "",
    closest: bool = False,
) -> tuple[Mapped, ...] | None:
    """The target's labels for a source label, at most one per dimension; None if it is unknown.

    ``known`` adds features that the corpus gives beside the label, such as what it responds to.

    >>> from dimseg.schemes import load_scheme
    >>> [label[:2] for label in map_labels(load_scheme("mrda"), "act", "h", load_scheme("iso"))]
    [('turnManagement', 'turnAccept'), ('timeManagement', 'stalling')]
    """
    acts = source.acts(dimension, function)
    if acts is None:
        return None
    if known:
        # What the corpus says outweighs what is only usual for the label.
        certain = source.acts(dimension, function, usual=False) or acts
        facts = source.features.parse(known)
        main = next(
            (act | facts for act in (acts[0], certain[0]) if not act.conflicts(facts)), acts[0]
        )
        acts = [main, *acts[1:]]
    return map_acts(acts, target, closest=closest)


def map_acts(
    acts: Iterable[Meaning], target: Scheme, *, closest: bool = False
) -> tuple[Mapped, ...]:
    """The most similar of the labels that each act entails, so that nothing is invented.

    With ``closest``, the most similar label that annotators use and the act does not rule out.
    """
    by_dimension: dict[str, Mapped] = {}
    for act in acts:
        act = _assume_dimension(act, target)
        fitting = [
            dimension for dimension in target.dimensions.values() if act.entails(dimension.meaning)
        ]
        for dimension in fitting:
            narrower = any(
                other.meaning != dimension.meaning and other.meaning.entails(dimension.meaning)
                for other in fitting
            )
            if not narrower and (mapped := _choose_label(act, target, dimension, closest)):
                by_dimension.setdefault(dimension.name, mapped)
    return tuple(by_dimension.values())


def _assume_dimension(act: Meaning, target: Scheme) -> Meaning:
    """A question or statement that says nothing of its subject is taken to be about the task."""
    if target.default_dimension is None or any(
        act.entails(dimension.meaning) for dimension in target.dimensions.values()
    ):
        return act
    default = target.dimensions[target.default_dimension].meaning
    has_function = any(act.entails(label.meaning) for label in target.labels.values())
    return act | default if has_function and not act.conflicts(default) else act


def _choose_label(act: Meaning, target: Scheme, dimension: Label, closest: bool) -> Mapped | None:
    labels = [label for label in target.labels_in(dimension.name) if not label.extension]
    entailed = [label for label in labels if act.entails(label.meaning)]
    best = max(
        entailed,
        key=lambda label: (act.similarity(label.meaning), len(label.meaning.never)),
        default=None,
    )
    related = [
        label
        for label in labels
        if not label.general
        and not act.conflicts(label.meaning)
        and (act.always & label.usual.always) - dimension.meaning.always - {_ANY_SIGNAL}
    ]
    flat_or_named = target.flat or dimension.meaning.always
    if closest and related and flat_or_named and (best is None or best.general):
        nearest = max(related, key=lambda label: act.similarity(label.usual | dimension.meaning))
        return Mapped(dimension.name, nearest.name, guaranteed=False)
    if best is not None:
        return Mapped(dimension.name, best.name)
    if dimension.meaning.always or (target.flat and related):
        return Mapped(dimension.name, UNSPECIFIED)
    return None
