"""Training a model of any kind."""

from collections.abc import Sequence

import numpy as np

from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError
from dimseg.tagging.cascade.settings import CascadeSettings
from dimseg.tagging.cascade.tagger import Cascade
from dimseg.tagging.model import Model
from dimseg.tagging.sequence.calibration import calibrate, outputs_on
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.light import LightTagger
from dimseg.tagging.sequence.tagger import SequenceTagger

_FEWEST_TO_HOLD_OUT = 4
_MUCH_DATA = 200_000  # words; with so many, the held-out part is not missed
_MOST_HELD_OUT_WORDS = 40_000


def train_model(
    dialogues: Sequence[Dialogue],
    kind: str,
    settings: CascadeSettings,
    *,
    encoder: str,
    steps: int | None,
    seed: int,
    jobs: int | None,
) -> Model:
    if kind not in (LightTagger.kind, EncoderTagger.kind):
        return Cascade.trained(dialogues, settings, name=kind, seed=seed, jobs=jobs)

    def trained(training: Sequence[Dialogue]) -> SequenceTagger:
        if kind == EncoderTagger.kind:
            try:
                from dimseg.tagging.fine_tuning.encoders import trained_encoder
            except ImportError:
                raise UsageError(
                    "Training an encoder needs PyTorch. "
                    "Install dimseg with its extra: pip install '.[encoder]'"
                ) from None
            return trained_encoder(training, encoder, steps=steps, seed=seed)
        return LightTagger.trained(
            training, prosody="prosody" in settings.groups, seed=seed, jobs=jobs
        )

    training, held_out = _divided(dialogues, seed, share=0.1 if kind == EncoderTagger.kind else 0.2)
    tagger = trained(training)
    if held_out:
        calibrate(tagger, outputs_on(tagger, held_out))
        if (
            kind == LightTagger.kind
            and sum(len(dialogue.words) for dialogue in training) < _MUCH_DATA
        ):
            first, tagger = tagger, trained(dialogues)
            tagger.calibration, tagger.eagerness = first.calibration, first.eagerness
    tagger.card.training["calibrated_on_dialogues"] = len(held_out)
    return tagger


def _divided(
    dialogues: Sequence[Dialogue], seed: int, share: float
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Confidences must be set on dialogues that the tagger has not seen."""
    if len(dialogues) < _FEWEST_TO_HOLD_OUT:
        return list(dialogues), []
    order = np.random.default_rng(seed).permutation(len(dialogues))
    words = np.cumsum([len(dialogues[at].words) for at in order])
    size = max(
        min(round(share * len(dialogues)), int(np.searchsorted(words, _MOST_HELD_OUT_WORDS)) + 1), 1
    )
    return [dialogues[at] for at in sorted(order[size:])], [
        dialogues[at] for at in sorted(order[:size])
    ]
