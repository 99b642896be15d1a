"""Laying a landscape's runs out in a plane, so that it can be drawn."""

import warnings
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from napari_hic.communities.landscape import Landscape
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.model.runtime.parameters import Seed

_SUBSPACE, _ITERATIONS = 8, 12
_FEWEST_FOR_DENSMAP, _DENSMAP_NEIGHBORS = 10, 30


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Landscape):
    """A landscape with a place in the plane for each run (``xy``, runs × 2).

    Attributes
    ----------
    xy
        Runs × 2: the coordinates of each run. Only the distances between them mean anything.
    """

    xy: FloatArray


@analysis("The partitions were embedded in two dimensions")
def embed(
    land: Landscape, *, method: Literal["mds", "densmap"] = "mds", seed: Seed = 0
) -> Embedding:
    """Place the runs in a plane, with similar partitions close together.

    Parameters
    ----------
    method
        MDS is immediate. densMAP, which the paper uses, needs the extra "densmap" and takes over
        a minute on first use.
    seed
        The same seed gives the same layout.

    Returns
    -------
    Embedding
        The landscape, with two coordinates for each run.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> land = hic.landscape(hic.louvain(counts, size=2_000_000, runs=50))
    >>> hic.embed(land).xy.shape
    (50, 2)
    """
    firsts = (land.distances == 0).argmax(axis=1)
    distinct, twin = np.unique(firsts, return_inverse=True)
    distances = land.distances[np.ix_(distinct, distinct)]
    is_mds = method == "mds" or len(distinct) < _FEWEST_FOR_DENSMAP
    xy = (_classical_scaling if is_mds else _densmap)(distances, seed)[twin]
    return Embedding(**{part.name: getattr(land, part.name) for part in fields(Landscape)}, xy=xy)


def _classical_scaling(distances: FloatArray, seed: int) -> FloatArray:
    """The two leading axes, by subspace iteration: a full eigendecomposition is cubic.

    Jaccard distances behave like squared Euclidean ones, so they are not squared again.
    """
    means = distances.mean(axis=0)
    gram = (means[:, None] + means - means.mean() - distances) / 2
    basis: FloatArray = random_stream(seed).standard_normal((len(gram), _SUBSPACE), np.float32)
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(gram @ basis).Q
    spreads, axes = np.linalg.eigh(basis.T @ gram @ basis)
    xy = (basis @ axes * np.sqrt(np.maximum(spreads, 0)))[:, :-3:-1]
    return np.pad(xy, ((0, 0), (0, 2 - xy.shape[1]))).astype(float)


def _densmap(distances: FloatArray, seed: int) -> FloatArray:
    try:
        from umap import UMAP
    except ImportError:
        raise HicError('densMAP needs umap-learn: install napari-hic with "[densmap]".') from None
    neighbors = min(_DENSMAP_NEIGHBORS, len(distances) - 1)
    with warnings.catch_warnings(action="ignore"):  # That a seed rules out threads, and the like.
        layout = UMAP(neighbors, metric="precomputed", densmap=True, random_state=seed % 2**32)
        return np.asarray(layout.fit_transform(distances), float)
