"""Commands that cross-validate: demo, compare, evaluate and rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    in_scheme,
    loaded,
    names,
    with_pitch_range,
)
from dimseg.corpora import example
from dimseg.errors import UsageError, choose
from dimseg.segmentation import CONDITIONS, PER_DIMENSION, TURN_PAUSE, UNIFORM

if TYPE_CHECKING:
    from dimseg.experiments.compare import Comparison
    from dimseg.experiments.evaluate import Evaluation
    from dimseg.experiments.rules import Rules


def demo(*, seed: int = 0, jobs: int | None = None) -> "tuple[Comparison, Rules]":
    """The main job on the built-in example: the comparison, and the rules for feedback and stalls."""
    dimensions = ["task", "autoFeedback", "timeManagement", "ownCommunicationManagement"]
    return (
        compare(example.FOLDER, dimension=dimensions, seed=seed, jobs=jobs),
        rules(example.FOLDER, dimension=dimensions[1:3], examples=1, seed=seed, jobs=jobs),
    )


def compare(
    *sources: Sources,
    classifier: Any = (),
    dimension: Names = (),
    features: Names = (),
    without: Names = (),
    folds: str | int | None = None,
    history: str = "reference",
    boundaries: str = "reference",
    links: str | None = None,
    preset: str | None = None,
    pitch_range: tuple[float, float] | None = None,
    turn_pause: float = TURN_PAUSE,
    output: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> "Comparison":
    """Per-dimension against uniform and split segmentation, by instance and by word.

    Parameters
    ----------
    classifier
        Names (``nb``, ``ripper``, ``ib1``, ``linear``, ``wittgenstein``, ``previous-tag``,
        ``majority``) or scikit-learn classifiers. By default the first three.
    features, without
        The feature groups to use, or to leave out.
    folds
        A number of stratified folds (10 by default), or ``dialogue`` or ``speaker`` to hold out
        whole ones, or both as in ``dialogue:5``.
    history
        The tags of earlier units: ``reference``, ``predicted`` or ``none``.
    boundaries
        ``predicted`` asks the question end to end, with the light tagger under each segmentation.
    links
        The unit responded to: the ``latest`` of another speaker, or the ``reference``'s, an oracle.
    preset
        ``geertzen2007`` sets the paper's features, links and folds.
    output
        A folder for the report.
    seed, jobs
        The same seed gives the same result with any number of processes.
    """
    from dimseg.experiments import compare as study
    from dimseg.experiments.protocol import Protocol
    from dimseg.tagging.learners import PAPER_LEARNERS, named_learners

    protocol = Protocol.from_options(
        features=names(features), without=names(without), folds=folds, history=history, boundaries=boundaries,
        links=links, preset=preset, turn_pause=turn_pause, seed=seed, jobs=jobs,
    )  # fmt: skip
    learners = named_learners(names(classifier) or PAPER_LEARNERS, seed)
    found, _ = loaded(sources, options, names(dimension), pooled=True)
    prepared = study.comparable(with_pitch_range(found.dialogues, pitch_range), protocol)
    return study.compare(prepared, learners, names(dimension))


def evaluate(
    *sources: Sources,
    test: Sources | None = None,
    classifier: Any = (),
    segmentation: str = UNIFORM,
    ablation: bool = False,
    dimension: Names = (),
    features: Names = (),
    without: Names = (),
    folds: str | int | None = None,
    history: str = "reference",
    links: str | None = None,
    preset: str | None = None,
    pitch_range: tuple[float, float] | None = None,
    turn_pause: float = TURN_PAUSE,
    output: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> "Evaluation":
    """Classifiers beside two baselines, on dimensions addressed, functions and whole tags.

    Parameters
    ----------
    test
        Sources to test on in place of cross-validation, or ``"test"`` or ``"dev"`` for that split
        of the sources, with training on their training split.
    segmentation
        ``uniform``, ``split`` or ``per-dimension``.
    ablation
        Also score each classifier without each feature group.

    The other parameters are those of :func:`compare`.
    """
    from dimseg.experiments import evaluate as study
    from dimseg.experiments.protocol import Protocol
    from dimseg.experiments.study import Study
    from dimseg.tagging.learners import BASELINES, PAPER_LEARNERS, named_learners
    from dimseg.tagging.training_data import learnable

    protocol = Protocol.from_options(
        features=names(features), without=names(without), folds=folds, history=history, links=links,
        preset=preset, tested=bool(test), turn_pause=turn_pause, seed=seed, jobs=jobs,
    )  # fmt: skip
    segmentation = choose("segmentation", segmentation, CONDITIONS)
    learners = named_learners([*BASELINES, *(names(classifier) or PAPER_LEARNERS)], seed)
    training, tested, files = _training_and_test(sources, test, options, names(dimension))
    tested = learnable(tested, testing=True) if test else []
    dialogues = with_pitch_range([*learnable(training, tested), *tested], pitch_range)
    prepared = Study(dialogues, protocol, len(tested))
    problems = study.problems_of(prepared, segmentation, names(dimension))
    return study.evaluate(prepared, learners, segmentation, problems, ablation=ablation, others={})


def _training_and_test(
    sources: Sequence[Sources],
    test: Sources | None,
    options: ReadOptions,
    dimensions: Sequence[str],
) -> tuple[list[Any], list[Any], set[Path]]:
    found, _ = loaded(sources, options, dimensions, pooled=True)
    if not test:
        return found.dialogues, [], found.files
    first, *others = names(test, None)
    if first in ("test", "dev") and not others and not Path(first).exists():
        training, tested = (
            [d for d in found.dialogues if d.split == name] for name in ("train", first)
        )
        if not training or not tested:
            raise UsageError(
                f"These sources have no train and {first} splits. Give --test a source."
            )
        return training, tested, found.files
    # --only, --split and --audio describe the training sources.
    shared: Any = {
        key: value for key, value in options.items() if key not in ("only", "split", "audio")
    }
    other, _ = loaded([test], shared, dimensions, pooled=True)
    schemes = [{d.scheme for d in each.dialogues if d.segments} - {None} for each in (found, other)]
    target = next(iter(schemes[1])) if all(schemes) and schemes[0] != schemes[1] else None
    return (
        in_scheme(found.dialogues, target, closest=True),
        other.dialogues,
        found.files | other.files,
    )


def rules(
    *sources: Sources,
    segmentation: str = PER_DIMENSION,
    whole_tag: bool = False,
    examples: int = 2,
    dimension: Names = (),
    features: Names = (),
    without: Names = (),
    folds: str | int | None = None,
    links: str | None = None,
    preset: str | None = None,
    pitch_range: tuple[float, float] | None = None,
    turn_pause: float = TURN_PAUSE,
    output: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Unpack[ReadOptions],
) -> "Rules":
    """RIPPER's rules for each dimension, how they do on held-out folds, and examples.

    Parameters
    ----------
    whole_tag
        One list of rules for the combination of dimensions and functions, as in the paper.
    examples
        How many right and wrong examples to show for each rule.

    The other parameters are those of :func:`compare`.
    """
    from dimseg.experiments.protocol import Protocol
    from dimseg.experiments.rules import induce
    from dimseg.experiments.study import Study
    from dimseg.tagging.training_data import learnable

    protocol = Protocol.from_options(
        features=names(features), without=names(without), folds=folds, links=links, preset=preset,
        turn_pause=turn_pause, seed=seed, jobs=jobs,
    )  # fmt: skip
    segmentation = choose("segmentation", segmentation, CONDITIONS)
    found, _ = loaded(sources, options, names(dimension), pooled=True)
    prepared = Study(with_pitch_range(learnable(found.dialogues), pitch_range), protocol)
    return induce(
        prepared, segmentation, names(dimension), whole_tag=whole_tag, n_examples=max(examples, 0)
    )
