"""How an experiment is run, and what it takes from the reference annotation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from dimseg.errors import UsageError, choose
from dimseg.features.groups import LEARNING_GROUPS, PAPER_GROUPS, choose_groups
from dimseg.runtime.tasks import check_jobs
from dimseg.segmentation import TURN_PAUSE

PAPER = "geertzen2007"
_FOLDS = re.compile(r"(stratified|dialogue|speaker)?s?:?(\d{1,4})?")


@dataclass(frozen=True)
class Protocol:
    """
    Attributes
    ----------
    folds
        ``stratified``, ``dialogue``, ``speaker``, or ``test`` for a separate test set.
    predicted_history
        Held-out instances see tags that a first pass predicted, not the reference's.
    annotated_links
        The paper's setting, and an oracle: annotated reply links and addressees are features.
    """

    groups: tuple[str, ...] = LEARNING_GROUPS
    folds: str = "stratified"
    n_folds: int = 10
    predicted_history: bool = False
    predicted_boundaries: bool = False
    annotated_links: bool = False
    preset: str | None = None
    turn_pause: float = TURN_PAUSE
    seed: int = 0
    jobs: int | None = None

    @classmethod
    def from_options(
        cls,
        *,
        features: Sequence[str] = (),
        without: Sequence[str] = (),
        folds: str | int | None = None,
        history: str = "reference",
        boundaries: str = "reference",
        links: str | None = None,
        preset: str | None = None,
        tested: bool = False,
        whole_dialogues: bool = False,
        turn_pause: float = TURN_PAUSE,
        seed: int = 0,
        jobs: int | None = None,
    ) -> Self:
        """A preset fills in what is not given."""
        preset = preset and choose("preset", preset, [PAPER])
        history = choose("kind of history", history, ["reference", "predicted", "none"])
        boundaries = choose("kind of boundaries", boundaries, ["reference", "predicted"])
        links = choose(
            "kind of links", links or ("reference" if preset else "latest"), ["latest", "reference"]
        )
        without = [*without, "history"] if history == "none" else without
        groups = choose_groups(features, without, PAPER_GROUPS if preset else LEARNING_GROUPS)
        found = _FOLDS.fullmatch(str(folds or "").lower()) if folds != 0 else None
        if found is None or int(found[2] or 10) < 2:
            raise UsageError(
                "--folds takes a number from 2, dialogue, speaker, "
                f"or both as in dialogue:5; not {folds!r}."
            )
        predicted = whole_dialogues or "predicted" in (history, boundaries)
        kind = "test" if tested else found[1] or ("dialogue" if predicted else "stratified")
        if tested and folds is not None:
            raise UsageError("With --test nothing is cross-validated. Leave out --folds.")
        if predicted and kind not in ("dialogue", "test"):
            raise UsageError(
                "The cascade, and predicted history or boundaries, "
                "need whole dialogues held out: use --folds dialogue."
            )
        if seed < 0 or not turn_pause >= 0:
            raise UsageError("--seed and --turn-pause cannot be negative.")
        check_jobs(jobs)
        return cls(
            groups,
            kind,
            int(found[2] or 10),
            history == "predicted",
            boundaries == "predicted",
            links == "reference",
            preset,
            turn_pause,
            seed,
            jobs,
        )

    @property
    def given(self) -> str:
        """What the classifiers were handed that someone tagging new data would not have."""
        if self.predicted_boundaries:
            return "nothing from the reference"
        taken = ["boundaries"]
        taken += ["history tags"] if "history" in self.groups and not self.predicted_history else []
        taken += ["reply links and addressees (an oracle)"] if self.annotated_links else []
        return "the reference's " + " and ".join(filter(None, [", ".join(taken[:-1]), taken[-1]]))

    def validation(self, n_folds: int) -> str:
        return {
            "stratified": f"stratified {n_folds}-fold cross-validation",
            "dialogue": f"{n_folds}-fold cross-validation over dialogues",
            "speaker": f"{n_folds}-fold cross-validation over speakers",
            "test": "a separate test set",
        }[self.folds]
