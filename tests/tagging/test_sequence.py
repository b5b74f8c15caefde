from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from builders import RATE, dialogue_of, hush, library, voice, words_of
from hypothesis import given
from hypothesis import strategies as st

from dimseg import api
from dimseg.dialogue import Word, Words
from dimseg.tagging.partial_labels import OpenLabels
from dimseg.tagging.registry import load_model
from dimseg.tagging.sequence.calibration import make_judges
from dimseg.tagging.sequence.decoding import _best_path, decode, log_softmax
from dimseg.tagging.sequence.light import LightTagger
from dimseg.tagging.sequence.outputs import FUNCTION, LINK, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.tagger import _sure_function
from dimseg.tagging.sequence.view import (
    FULL_STOP,
    LONGEST_STRETCH,
    QUESTION_MARK,
    split_long_dialogue,
    view_of,
)


def decoded_targets(dialogue, dimension):
    outputs, view = Outputs.of([dialogue]), view_of(dialogue)
    logits = 9 * outputs.allowed(dialogue, OpenLabels([]))[view.positions].astype(np.float32)
    heads = (
        log_softmax(logits[:, outputs.columns(dimension, head)]) for head in (MEMBERSHIP, LINK)
    )
    return sorted(
        tuple(view.positions[each.words].tolist()) for each in decode(view.speakers, *heads)
    )


def test_perfect_outputs_decode_to_the_reference_with_its_gaps_and_turns(example):
    for dialogue in example:
        for dimension in {segment.dimension for segment in dialogue.segments}:
            assert decoded_targets(dialogue, dimension) == sorted(
                s.words for s in dialogue.segments if s.dimension == dimension
            )


def test_a_segment_is_resumed_after_another_of_its_dimension():
    dialogue = dialogue_of(
        words_of("A: ten euros how much is that is too much"),
        ("task:inform", [0, 1, 6, 7, 8]),
        ("task:question", [2, 3, 4, 5]),
    )
    assert decoded_targets(dialogue, "task") == [(0, 1, 6, 7, 8), (2, 3, 4, 5)]


@given(st.integers(0, 10_000))
def test_any_outputs_decode_to_valid_segments(seed):
    random = np.random.default_rng(seed)
    speakers = random.integers(3, size=40)
    found = decode(speakers, *log_softmax(random.normal(0, 3, (2, 40, 3)).astype(np.float32)))
    held = [at for each in found for at in each.words.tolist()]
    assert len(held) == len(set(held))
    assert all(
        len(set(speakers[each.words])) == 1 and (np.diff(each.words) > 0).all() for each in found
    )


@given(st.integers(0, 10_000))
def test_the_decoder_takes_the_best_of_all_valid_paths(seed):
    out, opens, goes_on = range(3)
    scores = np.vstack([np.zeros(6), np.random.default_rng(seed).normal(0, 2, (2, 6))])
    valid = (p for p in product(range(3), repeat=6) if (out, goes_on) not in pairwise((out, *p)))
    best = max(valid, key=lambda path: scores[path, range(6)].sum())
    held, opening = _best_path(scores[opens], scores[goes_on])
    assert tuple(np.where(held, np.where(opening, opens, goes_on), out)) == best


def test_a_word_knows_how_its_sentence_ends_and_whether_it_echoes():
    view = view_of(dialogue_of(words_of("A: Is it red?", "B: It red, yes. Is", "A: No.")))
    assert view.cue("closing_mark").tolist() == [
        *[QUESTION_MARK] * 3,
        *[FULL_STOP] * 3,
        1,
        FULL_STOP,
    ]
    assert view.cue("echo").tolist() == [0, 0, 0, 2, 2, 0, 1, 0]


def test_a_word_knows_how_near_the_others_speak():
    said = [("so", "A", 0, 1), ("yes", "B", 0.5, 0.8), ("then", "A", 1.1, 1.4), ("no", "B", 9, 9.5)]
    view = view_of(dialogue_of(Words.of(Word(*each) for each in said)))
    assert view.tokens == ["so", "then", "yes", "no"]
    at_once, third_of_a_second, never = 1, 4, 8
    assert view.cue("others_since").tolist() == [never, third_of_a_second, at_once, never]
    assert view.cue("others_until").tolist() == [at_once, never, third_of_a_second, never]


def test_a_very_long_dialogue_is_cut_between_turns_and_loses_no_word(example):
    turns = ["A: Where did you leave the keys, then?", "B: Um, in the hall by the door."]
    dialogue = dialogue_of(words_of(*turns * (LONGEST_STRETCH // 12)))
    first, second = split_long_dialogue(dialogue.words)
    assert first.stop == second.start and dialogue.words.text[second.start] in ("Where", "Um,")
    (tagged,) = api.tag(dialogue, model=LightTagger().fit(example), verbatim="yes")
    assert {at for s in tagged.segments for at in s.words} == set(range(len(dialogue.words)))


def test_a_general_label_is_open_only_to_what_its_corpus_could_not_have_said():
    words = words_of("A: one two")
    coarse, fine = (
        dialogue_of(words, *acts, scheme="iso", origin=origin)
        for origin, acts in (
            ("coarse", [("task:inform", [0]), ("task:answer", [1])]),
            ("fine", [("task:confirm", [0])]),
        )
    )
    open_labels = OpenLabels([coarse, fine])
    assert open_labels.below("coarse", "task", "answer") == {"confirm"}
    assert not open_labels.below("coarse", "task", "inform")


def test_a_corpus_does_not_judge_a_function_that_it_never_uses():
    (judge,) = make_judges([replace(library(), origin="coarse")])
    verdicts = [
        judge.is_right(replace(library().segments[0], function=name))
        for name in ("setQuestion", "answer", "choiceQuestion")
    ]
    assert verdicts == [True, False, None]


def test_an_unannotated_dimension_allows_every_output():
    outputs, partly = Outputs.of([library()]), library().in_dimensions({"task"})
    allowed = outputs.allowed(partly, OpenLabels([]))
    assert allowed[:, outputs.columns("timeManagement", MEMBERSHIP)].all()
    assert allowed[2, outputs.columns("task", FUNCTION)].tolist() == [True, False]


def test_an_unsure_tagger_backs_off_to_the_general_function():
    functions, lines = (
        ["setQuestion", "choiceQuestion", "inform"],
        [["setQuestion", "question"], ["choiceQuestion", "question"], ["inform"]],
    )
    assert _sure_function(np.array([0.4, 0.35, 0.25]), functions, lines) == ("question", 0.75)
    assert _sure_function(np.array([0.6, 0.2, 0.2]), functions, lines) == ("setQuestion", 0.6)
    assert _sure_function(np.array([0.3, 0.3, 0.4]), functions, lines) == ("question", 0.6)


def test_the_light_tagger_finds_segments_in_a_dialogue_that_it_has_not_seen(example):
    tagged = [
        api.tag(unseen, model=LightTagger().fit([d for d in example if d is not unseen]))[0]
        for unseen in example
    ]
    scores = api.score(example, tagged).scores
    assert scores["task"]["word_f1"] > 0.85 and scores["task"]["dser"] < 0.65
    assert scores["timeManagement"]["word_f1"] > 0.75


def test_the_light_tagger_can_use_prosody():
    def recording(seed):
        rising = np.random.default_rng(seed).random(50) < 0.5
        sound = np.concatenate(
            [
                part
                for rises in rising
                for part in (hush(1.5), voice(130, 130, 190 if rises else 95))
            ]
        )
        words = Words.of(Word("okay", "A", 2 * at + 1.5, 2 * at + 2) for at in range(50))
        dialogue = dialogue_of(
            words, *((f"d:{'ask' if rises else 'tell'}", [at]) for at, rises in enumerate(rising))
        )
        return api.read(dialogue, audio=(sound, RATE))[0]

    training, tested = recording(0), recording(1)
    with_it, without = (
        api.score(tested, api.tag(tested, model=api.train(training, without=groups))).scores["d"][
            "accuracy"
        ]
        for groups in ((), "prosody")
    )
    assert with_it > 0.9 > 0.7 > without


def test_given_segments_keep_their_words(example):
    hidden = replace(
        example[0], segments=tuple(replace(s, function="unknown") for s in example[0].segments)
    )
    (tagged,) = api.tag(hidden, model=LightTagger().fit(example[1:]), keep_segments=True)
    assert sorted((s.dimension, s.words) for s in tagged.segments) == sorted(
        (s.dimension, s.words) for s in hidden.segments
    )


def test_the_number_of_speakers_is_shown_only_to_models_of_format_1(tmp_path):
    pair = dialogue_of(words_of("A: is it red", "B: it is"))
    group = dialogue_of(words_of("A: is it red", "B: it is", "C: hello"))
    assert view_of(pair).cue("parties")[0] == view_of(group).cue("parties")[0]
    assert view_of(pair, tell_pairs=True).cue("parties")[0] == 1
    load_model(Path(__file__).parents[1] / "data/light-v1.dimseg").save(tmp_path / "again.dimseg")
    again = load_model(tmp_path / "again.dimseg")
    assert (again.is_format_1, again.link_threshold) == (True, 1)
    assert not again.fit([library()]).is_format_1
