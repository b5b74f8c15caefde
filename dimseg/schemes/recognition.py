"""Telling from a file's labels which scheme it uses."""

from collections import Counter
from collections.abc import Iterable

from dimseg.schemes.files import built_in_schemes, load_scheme
from dimseg.schemes.scheme import Scheme

_ENOUGH_KNOWN = 0.9
_FEWEST_DISTINCT = 5


def known_share(scheme: Scheme, labels: Counter[tuple[str, str]]) -> float:
    """The share of (dimension, function) pairs that the scheme defines."""
    known = sum(
        count
        for (dimension, function), count in labels.items()
        if (scheme.flat or scheme.dimension_named(dimension)) and scheme.parts(function) is not None
    )
    return known / max(labels.total(), 1)


def is_iso(pairs: Iterable[tuple[str, str]]) -> bool:
    return known_share(load_scheme("iso"), Counter(pairs)) >= _ENOUGH_KNOWN


def recognise_scheme(pairs: Iterable[tuple[str, str]]) -> str | None:
    """The built-in scheme that the labels belong to, or None for a user's own.

    A few labels of one dimension, such as ``greet`` and ``inform``, could be anyone's.
    """
    labels = Counter(pairs)
    if is_iso(labels.elements()):
        return "iso"
    if len(labels) < _FEWEST_DISTINCT:
        return None
    flat = len({dimension for dimension, _ in labels}) == 1
    schemes = [scheme for name in built_in_schemes() if (scheme := load_scheme(name)).flat == flat]
    shares = {scheme.name: known_share(scheme, labels) for scheme in schemes}
    (best, share), (_, second) = Counter(shares).most_common(2)
    return best if share >= _ENOUGH_KNOWN and share > second else None
