"""The classifiers that `evaluate` sets side by side: single learners, and whole systems.

The cascade and the two cross-scheme systems label every dimension at once, so they are run apart
from the learners and only scored with them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dimseg.classifiers.registry import BASELINES, make_classifiers
from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError
from dimseg.experiments import across_schemes, cascade
from dimseg.experiments.evaluate import Evaluation, evaluate, problems_of
from dimseg.experiments.study import Study
from dimseg.segmentation import PER_DIMENSION
from dimseg.tagging.cascade.settings import CASCADE, CascadeSettings


class Systems:
    """The wanted classifiers and the baselines. It checks them before any data is read.

    ``settings`` and ``learner`` are the cascade's.
    """

    def __init__(
        self,
        wanted: Sequence[Any],
        segmentation: str,
        settings: CascadeSettings,
        learner: Any,
        seed: int,
    ) -> None:
        systems = [name for name in (CASCADE, *across_schemes.SYSTEMS) if name in wanted]
        if systems and segmentation == PER_DIMENSION:
            raise UsageError(
                f"{systems[0]} labels the units of one segmentation. Use uniform or split."
            )
        self.segmentation, self.settings = segmentation, settings
        self.cross_scheme = [name for name in systems if name != CASCADE]
        single = (each for each in wanted if each not in systems)
        self.learners = make_classifiers([*BASELINES, *single], seed)
        self.cascade_learner = None
        if CASCADE in systems:
            (self.cascade_learner,) = make_classifiers([learner or settings.learner], seed).values()

    def protocol_options(self, history: str | None) -> dict[str, Any]:
        """The cascade reads its own earlier answers, so it needs whole dialogues held out."""
        has_cascade = self.cascade_learner is not None
        usual = "predicted" if has_cascade else "reference"
        return {"whole_dialogues": has_cascade, "history": history or usual}

    def evaluate(
        self,
        study: Study,
        as_annotated: Sequence[Dialogue],
        dimensions: Sequence[str],
        *,
        ablation: bool,
    ) -> Evaluation:
        """``as_annotated`` has the training dialogues in their own scheme, and perhaps others."""
        problems = problems_of(study, self.segmentation, dimensions)
        ids = {each.id for each in study.dialogues[: len(study.dialogues) - study.n_tested]}
        training = [dialogue for dialogue in as_annotated if dialogue.id in ids]
        others = across_schemes.predictions(study, training, problems, self.cross_scheme)
        by_position, notes = dict[str, tuple[int, float]](), list[str]()
        if self.cascade_learner is not None:
            others[CASCADE], by_position = cascade.cross_validate(
                study, self.segmentation, problems, self.settings, self.cascade_learner
            )
            notes.append(self.settings.described(type(self.cascade_learner).__name__))
        result = evaluate(
            study,
            self.learners,
            self.segmentation,
            problems,
            ablation=ablation,
            others=others,
            notes=notes,
        )
        return replace(result, by_position=by_position)
