"""The shipped model's scores, as rows of a measure, its value and a baseline's.

No reference tag or boundary reaches the model, except in the row on given segments.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimseg import api
from dimseg.conversion.by_similarity import convert
from dimseg.conversion.matching import match_words
from dimseg.dialogue import Dialogue, Segment, Word, Words
from dimseg.schemes import load_scheme
from dimseg.tagging.links import link_responses
from dimseg.tagging.sequence.calibration import make_judges
from dimseg.tagging.tagger import Tagger
from tools.model.editing import FEEDBACK, OWN, TASK, TIME, TURN, strip_punctuation
from tools.model.meetings import read_meetings
from tools.model.written import HELD_OUT, read_written

Row = tuple[str, float, float | str]

ISO = load_scheme("iso")
_DIALOGBANK_DEV = re.compile("diana|q1ec5|sw00-0004|TRAINS-1", re.IGNORECASE)
# These were measured once on the test splits, as the model card describes.
_AMI_DSER_BASELINE = 0.681
_AMI_BASELINES = {OWN: 0.343, FEEDBACK: 0.689, TIME: 0.79}
_DIALOGBANK_BASELINES = {FEEDBACK: 0.521, TIME: 0.775, TURN: 0.455, OWN: 0.13}
_QUESTION_OPENERS = {
    *("what", "what's", "who", "where", "when", "why", "how", "which"),
    *("do", "does", "did", "is", "are", "was", "were", "have", "can", "could", "would"),
}


def score_model(model: Tagger, data: Path, split: str) -> Iterator[Row]:
    meetings = read_meetings(data, split)
    bank = api.read(data / "dialogbank" / "multitab")
    calls, _ = convert(api.read(data / "swda", split=split), ISO)
    mrda = [meeting for meeting in meetings if meeting.origin == "mrda"]
    yield from _score_ami(model, [strip_punctuation(d) for d in meetings if TIME in d.dimensions])
    yield from _score_dialogbank(
        model, [d for d in bank if bool(_DIALOGBANK_DEV.search(d.id)) == (split == "dev")]
    )
    yield from _score_mrda(model, mrda)
    for name, dialogues in (("MRDA", mrda), ("SwDA", calls)):
        yield from _score_bare_questions(model, name, dialogues)
    if split == "test":
        yield from _score_written(model, list(read_written(HELD_OUT)))
    yield "SwDA: largest change in a count from a visitor", measure_visitor(model, calls), ""
    yield from _score_recogniser_output(model, data)


def tag_blank(model: Tagger, dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    return [model.tag(replace(d, segments=(), utterances=(), unlabelled=())) for d in dialogues]


def _edit_segments(
    dialogues: Iterable[Dialogue], edit: Callable[[Segment], Segment]
) -> list[Dialogue]:
    return [replace(d, segments=tuple(map(edit, d.segments))) for d in dialogues]


def _score_ami(model: Tagger, meetings: Sequence[Dialogue]) -> Iterator[Row]:
    tagged = tag_blank(model, meetings)
    scores = api.score(meetings, tagged).scores
    yield "AMI: task DSER", scores[TASK]["dser"], _AMI_DSER_BASELINE
    yield "AMI: task DER", scores[TASK]["der"], ""
    for dimension, baseline in _AMI_BASELINES.items():
        yield f"AMI: word F1, {dimension}", scores[dimension]["word_f1"], baseline
    informs = _edit_segments(tagged, lambda segment: replace(segment, function="inform"))
    baseline = api.score(meetings, informs).scores[TASK]["macro_f1"]
    yield "AMI: macro-F1 of task functions", scores[TASK]["macro_f1"], baseline
    yield from _score_links(meetings, tagged)
    yield "AMI: calibration error", _measure_calibration(meetings, tagged), ""


def _score_links(meetings: Sequence[Dialogue], tagged: Sequence[Dialogue]) -> Iterator[Row]:
    def keep_reply(segment: Segment) -> Segment:
        is_reply = segment.function in ("answer", "agreement", "disagreement")
        return segment if is_reply else replace(segment, responds_to=None)

    def share_linked_alike(wanted: Sequence[Dialogue], others: Sequence[Dialogue]) -> float:
        return api.score(wanted, others).scores[TASK]["link_accuracy"]

    replies = _edit_segments(meetings, keep_reply)
    in_order = (sorted(d.segments, key=lambda segment: segment.words) for d in meetings)
    given = [
        replace(meeting, segments=tuple(link_responses(segments, ISO)))
        for meeting, segments in zip(meetings, in_order, strict=True)
    ]
    for name, linked in (("end to end", tagged), ("segments and functions given", given)):
        baseline = share_linked_alike(replies, list(map(_link_to_the_latest, linked)))
        yield f"AMI: reply links found, {name}", share_linked_alike(replies, linked), baseline
    baseline = share_linked_alike(list(map(_link_to_the_latest, tagged)), meetings)
    yield "AMI: its links that AMI has too", share_linked_alike(tagged, meetings), baseline


def _link_to_the_latest(dialogue: Dialogue) -> Dialogue:
    """Every segment responds to the latest task segment of another speaker."""
    latest: dict[str, Segment] = {}
    linked = []
    for segment in dialogue.segments:
        others = [other for speaker, other in latest.items() if speaker != segment.speaker]
        target = max(others, key=lambda other: other.words[0], default=None)
        linked.append(replace(segment, responds_to=target.id if target else None))
        if segment.dimension == TASK:
            latest[segment.speaker] = segment
    return replace(dialogue, segments=tuple(linked))


def _score_dialogbank(model: Tagger, dialogues: Sequence[Dialogue]) -> Iterator[Row]:
    scores = api.score(dialogues, tag_blank(model, dialogues)).scores
    for dimension, baseline in _DIALOGBANK_BASELINES.items():
        yield f"DialogBank: word F1, {dimension}", scores[dimension]["word_f1"], baseline


def _score_mrda(model: Tagger, meetings: Sequence[Dialogue]) -> Iterator[Row]:
    tagged = tag_blank(model, meetings)
    yield from _score_questions("MRDA", meetings, tagged, lambda text: text[-1].endswith("?"))
    for name, wanted in (("questions", _is_question), ("all segments", None)):
        yield f"MRDA: calibration error, {name}", _measure_calibration(meetings, tagged, wanted), ""


def _score_bare_questions(model: Tagger, name: str, dialogues: Sequence[Dialogue]) -> Iterator[Row]:
    def opens_like_a_question(text: Sequence[str]) -> bool:
        opening = (word for word in text if word not in ("so", "and", "but", "well"))
        return next(opening, "") in _QUESTION_OPENERS

    tagged = tag_blank(model, map(strip_punctuation, dialogues))
    yield from _score_questions(f"{name}, no punctuation", dialogues, tagged, opens_like_a_question)


def _score_questions(
    name: str,
    references: Sequence[Dialogue],
    tagged: Sequence[Dialogue],
    rule: Callable[[Sequence[str]], bool],
) -> Iterator[Row]:
    """The baseline calls each of the model's task segments a question whose text fits the rule."""
    by_rule = [
        dialogue.with_segments(
            replace(segment, function="question")
            for segment in dialogue.segments
            if segment.dimension == TASK and rule([dialogue.words.text[w] for w in segment.words])
        )
        for dialogue in tagged
    ]
    precision, recall = zip(
        *(
            (_share_asked_by(asked, references), _share_asked_by(references, asked))
            for asked in (tagged, by_rule)
        ),
        strict=True,
    )
    yield f"{name}: precision of questions", precision[0], precision[1]
    yield f"{name}: recall of questions", recall[0], recall[1]


def _is_question(segment: Segment) -> bool:
    return "question" in ISO.ancestors(segment.function)


def _share_asked_by(dialogues: Sequence[Dialogue], others: Sequence[Dialogue]) -> float:
    """The share of one side's questions of which most words are in a question of the other."""
    hits = []
    for pair in zip(dialogues, others, strict=True):
        left_out = {word for dialogue in pair for word in dialogue.unlabelled}
        mine, theirs = ([s.words for s in side.segments if _is_question(s)] for side in pair)
        asked = {word for words in theirs for word in words}
        hits += [
            2 * len(asked.intersection(words)) > len(words)
            for words in mine
            if not left_out.issuperset(words)
        ]
    return float(np.mean(hits))


def _score_written(model: Tagger, dialogues: Sequence[Dialogue]) -> Iterator[Row]:
    """A segment is right if most of its words have its function, in its dimension."""
    acts = [
        [segment for segment in dialogue.segments if segment.dimension not in (TURN, TIME, OWN)]
        for dialogue in dialogues
    ]
    functions = Counter(act.function for group in acts for act in group)
    name = f"written dialogues ({functions.total()} acts)"
    for style, versions in (
        ("", dialogues),
        (", no punctuation", map(strip_punctuation, dialogues)),
    ):
        n_right = 0
        for wanted, tagged in zip(acts, tag_blank(model, versions), strict=True):
            labels = {(s.dimension, s.function, word) for s in tagged.segments for word in s.words}
            for act in wanted:
                n_words = sum((act.dimension, act.function, word) in labels for word in act.words)
                n_right += 2 * n_words > len(act.words)
        baseline = max(functions.values()) / functions.total()
        yield f"{name}{style}: functions", n_right / functions.total(), baseline
    yield from _score_bare_questions(model, "written dialogues", dialogues)


def measure_visitor(model: Tagger, pairs: Sequence[Dialogue]) -> float:
    """How much a third speaker's "Hello." after the first turn changes the others' segments.

    That is the largest relative change in their number, over five dimensions.
    """
    visited = []
    for dialogue in pairs:
        words = list(dialogue.words)
        second_turn = next(n for n, word in enumerate(words) if word.speaker != words[0].speaker)
        words.insert(second_turn, Word("Hello.", "visitor"))
        visited.append(Dialogue(dialogue.id, Words.of(words)))
    before, after = (
        Counter(
            s.dimension
            for d in tag_blank(model, side)
            for s in d.segments
            if s.speaker != "visitor"
        )
        for side in (pairs, visited)
    )
    return max(abs(after[name] / before[name] - 1) for name in (TASK, FEEDBACK, TURN, TIME, OWN))


def _measure_calibration(
    references: Sequence[Dialogue],
    tagged: Sequence[Dialogue],
    wanted: Callable[[Segment], bool] | None = None,
) -> float:
    """How far the share right is from the confidence, on average over ten equal-width bins."""
    verdicts = [
        (segment.confidence, verdict)
        for judge, dialogue in zip(make_judges(references), tagged, strict=True)
        for segment in filter(wanted, dialogue.segments)
        if (verdict := judge.is_right(segment)) is not None
    ]
    confidence, right = np.array(verdicts, dtype=float).T
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right))


def _score_recogniser_output(model: Tagger, data: Path) -> Iterator[Row]:
    (meeting,) = api.read(data / "ami", only="ES2002a")
    (heard,) = api.read(data / "formats" / "assemblyai" / "ES2002a_120-720s.json")
    match = match_words(heard.words, meeting.words)
    tagged, wanted = (
        {word: s.function for s in dialogue.segments if s.dimension == TASK for word in s.words}
        for dialogue in (*api.tag(heard, model=model), meeting)
    )
    pairs = Counter((tagged.get(word), wanted.get(other)) for word, other in match.items())
    right = sum(n for (a, b), n in pairs.items() if a == b or (a and b in ISO.ancestors(a)))
    both = sum(n for pair, n in pairs.items() if all(pair))
    inside = sum(n * (bool(a) + bool(b)) for (a, b), n in pairs.items())
    always = sum(n for (_, b), n in pairs.items() if b == "inform") / pairs.total()
    name = f"recognised ES2002a, {len(match):,} of {len(heard.words):,} words matched"
    yield f"{name}: word F1, task", 2 * both / inside, ""
    yield "the same: task function by word", right / pairs.total(), always
