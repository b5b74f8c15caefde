"""Agreement between annotators, against worked examples and other implementations."""

from dataclasses import replace

import krippendorff
import numpy as np
import pandas as pd
import pytest
from builders import dialogue_of, quoted, words_of
from sklearn.metrics import cohen_kappa_score

from dimseg import api
from dimseg.dialogue import Dialogue, Segment, Words
from dimseg.errors import UsageError


def coder(labels, **fields):
    """Labels one word each, or leaves it unmarked for None."""
    words = words_of("A: " + " ".join(f"w{n}" for n in range(len(labels))), timed=True)
    acts = ((f"task:{label}", [n]) for n, label in enumerate(labels) if label)
    return dialogue_of(words, *acts, dimensions=("task",), **fields)


def random_table(seed, n_coders, n_items=80, labels="abcd", missing=0.0):
    random = np.random.default_rng(seed)
    truth, guesses = (
        random.choice(list(labels), shape) for shape in (n_items, (n_coders, n_items))
    )
    table = np.where(random.random(guesses.shape) < 0.5, truth, guesses).astype(object)
    table[random.random(table.shape) < missing] = None
    return table


def by_label(result, metric):
    return {r["label"]: r["value"] for r in result.records() if r["metric"] == metric}


def alpha_of(table, labels, **options):
    codes = [[labels.index(label) if label else np.nan for label in row] for row in table]
    options = {"level_of_measurement": "nominal", **options}
    return krippendorff.alpha(codes, value_domain=range(len(labels)), **options)


def test_two_coders_at_chance_on_twenty_yeahs_have_a_kappa_of_zero():
    first, second = (
        coder([label for yeah in yeahs for label in (*[None] * 30, yeah)])
        for yeahs in ("aabb" * 5, "abab" * 5)
    )
    result = api.score(first, second)
    scores = result.scores["task"]
    assert (result.n_words, scores["same_label"], scores["unlabelled_segment_f1"]) == (620, 0.5, 1)
    assert (round(scores["kappa"], 2), round(scores["word_kappa"], 2)) == (0, 0.74)
    assert "not clearly more than by chance" in " ".join(str(result).split())


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_scikit_learns(seed):
    table = random_table(seed, 2, missing=0.1)
    first, second = table[:, pd.notna(table).all(axis=0)].astype(str)
    result = api.score(*map(coder, table))
    assert result.scores["task"]["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert by_label(result, "label_kappa") == pytest.approx(
        {label: cohen_kappa_score(first == label, second == label) for label in "abcd"}
    )


@pytest.mark.parametrize("seed", range(5))
def test_alpha_equals_the_krippendorff_packages(seed):
    table = random_table(seed, 3 + seed % 3, missing=0.25)
    result = api.score(*map(coder, table))
    assert result.scores["task"]["alpha"] == pytest.approx(alpha_of(table, list("abcd")))
    for label, value in by_label(result, "label_alpha").items():
        binary = [[given and ("yes" if given == label else "no") for given in row] for row in table]
        assert value == pytest.approx(alpha_of(binary, ["yes", "no"]))
    kappas = [r["value"] for r in result.records() if r["metric"] == "kappa"]
    assert len(kappas) == len(table) * (len(table) - 1) / 2
    assert kappas[0] == api.score(*map(coder, table[:2])).scores["task"]["kappa"]


def test_credit_along_the_hierarchy():
    labels = ["inform", "answer", "confirm", "offer"]  # each of the first three is above the next
    distances = np.array([[0, 1/3, 1/2, 1], [1/3, 0, 1/5, 1], [1/2, 1/5, 0, 1], [1, 1, 1, 0]])  # fmt: skip
    table = random_table(0, 3, labels=labels)
    coders = [coder(row, scheme="iso") for row in table]
    assert api.score(*coders, hierarchy=True).scores["task"]["hierarchical_alpha"] == pytest.approx(
        alpha_of(table, labels, level_of_measurement=lambda *_, **__: distances)
    )
    first, second = (np.array([labels.index(label) for label in row]) for row in table[:2])
    kappa = 1 - distances[first, second].mean() / distances[np.ix_(first, second)].mean()
    scores = api.score(*coders[:2], hierarchy=True).scores["task"]
    assert scores["hierarchical_kappa"] == pytest.approx(kappa)
    with pytest.raises(UsageError, match="needs a tag set"):
        api.score(coder("ab"), coder("ab"), hierarchy=True)


def test_the_interval_of_coders_at_chance_holds_zero():
    random, signs = np.random.default_rng(0), []
    for _ in range(60):
        result = api.score(*map(coder, random.choice(list("abc"), (2, 60), p=[0.6, 0.3, 0.1])))
        signs.append(result.overall["task"].estimates["kappa"].sign)
    assert np.count_nonzero(signs) <= 6


def test_segments_are_matched_by_overlap_and_never_by_label():
    words = words_of("A: a b c d e f g h i j k l")
    first = dialogue_of(words, ("t:x", range(5)), ("t:y", range(5, 9)))
    second = dialogue_of(words, ("t:x", [0, 1]), ("t:y", [2, 3, 4]), ("t:y", range(8, 12)))
    table = api.score(first, second).disagreements
    assert table[["disagreement", "text"]].to_numpy().tolist() == [
        ["unmatched", "a b"],
        ["label", "a b c d e"],
        ["unmatched", "f g h i"],  # one shared word of four is no match
        ["unmatched", "i j k l"],
    ]
    assert table.iloc[1, -4:].tolist() == ["x", "y", "a b c d e", "c d e"]
    assert table["before"].iloc[2] == "A: a b c d e"


def test_two_functions_on_one_stretch_agree_in_any_order():
    both = dialogue_of(words_of("A: um so"), ("t:take", [0]), ("t:keep", [0]), ("t:keep", [1]))
    assert api.score(both, replace(both, segments=both.segments[::-1])).disagreements.empty


def test_skipped_words_and_dialogues_are_no_disagreement():
    skipping = coder(["a", "b", None], unlabelled=(2,))
    result = api.score([coder("abb")], [skipping, coder("ab", id="z")], [coder("ab", id="z")])
    assert result.disagreements.empty and result.n_dialogues == 2
    assert [len(dialogue.segments) for dialogue in result.majority] == [3, 2]


def test_segments_drawn_without_a_transcript_are_matched_by_time():
    def drawn(*acts):
        segments = (Segment(f"s{a}", "A", "t", label, (), ((a, b),)) for label, a, b in acts)
        return Dialogue("talk", Words.of([]), tuple(segments))

    first = drawn(("x", 0, 1), ("y", 2, 3), ("x", 4, 5))
    second = drawn(("x", 0.1, 1.2), ("y", 2, 2.8), ("x", 7, 8))
    result = api.score(first, second)
    assert (result.overall["t"].n_matched, result.scores["t"]["kappa"]) == (2, 1)
    assert result.scores["t"]["word_f1"] == pytest.approx(2 * 17 / (30 + 29))
    assert [bool(s.extra) for s in result.majority[0].segments] == [False, False, True, True]


def test_the_majority_decides_segments_labels_words_and_links():
    words = words_of("A: who is it", "B: me <laugh> I think")
    asked = ("t:ask", [0, 1, 2])
    result = api.score(
        dialogue_of(words, ("t:tell", [0, 1]), ("t:a", [3]), ("t:x", [5, 6])),
        dialogue_of(words, asked, ("t:b", [3], "s1"), ("t:laugh", [4])),
        dialogue_of(words, ("t:c", [3], "s2"), asked, ("t:laugh", [4])),
    )
    (majority,) = result.majority
    question, tied, _ = majority.segments
    assert quoted(majority) == [
        ("t", "ask", "who is it"),
        ("t", "laugh", "<laugh>"),
        ("t", "unspecified", "me"),
    ]
    assert (question.confidence, question.extra, tied.responds_to) == (0.67, None, question.id)
    assert tied.extra == {"tie": "annotation 1: a; annotation 2: b; annotation 3: c"}


def test_the_majority_is_on_the_first_transcript_where_they_differ():
    first = dialogue_of(words_of("A: well it is red"), ("t:x", [0, 1]))
    other = dialogue_of(words_of("1: it is um red"), ("t:y", [0, 1, 2, 3]))
    assert quoted(api.score(first, other, other).majority[0]) == [("t", "y", "it is red")]


LABELS = {"ann": "aabb", "ben": "aaba", "cy": "aabc"}


def as_folders(write):
    for name, labels in LABELS.items():
        rows = "".join(f"A,{n},{n}.5,w{n},{label}\n" for n, label in enumerate(labels))
        write(f"coders/{name}/talk.csv", f"speaker,start,end,text,act\n{rows}")
    return [f"coders/{name}" for name in LABELS]


def as_rows(write):
    rows = (f"A,{n},{n}.5,w{n},{c},{LABELS[c][n]}\n" for n in range(4) for c in LABELS)
    return [write("talk.csv", "speaker,start,end,text,annotator,act\n" + "".join(rows))]


def as_tiers(write):
    tiers = {"words": [f"w{n}" for n in range(4)]} | {f"act_{c}": LABELS[c] for c in LABELS}
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 4 <exists> 4\n'
    for name, labels in tiers.items():
        text += f'"IntervalTier" "{name}" 0 4 4\n'
        text += "".join(f'{n} {n + 1} "{label}"\n' for n, label in enumerate(labels))
    return [write("talk.TextGrid", text)]


@pytest.mark.parametrize("layout", [as_folders, as_rows, as_tiers])
def test_three_annotators_however_they_are_saved(run, write, layout):
    records = run("score", *layout(write), "--json").records
    (alpha,) = [record["value"] for record in records if record["metric"] == "alpha"]
    assert alpha == pytest.approx(alpha_of(LABELS.values(), list("abc")))
    pairs = [(r["first"], r["second"]) for r in records if r["metric"] == "kappa"]
    assert pairs == [("ann", "ben"), ("ann", "cy"), ("ben", "cy")]


@pytest.mark.parametrize("suffix", ["json", "csv", "eaf", "TextGrid"])
def test_a_tie_is_marked_in_the_file_and_a_settled_one_is_kept(run, write, tmp_path, suffix):
    call, path = ("score", *as_folders(write), "--majority"), tmp_path / f"majority.{suffix}"
    assert "1 tie to settle" in run(*call, path).err
    assert "ann: b; ben: a; cy: c" in path.read_text()
    assert [s.function for s in api.read(path)[0].segments] == ["a", "a", "b", "unspecified"]
    path.write_text(settled := path.read_text().replace("unspecified", "b"))
    assert (run(*call, path).code, path.read_text()) == (2, settled)
    assert run(*call, path, "--overwrite").code == 0


def test_the_disagreements_as_a_table_that_is_not_read_back(run, write, tmp_path):
    folders = as_folders(write)
    for _ in range(2):
        assert run("score", *folders, "-o", "coders/ann/differences.csv").code == 0
    (row,) = pd.read_csv(tmp_path / "coders/ann/differences.csv").to_dict("records")
    assert (row["start"], row["end"], row["text"], row["cy label"]) == (3, 3.5, "w3", "c")


def test_one_annotation_is_a_wrong_call(run):
    ran = run("score", "example")
    assert ran.code == 2 and "holds one annotation" in ran.err
