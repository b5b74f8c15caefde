from builders import meeting_of, quoted

from dimseg.schemes import load_scheme
from tools.model.duets import duets
from tools.model.training_data import DIMENSIONS, training_set
from tools.model.turn_rules import TURN, with_turn_management


def test_the_written_dialogues_label_every_word_with_a_function_of_iso():
    written, _ = training_set([])
    assert sum(len(dialogue.words) for dialogue in written) > 25_000
    for dialogue in written:
        assert dialogue.dimensions == DIMENSIONS
        assert {at for s in dialogue.segments for at in s.words} == set(range(len(dialogue.words)))
        assert all(load_scheme("iso").acts(s.dimension, s.function) for s in dialogue.segments)


def test_fillers_at_the_edges_and_opening_words_manage_the_turn():
    utterances = [
        ("task:inform", "A: um the uh case is red"),
        ("task:inform", "A: and round uh"),
        ("autoFeedback:autoPositive", "B: okay"),
        ("task:suggest", "C: okay let us keep it"),
    ]
    ruled = with_turn_management(meeting_of(*utterances, dimensions=(TURN,)))
    assert [(s.function, s.words) for s in ruled.segments if s.dimension == TURN] == [
        ("turnTake", (0,)),
        ("turnKeep", (8,)),
        ("turnTake", (10,)),
    ]
    assert TURN not in with_turn_management(meeting_of(*utterances)).dimensions


def test_a_duet_has_two_speakers_and_leaves_disputed_words_unlabelled():
    exchange = [
        ("task:inform", "A: it costs you know " + "far " * 25 + "too much"),
        ("task:agreement", "B: yeah"),
    ]
    (duet,) = duets(meeting_of(*exchange * 2, ("task:inform", "C: not for me")))
    assert [speaker.label for speaker in duet.speakers] == ["A", "B"]
    assert quoted(duet) == quoted(meeting_of(*exchange * 2))
    assert duet.words.quote(duet.unlabelled) == "you know yeah you know yeah"
