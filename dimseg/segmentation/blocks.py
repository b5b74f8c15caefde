"""Blocks of turns: the pieces of a dialogue that are held out together."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dimseg.segmentation.units import Segmenter


def blocks_of_turns(segmenter: Segmenter, size: int) -> NDArray[np.intp]:
    """The block of each word, numbered from 0. A block has about ``size`` words.

    No block's edge divides a segment, a uniform or split unit, or a turn that fits in a block.
    """
    stretches = [unit.words for unit in (*segmenter.segments, *segmenter.uniform, *segmenter.split)]
    stretches += [turn for turn in segmenter.turns if len(turn) <= size]
    stretches = [stretch for stretch in stretches if stretch]
    members = np.fromiter(chain.from_iterable(stretches), dtype=np.int32)
    firsts = np.repeat([stretch[0] for stretch in stretches], list(map(len, stretches)))
    shape = (len(segmenter.words),) * 2
    links = coo_array((np.ones(len(members)), (firsts.astype(np.int32), members)), shape=shape)
    _, piece_of = connected_components(links, directed=False)  # numbered by their first words
    sizes = np.bincount(piece_of)
    return np.unique(((np.cumsum(sizes) - sizes) // size)[piece_of], return_inverse=True)[1]
