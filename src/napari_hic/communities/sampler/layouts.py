"""Laying out the gains of an upper triangle for the sampler, which reads whole rows."""

import numpy as np
from scipy import sparse

from napari_hic.communities.sampler.kernels import BLOCK, Gains
from napari_hic.model.arrays import FloatArray, IntArray, kernel

_ROWS_PER_LINE = 16


def upper_gains(
    upper: sparse.csr_array, scale: float, strength: FloatArray, decay: FloatArray
) -> Gains:
    """Gains with only the contacts above the diagonal, each of them times ``scale``."""
    starts = np.array([upper.indptr[:-1], upper.indptr[1:]], np.int64)
    columns, contacts = upper.indices.astype(np.int32, copy=False), np.empty(upper.nnz, np.int32)
    _round(starts, columns, upper.data, scale, contacts)
    return Gains(starts, columns, contacts, strength, decay)


def in_whole_rows(upper: Gains, width: int) -> Gains:
    """With the contacts of both triangles, and a start for every ``width`` columns of a row."""
    size = len(upper.strength)
    counts = np.zeros((-(-size // width) + 1, size), np.int64)
    _count_pieces(upper.starts, upper.columns, width, counts)
    starts = counts.T.cumsum().reshape(size, -1).T.copy()
    columns, contacts = np.empty((2, starts[-1, -1]), np.int32)
    _fill_rows(upper.starts, upper.columns, upper.contacts, starts[0].copy(), columns, contacts)
    return upper._replace(starts=starts, columns=columns, contacts=contacts)


@kernel
def mirror(dense: IntArray, index: int) -> None:
    """Fill a tile's cells below the diagonal, from the rows of the nodes that are its columns."""
    size, low = dense.shape[1], index * BLOCK
    for first in range(low, min(low + BLOCK, size), _ROWS_PER_LINE):
        for node in range(np.uint64(first + 1), np.uint64(size)):
            source = dense[node // np.uint64(BLOCK), :, node % np.uint64(BLOCK)]
            stop = np.minimum(np.uint64(first + _ROWS_PER_LINE), node)
            for other in range(np.uint64(first), stop):
                dense[index, node, other - np.uint64(low)] = source[other]


@kernel
def _round(
    starts: IntArray, columns: IntArray, values: FloatArray, scale: float, contacts: IntArray
) -> None:
    """The diagonal becomes 0."""
    for node in range(starts.shape[1]):
        for at in range(np.uint64(starts[0, node]), np.uint64(starts[1, node])):
            contacts[at] = np.int32(values[at] * scale + 0.5 if columns[at] != node else 0.0)


@kernel
def _count_pieces(starts: IntArray, columns: IntArray, width: int, counts: IntArray) -> None:
    """Count the contacts of a row's first ``width`` columns in row 1 of ``counts``, and so on."""
    for node in range(starts.shape[1]):
        own, piece = counts[node // width + 1], node // width + 1
        for at in range(np.uint64(starts[0, node]), np.uint64(starts[1, node])):
            while columns[at] >= piece * width:
                piece += 1
            counts[piece, node] += 1
            own[np.uint32(columns[at])] += columns[at] != node


@kernel
def _fill_rows(
    starts: IntArray,
    upper_columns: IntArray,
    upper_contacts: IntArray,
    free: IntArray,
    columns: IntArray,
    contacts: IntArray,
) -> None:
    """The rows come in order, so a row has its mirrored contacts before it gets its own."""
    for node in range(starts.shape[1]):
        place = np.uint64(free[node])
        for at in range(np.uint64(starts[0, node]), np.uint64(starts[1, node])):
            other = np.uint32(upper_columns[at])
            columns[place], contacts[place] = other, upper_contacts[at]
            place += np.uint64(1)
            if other != node:
                mirrored = np.uint64(free[other])
                columns[mirrored], contacts[mirrored] = node, upper_contacts[at]
                free[other] += 1
