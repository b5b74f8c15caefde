"""From each word's outputs to valid segments."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.tagging.sequence.outputs import BEGINS, CONTINUES, INSIDE, OUTSIDE, RESUMES, SKIPPED

Floats = NDArray[np.float32]


class DecodedSegment(NamedTuple):
    """A segment's words, and those of its hull, as indices into the view."""

    words: NDArray[np.intp]
    hull: NDArray[np.intp]


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def decode(
    speakers: NDArray[np.intp], membership: Floats, link: Floats, membership_bias: float = 0.0
) -> list[DecodedSegment]:
    """One dimension's segments, from log probabilities shaped (n_words, 3).

    The best path through each speaker's words lets a hull go on only from a word that is in one.
    ``membership_bias`` is added to the log odds of being in a hull. F1 is best a little above 0.
    """
    in_hull = np.logaddexp(membership[:, INSIDE], membership[:, SKIPPED])
    in_hull += membership_bias - membership[:, OUTSIDE]
    opening = in_hull + np.logaddexp(link[:, BEGINS], link[:, RESUMES])
    going_on = in_hull + link[:, CONTINUES]
    kept, resumes = (
        membership[:, INSIDE] >= membership[:, SKIPPED],
        link[:, RESUMES] > link[:, BEGINS],
    )
    segments = []
    for speaker in np.unique(speakers):
        indices = np.flatnonzero(speakers == speaker)
        held, opens = _best_path(opening[indices], going_on[indices])
        hulls: list[NDArray[np.intp]] = []
        for run in np.split(indices[held], np.flatnonzero(opens[held]))[1:]:
            if resumes[run[0]] and len(hulls) > 1:
                hulls.append(np.concatenate([hulls.pop(-2), run]))
            else:
                hulls.append(run)
        segments += [DecodedSegment(hull[kept[hull]], hull) for hull in hulls if kept[hull].any()]
    return segments


def add_disputed(
    decoded: dict[str, list[DecodedSegment]],
    speakers: NDArray[np.intp],
    membership: dict[str, Floats],
) -> None:
    """Words that are likely in some dimension, though in none for sure, go to the likeliest.

    Otherwise an "okay" that is either feedback or agreement would get no label at all.
    """
    inside = np.exp([head[:, INSIDE] for head in membership.values()])
    disputed = inside.sum(axis=0) > 0.5
    for segments in decoded.values():
        for segment in segments:
            disputed[segment.words] = False
    words, likeliest = np.flatnonzero(disputed), inside.argmax(axis=0)
    apart = (
        (np.diff(words) > 1) | (np.diff(speakers[words]) != 0) | (np.diff(likeliest[words]) != 0)
    )
    for run in np.split(words, np.flatnonzero(apart) + 1):
        if len(run):
            decoded[list(membership)[likeliest[run[0]]]].append(DecodedSegment(run, run))


def _best_path(opening: Floats, going_on: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Viterbi: whether each word is in a hull, and if so whether it opens it.

    The scores are relative to being outside. A word's ``lead`` is how far the best path that has it
    in a hull is ahead of the best that has it outside.
    """
    lead, leads = -np.inf, []
    for opens, goes_on in zip(opening.tolist(), going_on.tolist(), strict=True):
        lead = goes_on + lead if lead < 0 else goes_on
        leads.append(lead := opens if opens > lead else lead)
    ahead, opened = np.array(leads) > 0, np.array(leads) == opening
    # A hull runs from where it opens to the last word at which it is ahead.
    index = np.arange(len(leads))
    last_ahead = np.maximum.reduceat(np.where(ahead, index, -1), index[opened])
    return index <= last_ahead[np.cumsum(opened) - 1], opened
