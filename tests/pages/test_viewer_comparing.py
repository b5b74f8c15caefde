"""Two annotations in the viewer."""

from dataclasses import replace

import pytest
from builders import acts, dialogue_of, library, words_of
from pages.talks import changed

from dimseg import api
from dimseg.errors import DimsegWarning


@pytest.fixture
def second():
    """Beside the library: another function, boundary and link, a dimension, and a word more."""
    return dialogue_of(
        words_of("A: Which room?", "B: tomorrow we're in the um library", "A: thanks"),
        ("task:question", [0, 1]),
        ("task:answer", [3, 4, 5, 7], "s1"),
        ("autoFeedback:autoPositive", [2]),
        ("timeManagement:stalling", [6]),
        ("turnManagement:turnKeep", [6]),
        ("autoFeedback:autoPositive", [8], "s2"),
        scheme="iso",
    )


def test_every_kind_of_difference_is_marked_and_walked_in_order(view, second):
    tab = view(library(timed=False), second)
    assert tab.text("#summary").endswith("5 differences") and tab.texts(".second") == ["thanks"]
    assert tab.texts(".part:not(.differs)") == ["stalling", "stalling"]
    reasons = []
    for key in "ddddddD":
        tab.keys(key)
        reasons.append(tab.text(".reason"))
    assert reasons[:5] == [
        "The functions differ.",
        "The boundaries differ.",
        "The links differ.",
        "Only one side annotates this dimension.",
        "Only one side has these words.",
    ]
    assert reasons[5:] == [reasons[0], reasons[4]]
    tab.click("#differing")
    assert "stalling" not in tab.texts(".part")


def test_the_panel_says_who_says_what_though_the_files_have_one_name(view, second, tmp_path):
    for folder, dialogue in (("ann", library(timed=False)), ("bo", second)):
        api.convert(dialogue, output=tmp_path / folder / "talk.json")
    tab = view(tmp_path / "ann" / "talk.json", tmp_path / "bo" / "talk.json")
    tab.keys("d")
    assert tab.texts(".version :is(h3, .reference)") == [
        "1: ann/talk.json",
        "setQuestion: Which room?",
        "2: bo/talk.json",
        "question: Which room?",
    ]


@pytest.mark.parametrize("side", [1, 2])
def test_taking_one_side_throughout_saves_that_side(view, second, side):
    sides = [library(timed=False), second]
    tab = view(*sides)
    tab.keys("d" + f" {side}" * 5)
    assert tab.text("#status") == "No difference is left." and not tab.texts(".differs")
    (saved,) = tab.saved()
    assert (acts(saved), saved.words) == (acts(sides[side - 1]), sides[side - 1].words)
    tab.keys("Control+z")
    assert tab.text("#summary").endswith("1 difference")


def test_taking_a_response_brings_the_target_that_the_first_lacks(view):
    talk = library()
    tab = view(replace(talk, segments=talk.segments[3:]), talk)
    tab.click(".part", "≠ answer")
    tab.keys("2")
    assert [act[2:] for act in acts(tab.saved()[0])] == [
        ("setQuestion", (0, 1), ()),
        ("answer", (2, 3, 4, 5, 7), ("A", "task", "setQuestion", (0, 1))),
        ("stalling", (6,), ()),
    ]


def test_a_correction_that_agrees_with_the_second_settles_the_difference(view):
    tab = view(library(), changed(library(), s4={"function": "pausing"}))
    tab.keys("d l 1")
    assert tab.text("#summary").endswith("0 differences")


def test_other_spellings_speakers_names_and_laughs_are_no_differences_in_segments(view):
    labels = ("task:inform", [0, 1, 2]), ("autoFeedback:autoPositive", [3])
    first = dialogue_of(words_of("A: the colour fades", "B: <laugh>", "B: it does too"), *labels)
    second = dialogue_of(words_of("Al: The color fades.", "Bo: <laugh>", "Bo: it does"), *labels)
    tab = view(first, second)
    assert tab.texts(".variant") == ["colour", "too"] and not tab.texts(".differs, .second")


def test_only_picks_in_the_first_source_whatever_the_second_calls_it(opened, tmp_path, example):
    first, second = example[:2]
    renamed = [first.changed(id="one"), second.changed(id="two")]
    for others in (renamed, renamed[1:], [first.changed(id=f"{second.id}-old"), renamed[1]]):
        path = tmp_path / "x.html"
        api.view([first, second], others, only=f"{second.id}*", output=path, sound=False)
        page = opened(path)
        assert (page.title().count(second.id), page.locator(".differs").count()) == (1, 0)


def test_dialogues_with_no_counterpart_are_named(tmp_path):
    with pytest.warns(DimsegWarning, match="leaves out 1 dialogue .*: alone"):
        api.view([library(), library().changed(id="alone")], library(), output=tmp_path / "x.html")
