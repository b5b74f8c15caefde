"""The blocks of `compare`, `evaluate` and `rules`."""

from collections.abc import Iterator

import numpy as np

from dimseg.classifiers.registry import BASELINES
from dimseg.errors import counted
from dimseg.experiments.compare import Comparison, DimensionComparison
from dimseg.experiments.evaluate import Evaluation, Target
from dimseg.experiments.rules import Example, InducedRule, Rules
from dimseg.experiments.summary import RunSummary
from dimseg.report.blocks import Block, Grid, Heading, Paragraph, decimal, percent, points
from dimseg.scoring.intervals import ENOUGH_DIALOGUES
from dimseg.segmentation import CONDITIONS, UNIFORM

_COMMONEST_CLASSES = 12
_LONGEST_QUOTE = 110


def setting_blocks(setting: RunSummary, segmentation: str | None = None) -> Iterator[Block]:
    tested = f" ({setting.n_tested:,} for testing)" if setting.n_tested else ""
    sizes = (
        f"{counted(len(setting.dialogues), 'dialogue')}{tested}, "
        f"{setting.n_words:,} words, {setting.n_segments:,} segments"
    )
    features = f" Features: {', '.join(setting.groups)}." if setting.groups else ""
    units = (
        f"Uniform segmentation: {setting.uniform}."
        if segmentation in (None, UNIFORM)
        else f"Segmentation: {segmentation}."
    )
    yield Paragraph(
        f"{sizes}; {setting.validation}, seed {setting.protocol.seed}.{features} {units}"
    )
    for note in setting.notes:
        yield Paragraph(note, "note")


def comparison_blocks(result: Comparison) -> Iterator[Block]:
    yield Heading("Per-dimension against uniform segmentation")
    yield from setting_blocks(result.setting)
    yield comparison_key(result)
    for each in result.dimensions:
        yield from dimension_blocks(each, result.by_time)
    yield from unsupplied_blocks(result)
    yield Paragraph(result.finding, "finding")


def unsupplied_blocks(result: Comparison) -> Iterator[Block]:
    for name in result.unsupplied:
        yield Paragraph(
            f"{name}: in the paper's table, but this corpus has no such segments.", "note"
        )


def comparison_key(result: Comparison) -> Paragraph:
    unit = "time" if result.by_time else "word"
    resampled = (
        "dialogues" if len(result.setting.dialogues) >= ENOUGH_DIALOGUES else "blocks of turns"
    )
    by_instance = "" if result.setting.protocol.predicted_boundaries else "by instance / "
    return Paragraph(
        f"Cells are % right {by_instance}by {unit}, then macro-F1 by {unit}. "
        "The gain is per-dimension less the "
        f"better rival, by {unit}, with a 95% paired bootstrap interval over {resampled}.",
        "note",
    )


def dimension_blocks(each: DimensionComparison, by_time: bool) -> Iterator[Block]:
    unit = "time" if by_time else "word"
    yield Heading(
        f"{each.dimension}: {counted(each.n_segments, 'segment')}; "
        f"always none is {percent(each.always_none)}% right by {unit}"
    )
    rows = []
    for classifier, row in each.conditions.items():
        cells = [
            f"{'' if np.isnan(accuracy) else percent(accuracy) + ' / '}{percent(words.accuracy)} "
            f"{decimal(words.macro_f1).lstrip('0')}"
            for accuracy, words in map(row.__getitem__, CONDITIONS)
        ]
        gain = each.differences[classifier]
        rows.append(
            [classifier, *cells, f"{points(gain.value)} [{points(gain.low)}, {points(gain.high)}]"]
        )
    rows.append(["ceiling", *(f"{percent(each.ceilings[name])}    " for name in CONDITIONS), ""])
    rows.append(["instances", *(f"{each.instances[name]:,}    " for name in CONDITIONS), ""])
    yield Grid(each.dimension, ["", *CONDITIONS, "gain"], rows)
    yield Paragraph(each.finding)


def evaluation_blocks(result: Evaluation, *, details: bool = True) -> Iterator[Block]:
    yield Heading("Classifiers side by side")
    yield from setting_blocks(result.setting, result.segmentation)
    yield from score_blocks(result)
    for target in result.targets if details else ():
        yield from class_blocks(target)
    yield Paragraph(result.finding, "finding")


def score_blocks(result: Evaluation) -> Iterator[Block]:
    names = list(dict.fromkeys(name for target in result.targets for name in target.scores))
    for title, metric, shown in (
        ("Accuracy, %", "accuracy", percent),
        ("Kappa", "kappa", decimal),
        ("Macro-F1", "macro_f1", decimal),
    ):
        rows = [
            [
                target.name,
                *(
                    shown(getattr(target.scores[n].confusion, metric)) if n in target.scores else ""
                    for n in names
                ),
            ]
            for target in result.targets
        ]
        header = ["", *names]
        if metric == "accuracy":
            header.insert(1, "chance")
            for row, target in zip(rows, result.targets, strict=True):
                row.insert(1, percent(next(iter(target.scores.values())).confusion.chance))
            rows += [[name, *["-"] * (len(names) + 1)] for name in result.unsupplied]
        yield Heading(title)
        yield Grid(metric, header, rows)
        if metric == "accuracy" and result.unsupplied:
            yield Paragraph(
                "A row of dashes is in the paper's table, but this corpus has no such segments.",
                "note",
            )
    if result.by_position:
        yield Heading("The cascade's mean accuracy over dimensions, by a unit's place in its turn")
        rows = [
            [place, f"{size:,}", percent(value)]
            for place, (size, value) in result.by_position.items()
        ]
        yield Grid("position", ["unit", "instances", "%"], rows)
    for name in names:
        scored = [
            (target.name, target.scores[name]) for target in result.targets if name in target.scores
        ]
        if groups := list(scored[0][1].without):
            yield Heading(f"Change in the accuracy of {name} without each feature group, in points")
            rows = [
                [title, *(points(each.without[g] - each.confusion.accuracy) for g in groups)]
                for title, each in scored
            ]
            yield Grid(f"ablation-{name}", ["", *groups], rows)


def class_blocks(target: Target) -> Iterator[Block]:
    """The commonest classes under the most accurate classifier. The records have them all."""
    real = [name for name in target.scores if name not in BASELINES] or list(target.scores)
    best = max(real, key=lambda name: target.scores[name].confusion.accuracy)
    confusion = target.scores[best].confusion
    order = [at for at in np.argsort(-confusion.support, kind="stable") if confusion.support[at]]
    shown = f", the {_COMMONEST_CLASSES} commonest of {len(order)} classes" * (
        len(order) > _COMMONEST_CLASSES
    )
    yield Heading(f"{target.name} with {best}{shown}")
    rows = []
    for at in order[:_COMMONEST_CLASSES]:
        errors = np.where(np.arange(len(confusion.labels)) == at, 0, confusion.counts[at])
        mistaken = (
            f"{confusion.labels[errors.argmax()]} ({errors.max():.0f})" if errors.any() else ""
        )
        figures = (
            decimal(column[at]) for column in (confusion.precision, confusion.recall, confusion.f1)
        )
        rows.append([confusion.labels[at], mistaken, f"{confusion.support[at]:,.0f}", *figures])
    yield Grid(
        f"classes-{target.name}",
        ["class", "most often taken for", "n", "prec.", "recall", "F1"],
        rows,
        2,
    )


def rule_blocks(result: Rules) -> Iterator[Block]:
    yield Heading("Rules induced by RIPPER")
    yield from setting_blocks(result.setting, result.segmentation)
    yield RULE_KEY
    for each in result.sets:
        yield Heading(
            f"{each.dimension}: {counted(len(each.rules) - 1, 'rule')}, "
            f"{percent(each.accuracy)}% right "
            f"held out; the commonest label is {percent(each.majority)}%"
        )
        for number, rule in enumerate(each.rules, 1):
            lines = [f"{number}. {rule}", f"   {held_out(rule, each.n_folds)}"]
            lines += [f"   right  {_example(result, e)}" for e in rule.right[: result.n_examples]]
            lines += [
                f"   wrong  {_example(result, e)} [is {e.label}]"
                for e in rule.wrong[: result.n_examples]
            ]
            yield Paragraph("\n".join(lines), "verbatim")
    yield Paragraph(result.finding, "finding")


RULE_KEY = Paragraph(
    "The first rule that matches decides; (83/11) is instances covered, and errors among them. "
    "Held-out figures are those of the matching rule, where one is learned again in a fold.",
    "note",
)


def held_out(rule: InducedRule, n_folds: int) -> str:
    if not rule.folds_found:
        return f"held out: learned again in none of {n_folds} folds"
    return (
        f"held out: ({rule.held_out_covered}/{rule.held_out_errors}) "
        f"in {rule.folds_found} of {n_folds} folds"
    )


def _example(result: Rules, example: Example) -> str:
    dialogue, quote = result.setting.dialogues[example.dialogue], result.quote(example)
    quote = quote if len(quote) <= _LONGEST_QUOTE else quote[:_LONGEST_QUOTE] + "…"
    start = (
        example.unit.drawn[0][0]
        if example.unit.drawn
        else dialogue.words.start[example.unit.words[0]]
    )
    where = f"word {example.unit.words[0]}" if np.isnan(start) else f"{start:.1f} s"
    return f"{dialogue.id}, {where}, {example.unit.speaker}: {quote}"
