"""Every figure of the model card: ``make model-card``.

No reference tag reaches a model, and no boundary except in the rows on given segments.
"""

import argparse
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimseg import api
from dimseg.analysis.score import score
from dimseg.conversion.matching import match_words
from dimseg.dialogue import Dialogue, Segment
from dimseg.schemes import load_scheme
from dimseg.tagging.links import link_responses
from dimseg.tagging.model_file import SHIPPED_MODEL
from dimseg.tagging.registry import load_model
from dimseg.tagging.sequence.calibration import make_judges
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.settings import EncoderSettings
from dimseg.tagging.tagger import Tagger, TagOptions
from studies.tables import print_table
from tools.model.training_data import corpora

TASK, FEEDBACK, TURN = "task", "autoFeedback", "turnManagement"
TIME, OWN = "timeManagement", "ownCommunicationManagement"
DIALOGBANK_DEV = re.compile("diana|q1ec5|sw00-0004|TRAINS-1", re.IGNORECASE)
OWN_CORPORA = ("mrda", "swda", "maptask", "oasis", "ami")
# What each tagger starts from, and its steps where they are not the default.
TRAINED = {
    "light": ("light", None),
    "shipped": ("shipped", None),
    "roberta": ("FacebookAI/roberta-base", 2000),
}


def bare(dialogue: Dialogue) -> Dialogue:
    """In lower case and without punctuation."""
    text = tuple(word.lower().strip('.,?!;:"') or word for word in dialogue.words.text)
    return replace(dialogue, words=replace(dialogue.words, text=text))


def tagged(model: Tagger, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    blank = (replace(d, segments=(), utterances=(), unlabelled=()) for d in dialogues)
    return [model.tag(dialogue) for dialogue in blank]


def with_commonest_function(found: Sequence[Dialogue]) -> list[Dialogue]:
    return [
        replace(d, segments=tuple(replace(s, function="inform") for s in d.segments)) for d in found
    ]


def linked_to_the_latest(dialogue: Dialogue) -> Dialogue:
    """Every segment responds to the latest task segment of another speaker."""
    latest: dict[str, Segment] = {}
    linked = []
    for segment in dialogue.segments:
        others = [each for speaker, each in latest.items() if speaker != segment.speaker]
        target = max(others, key=lambda each: each.words[0], default=None)
        linked.append(replace(segment, responds_to=target and target.id))
        if segment.dimension == TASK:
            latest[segment.speaker] = segment
    return replace(dialogue, segments=tuple(linked))


def only_responses_linked(dialogue: Dialogue) -> Dialogue:
    """AMI also links statements and suggestions, which dimseg does not try to."""
    segments = (
        s if s.function in ("answer", "agreement", "disagreement") else replace(s, responds_to=None)
        for s in dialogue.segments
    )
    return replace(dialogue, segments=tuple(segments))


def where_linked_too(reference: Dialogue, found: Dialogue) -> Dialogue:
    """Only the links of segments that mostly lie in a linked task segment of ``found``."""
    linked = {at for s in found.segments if s.dimension == TASK and s.responds_to for at in s.words}
    segments = (
        s if 2 * len(linked.intersection(s.words)) > len(s.words) else replace(s, responds_to=None)
        for s in reference.segments
    )
    return replace(reference, segments=tuple(segments))


def asking_by_mark(dialogue: Dialogue) -> Dialogue:
    """Every task segment that ends in a question mark is a question, and nothing else."""
    segments = (
        replace(s, function="question", responds_to=None)
        for s in dialogue.segments
        if s.dimension == TASK and dialogue.words.text[s.words[-1]].endswith("?")
    )
    return replace(dialogue, segments=tuple(segments))


def on_ami(model: Tagger, meetings: Sequence[Dialogue]) -> Iterator[list[Any]]:
    found = tagged(model, meetings)
    scores = score(meetings, found).scores
    yield ["AMI: task DSER", scores[TASK]["dser"], "55 or less", 0.681]
    yield ["AMI: task DER", scores[TASK]["der"], "68 or less", ""]
    for name, target, baseline in ((OWN, 52, 0.343), (FEEDBACK, 75, 0.689), (TIME, 86, 0.79)):
        yield [f"AMI: word F1, {name}", scores[name]["word_f1"], target, baseline]
    trivial = score(meetings, with_commonest_function(found)).scores[TASK]["macro_f1"]
    yield ["AMI: macro-F1 of task functions", scores[TASK]["macro_f1"], "", trivial]
    responses = list(map(only_responses_linked, meetings))
    iso = load_scheme("iso")
    ordered = [
        replace(d, segments=tuple(sorted(d.segments, key=lambda s: s.words))) for d in meetings
    ]
    relinked = [replace(d, segments=tuple(link_responses(d.segments, iso))) for d in ordered]
    for name, wanted, own in (
        ("end to end", responses, found),
        ("where it finds a response", list(map(where_linked_too, responses, found)), found),
        ("segments and functions given", responses, relinked),
    ):
        ours, trivial = (
            score(wanted, each).scores[TASK]["link_accuracy"]
            for each in (own, list(map(linked_to_the_latest, own)))
        )
        yield [f"AMI: reply links, {name}", ours, "", trivial]
    yield ["AMI: calibration error", calibration_error(meetings, found), "under 5", ""]


def on_dialogbank(model: Tagger, dialogues: Sequence[Dialogue]) -> Iterator[list[Any]]:
    scores = score(dialogues, tagged(model, dialogues)).scores
    rows = ((FEEDBACK, 60, 0.521), (TIME, 78, 0.775), (TURN, 52, 0.455), (OWN, 40, 0.13))
    for name, target, baseline in rows:
        yield [f"DialogBank: word F1, {name}", scores[name]["word_f1"], target, baseline]


def on_mrda(model: Tagger, meetings: Sequence[Dialogue]) -> Iterator[list[Any]]:
    found = tagged(model, meetings)
    marked = list(map(asking_by_mark, found))
    precision = [questions_borne_out(each, meetings) for each in (found, marked)]
    recall = [questions_borne_out(meetings, each) for each in (found, marked)]
    for name, (ours, trivial) in (("precision", precision), ("recall", recall)):
        yield [f"MRDA: {name} of questions", ours, 90, trivial]
    for name, wanted in (("questions", is_question), ("all segments", None)):
        error = calibration_error(meetings, found, wanted)
        yield [f"MRDA: calibration error, {name}", error, "under 5", ""]


def is_question(segment: Segment) -> bool:
    return "question" in load_scheme("iso").ancestors(segment.function)


def questions_borne_out(own: Sequence[Dialogue], others: Sequence[Dialogue]) -> float:
    """The share of one side's questions of which most words are in a question of the other."""
    hits = []
    for pair in zip(own, others, strict=True):
        left_out = {at for dialogue in pair for at in dialogue.unlabelled}
        mine, theirs = ([s.words for s in dialogue.segments if is_question(s)] for dialogue in pair)
        asked = {at for words in theirs for at in words}
        hits += [
            2 * len(asked.intersection(words)) > len(words)
            for words in mine
            if not left_out.issuperset(words)
        ]
    return float(np.mean(hits))


def calibration_error(
    references: Sequence[Dialogue],
    found: Sequence[Dialogue],
    wanted: Callable[[Segment], bool] | None = None,
) -> float:
    """How far the share right is from the confidence, on average over ten equal-width bins."""
    verdicts = [
        (segment.confidence, verdict)
        for judge, dialogue in zip(make_judges(references), found, strict=True)
        for segment in filter(wanted, dialogue.segments)
        if (verdict := judge.is_right(segment)) is not None
    ]
    confidence, right = np.array(verdicts, dtype=float).T
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right))


def on_recogniser_output(model: Tagger, data: Path) -> Iterator[list[Any]]:
    (meeting,) = api.read(data / "ami", only="ES2002a")
    (heard,) = api.read(data / "formats" / "assemblyai" / "ES2002a_120-720s.json")
    words = heard.words
    match = match_words(words, meeting.words)
    (found,) = api.tag(heard, model=model)
    in_task = [
        {at: s.function for s in d.segments if s.dimension == TASK for at in s.words}
        for d in (found, meeting)
    ]
    pairs = Counter((in_task[0].get(own), in_task[1].get(at)) for own, at in match.items())
    iso = load_scheme("iso")
    right = sum(n for (a, b), n in pairs.items() if a == b or (a and b in iso.ancestors(a)))
    both = sum(n for pair, n in pairs.items() if all(pair))
    inside = sum(n * (bool(a) + bool(b)) for (a, b), n in pairs.items())
    always = sum(n for (_, b), n in pairs.items() if b == "inform") / pairs.total()
    name = f"recognised ES2002a, {len(match):,} of {len(words):,} words matched"
    yield [f"{name}: word F1, task", 2 * both / inside, "", ""]
    yield ["the same: task function by word", right / pairs.total(), "", always]


def shipped(data: Path, split: str, path: Path) -> Iterator[list[Any]]:
    model = load_model(path)
    meetings = corpora(data, split)
    yield from on_ami(model, [bare(d) for d in meetings if TIME in d.dimensions])
    bank = api.read(data / "dialogbank" / "multitab")
    yield from on_dialogbank(
        model, [d for d in bank if bool(DIALOGBANK_DEV.search(d.id)) == (split == "dev")]
    )
    yield from on_mrda(model, [d for d in meetings if d.origin == "mrda"])
    yield from on_recogniser_output(model, data)


def in_own_scheme(data: Path, name: str, split: str, base: str, steps: int | None) -> list[Any]:
    def read(part: str) -> list[Dialogue]:
        dialogues = api.read(data / name, split=part, scheme=name)
        return list(map(bare, dialogues)) if name == "ami" else dialogues

    if base == "light":
        model = api.train(read("train"))
    else:
        # No confidence is scored here, so nothing is held out to set them.
        model = EncoderTagger(EncoderSettings(base, steps)).fit(read("train"))
    tested = read(split)
    given = [model.tag(d, TagOptions(keep_segments=True, back_off=False)) for d in tested]
    (labelled,) = score(tested, given).scores.values()
    if name != "mrda":
        return [name, labelled["accuracy"], "", ""]
    found = (
        next(iter(score(each, tagged(model, each)).scores.values()))["dser"]
        for each in (list(map(bare, tested)), tested)
    )
    return [name, labelled["accuracy"], *found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", choices=["model", *TRAINED], action="append")
    parser.add_argument("--corpus", choices=OWN_CORPORA, action="append")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    given = parser.parse_args()
    for kind in given.only or ["model", *TRAINED]:
        if kind == "model":
            rows = shipped(given.data, given.split, given.model)
            print_table("The shipped model, %", ["measure", "dimseg", "target", "baseline"], rows)
        else:
            rows = (
                in_own_scheme(given.data, name, given.split, *TRAINED[kind])
                for name in given.corpus or OWN_CORPORA
            )
            header = ["corpus", "accuracy, segments given", "DSER, bare", "DSER, as transcribed"]
            print_table(f"TrainedNetwork on each corpus: {kind}, %", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
