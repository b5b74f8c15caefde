"""Setting a tagger's eagerness and confidences on dialogues that it was not trained on.

A confidence is the chance that the reference gives most of the segment's words its function, or
one that is more specific.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dimseg.dialogue import Dialogue, Segment
from dimseg.schemes import UNSPECIFIED, load_scheme
from dimseg.tagging.model import Tagging
from dimseg.tagging.sequence.decoding import Floats, decode, log_softmax
from dimseg.tagging.sequence.outputs import LINK, MEMBERSHIP
from dimseg.tagging.sequence.tagger import SequenceTagger
from dimseg.tagging.sequence.view import View, view_of

_EAGERNESS = (0.0, 0.3, 0.6, 0.9, 1.2, -0.3)
_FEWEST_FOR_OWN_SETTING = 100

Output = tuple[Dialogue, View, Floats]


def outputs_on(tagger: SequenceTagger, dialogues: Sequence[Dialogue]) -> list[Output]:
    views = map(view_of, dialogues)
    return [
        (d, view, tagger.word_logits(d, view, None))
        for d, view in zip(dialogues, views, strict=True)
    ]


def calibrate(tagger: SequenceTagger, held_out: Sequence[Output]) -> None:
    from sklearn.linear_model import LogisticRegression

    for dimension in tagger.outputs.functions:
        own = [each for each in held_out if dimension in each[0].dimensions]
        if (
            sum(s.dimension == dimension for dialogue, _, _ in own for s in dialogue.segments)
            >= _FEWEST_FOR_OWN_SETTING
        ):
            tagger.eagerness[dimension] = max(
                _EAGERNESS, key=lambda e: round(_word_f1(tagger, own, dimension, e), 3)
            )

    evidence, right, groups = [], [], []
    for dialogue, view, logits in held_out:
        judge = Judge(dialogue)
        for segment, its_evidence in tagger.proposals(dialogue, view, logits, Tagging()):
            if (verdict := judge.is_right(segment)) is not None:
                evidence.append(its_evidence)
                right.append(verdict)
                groups.append(tagger.group_of(segment))
    for group in dict.fromkeys([*tagger.outputs.functions, *groups]):
        rows = np.array(groups) == group
        rows = rows if rows.sum() >= _FEWEST_FOR_OWN_SETTING else np.ones(len(right), dtype=bool)
        if len(set(np.array(right)[rows])) == 2:
            fitted = LogisticRegression(fit_intercept=False).fit(
                np.array(evidence)[rows], np.array(right)[rows]
            )
            tagger.calibration[group] = fitted.coef_[0].round(4).tolist()


def _word_f1(
    tagger: SequenceTagger, held_out: Sequence[Output], dimension: str, eagerness: float
) -> float:
    both = total = 0
    for dialogue, view, logits in held_out:
        membership, link = (
            log_softmax(logits[:, tagger.outputs.columns(dimension, head)])
            for head in (MEMBERSHIP, LINK)
        )
        found = {
            at
            for each in decode(view.speakers, membership, link, eagerness)
            for at in view.positions[each.words].tolist()
        }
        wanted = {
            at
            for s in dialogue.segments
            if s.dimension == dimension
            for at in s.words
            if not dialogue.words.vocal[at]
        }
        both += len(found & wanted)
        total += len(found.difference(dialogue.unlabelled)) + len(wanted)
    return 2 * both / max(total, 1)


class Judge:
    """Says whether the reference bears a predicted segment out."""

    def __init__(self, reference: Dialogue) -> None:
        self.reference, self.unlabelled = reference, set(reference.unlabelled)
        self.scheme = load_scheme(reference.scheme) if reference.scheme else None
        self.used = {segment.function for segment in reference.segments}
        by_length = sorted(reference.segments, key=lambda segment: -len(segment.words))
        self.function_at = {(s.dimension, at): s.function for s in by_length for at in s.words}

    def is_right(self, segment: Segment) -> bool | None:
        """None where the reference cannot tell: it is unannotated, or only more general."""
        if segment.dimension not in self.reference.dimensions or self.unlabelled.issuperset(
            segment.words
        ):
            return None
        wanted, _ = Counter(
            self.function_at.get((segment.dimension, at)) for at in segment.words
        ).most_common(1)[0]
        if wanted is None or self.scheme is None:
            return wanted == segment.function
        if segment.function in self.scheme.ancestors(wanted):
            return True
        general = wanted == UNSPECIFIED or wanted in self.scheme.ancestors(segment.function)
        return (
            None
            if general and self.reference.origin and segment.function not in self.used
            else False
        )
