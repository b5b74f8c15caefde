import datetime

import openpyxl
import pytest
from builders import quoted

from dimseg import api
from dimseg.errors import InputError

ROWS = [
    ["Speaker", "Start", "End", "Text", "Label"],
    ["Zoë", "0.5", "2.25", "Où est le café, déjà?", "ask"],
    ["Bo", "62.5", "63", "Là", "tell"],
]


def table(rows=ROWS, separator=",", end="\n"):
    return "".join(
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + end
        for row in rows
    )


def changed(**columns):
    return [
        [columns.get(name, [name, *own])[at] for name, *own in zip(*ROWS, strict=True)]
        for at in range(3)
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (table(), "utf-8-sig"),
        (table(separator="\t", end="\r\n"), "utf-16"),
        (table(separator=";"), "cp1252"),
        (
            "sep=;\n"
            + table(changed(Start=["Start", "0,5", "62,5"], End=["End", "2,25", "63"]), ";"),
            "utf-8",
        ),
        ("My corpus, version 2\n\n,,,,\n" + table(end="\n\n,,,,\n"), "utf-8"),
        (table([[name.upper() for name in ROWS[0]], *ROWS[1:]], ", "), "utf-8"),
        (
            table(
                changed(Start=["Onset (ms)", "500", "62500"], End=["Offset (ms)", "2250", "63000"])
            ),
            "utf-8",
        ),
        (table(changed(Start=["Start", "500", "62,500"], End=["End", "2,250", "63,000"])), "utf-8"),
        (
            table(
                changed(Start=["Begin Time", "00:00.5", "01:02.5"], End=["Duration", "1.75", "0.5"])
            ),
            "utf-8",
        ),
        (table([ROWS[0], ROWS[2], ROWS[1]]), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, text, encoding):
    (clean,), (saved,) = (
        api.read(write("a/talk.csv", table())),
        api.read(write("b/talk.csv", text, encoding)),
    )
    assert saved == clean
    assert quoted(clean) == [("act", "ask", "Où est le café, déjà?"), ("act", "tell", "Là")]
    assert [clean.span(segment) for segment in clean.segments] == [(0.5, 2.25), (62.5, 63.0)]


def test_a_workbook_with_a_title_and_time_cells(tmp_path, write):
    book = openpyxl.Workbook()
    for row in (
        ["Study 1"],
        [],
        ROWS[0],
        ["Zoë", 0.5, 2.25, *ROWS[1][3:]],
        ["Bo", datetime.time(0, 1, 2, 500_000), 63, "Là", "tell"],
    ):
        book.active.append(row)
    book.save(tmp_path / "talk.xlsx")
    assert api.read(tmp_path / "talk.xlsx") == api.read(write("talk.csv", table()))


def test_a_column_for_each_dimension(write):
    path = write(
        "x.csv",
        "who,utterance,task,Time Management,stance\nA,um,,stalling,\n"
        "A,it is red,inform,,sure\n,and big,+,,unsure\n",
    )
    (dialogue,) = api.convert(path, dimension=["task", "timeManagement", "stance"])
    assert quoted(dialogue) == [
        ("stance", "sure", "it is red"),
        ("stance", "unsure", "and big"),
        ("task", "inform", "it is red and big"),
        ("timeManagement", "stalling", "um"),
    ]


def test_a_row_per_word_with_runs_or_bio_labels(write):
    runs = api.read(
        write("a.csv", "speaker,word,act\nA,is,ask\nA,it,ask\nA,?,\nB,no,ask\nB,um,\n")
    )[0]
    assert quoted(runs) == [("act", "ask", "is it?"), ("act", "ask", "no")]
    bio = api.read(
        write("b.csv", "speaker,word,act\nA,yes,B-tell\nA,it,B-tell\nA,um,O\nA,is,I-tell\n")
    )[0]
    assert quoted(bio) == [("act", "tell", "it is"), ("act", "tell", "yes")]


@pytest.mark.parametrize("times", [("0,3", "0,0.5", "2,2.4"), (",", ",", ",")])
def test_a_row_per_segment_shares_the_words_between_dimensions(write, times):
    rows = (
        "speaker,start,end,dimension,function,text\nB,{},task,answer,tomorrow in the um library\n"
        "B,{},fb,yes,tomorrow\nB,{},time,stall,um\n"
    )
    (dialogue,) = api.read(write("x.csv", rows.format(*times)))
    assert dialogue.words.text == ("tomorrow", "in", "the", "um", "library")
    assert sorted(segment.words for segment in dialogue.segments) == [(0,), (0, 1, 2, 3, 4), (3,)]


def test_own_column_names_through_a_mapping(write):
    path, mapping = (
        write("x.csv", "Wer;Was;Code\nA;ja gut;Zust\nB;xxx;\nB;nein;zust.\n"),
        write(
            "m.toml",
            'silence = ["xxx"]\n[columns]\nWer = "speaker"\nWas = "words"\n'
            'Code = "dimension: haltung"\n[labels]\n"zust." = "Zust"\n',
        ),
    )
    assert quoted(api.read(path, mapping=mapping)[0]) == [
        ("haltung", "Zust", "ja gut"),
        ("haltung", "Zust", "nein"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,start,end,text\nA,0,1,hi\nB,soon,2,ho\n", r"line 3: start is 'soon'"),
        ("speaker,start,end,text\nA,3,1,hi\n", r"line 2: ends at 1, before it starts"),
        ("speaker,text\nA,well, yes\n", r"line 2: has more cells than the header"),
        ("speaker,text,act,tag\nA,hi,x,y\n", r"act, tag could each be the function.*--tier"),
        ("x,y\n1,2\n", r"no column of words or text among 'x', 'y'"),
        (
            "dialogue,speaker,dimension,function,start,end,words,text\nd,A,task,inform,,,0,hi\n",
            r"no word table holds dialogue d.*x.words.csv",
        ),
    ],
)
def test_an_unusable_table_is_explained(write, text, message):
    with pytest.raises(InputError, match=rf"x\.csv.*{message}"):
        api.read(write("x.csv", text))


def test_a_segment_that_points_at_no_word(write):
    write("x.words.csv", "dialogue,speaker,start,end,word\nd,A,,,hi\n")
    with pytest.raises(InputError, match=r"x\.csv, line 2: points at word 7.*Correct"):
        api.read(
            write(
                "x.csv",
                "dialogue,speaker,dimension,function,start,end,words,text\nd,A,task,inform,,,7,hi\n",
            )
        )
