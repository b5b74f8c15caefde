"""RIPPER, IB1 and naive Bayes on the bench table.

Their peers are Weka, wittgenstein, TiMBL and scikit-learn.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import OneHotEncoder

from benchmarks import large_folds, peers
from benchmarks.measuring import Clock, Options, measure, row
from dimseg.classifiers import IB1, NaiveBayes, Ripper, Wittgenstein

NUMBERS = ["duration", "n_words", "start_offset", "gap"]
CATEGORIES = ["speaker", "within", *(f"prev{back}" for back in range(1, 11))]
_FRAME_SIZE = (1200, 950)  # rows and words
_LEARNERS = {"ripper": Ripper, "ib1": IB1, "nb": NaiveBayes, "wittgenstein": Wittgenstein}


class Bench:
    """The table as a sparse matrix with its categories coded, and its ten folds."""

    def __init__(self, data: Path, n_rows: int | None = None, n_words: int | None = None) -> None:
        path = data / "bench" / "ami-es2002.csv"
        self.table = pd.read_csv(path, keep_default_na=False, nrows=n_rows)
        vectoriser = CountVectorizer(analyzer=str.split, binary=True, max_features=n_words)
        self.words = vectoriser.fit_transform(self.table["words"])
        self.codes = np.column_stack([pd.factorize(self.table[name])[0] for name in CATEGORIES])
        self.X = hstack(
            [csr_array(self.table[NUMBERS].to_numpy()), csr_array(self.codes), self.words],
            format="csr",
        )
        self.y = self.table["label"].to_numpy(str)
        self.folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(self.X, self.y))

    def learner(self, name: str) -> Any:
        return _LEARNERS[name](
            categorical_features=range(len(NUMBERS), len(NUMBERS) + len(CATEGORIES))
        )

    def frame(self, word_type: type) -> pd.DataFrame:
        words = pd.DataFrame(self.words.toarray().astype(word_type)).add_prefix("word")
        return pd.concat([self.table[NUMBERS], self.table[CATEGORIES].astype(str), words], axis=1)

    def write(self, folder: Path, n_folds: int) -> None:
        folder.mkdir(exist_ok=True)
        frame = pd.concat([self.frame(int), self.table["label"]], axis=1)
        for fold, parts in enumerate(self.folds[:n_folds]):
            for name, rows in zip(("train", "test"), parts, strict=True):
                peers.write_for_peers(frame, len(NUMBERS), rows, folder / f"{name}{fold}")


def in_python(clock: Clock, data: Path, name: str, n_folds: int) -> dict[str, Any]:
    bench = Bench(data)
    X, learner = bench.X, BernoulliNB() if name == "bernoulli" else bench.learner(name)
    if name == "bernoulli":
        X = hstack(
            [
                bench.table[NUMBERS].to_numpy(),
                OneHotEncoder().fit_transform(bench.codes),
                bench.words,
            ],
            format="csr",
        )
    if name != "wittgenstein":
        learner.fit(X[:200], bench.y[:200]).predict(X[:9])  # loads the compiled code
    labels, sizes = [], []
    for training, test in bench.folds[:n_folds]:
        with clock.running():
            labels += learner.fit(X[training], bench.y[training]).predict(X[test]).tolist()
        sizes.append(len(getattr(learner, "rules_", ())))
    wanted = np.concatenate([bench.y[test] for _, test in bench.folds[:n_folds]])
    return {"labels": labels, "accuracy": np.mean(wanted == labels), "rules": np.mean(sizes)}


def through_data_frame(clock: Clock, data: Path) -> dict[str, Any]:
    """RIPPER as a user of scikit-learn would call it."""
    bench = Bench(data, *_FRAME_SIZE)
    X = bench.frame(bool)
    Ripper().fit(X[:200], bench.y[:200])  # loads the compiled code
    with clock.running():
        labels = cross_val_predict(Ripper(), X, bench.y, cv=bench.folds)
    return {"accuracy": np.mean(labels == bench.y)}


def in_weka(clock: Clock, folder: Path, classifier: str, n_folds: int) -> dict[str, Any]:
    with clock.running():
        right, rules = np.transpose(
            [
                peers.weka(classifier, folder / f"train{n}", folder / f"test{n}")
                for n in range(n_folds)
            ]
        )
    n_rows = sum(len((folder / f"test{n}.csv").read_text().splitlines()) for n in range(n_folds))
    return {"accuracy": right.sum() / n_rows, "rules": rules.mean()}


def in_timbl(clock: Clock, folder: Path, n_folds: int) -> list[str]:
    with clock.running():
        return [
            label
            for n in range(n_folds)
            for label in peers.timbl(folder / f"train{n}", folder / f"test{n}", len(NUMBERS))
        ]


def run(options: Options) -> None:
    data, folder, few = options.data, options.scratch, 10 if options.full else 2
    Bench(data).write(folder, 10)

    def accuracies(ours: Any, theirs: Any) -> str:
        return f"accuracy {ours.result['accuracy']:.1%} and {theirs.result['accuracy']:.1%}"

    ours = measure(in_python, data, "nb", 10)
    theirs = measure(in_python, data, "bernoulli", 10)
    row("naive Bayes, 10 folds", ours, "BernoulliNB", theirs, accuracies(ours, theirs))
    if peers.HAS_WEKA:
        theirs = measure(in_weka, folder, "bayes.NaiveBayes", 10)
        row("naive Bayes, 10 folds", ours, "Weka NaiveBayes", theirs, accuracies(ours, theirs))
        ours, theirs = (
            measure(in_python, data, "ripper", few),
            measure(in_weka, folder, "rules.JRip", few),
        )
        sizes = f"; {ours.result['rules']:.0f} and {theirs.result['rules']:.0f} rules"
        row(f"RIPPER, {few} folds", ours, "Weka JRip", theirs, accuracies(ours, theirs) + sizes)
        Bench(data, *_FRAME_SIZE).write(folder / "frame", 10)
        ours, theirs = (
            measure(through_data_frame, data),
            measure(in_weka, folder / "frame", "rules.JRip", 10),
        )
        work = "RIPPER, cross_val_predict on a DataFrame"
        row(work, ours, "Weka JRip", theirs, accuracies(ours, theirs))
    if peers.HAS_TIMBL:
        ours, theirs = measure(in_python, data, "ib1", few), measure(in_timbl, folder, few)
        same = np.mean(np.array(ours.result["labels"]) == theirs.result)
        row(f"IB1, {few} folds", ours, "TiMBL", theirs, f"the same answer on {same:.2%} of rows")
    if not (peers.HAS_WEKA and peers.HAS_TIMBL):
        print("Weka or TiMBL is missing. On Debian: apt-get install weka timbl")
    if options.full:  # wittgenstein takes seven minutes
        ours, theirs = (measure(in_python, data, name, 1) for name in ("ripper", "wittgenstein"))
        row("RIPPER, 1 fold", ours, "wittgenstein", theirs, accuracies(ours, theirs))
    large_folds.run(options)
