"""The solution landscape: contours of quality under a marker for each peak."""

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from scipy.ndimage import gaussian_filter

from napari_hic.communities.embedding import Embedding, embed
from napari_hic.communities.landscape import Landscape
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import format_length
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.style import color_bar

_GRID, _BLUR_CELLS, _MARGIN = (150, 70), 3.3, 0.2
_LEVELS = 9
# In lone runs: the weight of the plain that the hills rise from, and where that plain is cut off.
_PLAIN_WEIGHT, _SHORE_WEIGHT = 0.35, 0.04
_SMALLEST_AREA, _FULL_AREA = 9, 420
_LABEL_ROOM = (0.15, 0.2)
_MOST_LABELS, _LEAST_LABELED_SHARE = 6, 0.03


def plot_landscape(axes: Axes, land: Landscape) -> Hotspots:
    """A marker's area is its peak's share of the runs, and its color their best quality Q.

    A hotspot's value is the peak's number.
    """
    xy = (land if isinstance(land, Embedding) else embed(land)).xy
    xy = (xy - (xy.min(axis=0) + xy.max(axis=0)) / 2) / np.maximum(np.ptp(xy, axis=0), 1e-6)
    quality, sizes = land.ensemble.quality, land.cluster_sizes
    spread = max(float(np.ptp(quality)), 1e-4 * abs(quality.max()), 1e-12)
    scale = ScalarMappable(Normalize(quality.max() - spread, quality.max()), colormaps["viridis"])
    _draw_contours(axes, xy, np.asarray(scale.norm(quality)))
    shares, centers = sizes / sizes.sum(), xy[land.centers]
    # Large markers go underneath, so that none hides another.
    order = np.lexsort((quality[land.centers], -sizes))
    axes.scatter(
        centers[order, 0],
        centers[order, 1],
        s=np.maximum(_FULL_AREA * shares[order], _SMALLEST_AREA),
        c=scale.to_rgba(quality[land.centers][order]),
        edgecolors=rcParams["text.color"],
        linewidths=np.where(sizes[order] > 1, 0.8, 0.25).tolist(),
    )
    backdrop = {"facecolor": axes.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1}
    for at, peak in enumerate(order[:_MOST_LABELS]):
        is_crowded = (abs(centers[order[:at]] - centers[peak]) < _LABEL_ROOM).all(axis=1).any()
        if shares[peak] >= _LEAST_LABELED_SHARE and not is_crowded:
            above = (0, 2 + np.sqrt(_FULL_AREA * shares[peak]) / 2)
            label = f"{peak}: {shares[peak]:.0%}"
            text = axes.annotate(label, centers[peak], above, textcoords="offset points")
            text.set(ha="center", va="bottom", bbox=backdrop)
    limits = (-0.5 - _MARGIN, 0.5 + _MARGIN)
    axes.set(xlim=limits, ylim=limits, xticks=[], yticks=[])
    axes.set_xlabel(
        f"{land.kind.capitalize()}: {len(quality):,} runs in {len(sizes):,} "
        f"peak{'s' * (len(sizes) > 1)}, mean distance {land.mean_distance:.2f}"
    )
    color_bar(axes, scale, "Quality Q")
    run_sizes = land.ensemble.effective_sizes
    texts = [
        f"Peak {peak}: {sizes[peak]:,} runs ({shares[peak]:.1%}), Q = {quality[run]:.5f}, "
        f"communities of {format_length(run_sizes[run])}"
        for peak, run in enumerate(land.centers)
    ]
    return Hotspots(axes, centers, texts, range(len(texts)))


def _draw_contours(axes: Axes, xy: FloatArray, heights: FloatArray) -> None:
    """The runs' local mean height, which sinks to the lowest where there are few runs."""
    edges = [np.linspace(-0.5 - _MARGIN, 0.5 + _MARGIN, cells + 1) for cells in _GRID]

    def blurred(weights: FloatArray) -> FloatArray:
        sums = np.histogram2d(xy[:, 0], xy[:, 1], edges, weights=weights)[0].T
        return np.asarray(gaussian_filter(sums, _BLUR_CELLS) * 2 * np.pi * _BLUR_CELLS**2)

    density = blurred(np.ones(len(xy)))
    plain = _PLAIN_WEIGHT * max(1, float(density.max()) / 20)
    # The dip keeps the lowest contour, which is the shore, clear of the runs' own heights.
    surface = (blurred(heights) - _SHORE_WEIGHT * plain) / (density + plain)
    x, y = ((sides[1:] + sides[:-1]) / 2 for sides in edges)
    levels = np.linspace(0, 1, _LEVELS + 1)
    axes.contourf(x, y, surface, levels, cmap="viridis", alpha=0.45)
    axes.contour(x, y, surface, levels, colors=rcParams["text.color"], linewidths=0.3, alpha=0.5)
