"""How much each feature says about the label (Daelemans & van den Bosch 2005, chapter 3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from dimseg.classifiers.base import SampleWeight, class_counts, per_entry
from dimseg.classifiers.table import Table

Floats = NDArray[np.float64]

_BINS = 20


def information(
    table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight
) -> tuple[Floats, Floats]:
    """Each column's information gain and gain ratio. Missing counts as one more value."""
    sizes = np.bincount(labels, sample_weight)
    gain, ratio = np.zeros((2, len(table.names)))
    flags = table.first_sparse + np.flatnonzero(table.is_flag)
    flag_counts = _flag_counts(table, labels, sample_weight, sizes)
    gain[flags], ratio[flags] = _gain_and_ratio(flag_counts, sizes)
    for column in np.setdiff1d(np.arange(len(gain)), flags).tolist():
        values = table.column(column)
        codes = values - values.min() if values.dtype.kind == "i" else _bin_numbers(values)
        counts = class_counts(codes, labels, codes.max() + 1, len(sizes), sample_weight)
        gain[column], ratio[column] = _gain_and_ratio(counts, sizes)
    return gain, ratio


def _flag_counts(
    table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight, sizes: NDArray[Any]
) -> Floats:
    """The (n_flags, 3, n_classes) counts of present, missing and absent."""
    sparse = table.sparse
    cells = 3 * sparse.indices.astype(np.intp) + np.isnan(sparse.data)
    entry_labels, entry_weights = per_entry(table, labels), per_entry(table, sample_weight)
    counts = class_counts(cells, entry_labels, 3 * sparse.shape[1], len(sizes), entry_weights)
    counts = counts.reshape(-1, 3, len(sizes))[table.is_flag]
    counts[:, 2] = np.maximum(sizes - counts[:, 0] - counts[:, 1], 0)
    return counts


def _bin_numbers(values: Floats) -> NDArray[np.intp]:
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
