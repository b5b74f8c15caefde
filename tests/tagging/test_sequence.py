from dataclasses import replace

import numpy as np
import pytest
from builders import RATE, dialogue_of, hush, library, voice, words_of
from hypothesis import given
from hypothesis import strategies as st

from dimseg import api
from dimseg.dialogue import Word, Words
from dimseg.tagging.partial_labels import OpenLabels
from dimseg.tagging.sequence.decoding import decode, log_softmax
from dimseg.tagging.sequence.outputs import FUNCTION, LINK, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.tagger import _sure_function
from dimseg.tagging.sequence.view import view_of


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


def test_the_light_tagger_finds_segments_in_a_dialogue_that_it_has_not_seen(example):
    model = api.train(example[1:])
    scores = api.score(example[0], api.tag(example[0], model=model)).scores
    assert (
        scores["task"]["word_f1"] > 0.85
        and scores["timeManagement"]["word_f1"] > 0.8
        and scores["task"]["dser"] < 0.6
    )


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
    (tagged,) = api.tag(hidden, model=api.train(example[1:]), keep_segments=True)
    assert sorted((s.dimension, s.words) for s in tagged.segments) == sorted(
        (s.dimension, s.words) for s in hidden.segments
    )


@pytest.mark.torch
def test_an_encoder_is_trained_from_the_shipped_one_and_from_a_folder(example, tmp_path):
    transformers = pytest.importorskip("transformers")
    from dimseg.tagging.model import SHIPPED_MODEL, load_model

    renamed = [replace(d.in_dimensions({"timeManagement"}), scheme=None) for d in example]
    renamed = [
        replace(
            d, segments=tuple(replace(s, dimension="hesitation") for s in d.segments), dimensions=()
        )
        for d in renamed
    ]
    config = transformers.BertConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    transformers.BertModel(config).save_pretrained(tmp_path / "tiny")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=load_model(SHIPPED_MODEL).tokenizer
    ).save_pretrained(tmp_path / "tiny")
    for base, steps in (("shipped", 12), (tmp_path / "tiny", 250)):
        api.train(renamed[1:], encoder=base, steps=steps, output=tmp_path / "m.dimseg")
        tagged = api.tag(renamed[0], model=tmp_path / "m.dimseg")
        assert api.score(renamed[0], tagged).scores["hesitation"]["word_f1"] > 0.6
