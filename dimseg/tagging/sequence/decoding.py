"""From each word's outputs to valid segments."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dimseg.tagging.sequence.outputs import BEGINS, CONTINUES, INSIDE, OUTSIDE, RESUMES, SKIPPED

Floats = NDArray[np.float32]

_OUT, _OPENS, _GOES_ON = range(3)


class Found(NamedTuple):
    """A segment's words, and those of its hull, as indices into the view."""

    words: NDArray[np.intp]
    hull: NDArray[np.intp]


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def decode(
    speakers: NDArray[np.intp], membership: Floats, link: Floats, eagerness: float = 0.0
) -> list[Found]:
    """One dimension's segments, from log probabilities shaped (n_words, 3).

    The best path through each speaker's words lets a hull go on only from a word that is in one.
    ``eagerness`` is added to the log odds of being in a hull; F1 is best a little above 0.
    """
    in_hull = np.logaddexp(membership[:, INSIDE], membership[:, SKIPPED]) + eagerness
    opens = np.logaddexp(link[:, BEGINS], link[:, RESUMES])
    scores = np.column_stack(
        [membership[:, OUTSIDE], in_hull + opens, in_hull + link[:, CONTINUES]]
    )
    kept, resumes = (
        membership[:, INSIDE] >= membership[:, SKIPPED],
        link[:, RESUMES] > link[:, BEGINS],
    )
    found = []
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        path = _best_path(scores[own].astype(np.float64))
        held = own[path != _OUT]
        hulls: list[NDArray[np.intp]] = []
        for run in np.split(held, np.flatnonzero(path[path != _OUT] == _OPENS))[1:]:
            if resumes[run[0]] and len(hulls) > 1:
                hulls.append(np.concatenate([hulls.pop(-2), run]))
            else:
                hulls.append(run)
        found += [Found(hull[kept[hull]], hull) for hull in hulls if kept[hull].any()]
    return found


def add_disputed(
    found: dict[str, list[Found]], speakers: NDArray[np.intp], membership: dict[str, Floats]
) -> None:
    """Words that are likely in some dimension, though in none for sure, go to the likeliest.

    Otherwise an "okay" that is either feedback or agreement would get no label at all.
    """
    inside = np.exp([each[:, INSIDE] for each in membership.values()])
    disputed = inside.sum(axis=0) > 0.5
    for own in found.values():
        for each in own:
            disputed[each.words] = False
    words, likeliest = np.flatnonzero(disputed), inside.argmax(axis=0)
    apart = (
        (np.diff(words) > 1) | (np.diff(speakers[words]) != 0) | (np.diff(likeliest[words]) != 0)
    )
    for run in np.split(words, np.flatnonzero(apart) + 1):
        if len(run):
            found[list(membership)[likeliest[run[0]]]].append(Found(run, run))


@njit(cache=True)
def _best_path(scores: NDArray[np.float64]) -> NDArray[np.int8]:
    came_from = np.zeros((len(scores), 3), dtype=np.int8)
    out, opens, goes_on = 0.0, -np.inf, -np.inf
    for word in range(len(scores)):
        inside, inside_state = (opens, _OPENS) if opens > goes_on else (goes_on, _GOES_ON)
        best, best_state = (out, _OUT) if out >= inside else (inside, inside_state)
        came_from[word, _OUT] = came_from[word, _OPENS] = best_state
        came_from[word, _GOES_ON] = inside_state
        out, opens = best + scores[word, _OUT], best + scores[word, _OPENS]
        goes_on = inside + scores[word, _GOES_ON]
    path = np.empty(len(scores), dtype=np.int8)
    state = _OUT if out >= max(opens, goes_on) else _OPENS if opens > goes_on else _GOES_ON
    for word in range(len(scores) - 1, -1, -1):
        path[word] = state
        state = came_from[word, state]
    return path
