"""The blocks of `score`."""

from collections.abc import Iterator

from dimseg.analysis.score import Agreement
from dimseg.errors import counted
from dimseg.report.blocks import Block, Grid, Heading, Paragraph, decimal, percent

_ERRORS = {"DSER": "dser", "DER": "der", "SegWER": "segwer", "JointWER": "jointwer"}
_SCORES = {
    "word F1": "word_f1",
    "labelled": "labelled_word_f1",
    "boundary F1": "boundary_f1",
    "accuracy": "accuracy",
    "links": "link_accuracy",
}


def agreement_blocks(result: Agreement) -> Iterator[Block]:
    yield Heading(f"{counted(result.n_dialogues, 'dialogue')}, {counted(result.n_words, 'word')}")
    for note in result.notes:
        yield Paragraph(note, "note")
    scores = result.scores.items()
    yield Heading("Agreement, % (higher is better); kappa is by word")
    rows = [
        [name, decimal(own["kappa"]), *(percent(own[key]) for key in _SCORES.values())]
        for name, own in scores
    ]
    yield Grid("agreement", ["", "kappa", *_SCORES], rows)
    yield Heading("Reference segments missed, % (lower is better)")
    rows = [
        [name, f"{result.sizes[name]:,}", *(percent(own[key]) for key in _ERRORS.values())]
        for name, own in scores
    ]
    yield Grid("errors", ["", "segments", *_ERRORS], rows)
    yield Paragraph(
        "DSER asks for exactly the same words, DER for the function too; the WERs weight by words.",
        "note",
    )
