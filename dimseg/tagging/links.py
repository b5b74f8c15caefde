"""Which segment an answer, an agreement or feedback responds to."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace

from dimseg.dialogue import Segment
from dimseg.schemes import Scheme

_LOOK_BACK = 12
_FEWEST_WORDS_HEARD = 3
# For a response that has the first feature, what it responds to has the second.
_TRIGGERS = {
    "to-question": "seeks",
    "to-request": "requests",
    "to-offer": "commits",
    "to-suggestion": "advises",
    "to-formula": "on-social",
}


def with_links(segments: Sequence[Segment], scheme: Scheme) -> list[Segment]:
    """Each response points at the latest fitting segment of another speaker.
    Segments are in order.
    """
    labels = {(segment.dimension, segment.function) for segment in segments}
    features = {label: next(iter(scheme.acts(*label) or ()), None) for label in labels}
    linked, said = [], list[tuple[Segment, frozenset[str]]]()
    for segment in segments:
        meaning = features[segment.dimension, segment.function]
        has = meaning.always if meaning else frozenset()
        if "responds" in has or "on-own-processing" in has:
            trigger = next(
                (wanted for feature, wanted in _TRIGGERS.items() if feature in has), None
            )
            earlier = [
                each for each in reversed(said[-_LOOK_BACK:]) if each[0].speaker != segment.speaker
            ]
            fitting = [
                other
                for other, its in earlier
                if (trigger in its if trigger else _can_be_taken_up(other, its, segment))
            ]
            target = next(iter(fitting or [other for other, _ in earlier]), None)
            segment = replace(segment, responds_to=target.id if target else None)
        linked.append(segment)
        if "signals" not in has or "on-social" in has:
            said.append((segment, has))
    return linked


def _can_be_taken_up(other: Segment, features: frozenset[str], response: Segment) -> bool:
    """Nobody responds to a backchannel, or to what has barely begun."""
    heard = bisect(other.words, response.words[0])
    return heard >= _FEWEST_WORDS_HEARD and "acknowledges" not in features
