"""Training a model of any kind."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dimseg.classifiers.registry import trainable_names
from dimseg.dialogue import Dialogue
from dimseg.errors import choose
from dimseg.tagging.cascade.settings import CascadeSettings
from dimseg.tagging.cascade.tagger import Cascade
from dimseg.tagging.registry import TAGGERS, find_tagger
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.light import LightTagger
from dimseg.tagging.settings import drop_unset, refuse_options
from dimseg.tagging.tagger import Tagger

_FEWEST_TO_HOLD_OUT = 4
_MUCH_DATA = 200_000  # words; with so many, the held-out part is not missed
_MOST_HELD_OUT_WORDS = 40_000


def tagger_option_names() -> set[str]:
    return {name for kind in TAGGERS for name in find_tagger(kind).settings_type.names()}


def create_tagger(classifier: Any, options: Mapping[str, Any]) -> Tagger:
    """From a tagger's name, or a classifier's name or estimator, which then runs in a cascade."""
    options = drop_unset(options)
    if classifier is None:
        classifier = EncoderTagger.kind if "encoder" in options else LightTagger.kind
    if isinstance(classifier, str):
        classifier = choose("classifier", classifier, [*TAGGERS, *trainable_names()])
        if classifier in TAGGERS:
            tagger_class = find_tagger(classifier)
            settings_type = tagger_class.settings_type
            _refuse_others(options, settings_type.names(), f"the {classifier} tagger")
            return tagger_class(settings_type(**options))
    applicable = [name for name in CascadeSettings.names() if name != "learner"]
    _refuse_others(options, applicable, f"the classifier {classifier}")
    return Cascade.of_classifier(classifier, options)


def _refuse_others(options: Mapping[str, Any], applicable: Sequence[str], user: str) -> None:
    others = [name for name in options if name not in applicable]
    kinds = (k for k in TAGGERS if set(others) <= set(find_tagger(k).settings_type.names()))
    kind = next(kinds, None)
    refuse_options(others, user, f", or give --classifier {kind}" if kind else "")


def train_model(
    tagger: Tagger, dialogues: Sequence[Dialogue], *, seed: int, jobs: int | None
) -> Tagger:
    if isinstance(tagger, Cascade):
        return tagger.fit(dialogues, seed=seed, jobs=jobs)
    is_slow = isinstance(tagger, EncoderTagger)
    training, held_out = _hold_out(dialogues, seed, share=0.1 if is_slow else 0.2)
    tagger.fit(training, seed=seed, jobs=jobs)
    if held_out:
        tagger.calibrate(held_out)
        if not is_slow and sum(len(dialogue.words) for dialogue in training) < _MUCH_DATA:
            tagger.fit(dialogues, seed=seed, jobs=jobs)
    tagger.card.training["calibrated_on_dialogues"] = len(held_out)
    return tagger


def _hold_out(
    dialogues: Sequence[Dialogue], seed: int, share: float
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Confidences must be set on dialogues that the tagger has not seen."""
    if len(dialogues) < _FEWEST_TO_HOLD_OUT:
        return list(dialogues), []
    order = np.random.default_rng(seed).permutation(len(dialogues))
    words = np.cumsum([len(dialogues[index].words) for index in order])
    size = max(
        min(round(share * len(dialogues)), int(np.searchsorted(words, _MOST_HELD_OUT_WORDS)) + 1), 1
    )
    return [dialogues[i] for i in sorted(order[size:])], [
        dialogues[i] for i in sorted(order[:size])
    ]
