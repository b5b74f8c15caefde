"""The blocks of `check`, and of plain tables such as `count`'s."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from dimseg.analysis.check import Check, sound_of, timing
from dimseg.analysis.scheme_tables import SchemeTable
from dimseg.corpora import example
from dimseg.errors import counted, listed
from dimseg.report.blocks import Block, Grid, Heading, Paragraph

_MOST_DIALOGUES = 20


def check_blocks(result: Check) -> Iterator[Block]:
    dialogues = result.dialogues
    words = sum(int((~dialogue.words.vocal).sum()) for dialogue in dialogues)
    schemes = listed(dict.fromkeys(d.scheme or "your own" for d in dialogues if d.segments))
    segments = counted(sum(len(dialogue.segments) for dialogue in dialogues), "segment")
    yield Heading(
        f"{counted(len(dialogues), 'dialogue')}, {counted(words, 'word')}, "
        f"{segments}{f'; scheme: {schemes}' * bool(schemes)}"
    )
    if example.is_among(dialogues):
        yield Paragraph(example.CAVEAT, "note")
    rows = []
    for dialogue in dialogues[:_MOST_DIALOGUES]:
        sounds: dict[str, list[str]] = {}
        for speaker in dialogue.speakers:
            sounds.setdefault(Path(sound_of(speaker) or "none").name, []).append(speaker.label)
        audio = "; ".join(
            name if len(sounds) == 1 else f"{listed(labels)}: {name}"
            for name, labels in sounds.items()
        )
        speakers = listed((speaker.label for speaker in dialogue.speakers), 5)
        rows.append(
            [
                dialogue.id,
                speakers,
                timing(dialogue),
                audio,
                f"{(~dialogue.words.vocal).sum():,}",
                f"{len(dialogue.segments):,}",
            ]
        )
    if rows:
        yield Grid(
            "dialogues", ["dialogue", "speakers", "times", "audio", "words", "segments"], rows, 4
        )
    if len(dialogues) > _MOST_DIALOGUES:
        yield Paragraph(
            f"…and {len(dialogues) - _MOST_DIALOGUES:,} more, which --json lists.", "note"
        )
    if result.roles:
        yield Heading("Tiers and columns")
        kinds: dict[str, list[str]] = {}
        for name, role in result.roles.items():
            kind = (
                "not recognised"
                if role is None
                else f"dimension {role.name}"
                if role.kind == "dimension"
                else role.kind
            )
            kinds.setdefault("neither words nor acts" if kind == "nothing" else kind, []).append(
                name
            )
        yield Grid(
            "tiers",
            ["read as", "names"],
            [[kind, listed(names)] for kind, names in kinds.items()],
            2,
        )
    for name, each in result.dimensions.items():
        unsure = f", {each.uncertain:,} with uncertain words" * bool(each.uncertain)
        some = f"; annotated in {counted(each.dialogues, 'dialogue')}" * (
            each.dialogues < len(dialogues)
        )
        yield Heading(
            f"{name}: {counted(each.functions.total(), 'segment')}, "
            f"{each.with_gaps:,} with gaps{unsure}{some}"
        )
        if each.functions:
            yield Paragraph(
                listed((f"{label} {size:,}" for label, size in each.functions.most_common()), 60)
            )
    yield Heading(counted(len(result.problems), "problem") if result.problems else "No problems")
    for problem in result.problems:
        yield Paragraph(f"{problem.severity}: {problem.message}", "verbatim")
    for line in result.drafted:
        yield Paragraph(line, "finding")


def frame_blocks(frame: pd.DataFrame) -> Iterator[Block]:
    frame = frame.dropna(axis=1, how="all")
    n_labels = next(
        (at for at, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"), frame.shape[1]
    )
    rows = [[_cell(value) for value in row] for row in frame.itertuples(index=False)]
    yield Grid("table", [str(name).replace("_", " ") for name in frame.columns], rows, n_labels)


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)


def scheme_blocks(result: SchemeTable) -> Iterator[Block]:
    yield Heading(result.title)
    if len(result.rows) == 1:
        for name in result.shown:
            if result.rows[0][name]:
                yield Paragraph(f"{name.replace('_', ' ')}: {result.rows[0][name]}")
    else:
        yield from frame_blocks(pd.DataFrame(result.rows)[list(result.shown)])
