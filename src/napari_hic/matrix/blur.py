"""Averaging each cell of a sparse map with its neighbors."""

import numpy as np
from scipy import sparse

from napari_hic.matrix.symmetric import main_diagonal, sums_by_distance, with_values
from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import report

_PRODUCTS_PER_CHUNK = 5_000_000
_BYTES_PER_PIXEL = 26


def box_weights(contacts: ContactMap, radius: int) -> sparse.csr_array:
    """Row i averages the valid bins within ``radius`` of bin i."""
    size, radius = len(contacts), min(radius, len(contacts) - 1)
    offsets = range(-radius, radius + 1)
    near = sparse.diags_array([1.0] * len(offsets), offsets=offsets, shape=(size, size))
    valid = contacts.valid.astype(np.float64)
    shares = valid / np.maximum(near @ valid, 1)
    return (sparse.diags_array(shares) @ near).tocsr()


def gaussian_weights(contacts: ContactMap, sigma: float) -> sparse.csr_array:
    """Row i is a Gaussian around bin i, cut off at ``sigma`` and mirrored at the ends."""
    size, radius = len(contacts), int(sigma + 0.5)
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2) if radius else np.ones(1)
    mirrored = np.pad(np.arange(size), radius, mode="reflect")
    columns = np.lib.stride_tricks.sliding_window_view(mirrored, len(bell)).ravel()
    rows = np.repeat(np.arange(size), len(bell))
    weights: FloatArray = np.outer(contacts.valid, bell / bell.sum()).ravel()
    return sparse.csr_array((weights, (rows.astype(np.int32), columns.astype(np.int32))))


def blurred(contacts: ContactMap, weights: sparse.csr_array) -> sparse.csr_array:
    """The upper triangle of W A Wᵀ, without building the lower triangle of A.

    With H the upper triangle and half the diagonal, it is M + Mᵀ for M = W H Wᵀ, and M reaches only
    a little below the diagonal.
    """
    upper, size = contacts.upper, len(contacts)
    width = int(np.diff(weights.indptr).max())
    occupied = sums_by_distance(with_values(upper, np.sign(upper.data)))
    pixels = np.minimum(width**2 * occupied, size - np.arange(size)).sum()
    require_memory(_BYTES_PER_PIXEL * pixels, "Blurring a map", contacts.bins)
    across = weights.T.tocsr()
    halves = sparse.diags_array(main_diagonal(upper) / 2, format="csr")
    height = max(int(size * _PRODUCTS_PER_CHUNK / (1 + 2 * width * pixels)), 1)
    strips = []
    for top in range(0, size, height):
        report("Blurring", top, size)
        rows = weights[top : top + height]
        strip = (rows @ upper - rows @ halves) @ across
        # Only these rows of H have cells in the columns that M has below the diagonal here.
        near = slice(max(top - width, 0), top + height + 2 * width)
        mirrored = rows[:, near] @ (upper[near, near] - halves[near, near]).T @ across[near]
        strips.append(sparse.triu(strip + mirrored, k=top, format="csr"))
    return sparse.vstack(strips, format="csr")
