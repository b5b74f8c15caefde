import numpy as np
import pytest
from builders import dialogue_of, library, quoted, words_of

from dimseg import api
from dimseg.errors import InputError


def flat(scheme, *lines, id="talk"):
    """From lines such as "A: some words|tag"."""
    words, acts, start = words_of(*(line.split("|")[0] for line in lines)), [], 0
    for line in lines:
        size = len(line.split("|")[0].split()) - 1
        acts.append((f"act:{line.split('|')[1]}", range(start, start + size)))
        start += size
    return dialogue_of(words, *acts, scheme=scheme, id=id)


def test_one_flat_label_may_give_segments_in_several_dimensions(caplog):
    (converted,) = api.convert(
        flat("mrda", "A: well|h", "A: we did|s^e", "A: it was|s", "B: <cough>|x"), scheme="iso"
    )
    assert quoted(converted) == [
        ("task", "inform", "it was"),
        ("task", "inform", "we did"),
        ("timeManagement", "stalling", "well"),
        ("turnManagement", "turnAccept", "well"),
    ]
    summary = caplog.text
    assert "Merged: s^e, s into inform" in summary and "Lost, since no label fits: x (1)" in summary


def test_too_little_in_the_source_gives_the_general_label_unless_the_closest_is_asked_for():
    dialogue = dialogue_of(
        words_of("A: um it's red"),
        ("timeManagement:stalling", [0]),
        ("task:inform", [1, 2]),
        scheme="iso",
    )
    assert quoted(api.convert(dialogue, scheme="swda", closest=False)[0]) == [
        ("act", "s", "um it's red")
    ]
    assert quoted(api.convert(dialogue, scheme="swda")[0]) == [("act", "sd", "um it's red")]


def test_links_survive_a_conversion():
    question, answer = api.convert(library(), scheme="maptask")[0].segments
    assert (question.function, answer.function, answer.responds_to) == (
        "query_w",
        "reply_w",
        question.id,
    )


def test_a_users_scheme_is_one_file(write):
    mine = write(
        "mine.toml",
        '[features]\ngrumpy = { means = "x" }\n[labels]\n'
        'Q = { always = "seeks" }\nGQ = { parent = "Q", always = "wh grumpy" }\n',
    )
    dialogue = flat(None, "A: eh|Q", "B: what now|GQ")
    assert [
        s.function for s in api.convert(dialogue, from_scheme=mine, scheme="iso")[0].segments
    ] == ["question", "setQuestion"]
    assert [s.function for s in api.convert(library(), scheme=mine)[0].segments] == ["Q"]
    with pytest.raises(InputError, match=r"iso has no label 'Q'.*--from-scheme"):
        api.convert(dialogue, scheme="iso")


def test_a_learned_conversion_uses_the_words_where_labels_do_not_tell():
    chosen = np.random.default_rng(0).permutation(40) % 2
    said = [("i think it is", "sv") if opinion else ("we went there", "sd") for opinion in chosen]
    source, target = (
        flat("ami", *(f"A: {text}|inf" for text, _ in said)),
        flat("swda", *(f"A: {text}|{tag}" for text, tag in said)),
    )
    new = flat("ami", "B: i think so|inf", "B: we went home|inf")

    def converted(method):
        return [
            segment.function
            for segment in api.convert(new, learn_from=(target, source), method=method)[0].segments
        ]

    assert converted("context") == ["sv", "sd"]
    assert len(set(converted("direct"))) == len(set(converted("nb"))) == 1


def test_in_a_pool_a_general_label_is_not_a_wrong_specific_one():
    coarse = flat("ami", *["A: what is it|el.inf", "B: it is red|inf"] * 30, id="coarse")
    fine = flat("swda", *["A: what is it|qw", "B: it is red|sd"] * 10, id="fine")
    result = api.evaluate(coarse, fine, classifier="nb", features="words", dimension="task")
    assert result.targets[0].scores["nb"].confusion.accuracy == 1
    assert set(result.predictions["nb"]) == {"setQuestion", "inform"}
    model = api.train(coarse, fine)
    assert (
        api.tag(flat(None, "A: what is it|x"), model=model)[0].segments[0].function == "setQuestion"
    )


def test_both_systems_answer_in_a_scheme_that_they_never_saw():
    training = flat(
        "swda", *["A: is it red|qy", "B: yes|ny", "A: uh-huh|b", "B: what is it|qw"] * 8
    )
    tested = flat(
        "maptask",
        "g: is it big|query_yn",
        "f: yes|reply_y",
        "g: uh-huh|acknowledge",
        "f: what is that|query_w",
        id="map",
    )
    scores = (
        api.evaluate(training, test=tested, classifier=["system-a", "system-b"]).targets[0].scores
    )
    assert scores["system-a"].confusion.accuracy == scores["system-b"].confusion.accuracy == 1
