from dataclasses import replace

import numpy as np
from builders import dialogue_of, dialogues, library, words_of
from hypothesis import given

from dimseg.dialogue import Dialogue, Segment, Word, Words
from dimseg.segmentation import Reference, Segmenter, scored_dimensions, turns
from dimseg.segmentation.slices import in_time_slices, needs_time_scoring


def stretches(units):
    return sorted(unit.words for unit in units)


def test_a_backchannel_ends_a_turn_only_without_times():
    said = ("A: behind the", "B: uh-huh", "A: old library")
    assert turns(words_of(*said, timed=True)) == [(0, 1, 3, 4), (2,)]
    assert turns(words_of(*said)) == [(0, 1), (2,), (3, 4)]
    assert turns(words_of(*said, timed=True), pause=0.4) == [(0, 1), (2,), (3, 4)]


def test_the_three_segmentations_of_one_turn():
    segmenter = Segmenter(library())
    assert stretches(segmenter.uniform) == [(0, 1), (2, 3, 4, 5, 6, 7)]
    assert stretches(segmenter.split) == [(0, 1), (2,), (3, 4, 5), (6,), (7,)]
    assert stretches(segmenter.per_dimension([0, 1])) == [(0, 1), (2, 3, 4, 5, 7), (6,)]
    assert stretches(segmenter.per_dimension([3])) == [(0, 1), (2, 3, 4, 5, 7), (6,)]
    assert stretches(segmenter.per_dimension([2])) == [(0, 1), (2,), (3, 4, 5, 6, 7)]


def test_the_corpus_own_uniform_segmentation_is_used():
    dialogue = replace(library(), utterances=((2, 3), (4, 5, 6, 7)))
    assert stretches(Segmenter(dialogue).uniform) == [(0, 1), (2, 3), (4, 5, 6, 7)]


def test_one_um_labels_a_unit_by_instance_but_not_by_word():
    dialogue = library()
    reference, unit = Reference(dialogue), Segmenter(dialogue).uniform[1]
    assert reference.functions([reference.touching_segment(unit, "timeManagement")]) == ["stalling"]
    assert reference.functions(
        reference.majority_segments([unit], "timeManagement", np.ones(8))
    ) == ["none"]
    assert reference.tag(unit) == "autoFeedback:autoPositive;task:answer;timeManagement:stalling"


def test_the_shorter_segment_labels_a_shared_word():
    reference = Reference(
        dialogue_of(words_of("A: a b c"), ("task:inform", [0, 1, 2]), ("task:question", [1]))
    )
    assert reference.functions(reference.word_segments("task")) == ["inform", "question", "inform"]


def test_taking_and_keeping_the_turn_are_scored_apart():
    dialogue = dialogue_of(
        words_of("A: well"), ("turnManagement:turnKeep", [0]), ("turnManagement:turnTake", [0])
    )
    assert list(scored_dimensions([dialogue])) == ["turnManagement.initial", "turnManagement.final"]


def test_unlabelled_words_are_no_instance():
    segmenter = Segmenter(
        dialogue_of(words_of("A: a b", "B: c"), ("task:inform", [0]), unlabelled=(2,))
    )
    assert stretches(segmenter.split) == stretches(segmenter.per_dimension([0])) == [(0,), (1,)]


@given(dialogues())
def test_a_single_segmentation_holds_every_word_once(dialogue):
    segmenter = Segmenter(dialogue)
    for units in (segmenter.uniform, segmenter.split):
        assert sorted(at for unit in units for at in unit.words) == list(range(len(dialogue.words)))
    assert all(len({segmenter.covering[at] for at in unit.words}) == 1 for unit in segmenter.split)


def test_a_segment_drawn_over_estimated_words_keeps_exactly_its_time():
    words = Words.of(
        [Word("one", "A", 0, 1, estimated=True), Word("two", "A", 1, 2, estimated=True)]
    )
    dialogue = Dialogue("talk", words, (Segment("s", "A", "time", "stall", (), ((0.8, 1.1),)),))
    sliced = in_time_slices(dialogue)
    held = list(sliced.segments[0].words)
    assert needs_time_scoring(dialogue)
    assert sliced.words.text == ("one", "", "", "two")
    assert (sliced.words.start[held].min(), sliced.words.end[held].max()) == (0.8, 1.1)
