"""Which segment an answer, an agreement or feedback responds to.

Each recent segment of another speaker gets a score, a weighted sum of a few traits, and the best
wins. ``tools/model/link_weights.py`` fitted the weights to the adjacency pairs of AMI and MRDA.
"""

import json
from bisect import bisect
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import log1p
from pathlib import Path
from typing import NamedTuple

from dimseg.dialogue import Segment
from dimseg.schemes import Meaning, Scheme

WEIGHTS = Path(__file__).with_name("data") / "links.json"
UNRESOLVED = "?"
"""The ``responds_to`` of a segment that a tagger takes for a response, whatever its function."""

_LOOK_BACK = 14
# For a response that has the first feature, what it responds to has the second.
_TRIGGERS = {
    "to-question": "seeks",
    "to-request": "requests",
    "to-offer": "commits",
    "to-suggestion": "advises",
    "to-formula": "on-social",
}


class Candidate(NamedTuple):
    segment: Segment
    traits: dict[str, float]


class _Act(NamedTuple):
    segment: Segment
    features: frozenset[str]


def link_responses(segments: Sequence[Segment], scheme: Scheme) -> list[Segment]:
    """Each response with its likeliest target. The segments are in order."""
    weights, linked = _load_weights(), list(segments)
    for index, candidates in find_candidates(segments, scheme):
        best = max(
            candidates, key=lambda candidate: _score(candidate.traits, weights), default=None
        )
        linked[index] = replace(segments[index], responds_to=best.segment.id if best else None)
    return linked


def find_candidates(
    segments: Sequence[Segment], scheme: Scheme
) -> Iterator[tuple[int, list[Candidate]]]:
    """Each response's index, and what it may respond to."""
    labels = {(segment.dimension, segment.function) for segment in segments}
    meanings = {label: next(iter(scheme.acts(*label) or ()), None) for label in labels}
    said: deque[_Act] = deque(maxlen=_LOOK_BACK)
    for index, segment in enumerate(segments):
        meaning = meanings[segment.dimension, segment.function]
        act = _Act(segment, meaning.always if meaning else frozenset())
        if act.features & {"responds", "on-own-processing"} or segment.responds_to == UNRESOLVED:
            yield index, list(_describe_candidates(act, said))
        if "signals" not in act.features or "on-social" in act.features:
            said.appendleft(act)


@cache
def is_response(scheme: Scheme, dimension: str, function: str) -> bool:
    """Whether the label reacts to another speaker: an answer, feedback, or a completion."""
    features = (scheme.acts(dimension, function) or [Meaning()])[0].always
    comments = "on-partner-processing" in features and not features & {"seeks", "elicits"}
    return comments or bool(features & {"responds", "on-own-processing", "on-partner-speech"})


def _describe_candidates(response: _Act, latest_first: Sequence[_Act]) -> Iterator[Candidate]:
    trigger = next((_TRIGGERS[name] for name in _TRIGGERS if name in response.features), None)
    start, since = response.segment.words[0], list[str]()
    for other, features in latest_first:
        if other.speaker != response.segment.speaker and other.words[0] < start:
            heard, n_own = bisect(other.words, start), since.count(response.segment.speaker)
            traits = {
                "fits": trigger in features,
                "asks": "seeks" in features,
                "advises": "advises" in features,
                "responds": "responds" in features,
                "latest": len(since) == n_own,
                "words heard": log1p(heard),
                "barely begun": heard < min(3, len(other.words)),
                "one word": len(other.words) == 1,
                "words to come": log1p(len(other.words) - heard),
                "words since": log1p(max(start - other.words[-1], 0)),
                "own segments since": log1p(n_own),
                "its speaker's segments since": log1p(since.count(other.speaker)),
                "all segments since": log1p(len(since)),
            }
            yield Candidate(other, traits)
        since.append(other.speaker)


def _score(traits: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in traits.items())


@cache
def _load_weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text("utf-8"))
