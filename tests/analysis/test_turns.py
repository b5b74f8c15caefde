"""Turn-taking, on timelines that were worked out on paper."""

import numpy as np
import pandas as pd
import pytest
from builders import RATE, dialogue_of, hush, voice

from dimseg import api
from dimseg.dialogue import Dialogue, Segment, Word, Words
from dimseg.errors import DimsegWarning, InputError

WORKED = [("A", 0, 2), ("B", 1, 1.3), ("A", 2.5, 3.5), ("B", 3.7, 4.6), ("A", 4.4, 5)]
WORKED_TRANSITIONS = [["within", -1.0], ["pause", 0.5], ["gap", 0.2], ["overlap", -0.2]]


def talk(spans, *acts, **fields):
    """One word for each (speaker, start, end)."""
    words = Words.of(Word(f"w{n}", *span) for n, span in enumerate(spans))
    return dialogue_of(words, *acts, **fields)


def kinds(*sources, **options):
    return api.turns(*sources, **options).transitions[["kind", "offset"]].to_numpy().tolist()


def table_of(spans):
    return "speaker,start,end,text\n" + "".join(f"{s},{a},{b},so it is\n" for s, a, b in spans)


def test_the_worked_example_from_utterance_times_alone(run, write, tmp_path):
    source = write("talk.csv", table_of(WORKED))
    speakers = write("people.csv", "speaker,role,age\nA,doctor,50\nB,patient,20\n")
    assert run("turns", source, "--speakers", speakers, "-o", "out.csv").code == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert ",".join(table.columns[:7]) == "dialogue,speaker,start,end,kind,offset,previous_speaker"
    assert table[["kind", "offset"]].to_numpy().tolist() == WORKED_TRANSITIONS
    row = table.loc[2, ["role", "age", "previous_role", "previous_age", "previous_text"]]
    assert row.tolist() == ["patient", 20, "doctor", 50, "so it is"]


def test_speech_without_words(write):
    lines = (f"SPEAKER t 1 {a} {b - a:.1f} <NA> <NA> {s} <NA> <NA>\n" for s, a, b in WORKED)
    assert kinds(write("t.rttm", "".join(lines))) == WORKED_TRANSITIONS
    rows = "".join(f"{s};{a};{b}\n" for s, a, b in WORKED)
    assert kinds(write("t.csv", f"Speaker;Start;End\n{rows}")) == WORKED_TRANSITIONS
    drawn = (Segment(f"s{a}", s, "act", "x", (), ((a, b),)) for s, a, b in WORKED)
    assert kinds(Dialogue("t", Words.of([]), tuple(drawn))) == WORKED_TRANSITIONS


def test_a_talkspurt_ends_at_a_silence_of_the_pause_or_more():
    dialogue = talk([("A", 0, 0.1), ("A", 0.3, 1), ("A", 1.19, 2), ("B", 2, 3), ("A", 2.5, 3)])
    assert kinds(dialogue) == [["pause", 0.2], ["gap", 0], ["within", -0.5]]
    assert kinds(dialogue, pause=0.25)[0] == ["gap", 0]


def test_of_two_who_start_together_the_longer_holds_the_floor_and_a_laugh_is_no_talk():
    words = [Word("a", "A", 0, 1), Word("b", "B", 0, 2), Word("<laugh>", "A", 3, 4, "vocal")]
    assert kinds(dialogue_of(Words.of(words))) == [["within", -2]]


FEEDBACK_IN_A_PAUSE = [("A", 0, 2), ("B", 2.1, 2.4), ("A", 3, 4), ("B", 4.3, 5)]


@pytest.mark.parametrize(
    ("label", "scheme", "options"),
    [
        ("autoFeedback:autoPositive", "iso", {}),
        ("act:bck", "ami", {}),
        ("act:Backchannel", None, {}),
        ("act:hum", None, {"backchannel": "hum"}),
    ],
)
def test_a_backchannel_leaves_the_floor_with_its_holder(label, scheme, options):
    dialogue = talk(FEEDBACK_IN_A_PAUSE, (label, [1]), scheme=scheme)
    assert kinds(dialogue, **options) == [["backchannel", 0.1], ["pause", 1], ["gap", 0.3]]


def test_feedback_that_also_answers_takes_the_floor():
    acts = ("autoFeedback:autoPositive", [1]), ("task:answer", [1])
    assert kinds(talk(FEEDBACK_IN_A_PAUSE, *acts, scheme="iso"))[0] == ["gap", 0.1]


def test_without_acts_backchannels_are_unknown_rather_than_zero():
    result = api.turns(talk(FEEDBACK_IN_A_PAUSE))
    assert result.summary[["backchannels", "backchannels_per_minute"]].isna().all(axis=None)
    assert "No backchannels are marked" in result.notes[0]


def exchange():
    spans = [
        ("A", 0, 1),
        ("B", 0.5, 0.8),
        ("A", 1, 3),
        ("B", 3.4, 3.6),
        ("B", 3.7, 4.4),
        ("A", 4.2, 5.2),
    ]
    acts = [
        ("task:inform", [0]),
        ("autoFeedback:autoPositive", [1]),
        ("task:setQuestion", [2]),
        ("timeManagement:stalling", [3]),
        ("task:answer", [4], "s3"),
        ("task:agreement", [5], "s1"),
    ]
    return talk(spans, *acts, scheme="iso")


def test_the_functions_on_either_side_and_the_latency_of_a_response():
    result = api.turns(exchange())
    assert result.transitions[["previous_function", "function", "offset"]].to_numpy().tolist() == [
        ["inform", "autoPositive", -2.5],
        ["setQuestion", "answer", 0.4],
        ["answer", "agreement", -0.2],
    ]
    assert result.transitions.loc[1, "tag"] == "timeManagement:stalling;task:answer"
    # The answer begins after the stall, and a link to one's own speech is no response.
    assert result.responses[["previous_function", "latency"]].to_numpy().tolist() == [
        ["setQuestion", 0.7]
    ]
    pair = result.summarise("functions").iloc[0]
    assert pair[["function", "offset_median", "latency_median"]].tolist() == ["answer", 0.4, 0.7]


def test_the_summary_by_speaker():
    summary = api.turns(exchange()).summary.set_index("speaker")
    columns = ["talk_seconds", "talk_share", "turns", "gaps", "overlaps", "backchannels_per_minute"]
    assert summary.loc["A", columns].tolist() == pytest.approx([4, 4 / 5.3, 2, 0, 1, 0])
    assert summary.loc["B", columns].tolist() == pytest.approx([1.3, 1.3 / 5.3, 1, 1, 0, 15])


def test_a_response_inside_an_utterance_has_no_measured_latency(write):
    (bare,) = api.read(write("talk.csv", table_of([("A", 0, 2), ("B", 2.5, 4)])))
    result = api.turns(dialogue_of(bare.words, ("t:ask", [0, 1, 2]), ("t:reply", [4, 5], "s1")))
    assert result.responses["estimated"].all() and result.summary["latency_median"].isna().all()


def test_the_pitch_slope_is_that_of_the_holder_before_the_transition():
    sound = np.concatenate([voice(120, 120, 200), hush(0.3), voice(160, 160, 100), hush(1)])
    dialogue = talk([("A", 0, 0.5), ("B", 0.8, 1.3), ("A", 1.6, 2)])
    rising, falling = api.turns(dialogue, audio=(sound, RATE)).transitions["previous_pitch_slope"]
    assert rising > 20 and falling < -20


def cues(gap):
    cue = "{n}\n00:00:{n:02},000 --> 00:00:{end:06.3f}\n{speaker}: so it is\n\n"
    text = "".join(cue.format(n=n, end=n + 1 - gap, speaker="AB"[n % 2]) for n in range(8))
    return text.replace(".", ",")


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("tiled.srt", cues(0), "tile the recording"),
        ("frames.srt", cues(0.083), "exactly 0.08 s after"),
        (
            "starts.csv",
            "speaker,start,text\nA,0,so it is\nB,1.2,yes\nA,3.1,no\n",
            "both start and end",
        ),
        (
            "starts.txt",
            "[00:01] A: so it is\n[00:03] B: yes\n[00:07] A: no\n",
            "both start and end",
        ),
        ("untimed.txt", "A: so it is\nB: yes\nA: no\n", "has no times"),
        ("alone.csv", table_of([("A", 0, 1), ("A", 2, 3)]), "only one speaker"),
    ],
)
def test_times_that_cannot_show_turn_taking_are_refused(write, name, text, reason):
    with pytest.raises(InputError, match=reason):
        api.turns(write(name, text))
    with pytest.warns(DimsegWarning, match=f"Left out .*{reason}"):
        assert kinds(write(name, text), talk(WORKED)) == WORKED_TRANSITIONS


def test_a_floor_that_never_passes_still_has_a_report(run, write):
    ran = run("turns", write("talk.csv", table_of(WORKED[:2])), "--by", "functions", "-o", "out")
    assert ran.code == 0 and "never passes" in ran.out
