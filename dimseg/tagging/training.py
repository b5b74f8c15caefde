"""Training a model of any kind."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from dimseg.classifiers.registry import trainable_names
from dimseg.dialogue import Dialogue
from dimseg.errors import DimsegError, choose, counted, inform, warn
from dimseg.runtime.progress import track
from dimseg.tagging.cascade.settings import CascadeSettings
from dimseg.tagging.cascade.tagger import Cascade
from dimseg.tagging.held_out import score_held_out, warn_of_weak_scores
from dimseg.tagging.registry import TAGGERS, find_tagger
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.light import LightTagger
from dimseg.tagging.settings import drop_unset, refuse_options
from dimseg.tagging.splitting import FEWEST_WHOLE_DIALOGUES, Split, make_splits
from dimseg.tagging.tagger import Tagger, TagOptions

_MUCH_DATA = 200_000  # words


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
    """Fit the tagger, with its held-out scores on its card, and say what a user should know."""
    is_slow, is_cut = isinstance(tagger, EncoderTagger), len(dialogues) < FEWEST_WHOLE_DIALOGUES
    splits = list(
        islice(make_splits(dialogues, 10 if is_slow else 5, seed), 1 if is_slow else None)
    )
    references, tagged, last = list[Dialogue](), list[Dialogue](), None
    # The first split comes last, so that the same one sets the confidences however many there are.
    for split in track(reversed(splits), "Scoring on held-out data", len(splits)):
        try:
            tagger.fit(split.training, seed=seed, jobs=jobs)
        except DimsegError:  # as for a dimension of --order that is all held out
            last = None
            continue
        seen, last = {dialogue.words.text for dialogue in split.training}, split
        references += (unseen := [d for d in split.held_out if d.words.text not in seen])
        options = TagOptions(back_off=False, jobs=jobs)
        tagged += [tagger.tag(tagger.annotate(d, (), options), options) for d in unseen]
    calibration = last.held_out if last and not is_cut else []
    if calibration:
        tagger.calibrate(calibration)
    if last is None or _should_fit_again(tagger, last):
        tagger.fit(dialogues, seed=seed, jobs=jobs)

    tagger.card.scores = score_held_out(references, tagged)
    tagger.card.training["calibrated_on_dialogues"] = len(calibration)
    if tagger.card.scores:
        held = counted(len(references), "held-out part" if is_cut else "held-out dialogue")
        tagger.card.training["held_out"] = held
        warn_of_weak_scores(tagger.card.scores)
    else:
        warn("There is too little to hold out, so the model has no score. Annotate more.")
    if tagger.holds_words:
        inform(
            "This model holds words of its transcripts, names included. "
            "Share it only as you would share those.",
            always=True,
        )
    return tagger


def _should_fit_again(tagger: Tagger, split: Split) -> bool:
    """Whether learning from the held-out part too is worth its time."""
    if any(s.dimension not in tagger.dimensions for d in split.held_out for s in d.segments):
        return True
    if isinstance(tagger, LightTagger):
        return sum(len(dialogue.words) for dialogue in split.training) < _MUCH_DATA
    return not isinstance(tagger, EncoderTagger)
