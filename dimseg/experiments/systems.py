"""The classifiers that `evaluate` sets side by side: single learners, and whole systems.

The cascade and the two cross-scheme systems label every dimension at once, so they are run apart
from the learners and only scored with them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dimseg.classifiers.registry import BASELINES, classifier_name, make_classifiers
from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError
from dimseg.experiments import across_schemes, cascade
from dimseg.experiments.evaluate import evaluate, pose_problems
from dimseg.experiments.evaluation import Evaluation
from dimseg.experiments.study import Study
from dimseg.segmentation import PER_DIMENSION
from dimseg.tagging.cascade.settings import CASCADE, CascadeSettings


class Systems:
    """The wanted classifiers and the baselines. It checks them before any data is read.

    ``settings`` are the cascade's, if it is wanted.
    """

    def __init__(
        self,
        wanted: Sequence[Any],
        segmentation: str,
        settings: CascadeSettings | None,
        seed: int,
    ) -> None:
        systems = [name for name in (CASCADE, *across_schemes.SYSTEMS) if name in wanted]
        if systems and segmentation == PER_DIMENSION:
            raise UsageError(
                f"{systems[0]} labels the units of one segmentation. Use uniform or split."
            )
        self.segmentation, self.settings = segmentation, settings
        self.cross_scheme = [name for name in systems if name != CASCADE]
        single = (choice for choice in wanted if choice not in systems)
        self.learners = make_classifiers([*BASELINES, *single], seed)
        if settings:
            classifier_name(settings.learner)

    def evaluate(
        self,
        study: Study,
        as_annotated: Sequence[Dialogue],
        dimensions: Sequence[str],
        *,
        ablation: bool,
    ) -> Evaluation:
        """``as_annotated`` has the training dialogues in their own scheme, and perhaps others."""
        problems = pose_problems(study, self.segmentation, dimensions)
        ids = {dialogue.id for dialogue in study.dialogues[: len(study.dialogues) - study.n_tested]}
        training = [dialogue for dialogue in as_annotated if dialogue.id in ids]
        others = across_schemes.predict_test_set(study, training, problems, self.cross_scheme)
        by_position, notes = dict[str, tuple[int, float]](), list[str]()
        if self.settings:
            others[CASCADE], by_position = cascade.cross_validate(
                study, self.segmentation, problems, self.settings
            )
            notes.append(self.settings.describe())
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
