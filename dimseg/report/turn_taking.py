"""What `turns` prints, and its report. Both give offsets in milliseconds."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from dimseg.analysis.turn_taking.summary import BY_FUNCTIONS, COUNTS, PAIR, TurnTaking
from dimseg.analysis.turn_taking.talkspurts import BACKCHANNEL, GAP, OVERLAP, PAUSE, WITHIN
from dimseg.dialogue import Dialogue
from dimseg.errors import counted
from dimseg.report.blocks import (
    Block,
    Figure,
    Fold,
    Grid,
    Heading,
    Page,
    Paragraph,
    Plot,
    percent,
    whole,
)
from dimseg.report.pages.figures import Dot, dot_plot
from dimseg.report.pages.time_plots import OFFSET_RANGE, offset_histogram, speech_timeline
from dimseg.result import Record
from dimseg.scoring.intervals import ENOUGH_DIALOGUES

_TITLE = "How do the speakers take turns?"
_KINDS = {
    GAP: "another speaker takes the floor after the holder has ended",
    OVERLAP: "another speaker takes the floor before the holder has ended",
    PAUSE: "the holder goes on after a silence",
    WITHIN: "another speaker starts and stops while the holder talks",
    BACKCHANNEL: "another speaker only shows that they follow, as with 'mm-hm'",
}
_QUANTILES = {
    "median": "median",
    "low": "median_low",
    "high": "median_high",
    "Q1": "q1",
    "Q3": "q3",
}
_QUANTILE_KEY = (
    "Low and high bound the median's 95% interval, which covers the sample of turns, or of "
    f"dialogues where a row has {ENOUGH_DIALOGUES} or more. Half of the values lie from Q1 to Q3."
)
# For each measure: the column that counts its values, a title and a key.
_MEASURES = {
    "latency": (
        "responses",
        "How soon a response comes, by pair of functions",
        "A response's latency is its start less the end of the segment that it responds to, as "
        "the annotation links them.",
    ),
    "offset": (
        "turns",
        "How soon the floor passes, by pair of functions",
        "Each pair is the holder's last function and the next speaker's first; none is talk that "
        "has no act.",
    ),
}
_GROUPS_IN_TERMINAL, _PAIRS_IN_TERMINAL = 24, 8
_GROUPS_ON_PAGE, _PAIRS_ON_PAGE, _MOST_TIMELINES = 200, 15, 20
_FEWEST_IN_PLOT = 20
_SERIES = {WITHIN: 1, BACKCHANNEL: 2}


def turn_taking_blocks(result: TurnTaking) -> Iterator[Block]:
    corpus = _summarise_corpus(result)
    yield Heading(_TITLE)
    yield Paragraph(_state_finding(corpus), "finding")
    yield from (Paragraph(note, "note") for note in result.notes)
    yield from _kind_blocks(result, corpus)
    if result.by == BY_FUNCTIONS:
        yield from _pair_blocks(result.summary, "offset", _GROUPS_IN_TERMINAL)
        yield from _pair_blocks(result.summary, "latency", _GROUPS_IN_TERMINAL)
    else:
        yield from _group_blocks(result, _GROUPS_IN_TERMINAL)
        if len(result.responses):
            yield from _pair_blocks(result.summarise(BY_FUNCTIONS), "latency", _PAIRS_IN_TERMINAL)
    yield Paragraph(_QUANTILE_KEY, "note")


def turn_taking_page(result: TurnTaking) -> Page:
    corpus, pairs = _summarise_corpus(result), result.summarise(BY_FUNCTIONS)
    blocks: list[Block] = [Paragraph(_state_finding(corpus), "finding")]
    blocks += [Paragraph(note, "note") for note in result.notes]
    blocks += _histogram_blocks(result, corpus)
    blocks += _kind_blocks(result, corpus)
    if any(dialogue.segments for dialogue in result.dialogues):
        blocks += _pair_blocks(pairs, "latency", _PAIRS_ON_PAGE, on_page=True)
        blocks += _pair_blocks(pairs, "offset", _PAIRS_ON_PAGE, on_page=True)
    if result.by != BY_FUNCTIONS:
        blocks += [*_group_blocks(result, _GROUPS_ON_PAGE), Paragraph(_QUANTILE_KEY, "note")]
    blocks += [*_succession_blocks(result), *_timeline_blocks(result)]
    frames = {"transitions.csv": result.transitions, "summary.csv": result.summary}
    if len(result.responses):
        frames["responses.csv"] = result.responses
    if len(pairs):
        frames["functions.csv"] = pairs
    return Page(_TITLE, blocks, {name: frame for name, frame in frames.items() if len(frame)})


def _summarise_corpus(result: TurnTaking) -> Record:
    return result.summarise("corpus").iloc[0].to_dict()


def _milliseconds(seconds: float) -> Figure:
    return Figure(1000 * seconds, "+z,.0f")


def _state_finding(corpus: Record) -> str:
    n_transfers = int(corpus["gaps"] + corpus["overlaps"])
    if not n_transfers:
        return "The floor never passes to another speaker."
    median, low, high, q1, q3 = _quantiles(corpus, "offset")
    interval = "" if math.isnan(low.value + high.value) else f" (95% interval {low} to {high})"
    return (
        f"The floor passes {counted(n_transfers, 'time')}. From the end of one speaker's talk to "
        f"the start of the next, the median offset is {median} ms{interval}. Half lie between "
        f"{q1} and {q3} ms, and {corpus['overlaps'] / n_transfers:.0%} are overlaps."
    )


def _quantiles(row: Record, measure: str) -> list[Figure]:
    return [_milliseconds(row[f"{measure}_{ending}"]) for ending in _QUANTILES.values()]


def _histogram_blocks(result: TurnTaking, corpus: Record) -> Iterator[Block]:
    transfers = result.transfers
    offsets = 1000 * transfers.loc[~transfers["estimated"], "offset"].to_numpy(dtype=float)
    if len(offsets):
        caption = "How long after the end of one speaker's talk the next takes the floor."
        if n_beyond := int((abs(offsets) > OFFSET_RANGE).sum()):
            caption += f" Not drawn: {counted(n_beyond, 'offset')} beyond {OFFSET_RANGE:,} ms."
        yield Plot("offsets", offset_histogram(offsets, 1000 * corpus["offset_median"]), caption)


def _kind_blocks(result: TurnTaking, corpus: Record) -> Iterator[Block]:
    transitions = result.transitions
    medians = (
        transitions["offset"].mask(transitions["estimated"]).groupby(transitions["kind"]).median()
    )
    rows = [
        [kind, meaning, whole(corpus[COUNTS[kind]]), _milliseconds(medians.get(kind, math.nan))]
        for kind, meaning in _KINDS.items()
    ]
    title = (
        f"{counted(len(transitions), 'transition')} in {counted(len(result.dialogues), 'dialogue')}"
    )
    yield Heading(title)
    yield Grid("kinds", ["kind", "when", "count", "median, ms"], rows, 2, title)
    yield Paragraph(
        f"A talkspurt is one speaker's talk up to a silence of {result.pause:g} s. The holder of "
        "the floor is the one whose talkspurt ends latest so far, backchannels aside. Each new "
        "talkspurt is a transition; its offset is its start less the end of the holder's.",
        "note",
    )


def _note_more(n_shown: int, n_rows: int) -> Iterator[Block]:
    if n_rows > n_shown:
        yield Paragraph(
            f"These are {n_shown} of {n_rows:,} rows; a report's files have all.", "note"
        )


def _group_blocks(result: TurnTaking, most: int) -> Iterator[Block]:
    groups = result.summary.head(most).to_dict("records")
    labels = {"corpus": [], "speaker": ["dialogue", "speaker"]}.get(result.by, [result.by])
    if result.by == "speaker" and len(result.dialogues) == 1:
        labels = ["speaker"]
    talk = {"minutes": lambda row: Figure(row["talk_seconds"] / 60, ",.1f")}
    if result.by not in ("corpus", "dialogue"):
        talk["share, %"] = lambda row: percent(row["talk_share"])
    counts = ["turns", "gaps", "overlaps", "backchannels"]
    rows = [
        [
            *(row[name] for name in labels),
            *(figure(row) for figure in talk.values()),
            *(whole(row[name]) for name in counts),
            Figure(row["backchannels_per_minute"], ".1f"),
        ]
        for row in groups
    ]
    by = f", by {result.by}" * bool(labels)
    header = [*labels, *talk, *counts[:-1], "count", "a minute"]
    above = [*[""] * len(labels), *["talk"] * len(talk), "", "", "", *["backchannels"] * 2]
    yield Heading(title := f"Who talks how much{by}")
    yield Grid("talk", header, rows, len(labels), title, above)
    yield Paragraph(
        "A turn begins each time someone takes the floor. A transition counts for the speaker who "
        "comes in, and their backchannels are per minute of the others' talk.",
        "note",
    )
    rows = [[*(row[name] for name in labels), *_quantiles(row, "offset")] for row in groups]
    header, above = [*labels, *_QUANTILES], [""] * len(labels) + ["offset, ms"] * len(_QUANTILES)
    if len(result.responses):
        for cells, row in zip(rows, groups, strict=True):
            cells += _quantiles(row, "latency")[:3]
        header, above = header + list(_QUANTILES)[:3], above + ["response latency, ms"] * 3
    yield Heading(title := f"How soon they take the floor{by}")
    yield Grid("offsets", header, rows, len(labels), title, above)
    yield from _note_more(most, len(result.summary))


def _pair_blocks(
    pairs: pd.DataFrame, measure: str, most: int, *, on_page: bool = False
) -> Iterator[Block]:
    """The commonest pairs of functions, with the quantiles of their offset or latency."""
    count, title, key = _MEASURES[measure]
    if not len(pairs) or not pairs[count].any():
        return
    pairs = pairs[pairs[count] > 0].sort_values(count, ascending=False, kind="stable")
    shown, name = pairs.head(most).to_dict("records"), f"{measure}-by-functions"
    yield Heading(title)
    if on_page:
        # The long intervals of rare pairs would squeeze the others into a dot.
        common = [row for row in shown if row[count] >= _FEWEST_IN_PLOT]
        dots = [
            Dot(
                " → ".join(row[side] for side in PAIR),
                "",
                *(figure.value for figure in _quantiles(row, measure)[:3]),
            )
            for row in common or shown
        ]
        svg = dot_plot(dots, f"Median {measure}, ms", signed=True)
        yield Plot(name, svg, f"{key} A line is a 95% interval; rare pairs have none.")
    rows = [
        [*(row[side] for side in PAIR), whole(row[count]), *_quantiles(row, measure)]
        for row in shown
    ]
    above = ["", "", "", *[f"{measure}, ms"] * len(_QUANTILES)]
    yield Grid(name, ["after", "comes", count, *_QUANTILES], rows, 2, title, above)
    yield Paragraph(_QUANTILE_KEY if on_page else key, "note")
    yield from _note_more(most, len(pairs))


def _succession_blocks(result: TurnTaking) -> Iterator[Block]:
    """Labels are local to a dialogue, so several are pooled only by what the speakers share."""
    transfers = result.transfers
    shared = (name for name in (result.by, "role", "person") if f"previous_{name}" in transfers)
    columns = [name for name in shared if name != "speaker" and transfers[name].nunique() <= 12]
    column = "speaker" if len(result.dialogues) == 1 else next(iter(columns), None)
    if column and len(transfers):
        yield Heading(f"Who follows whom, by {column}")
        yield from _succession_grid(transfers, column, "succession")


def _succession_grid(transfers: pd.DataFrame, column: str, name: str) -> Iterator[Block]:
    counts = transfers.groupby([f"previous_{column}", column]).size()
    names: Sequence[str] = sorted({label for pair in counts.index for label in pair})
    rows = [[holder, *(whole(counts.get((holder, n), 0)) for n in names)] for holder in names]
    caption = "How often the floor passes from each row to each column"
    if rows:
        yield Grid(name, ["from", *names], rows, 1, caption, ["", *["to"] * len(names)])
        yield Paragraph(f"{caption}.", "note")


def _timeline_blocks(result: TurnTaking) -> Iterator[Block]:
    yield Heading("Who speaks when")
    shown = result.dialogues[:_MOST_TIMELINES]
    if len(shown) < len(result.dialogues):
        yield Paragraph(f"The first {len(shown)} dialogues; pick others with --only.", "note")
    for number, dialogue in enumerate(shown, 1):
        talkspurts = result.talkspurts[result.talkspurts["dialogue"] == dialogue.id]
        blocks = [_timeline(dialogue, talkspurts, number)]
        if len(result.dialogues) > 1:
            transfers = talkspurts[talkspurts["kind"].isin([GAP, OVERLAP])]
            blocks += _succession_grid(transfers, "speaker", f"succession-{number}")
        yield Fold(dialogue.id, blocks, is_open=number == 1)


def _timeline(dialogue: Dialogue, talkspurts: pd.DataFrame, number: int) -> Block:
    lanes = {}
    for label, rows in talkspurts.groupby("speaker"):
        role = dialogue.speaker(str(label)).role
        series = [_SERIES.get(kind, 0) for kind in rows["kind"]]
        name = f"{label} ({role})" if role and role != label else str(label)
        lanes[name] = list(zip(rows["start"], rows["end"], series, strict=True))
    svg = speech_timeline(lanes, ["holds the floor", "within another's talk", "backchannel"])
    return Plot(
        f"timeline-{number}", svg, f"The talkspurts of {dialogue.id}, in minutes and seconds."
    )
