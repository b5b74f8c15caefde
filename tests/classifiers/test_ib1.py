import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import peers
from benchmarks.learners import NUMBERS, Bench
from dimseg.classifiers import IB1

needs_timbl = pytest.mark.skipif(not peers.HAS_TIMBL, reason="TiMBL is not installed")


def test_gain_ratio_on_quinlans_weather_data():
    outlook = [
        "sun",
        "sun",
        "cloud",
        "rain",
        "rain",
        "rain",
        "cloud",
        "sun",
        "sun",
        "rain",
        "sun",
        "cloud",
        "cloud",
        "rain",
    ]
    X, y = (
        pd.DataFrame({"outlook": outlook, "windy": [c == "t" for c in "ftfffttfffttft"]}),
        list("nnyyynynyyyyyn"),
    )
    assert IB1().fit(X, y).weights_ == pytest.approx({"outlook": 0.156, "windy": 0.049}, abs=1e-3)
    assert IB1(weighting="information_gain").fit(X, y).weights_["outlook"] == pytest.approx(
        0.247, abs=1e-3
    )


def test_distances_by_a_worked_example():
    model = IB1(weighting=None).fit([["a", 2.0], ["b", 12.0], ["a", None]], [0, 1, 2])
    distances, indices = model.kneighbors([["a", 6.0]], 3)
    assert indices.tolist() == [[0, 2, 1]]
    assert distances[0] == pytest.approx([0.4, 1.0, 1.6])


def test_all_instances_at_the_nearest_distance_vote():
    assert IB1(weighting=None).fit([[2.0], [4.0], [4.0], [9.0], [9.0]], list("abbaa")).predict(
        [[3.0]]
    ) == ["b"]


def test_a_tie_is_retried_with_the_next_distance_and_then_goes_to_the_commoner():
    X = [[2.0], [4.0], [6.0], [20.0], [21.0], [22.0]]
    assert IB1(weighting=None).fit(X, list("abbaaa")).predict([[3.0]]) == ["b"]
    assert IB1(weighting=None).fit(X, list("abcbbb")).predict([[3.0]]) == ["b"]


def test_neighbours_keep_their_row_numbers_when_some_weights_are_zero():
    model = IB1(weighting=None).fit([[2.0], [3.0], [9.0], [9.0]], list("aabb"), [1, 0, 1, 1])
    assert model.kneighbors([[7.0]], 3)[1].tolist() == [[2, 3, 0]]


def random_frame(random, size, stretch):
    """Numbers, rare and common categories and sparse columns, with gaps and many ties."""
    columns = {
        "coarse": random.integers(2, 6, size) * stretch,
        "fine": random.normal(size=size).round(2) * stretch,
        "count": random.integers(-2, 4, size) * (random.random(size) < 0.06) * stretch,
        **{f"flag{number}": 1.0 * (random.random(size) < 0.5 / number) for number in range(1, 9)},
    }
    frame = pd.DataFrame(columns).assign(
        word=random.zipf(1.3, size).astype(str), speaker=random.choice(list("ab"), size)
    )
    return frame.mask(random.random(frame.shape) < 0.02)


def distances_by_definition(stored, queries, weights):
    total = np.zeros((len(queries), len(stored)))
    for name, column in stored.items():
        absent = queries[name].isna().to_numpy()[:, None], column.isna().to_numpy()
        a, b = queries[name].to_numpy()[:, None], column.to_numpy()
        if column.dtype.kind == "f":
            span = 1.0 if name.startswith("flag") else column.max() - column.min()
            differences = abs(a - b) / (span if span > 0 else np.inf)
        else:
            differences = a != b
        total += weights[name] * np.where(
            absent[0] | absent[1], absent[0] != absent[1], differences
        )
    return total


@given(st.integers(0, 10_000), st.sampled_from([60, 500, 6000]), st.integers(1, 3))
def test_the_search_finds_what_comparing_with_every_instance_finds(seed, size, k):
    random = np.random.default_rng(seed)
    stored, queries = random_frame(random, size, 1.0), random_frame(random, 25, 1.5)
    kept = [name for name in stored if name == "word" or random.random() < 0.7]
    stored, queries, y = stored[kept], queries[kept], random.integers(0, 3, size)
    model = IB1(k=k, weighting=[None, "gain_ratio"][seed % 2]).fit(stored, y)
    expected = distances_by_definition(stored, queries, model.weights_)
    assert model.kneighbors(queries, 4)[0] == pytest.approx(np.sort(expected)[:, :4], abs=1e-10)
    for row, shares in zip(expected, model.predict_proba(queries), strict=True):
        ascending = np.sort(row)
        radii = ascending[np.append(True, np.diff(ascending) > 1e-11)]
        votes = np.bincount(y[row <= radii[:k][-1] + 1e-11], minlength=3)
        if (votes == votes.max()).sum() == 1:
            assert shares == pytest.approx(votes / votes.sum())


@needs_timbl
@pytest.mark.parametrize("k", [1, 3])
def test_random_data_gets_timbls_answers(tmp_path, k):
    random = np.random.default_rng(k)
    frame = pd.DataFrame(
        {
            "n": random.normal(size=700).round(3),
            **{f"c{index}": random.choice(list("abcd"), 700) for index in range(4)},
        }
    )
    frame["label"] = np.where(
        random.random(700) < 0.6, frame["c0"], np.where(frame["n"] > 0, "a", frame["c1"])
    )
    for name, rows in (("train", range(500)), ("test", range(500, 700))):
        peers.write_for_peers(frame, 1, list(rows), tmp_path / name)
    ours = IB1(k=k).fit(frame.iloc[:500, :-1], frame["label"][:500]).predict(frame.iloc[500:, :-1])
    assert np.mean(ours == peers.timbl(tmp_path / "train", tmp_path / "test", 1, "-k", str(k))) == 1


@needs_timbl
def test_a_fold_of_the_bench_table_gets_timbls_answers(corpora, tmp_path):
    bench = Bench(corpora)
    bench.write(tmp_path, 1)
    training, test = bench.folds[0]
    ours = bench.learner("ib1").fit(bench.X[training], bench.y[training]).predict(bench.X[test])
    assert (
        np.mean(ours == peers.timbl(tmp_path / "train0", tmp_path / "test0", len(NUMBERS))) >= 0.99
    )
