import pytest

from dimseg import api
from dimseg.errors import DimsegWarning, InputError


def cues(*texts):
    """A cue for each second."""
    blocks = (
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{t}\n" for n, t in enumerate(texts)
    )
    return "\n".join(blocks)


def read(write, *texts):
    return api.read(write("x.srt", cues(*texts)))[0].words


@pytest.mark.parametrize(
    "texts",
    [
        ["yes", "yes\nyes", "yes\nit is", "it is\ngreen"],
        ["yes", "yes yes", "yes yes it", "yes yes it is", "green"],
        [
            "<u>yes</u>",
            "<u>yes</u>",
            "<u>it</u> is green",
            "it <u>is</u> green",
            "it is <u>green</u>",
        ],
        [
            "yes",
            "yes",
            '<font color="#0f0">it</font> is',
            'it <font color="#0f0">is</font>',
            "green",
        ],
        ["yes", "yes", "it is\ngreen"],
        ["<i>yes</i>", "<i>yes</i>", "{\\an8}it is\n\ngreen"],
    ],
)
def test_what_is_shown_again_is_spoken_once_and_what_is_said_again_twice(write, texts):
    assert read(write, *texts).text == ("yes", "yes", "it", "is", "green")


def test_highlights_time_the_words_and_their_pieces_are_joined(write):
    words = read(write, "<u>Mm</u>-hmm so", "Mm<u>-hmm</u> so", "Mm-hmm so", "Mm-hmm <u>so</u>")
    assert [(w.text, w.start, w.estimated) for w in words] == [
        ("Mm-hmm", 0, False),
        ("so", 3, False),
    ]


def test_a_cue_without_a_name_is_not_the_previous_speakers_where_every_cue_is_named(write):
    with pytest.warns(DimsegWarning, match="who speaks on line 10, so that speech is unknown's"):
        words = read(write, "Ann: so", "Ann: well", "yes", "Bo: no", "Ann: oh")
    assert words.speaker == ("Ann", "Ann", "unknown", "Bo", "Ann")


def test_a_speaker_named_once_goes_on_speaking(write):
    words = read(write, "ANN: so", "well", "- yes\n- BO: no", ">> ANN: oh")
    assert (words.speaker, words.text[2]) == (("ANN", "ANN", "ANN", "BO", "ANN"), "yes")


def test_a_first_line_in_capitals_is_no_name(write):
    assert read(write, "THE KETTLE\nIS", "VERY GREEN\nNOW").speaker == ("A",) * 6


def test_changes_of_speaker_without_names_are_reported(write):
    with pytest.warns(DimsegWarning, match="does not say who speaks on line 2, 7"):
        assert read(write, "- is it?\n- yes", "&gt;&gt; good").text == ("is", "it?", "yes", "good")


def test_names_of_cues_notes_and_styles_are_no_speech(write):
    text = (
        "WEBVTT - a title\n\nSTYLE\n::cue { color: red }\n\nab/1-0\n00:01.000 --> 00:02.000\n"
        "<v Ann>42</v>\n\nNOTE checked\nby Bo\n\nab/2-0\n00:03.000 --> 00:04.000 line:0\n"
        "<v Bo><ruby>茶<rt>ちゃ</rt></ruby>\n"
    )
    assert api.read(write("x.vtt", text))[0].words.text == ("42", "茶")


def test_a_backward_cue_spoils_only_itself(write):
    text = cues("Ann: so", "Bo: yes it is", "Ann: good").replace(
        "01,000 --> 00:00:02", "01,000 --> 00:00:00"
    )
    with pytest.warns(DimsegWarning, match="line 6 ends before it starts"):
        words = api.read(write("x.srt", text))[0].words
    assert (words.text, words[1].start, words[4].start) == (("so", "yes", "it", "is", "good"), 1, 2)


@pytest.mark.parametrize("timing", ["00:00:01,000 -> 00:00:02,000", "00:00:01,000 --> soon"])
def test_mistyped_times_are_refused_and_not_read_as_speech(write, timing):
    with pytest.raises(InputError, match=r"line 6: .* is not a start and an end"):
        api.read(write("x.srt", cues("so", "yes").replace("00:00:01,000 --> 00:00:02,000", timing)))
