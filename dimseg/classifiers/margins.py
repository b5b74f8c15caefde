"""A linear support vector machine for word vectors, in time that grows with the rows alone."""

from typing import Any

from sklearn.linear_model import SGDClassifier

_COST = 0.5
_ROWS_TO_SEE = 1_000_000


def fit_svm(matrix: Any, targets: Any, seed: int) -> SGDClassifier:
    """Averaged gradient descent; on Switchboard, liblinear's exact solver takes many minutes."""
    n_rows = matrix.shape[0]
    return SGDClassifier(
        loss="modified_huber",
        alpha=1 / (_COST * n_rows),
        max_iter=min(max(_ROWS_TO_SEE // n_rows, 5), 100),
        tol=None,
        learning_rate="constant",
        eta0=0.05,
        average=n_rows,
        random_state=seed,
    ).fit(matrix, targets)
