"""Reading a map under a normalization that its file stores."""

import numpy as np

from napari_hic.matrix.normalize import apply_weights
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.source import Source


def read_weighted(source: Source, bins: Bins, cell: str | None, weights: str) -> ContactMap:
    """A region's values times the file's own ``weights``."""
    factors = source.weights(str(weights), bins, cell)
    if np.isnan(factors).all():
        raise HicError(
            f"The file's {weights} weights are missing for {bins}; use normalize instead."
        )
    counts = source.read(bins, cell)
    history = History("read", {**counts.history.parameters, "weights": weights})
    return apply_weights(counts, factors).with_history(history)
