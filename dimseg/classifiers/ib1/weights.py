"""How much each feature says about the label (Daelemans & van den Bosch 2005, chapter 3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from dimseg.classifiers.base import class_counts
from dimseg.classifiers.table import Table

Floats = NDArray[np.float64]

_BINS = 20


def information(table: Table, labels: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Each column's information gain and gain ratio. Missing counts as one more value."""
    sizes = np.bincount(labels)
    gain, ratio = np.zeros((2, len(table.names)))
    flags = table.first_sparse + np.flatnonzero(table.is_flag)
    gain[flags], ratio[flags] = _gain_and_ratio(_flag_counts(table, labels, sizes), sizes)
    for column in np.setdiff1d(np.arange(len(gain)), flags).tolist():
        values = table.column(column)
        codes = values - values.min() if values.dtype.kind == "i" else _binned(values)
        counts = class_counts(codes, labels, codes.max() + 1, len(sizes))
        gain[column], ratio[column] = _gain_and_ratio(counts, sizes)
    return gain, ratio


def _flag_counts(table: Table, labels: NDArray[np.intp], sizes: NDArray[Any]) -> Floats:
    """The (n_flags, 3, n_classes) counts of present, missing and absent."""
    sparse = table.sparse
    cells = 3 * sparse.indices.astype(np.intp) + np.isnan(sparse.data)
    entry_labels = np.repeat(labels, np.diff(sparse.indptr))
    counts = class_counts(cells, entry_labels, 3 * sparse.shape[1], len(sizes))
    counts = counts.reshape(-1, 3, len(sizes))[table.is_flag]
    counts[:, 2] = sizes - counts[:, 0] - counts[:, 1]
    return counts


def _binned(values: Floats) -> NDArray[np.intp]:
    """As in TiMBL, each bin has an equal share of the distinct values; missing has its own."""
    distinct, codes = np.unique(values, return_inverse=True)
    size, larger = divmod(int((~np.isnan(distinct)).sum()), _BINS)
    bin_of = np.repeat(np.arange(_BINS), size + (np.arange(_BINS) < larger))
    return np.append(bin_of, _BINS)[codes]


def _gain_and_ratio(counts: Floats, sizes: NDArray[Any]) -> tuple[Floats, Floats]:
    """From counts shaped (..., n_values, n_classes), in bits."""
    shares = counts / sizes.sum()
    split = entr(shares.sum(axis=-1)).sum(axis=-1)
    gain = entr(sizes / sizes.sum()).sum() + split - entr(shares).sum(axis=(-2, -1))
    gain = np.where(gain > 1e-14, gain, 0.0)
    return gain / np.log(2), gain / np.maximum(split, 1e-14)
