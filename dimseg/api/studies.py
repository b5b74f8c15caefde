"""Commands that cross-validate: demo, compare, evaluate and rules."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from dimseg.api.reading import (
    Names,
    ReadOptions,
    Sources,
    as_names,
    flatten_sources,
    in_scheme,
    load_sources,
    with_pitch_range,
)
from dimseg.corpora import example
from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError, choose, inform
from dimseg.experiments.compare import Comparison
from dimseg.experiments.evaluate import Evaluation
from dimseg.experiments.protocol import Protocol
from dimseg.experiments.rules import Rules
from dimseg.segmentation import CONDITIONS, PER_DIMENSION, TURN_PAUSE, UNIFORM


def demo(*, seed: int = 0, jobs: int | None = None) -> tuple[Comparison, Rules]:
    """The main job on the built-in example: the comparison, and rules for feedback and stalls."""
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
) -> Comparison:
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
    call = _arguments(locals())
    from dimseg.classifiers.registry import PAPER_LEARNERS, make_classifiers
    from dimseg.experiments import compare as study

    protocol = _protocol(call, history=history, boundaries=boundaries)
    learners = make_classifiers(as_names(classifier) or PAPER_LEARNERS, seed)
    found = load_sources(sources, options, as_names(dimension), pooled=True)
    prepared = study.comparable(with_pitch_range(found.dialogues, pitch_range), protocol)
    if not protocol.predicted_boundaries:
        return _reported(
            study.compare(prepared, learners, as_names(dimension)), compare, call, found.files
        )
    from dimseg.experiments.end_to_end import compare_end_to_end

    if as_names(classifier):
        raise UsageError(
            "With --boundaries predicted the light tagger is the classifier. "
            "Leave out --classifier."
        )
    return _reported(compare_end_to_end(prepared, as_names(dimension)), compare, call, found.files)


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
    history: str | None = None,
    links: str | None = None,
    preset: str | None = None,
    pitch_range: tuple[float, float] | None = None,
    turn_pause: float = TURN_PAUSE,
    output: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Any,
) -> Evaluation:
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
    classifier
        As for :func:`compare`; also ``cascade``, and with a test set in another scheme
        ``system-a`` and ``system-b``.
    history
        ``reference`` by default, but ``predicted`` with the cascade, where reference is an oracle.
    **options
        Those of :class:`ReadOptions`, and the cascade's as for :func:`train`.

    The other parameters are those of :func:`compare`.
    """
    call = _arguments(locals())
    from dimseg.classifiers.registry import PAPER_LEARNERS
    from dimseg.experiments.study import Study
    from dimseg.experiments.systems import Systems
    from dimseg.tagging.cascade.settings import CASCADE, CascadeSettings
    from dimseg.tagging.settings import refuse_options
    from dimseg.tagging.training_data import select_learnable

    segmentation = choose("segmentation", segmentation, CONDITIONS)
    given, options = CascadeSettings.split_options(options)
    if CASCADE not in as_names(classifier):
        refuse_options(given, "these classifiers", f", or add --classifier {CASCADE}")
    without_history = [*as_names(without), *["history"] * (history == "none")]
    settings = CascadeSettings(**given, features=as_names(features), without=tuple(without_history))
    lineup = Systems(as_names(classifier) or PAPER_LEARNERS, segmentation, settings, seed)
    protocol = _protocol(call, tested=bool(test), **lineup.protocol_options(history))
    data = _training_and_test(sources, test, options, as_names(dimension))
    tested = select_learnable(data.tested, testing=True) if test else []
    training = select_learnable(data.training, tested)
    prepared = Study(with_pitch_range([*training, *tested], pitch_range), protocol, len(tested))
    result = lineup.evaluate(prepared, data.as_annotated, as_names(dimension), ablation=ablation)
    return _reported(result, evaluate, call, data.files)


class _Data(NamedTuple):
    """``as_annotated`` is the training data before it was converted to the test set's scheme."""

    training: list[Dialogue]
    tested: list[Dialogue]
    as_annotated: list[Dialogue]
    files: set[Path]


def _training_and_test(
    sources: Sequence[Sources],
    test: Sources | None,
    options: ReadOptions,
    dimensions: Sequence[str],
) -> _Data:
    found = load_sources(sources, options, dimensions, pooled=True)
    if not test:
        return _Data(found.dialogues, [], found.dialogues, found.files)
    first, *others = as_names(test, None)
    if first in ("test", "dev") and not others and not Path(first).exists():
        training, tested = (
            [d for d in found.dialogues if d.split == name] for name in ("train", first)
        )
        if not training or not tested:
            raise UsageError(
                f"These sources have no train and {first} splits. Give --test a source."
            )
        return _Data(training, tested, training, found.files)
    # --only, --split and --audio describe the training sources.
    shared: Any = {
        key: value for key, value in options.items() if key not in ("only", "split", "audio")
    }
    other = load_sources([test], shared, dimensions, pooled=True)
    schemes = [{d.scheme for d in each.dialogues if d.segments} - {None} for each in (found, other)]
    target = next(iter(schemes[1])) if all(schemes) and schemes[0] != schemes[1] else None
    training = in_scheme(found.dialogues, target, closest=True)
    return _Data(training, other.dialogues, found.dialogues, found.files | other.files)


def _protocol(call: dict[str, Any], **own: Any) -> Protocol:
    """From the arguments that every study takes, and the command's ``own`` settings."""

    shared = {
        name: call[name] for name in ("folds", "links", "preset", "turn_pause", "seed", "jobs")
    }
    return Protocol.from_options(
        features=as_names(call["features"]), without=as_names(call["without"]), **shared, **own
    )


def _reported(
    result: Any, command: Callable[..., Any], call: dict[str, Any], files: set[Path]
) -> Any:
    """Write the report if one is wanted. ``call`` holds the command's arguments."""
    if call["output"] is not None:
        from dimseg.report.pages.provenance import provenance
        from dimseg.report.pages.report import write_report

        defaults = {
            name: each.default
            for name, each in inspect.signature(command).parameters.items()
            if each.kind == each.KEYWORD_ONLY
        }
        given = {
            name: call[name]
            for name, default in defaults.items()
            if call[name] != default or name == "seed"
        }
        given |= {name: value for name, value in call["options"].items() if value is not None}
        run = provenance(
            command.__name__,
            flatten_sources(call["sources"]),
            given,
            files,
            result.setting.dialogues,
        )
        write_report(result, Path(call["output"]), run, files)
        inform(f"The report is {Path(call['output'], 'report.html')}.")
    return result


def _arguments(call: dict[str, Any]) -> dict[str, Any]:
    """A copy of a command's arguments. The folder is checked now, so that no work is lost to it."""
    if call["output"] is not None and Path(call["output"]).is_file():
        raise UsageError(f"{call['output']} is a file. Give -o a folder for the report.")
    return dict(call)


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
) -> Rules:
    """RIPPER's rules for each dimension, how they do on held-out folds, and examples.

    Parameters
    ----------
    whole_tag
        One list of rules for the combination of dimensions and functions, as in the paper.
    examples
        How many right and wrong examples to show for each rule.

    The other parameters are those of :func:`compare`.
    """
    call = _arguments(locals())
    from dimseg.experiments.rules import induce
    from dimseg.experiments.study import Study
    from dimseg.tagging.training_data import select_learnable

    protocol = _protocol(call)
    segmentation = choose("segmentation", segmentation, CONDITIONS)
    found = load_sources(sources, options, as_names(dimension), pooled=True)
    prepared = Study(with_pitch_range(select_learnable(found.dialogues), pitch_range), protocol)
    result = induce(
        prepared,
        segmentation,
        as_names(dimension),
        whole_tag=whole_tag,
        n_examples=max(examples, 0),
    )
    return _reported(result, rules, call, found.files)
