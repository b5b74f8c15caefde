import pytest
from builders import meeting_of

from dimseg import api
from dimseg.conversion.by_similarity import convert
from dimseg.errors import InputError
from dimseg.schemes import UtteranceMapper, load_scheme, map_labels


def convert_lines(source, target, *lines, **options):
    """The converted labels of each line, such as "A: some words|label", and the summary."""
    prefix = "act:" * load_scheme(source).flat
    pairs = [(prefix + line.split("|")[1], line.split("|")[0]) for line in lines]
    dialogue = meeting_of(*pairs, scheme=source)
    (converted,), (summary,) = convert([dialogue], load_scheme(target), **options)
    labels = [
        " ".join(sorted(s.function for s in converted.segments if s.words == words))
        for words in dialogue.utterances
    ]
    return labels, str(summary)


@pytest.mark.parametrize(
    ("scheme", "line", "expected"),
    [
        ("ami", "Sorry?|und", "autoNegative"),
        ("ami", "uh pardon|und", "autoNegative"),
        ("ami", "The blue one?|und", "autoNegative"),
        ("ami", "I don't understand that.|und", "autoNegative"),
        ("ami", "Oh, yeah?|und", "unspecified"),
        ("ami", "Oh, I see what you mean.|und", "autoPositive"),
        ("ami", "<laugh>|fra", ""),
        ("swda", "So,|%", ""),
        ("swda", "Yeah.|%", ""),
        ("swda", "But, uh, you know,|%", ""),
        ("swda", "Um.|%", "stalling"),
        ("swda", "So we were,|%", "retraction"),
        ("swda", "Maybe.|aap_am", "inform"),
        ("mrda", "and they went where?|qw^d", "setQuestion"),
        ("mrda", "the red one.|s^m", "autoPositive"),
    ],
)
def test_the_words_decide_what_a_label_leaves_open(scheme, line, expected):
    assert convert_lines(scheme, "iso", f"A: {line}")[0] == [expected]


def test_a_speaker_who_has_the_turn_does_not_take_it():
    labels, _ = convert_lines("maptask", "iso", "A: yes|reply_y", "B: now|ready", "B: so|ready")
    assert labels[1:] == ["interactionStructuring turnTake", "interactionStructuring"]


@pytest.mark.parametrize(
    ("scheme", "first", "reply", "expected"),
    [
        ("mrda", "qy", "s^na", "answer"),
        ("mrda", "s", "s^na", "agreement"),
        ("mrda", "qy", "s^ar", "answer"),
        ("mrda", "s", "s^ar", "disagreement"),
        ("oasis", "offer", "accept", "acceptOffer"),
        ("oasis", "direct", "accept", "acceptRequest"),
        ("oasis", "direct", "refuse", "declineRequest"),
    ],
)
def test_a_reply_depends_on_what_it_follows_past_a_backchannel(scheme, first, reply, expected):
    backchannel = {"mrda": "b", "oasis": "backch"}[scheme]
    lines = (f"A: some words|{first}", f"C: mm|{backchannel}", f"B: more words|{reply}")
    assert convert_lines(scheme, "iso", *lines)[0][-1] == expected


@pytest.mark.parametrize(("start", "expected"), [(1.0, "turnGrab"), (2.9, "turnTake")])
def test_the_floor_is_grabbed_only_from_someone_who_is_speaking(start, expected):
    mapper = UtteranceMapper(load_scheme("mrda"), load_scheme("iso"))
    mapper.map("A", "act", "s", ["long", "story"], span=(0.0, 3.0))
    (label,) = mapper.map("B", "act", "fg", ["but"], span=(start, start + 0.2))
    assert (label.function, label.guaranteed) == (expected, False)


def test_a_flat_scheme_gets_labels_that_its_users_know_and_the_guesses_are_named():
    lines = (
        "A: Is it red?|task:propositionalQuestion",
        "B: Oh, yes.|task:answer",
        "B: No, only the lid.|task:answer",
        "B: I don't know.|task:answer",
        "B: In the shed.|task:answer",
        "A: I think it should be.|task:inform",
        "A: We painted it.|task:inform",
    )
    labels, summary = convert_lines("iso", "swda", *lines)
    assert labels == ["qy", "ny", "ng", "no", "sd", "sv", "sd"]
    (guesses,) = [line for line in summary.splitlines() if "Guessed" in line]
    assert "answer as ny (1)" in guesses and "inform as sd (1)" in guesses and "qy" not in guesses
    assert convert_lines("iso", "swda", *lines, closest=False)[0][-3:] == ["n", "sv", "s"]


def test_what_is_only_usual_is_a_guess():
    swda, iso = load_scheme("swda"), load_scheme("iso")
    assert map_labels(swda, "act", "qo", iso) == (("task", "setQuestion", False),)
    assert map_labels(swda, "act", "qw", iso) == (("task", "setQuestion", True),)


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ('{ askz = "wh" }', "unknown situation 'askz'; did you mean asks"),
        ('{ asks = "provides" }', "contradicts itself"),
        ('"asks"', "when must look like"),
    ],
)
def test_a_mistake_in_a_case_is_named(write, when, message):
    with pytest.raises(InputError, match=message):
        load_scheme(write("mine.toml", f'[labels]\nq = {{ always = "seeks", when = {when} }}\n'))


@pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
def test_no_question_about_understanding_is_positive_in_amis_iso_view(corpora):
    (view,), (original,) = (
        api.read(corpora / "ami", only="ES2002b", scheme=scheme) for scheme in ("iso", "ami")
    )
    asked = {
        act.words[-1]
        for act in original.segments
        if act.function == "und" and original.words.text[act.words[-1]].endswith("?")
    }
    functions = {s.function for s in view.segments if asked.intersection(s.words)}
    assert "autoNegative" in functions and "autoPositive" not in functions
