"""Links and qualifiers in DiAML and MultiTab."""

from collections import Counter
from pathlib import Path

import pytest
from builders import quoted
from lxml import etree

from dimseg import api
from dimseg.errors import DimsegWarning

pytestmark = pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
RELATIONS = Path(__file__).parents[1] / "data" / "relations.diaml"
HEADER = "Markables;Sender;Addressee;Turn transcription;FS text;Task;autoFeedback\n"


def links(dialogue):
    """Each link as the words of its source, its kind, and the words or the name of its target."""
    text = {s.id: dialogue.words.quote(s.words) for s in dialogue.segments}
    return sorted(
        (
            text[segment.id],
            link.relation or link.kind,
            dialogue.words.quote(link.words) or text.get(link.target, link.target),
        )
        for segment in dialogue.segments
        for link in segment.all_links
    )


def through(suffix, dialogue, folder):
    api.convert(dialogue, output=(path := folder / f"{dialogue.id}.{suffix}"))
    return api.read(path)[0]


@pytest.mark.parametrize("suffix", ["json", "csv", "diaml", "multitab.csv", "eaf", "TextGrid"])
def test_every_link_and_qualifier_survives(suffix, tmp_path):
    dialogue = through(suffix, api.read(RELATIONS)[0], tmp_path)
    assert links(dialogue) == [
        ("okay", "feedback", "go left"),
        ("okay", "feedback", "the road floods"),
        ("the road floods", "cause", "go left"),
    ]
    instruction, reason, feedback = dialogue.segments
    assert (reason.qualifiers, feedback.responds_to) == ({"certainty": "uncertain"}, instruction.id)


def test_diaml_is_written_in_its_namespace(tmp_path):
    api.convert(RELATIONS, output=tmp_path / "x.diaml")
    (acts,) = etree.parse(tmp_path / "x.diaml").iter("{http://www.iso.org/diaml}diaml")
    assert [element.tag for element in acts] == [
        f"{{http://www.iso.org/diaml}}{name}" for name in ["dialogueAct"] * 3 + ["rhetoricalLink"]
    ]


@pytest.mark.parametrize("suffix", ["multitab.csv", "diaml", "csv"])
def test_multitabs_notes_are_links_and_qualifiers(write, tmp_path, suffix):
    rows = (
        "fs1;A;B;go left it floods;go left;da1: instruct {cause da};\n"
        "fs2;A;B;;it floods;da2: inform[uncertain, annoyed] {Cause: Reason da 1};\n"
        "fs3;A;B;;left;;\n"
        "fs4;B;A;left yes;left;;da3: autoPositive (Fe: fs3, fspFB9)\n"
        "fs5;B;A;;yes;da4: agreement (Fu: da1, da2);\n"
    )
    dialogue = through(suffix, api.read(write("in/talk.csv", HEADER + rows))[0], tmp_path)
    assert links(dialogue) == [
        ("go left", "cause", "da"),
        ("it floods", "Cause:Reason", "go left"),
        ("left", "feedback", "fspFB9"),
        ("left", "feedback", "left"),
        ("yes", "functional", "go left"),
        ("yes", "functional", "it floods"),
    ]
    assert [segment.responds_to for segment in dialogue.segments] == [None, None, "da1", "da2"]
    assert dialogue.segments[1].qualifiers == {"certainty": "uncertain", "sentiment": "annoyed"}


def test_a_blank_sender_is_that_of_the_turn_or_spoils_only_its_row(write):
    rows = (
        "fs1;A;B;so is it green;is it green;da1: question;\n"
        "fs2;;;;so;;da2: autoPositive\n"
        "fs3;;;well;well;da3: inform;\n"
        "fs4;B;A;yes;yes;da4: answer;\n"
    )
    with pytest.warns(DimsegWarning, match="line 4: left out, since it has no sender"):
        (dialogue,) = api.read(write("talk.csv", HEADER + rows))
    assert [text for *_, text in quoted(dialogue)] == ["so", "yes", "is it green"]
    assert (dialogue.segments[0].speaker, dialogue.segments[0].addressee) == ("A", "B")


@pytest.mark.parametrize("suffix", ["diaml", "multitab.csv"])
def test_dialogbanks_links_survive(corpora, tmp_path, suffix):
    kinds = Counter()
    for dialogue in api.read(corpora / "dialogbank" / "diaml"):
        back = through(suffix, dialogue, tmp_path)
        assert links(back) == links(dialogue)
        kinds.update(link.kind for segment in back.segments for link in segment.all_links)
    # The numbers of rhetoricalLink elements and of the two dependence attributes in the files.
    assert kinds == {"rhetorical": 65, "functional": 105, "feedback": 128}
