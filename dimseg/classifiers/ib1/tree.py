"""A tree over the stored instances, which tells how near to a query a group of them can be.

    level 2    [ root ]                    its children are nodes
    level 1    [ node ][ node ] ...
    level 0    [ leaf ][ leaf ][ leaf ]    a leaf's children are rows, in an order that keeps
    rows       ||||||||||||||||||||||||    similar ones together

Every level is full but for its last node, so child ``c`` of a level's node ``n`` is number
``n * FANOUT + c`` of the level below. A node describes its children side by side, so that one
vectorised sweep bounds them all: by the box around their positions, and by the tokens they hold.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.ib1.distances import ScaledRows, positions
from dimseg.classifiers.ib1.ordering import Rows, arrange
from dimseg.runtime.compiling import compiled

FANOUT = 64  # the bits of a word in ``holders``
_SLOTS_PER_TOKEN = 12


class Tree(NamedTuple):
    """Nodes are numbered level by level, from the leaves to the root.

    Tokens may share a slot of ``holders``. A child then seems to hold a token that it lacks, which
    weakens its bound but never makes it wrong.
    """

    rows: Rows
    first_node: NDArray[np.int64]  # by level
    low: NDArray[np.float32]  # (n_nodes, n_numbers + 1, FANOUT); infinite where there is no child
    high: NDArray[np.float32]
    token_rank: NDArray[np.int64]  # the commonest first
    first_slot: NDArray[np.int64]  # by node, with one more at the end
    holders: NDArray[np.uint64]  # by slot: a bit for each child that holds the token


def build_tree(stored: ScaledRows, rows: Rows) -> Tree:
    points, rows = positions(stored), rows.copy()
    arrange(stored, points, rows, FANOUT)
    frequency = np.bincount(stored.tokens, minlength=len(stored.token_weights))
    lows, highs = [_by_parent(points[rows], np.inf)], [_by_parent(points[rows], -np.inf)]
    while len(lows[-1]) > 1:
        lows.append(_by_parent(lows[-1].min(axis=2), np.inf))
        highs.append(_by_parent(highs[-1].max(axis=2), -np.inf))
    n_nodes = [len(level) for level in lows]
    # Children share most of their tokens, so a level has far fewer than FANOUT times as many.
    tokens_per_child = len(stored.tokens) / len(points) * (FANOUT / 4) ** np.arange(len(lows))
    n_slots = np.minimum(_SLOTS_PER_TOKEN * tokens_per_child, 2 * len(frequency))
    powers_of_two = 2 ** np.ceil(np.log2(n_slots + 2)).astype(np.int64)
    first_slot = np.append(0, np.cumsum(np.repeat(powers_of_two, n_nodes)))
    tree = Tree(
        rows,
        np.cumsum([0, *n_nodes[:-1]]),
        np.concatenate(lows),
        np.concatenate(highs),
        np.argsort(np.argsort(-frequency, kind="stable")),
        first_slot,
        np.zeros(first_slot[-1], dtype=np.uint64),
    )
    _mark_holders(tree, stored)
    return tree


def _by_parent(children: NDArray[np.float32], padding: float) -> NDArray[np.float32]:
    """From (n_children, n_columns) to (n_parents, n_columns, FANOUT)."""
    n_children, n_columns = children.shape
    padded = np.full((n_children + -n_children % FANOUT, n_columns), padding, dtype=np.float32)
    padded[:n_children] = children
    return padded.reshape(-1, FANOUT, n_columns).transpose(0, 2, 1).copy()


@compiled
def _mark_holders(tree: Tree, stored: ScaledRows) -> None:
    for index in range(len(tree.rows)):
        row, child = tree.rows[index], index
        for level in range(len(tree.first_node)):
            node = tree.first_node[level] + child // FANOUT
            bit = np.uint64(1) << np.uint64(child % FANOUT)
            start, stop = tree.first_slot[node], tree.first_slot[node + 1]
            for entry in range(stored.starts[row], stored.starts[row + 1]):
                tree.holders[slot(tree.token_rank[stored.tokens[entry]], start, stop)] |= bit
            child //= FANOUT


@compiled(inline="always")
def slot(rank: int, start: int, stop: int) -> int:
    """The commonest tokens have half of a node's slots to themselves; the others share the rest."""
    half = (stop - start) >> 1
    return start + (rank if rank < half else half + (rank & (half - 1)))
