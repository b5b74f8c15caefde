import subprocess

import pandas as pd
import pytest
from builders import dialogue_of, library, words_of

from benchmarks import peers
from dimseg import api
from dimseg.dialogue import Word, Words

pytestmark = pytest.mark.filterwarnings("ignore:Prosody is missing")


def test_the_table_starts_with_the_segment_tables_columns_and_has_words_on_request():
    table = api.features(library())
    assert list(table)[:10] == [
        "dialogue",
        "speaker",
        "dimension",
        "function",
        "start",
        "end",
        "words",
        "text",
        "id",
        "responds_to",
    ]
    assert not [name for name in table if name.startswith("word=")]
    with_words = api.features(library(), words=True)
    assert with_words[["word=room", "word=um"]].to_numpy().tolist() == [
        [1, 0],
        [0, 0],
        [0, 0],
        [0, 1],
    ]


def test_history_reply_within_and_timing_of_a_stall():
    stall = api.features(library(), links="latest").iloc[3]
    assert stall[["prev1", "prev2", "prev3", "prev4"]].tolist() == [
        "autoFeedback:autoPositive",
        "task:answer",
        "task:setQuestion",
        "nothing",
    ]
    assert stall[["reply", "within"]].tolist() == ["task:setQuestion", "task:answer"]
    assert stall[["dss_reply", "dse_reply", "dss_within", "dse_within"]].tolist() == [
        3.0,
        2.5,
        2.0,
        -0.5,
    ]


def test_a_segment_is_never_its_own_context():
    feedback = api.features(library()).iloc[2]
    assert feedback[["prev1", "within"]].tolist() == ["task:setQuestion", "nothing"]


def test_a_table_agrees_with_its_own_links():
    words = words_of("A: why", "C: hm", "B: because")
    dialogue = dialogue_of(
        words, ("task:question", [0]), ("task:inform", [1]), ("task:answer", [2], "s1")
    )
    latest = api.features(dialogue, links="latest")
    assert latest["reply"].tolist() == ["nothing", "task:question", "task:inform"]
    assert api.features(dialogue)["reply"].tolist() == ["nothing", "nothing", "task:question"]


def test_the_times_since_the_reply_are_those_of_the_rows_own_link(example):
    table = api.features(example[0], features="timing").set_index("id")
    linked = table["responds_to"].isin(table.index)
    targets = table.loc[table["responds_to"][linked]]
    assert table["dss_reply"].notna().equals(linked) and linked.any()
    since = table["start"][linked].to_numpy() - targets["start"].to_numpy()
    assert table["dss_reply"][linked].tolist() == pytest.approx(since)


def test_the_rows_of_an_unannotated_transcript():
    words = Words.of(
        [
            Word("so", "A", 0, 1),
            Word("we", "A", 1.5, 2),
            Word("go", "A", 2, 2.5),
            Word("now", "A", 5, 6),
        ]
    )
    rows = {
        unit: api.features(dialogue_of(words), unit=unit)["text"].tolist()
        for unit in (None, "turn", "word")
    }
    assert rows == {
        None: ["so", "we go", "now"],
        "turn": ["so we go", "now"],
        "word": ["so", "we", "go", "now"],
    }
    middle = api.features(dialogue_of(words)).iloc[1]
    assert middle[
        ["pause_before", "pause_after", "speech_rate", "first_word", "last_word"]
    ].tolist() == [0.5, 2.5, 2.0, "we", "go"]


@pytest.mark.parametrize(
    ("suffix", "reader"),
    [
        ("csv", pd.read_csv),
        ("parquet", pd.read_parquet),
        ("tsv", lambda path: pd.read_csv(path, sep="\t")),
    ],
)
def test_the_file_holds_the_table(tmp_path, suffix, reader):
    table = api.features(library(), words=True, output=tmp_path / f"x.{suffix}")
    back = reader(tmp_path / f"x.{suffix}")
    assert list(back) == list(table)
    assert (
        back[["text", "duration", "word=um"]].to_numpy().tolist()
        == table[["text", "duration", "word=um"]].to_numpy().tolist()
    )


@pytest.mark.skipif(not peers.HAS_WEKA, reason="Weka is not installed")
@pytest.mark.parametrize("words", [False, True])
def test_weka_reads_the_arff_whatever_the_words(tmp_path, words):
    dialogue = dialogue_of(
        words_of("A: it's {50%}, a\\b", "B: ? @data"),
        ("task:inform", [0, 1, 2]),
        ("task:qy^d", [3, 4]),
    )
    table = api.features(dialogue, words=words, output=tmp_path / "x.arff")
    summary = subprocess.run(
        ["java", "-cp", peers.WEKA_JAR, "weka.core.Instances", tmp_path / "x.arff"],
        capture_output=True,
        text=True,
    ).stdout
    assert f"Num Instances:  2\nNum Attributes: {table.shape[1]}\n" in summary
