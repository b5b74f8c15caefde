"""The light sequence tagger: one small network finds the segments, and another labels them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError
from dimseg.runtime.progress import track
from dimseg.tagging.model import Card
from dimseg.tagging.partial_labels import OpenLabels
from dimseg.tagging.sequence.bag_network import BagNetwork, Bags, Pace
from dimseg.tagging.sequence.decoding import Floats, Found, log_softmax
from dimseg.tagging.sequence.light_features import segment_bags, word_bags, word_prosody
from dimseg.tagging.sequence.outputs import FUNCTION, Outputs
from dimseg.tagging.sequence.tagger import SequenceTagger, given_segments
from dimseg.tagging.sequence.view import View, as_typed, view_of

# Up to this many words, each dialogue is also learned without its times and its punctuation.
_SMALL_CORPUS = 100_000
_WORD_PACE, _SEGMENT_PACE = Pace(0.18, 0.15, 500_000), Pace(0.12, 0.35, 200_000)


class LightTagger(SequenceTagger):
    kind = "light"

    def __init__(
        self, card: Card, outputs: Outputs, of_words: BagNetwork, of_segments: BagNetwork
    ) -> None:
        super().__init__(card, outputs)
        self.of_words, self.of_segments = of_words, of_segments
        self._latest_prosody: tuple[View | None, Any] = (None, None)

    @classmethod
    def trained(
        cls, dialogues: Sequence[Dialogue], *, prosody: bool, seed: int, jobs: int | None = None
    ) -> Self:
        outputs, open_labels = Outputs.of(dialogues), OpenLabels(dialogues)
        if not outputs.functions:
            raise InputError(
                f"{place_of(dialogues)}: no segment has words, "
                "and a tagger learns from words. Add a transcript."
            )
        prosody = prosody and any(map(_has_sound, dialogues))
        small = sum(len(dialogue.words) for dialogue in dialogues) <= _SMALL_CORPUS
        words, segments, of_words, of_segments = [], [], [], []
        for number, original in enumerate(track(dialogues, "Extracting features", len(dialogues))):
            for dialogue, view in _variants(original, number, small):
                sound = (
                    word_prosody(dialogue, view, jobs) if prosody and _has_sound(dialogue) else None
                )
                allowed = outputs.allowed(dialogue, open_labels)[view.positions]
                found = given_segments(dialogue, view, outputs)
                segments.append(segment_bags(view, found, sound))
                of_segments.append(_function_targets(outputs, dialogue, view, open_labels))
                for dimension in outputs.functions:
                    allowed[:, outputs.columns(dimension, FUNCTION)] = True
                words.append(word_bags(view, sound))
                of_words.append(allowed)
        jobs_of = ((words, of_words, _WORD_PACE), (segments, of_segments, _SEGMENT_PACE))
        networks = [
            BagNetwork.fit(
                Bags.joined(bags), np.concatenate(targets), outputs.head_starts, pace, seed
            )
            for bags, targets, pace in track(jobs_of, "Training", 2)
        ]
        return cls(
            Card.of(dialogues, {"classifier": cls.kind, "prosody": prosody, "seed": seed}),
            outputs,
            *networks,
        )

    def _prosody(self, dialogue: Dialogue, view: View, jobs: int | None) -> NDArray[np.intp] | None:
        if self._latest_prosody[0] is not view:
            wanted = self.card.settings["prosody"] and _has_sound(dialogue) and len(view)
            self._latest_prosody = (view, word_prosody(dialogue, view, jobs) if wanted else None)
        return self._latest_prosody[1]

    def word_logits(self, dialogue: Dialogue, view: View, jobs: int | None) -> Floats:
        return self.of_words.logits(word_bags(view, self._prosody(dialogue, view, jobs)))

    def function_probabilities(
        self, dialogue: Dialogue, view: View, logits: Floats, found: Mapping[str, Sequence[Found]]
    ) -> dict[str, Floats]:
        rows = self.of_segments.logits(segment_bags(view, found, self._prosody(dialogue, view, 1)))
        parts = np.split(rows, np.cumsum([len(own) for own in found.values()])[:-1])
        return {
            d: np.exp(log_softmax(part[:, self.outputs.columns(d, FUNCTION)]))
            for d, part in zip(found, parts, strict=True)
        }

    def state(self) -> dict[str, Any]:
        return self.shared_state() | {
            "words": self.of_words.state(),
            "segments": self.of_segments.state(),
        }

    @classmethod
    def from_state(cls, card: Card, state: dict[str, Any]) -> Self:
        outputs = Outputs(state["functions"])
        card.settings["prosody"] = bool(card.settings["prosody"])
        tagger = cls(
            card,
            outputs,
            *(BagNetwork.from_state(state[name], outputs.size) for name in ("words", "segments")),
        )
        tagger.restore(state)
        return tagger


def _has_sound(dialogue: Dialogue) -> bool:
    return dialogue.words.timed and any(speaker.audio for speaker in dialogue.speakers)


def _variants(dialogue: Dialogue, number: int, small: bool) -> list[tuple[Dialogue, View]]:
    """With and without times and punctuation; in a large corpus, in one of these ways."""
    kinds = [(False, False), (False, True), (True, False), (True, True)]
    chosen = kinds if small else [kinds[(0, 1, 0, 1, 2, 3)[number % 6]]]
    views: dict[bool, tuple[Dialogue, View]] = {}
    variants = {}
    for untimed, bare in chosen:
        untimed = untimed and dialogue.words.timed
        if untimed not in views:
            own = as_typed(dialogue) if untimed else dialogue
            views[untimed] = (own, view_of(own))
        own, view = views[untimed]
        bare = bare and bool(view.cue("punctuation").any())
        variants[untimed, bare] = (own, view.without_punctuation() if bare else view)
    return [each for each in variants.values() if len(each[1])]


def _function_targets(
    outputs: Outputs, dialogue: Dialogue, view: View, open_labels: OpenLabels
) -> NDArray[np.bool_]:
    """A row for each of :func:`given_segments`."""
    spoken = ~dialogue.words.vocal
    segments = [
        s
        for d in outputs.functions
        for s in dialogue.segments
        if s.dimension == d and spoken[list(s.words)].any()
    ]
    n_rows = (
        sum(map(len, given_segments(dialogue, view, outputs).values()))
        if not segments
        else len(segments)
    )
    allowed, rows = np.ones((n_rows, outputs.size), dtype=bool), {}
    for at, segment in enumerate(segments):
        label = (segment.dimension, segment.function)
        if label not in rows:
            rows[label] = np.isin(
                outputs.functions[label[0]], [label[1], *open_labels.below(dialogue.origin, *label)]
            )
        allowed[at, outputs.columns(segment.dimension, FUNCTION)] = rows[label]
    return allowed
