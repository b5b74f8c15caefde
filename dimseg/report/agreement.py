"""What `score` prints, and its report."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from dimseg.analysis.agreement.alignment import Item
from dimseg.analysis.agreement.disagreements import describe_marks, list_positions
from dimseg.analysis.agreement.result import Agreement, Scores
from dimseg.analysis.agreement.scores import FEWEST_SEGMENTS
from dimseg.errors import counted, joined
from dimseg.report.blocks import (
    Block,
    Figure,
    Grid,
    Heading,
    Page,
    Paragraph,
    Plot,
    Terms,
    Widget,
    decimal,
    percent,
    whole,
)
from dimseg.report.pages.excerpts import Excerpts
from dimseg.report.pages.figures import Dot, dot_plot
from dimseg.report.pages.matrices import Matrices
from dimseg.scoring.intervals import ENOUGH_DIALOGUES, Estimate
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import Unit

_TITLE = "Do the annotations agree?"
_ENDS = ("score", "low", "high")
_STRETCHES = {
    "segment F1, %": "unlabelled_segment_f1",
    "boundary F1, %": "boundary_f1",
    "kappa by word": "word_kappa",
}
_ERRORS = {"DSER": "dser", "DER": "der", "SegWER": "segwer", "JointWER": "jointwer"}
_FOUND = {
    "word F1": "word_f1",
    "labelled": "labelled_word_f1",
    "accuracy": "accuracy",
    "links": "link_accuracy",
}
_DISAGREEMENTS = {
    "label": "with different labels",
    "unmatched": "for which an annotation has no match",
    "boundary": "with the same label on different words",
}
_NO_MATCH = "(no match)"

Rows = Mapping[tuple[str, ...], Scores]
"""The scores of each row of a table, by the cells that name the row."""


def agreement_blocks(result: Agreement) -> Iterator[Block]:
    yield Heading(_TITLE)
    yield from _answer(result)
    yield from _tables(result)


def agreement_page(result: Agreement) -> Page:
    blocks = [*_answer(result), *_plot(result), *_tables(result)]
    for dimension in result.overall:
        blocks += _dimension_blocks(result, dimension)
    frames = {"results.csv": result.table, "disagreements.csv": result.disagreements}
    return Page(_TITLE, blocks, {name: frame for name, frame in frames.items() if frame.shape[1]})


def _coefficient(result: Agreement) -> str:
    return "kappa" if len(result.annotators) == 2 else "alpha"


def _answer(result: Agreement) -> Iterator[Block]:
    name = _coefficient(result)
    values = [
        f"{decimal(scores.estimates[name].value)} in {dimension}"
        for dimension, scores in result.overall.items()
        if not math.isnan(scores.estimates[name].value)
    ]
    who = "both" if name == "kappa" else "two or more"
    finding = f"On the labels of the segments that {who} marked, {name} is "
    finding += f"{joined(values)} (0 is chance, 1 is perfect)." if values else "undefined."
    yield Paragraph(finding, "finding")
    yield Terms({dimension: _describe(scores) for dimension, scores in result.overall.items()})
    words = f", {counted(result.n_words, 'word')}" * bool(result.n_words)
    data = f"{counted(result.n_dialogues, 'dialogue')}{words}, from {joined(result.annotators)}."
    yield Paragraph(" ".join([data, *result.notes]), "note")


def _describe(scores: Scores) -> str:
    sizes = joined([f"{size:,}" for size in scores.sizes])
    if not scores.n_matched:
        return f"They mark {sizes} segments, and none match."
    opening = f"They mark {sizes} segments; {scores.n_matched:,} match"
    estimate = scores.estimates[scores.coefficient]
    if math.isnan(estimate.value):
        return f"{opening}. With one label, {scores.coefficient} is undefined."
    verdict = "" if estimate.sign > 0 else ", not clearly more than by chance"
    if scores.n_matched < FEWEST_SEGMENTS:
        verdict = ": too few to go by"
    share = scores.estimates["same_label"].value
    shown = f"{share:.1%}" if 0.995 <= share < 1 else f"{share:.0%}"
    return f"{opening}, {shown} with the same label{verdict}."


def _plot(result: Agreement) -> Iterator[Block]:
    name, mean = _coefficient(result), "mean_" * (len(result.annotators) > 2)
    series = {
        f"same label: {name}": name,
        "same stretch: segment F1": f"{mean}unlabelled_segment_f1",
    }
    dots = [
        Dot(dimension, title, *scores.estimates[metric])
        for dimension, scores in result.overall.items()
        for title, metric in series.items()
    ]
    caption = "Two questions, each with its 95% interval. On both, 1 is perfect agreement."
    if dots:
        yield Plot("agreement", dot_plot(dots, "Agreement", from_zero=True), caption)


def _tables(result: Agreement) -> Iterator[Block]:
    if not result.overall:
        return
    name, is_pair = _coefficient(result), len(result.annotators) == 2
    overall: Rows = {(dimension,): scores for dimension, scores in result.overall.items()}
    columns = {name: name}
    key = (
        "Segments match if they share at least half of the shorter one's words, best fit first. "
        f"{'Cohen' if is_pair else 'Krippendorff'}'s {name} is agreement beyond chance on the "
        "labels of matched segments: 0 is guessing, and 1 is perfect."
    )
    if any(f"hierarchical_{name}" in scores.estimates for scores in overall.values()):
        columns["with hierarchy"] = f"hierarchical_{name}"
        key += " With hierarchy, two labels get credit for the labels above them that they share."
    sample = "dialogues" if result.n_dialogues >= ENOUGH_DIALOGUES else "segments"
    key += f" Low and high bound a 95% interval, which covers the sample of {sample}."
    columns["same label, %"] = "same_label"
    yield from _table("labels", "Do matched segments have the same label?", key, overall, columns)

    columns = {title: "mean_" * (not is_pair) + metric for title, metric in _STRETCHES.items()}
    key = (
        "Segment F1 counts segments on exactly the same words, whatever their label, and boundary "
        "F1 those that end on the same word. Kappa by word compares every word's label or lack of "
        "one. It can be high when labels agree by chance, so do not report it as agreement "
        "on labels."
    )
    key += " Each is the mean over pairs." * (not is_pair)
    yield from _table("stretches", "Are the same stretches marked?", key, overall, columns)
    yield from _error_blocks(result) if is_pair else _pair_blocks(result)


def _table(
    name: str,
    title: str,
    key: str,
    rows: Rows,
    columns: Mapping[str, str],
    labels: Sequence[str] = ("dimension",),
) -> Iterator[Block]:
    """Each metric with its interval. ``columns`` has the metrics by heading."""
    cells = [
        [*names, *(end for h, m in columns.items() for end in _show(scores.estimates[m], h))]
        for names, scores in rows.items()
    ]
    header = [*labels, *_ENDS * len(columns)]
    above = [*[""] * len(labels), *(heading for heading in columns for _ in _ENDS)]
    yield Heading(title)
    yield Grid(name, header, cells, len(labels), title, above, grouped=len(labels) > 1)
    yield Paragraph(key, "note")


def _show(estimate: Estimate, heading: str = "") -> list[Figure]:
    show: Callable[[float], Figure] = percent if "%" in heading else decimal
    return list(map(show, estimate))


def _name_pair(result: Agreement, pair: Scores) -> str:
    return joined([result.annotators[index] for index in pair.annotators])


def _pair_blocks(result: Agreement) -> Iterator[Block]:
    rows: Rows = {
        (dimension, _name_pair(result, pair)): pair
        for dimension, pairs in result.pairs.items()
        for pair in pairs
    }
    columns = {"kappa": "kappa", "segment F1, %": "unlabelled_segment_f1"}
    key = "Cohen's kappa is for the labels of the segments that both of a pair marked."
    yield from _table("pairs", "Each pair", key, rows, columns, ("dimension", "annotators"))


def _error_blocks(result: Agreement) -> Iterator[Block]:
    title = f"With {result.annotators[0]} as the reference, %"
    rows = [
        [dimension, *(percent(scores[metric]) for metric in (_ERRORS | _FOUND).values())]
        for dimension, scores in result.scores.items()
    ]
    above = ["", *["missed"] * len(_ERRORS), *["found"] * len(_FOUND)]
    yield Heading(title)
    yield Grid("errors", ["dimension", *_ERRORS, *_FOUND], rows, 1, title, above)
    yield Paragraph(
        "DSER is the share of reference segments with none on exactly their words; DER asks for "
        "their label too; the WERs weight those two by words. Word F1 is over the words in any "
        "segment, or with the same label. Accuracy is the share of segments whose words mostly "
        "have their label, and links the share of reply links that are found.",
        "note",
    )


def _dimension_blocks(result: Agreement, dimension: str) -> Iterator[Block]:
    scores, name = result.overall[dimension], _coefficient(result)
    if len(scores.by_label) > 1:
        rows = [
            [label, whole(size), *_show(estimate)]
            for label, (estimate, size) in scores.by_label.items()
        ]
        yield Heading(title := f"{dimension}: agreement on each label")
        header, above = ["label", "segments", *_ENDS], ["", "", *[name] * len(_ENDS)]
        yield Grid(f"labels-{dimension}", header, rows, 1, title, above)
        yield Paragraph(
            f"The {name} of one label against all others. Segments are the matched ones to which "
            "anyone gave that label.",
            "note",
        )

    yield Heading(f"{dimension}: which labels are confused")
    yield _Examples(result).draw_matrices(result.pairs[dimension])
    yield from _Examples(result).list_disagreements(dimension)


class _Examples:
    """Items in their context, for one widget."""

    def __init__(self, result: Agreement) -> None:
        self.result = result
        self.index_of = {shared: index for index, shared in enumerate(result.dialogues)}
        self.excerpts = Excerpts([shared.dialogue for shared in result.dialogues])

    def _locate(self, item: Item) -> tuple[int, Unit]:
        positions = list_positions(item)
        drawn = () if positions else (item.times,)
        return self.index_of[item.shared], Unit(item.first.segment.speaker, positions, drawn=drawn)

    def draw_matrices(self, pairs: Sequence[Scores]) -> Widget:
        matrices = Matrices(self.excerpts, relation="against")
        for pair in pairs:
            self._add_matrix(matrices, pair)
        return matrices.widget(
            f"Each cell counts segments. Blue cells agree, and {_NO_MATCH} has the segments that "
            "only one of the two marked."
        )

    def _add_matrix(self, matrices: Matrices, pair: Scores) -> None:
        items = [item for item in pair.items if item.scored and len(item.voters) == 2]
        rows, columns = (
            np.array(
                [i.marks[a].span.function if a in i.marks else _NO_MATCH for i in items], object
            )
            for a in pair.annotators
        )
        first, second = (self.result.annotators[index] for index in pair.annotators)
        if items:
            matrices.add(
                f"{first} in the rows, {second} in the columns",
                Confusion.of(rows, columns),
                (rows, columns),
                lambda case: self._locate(items[case]),
                lambda case: describe_marks(items[case], self.result.annotators),
            )

    def list_disagreements(self, dimension: str) -> Iterator[Block]:
        by_kind: dict[str, list[object]] = {kind: [] for kind in _DISAGREEMENTS}
        for item in self.result.overall[dimension].items:
            if kind := item.disagreement:
                remark = describe_marks(item, self.result.annotators)
                by_kind[kind].append(self.excerpts.add(*self._locate(item), remark))
        lists = {
            f"{counted(len(examples), 'segment')} {_DISAGREEMENTS[kind]}": examples
            for kind, examples in by_kind.items()
            if examples
        }
        if lists:
            yield Heading(f"{dimension}: every disagreement")
            yield Widget("example_lists.html", {"lists": lists, "lines": self.excerpts.lines})
