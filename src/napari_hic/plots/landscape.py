"""The solution landscape: contours of quality under a marker for each peak."""

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from mpl_toolkits.axes_grid1 import anchored_artists  # type: ignore[import-untyped]
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import pdist

from napari_hic.communities.embedding import Embedding, embed
from napari_hic.communities.landscape import Landscape
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import format_length
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.style import color_bar

_LEAST_REACH, _BAR = 0.5, 0.1
_GRID_CELLS, _LEAST_BLUR_CELLS, _MARGIN_BLURS = 200, 1.5, 3.5
_RUNS_THAT_SET_THE_SCALE = 1000
_LEVELS = 9
# In lone runs: the weight of the plain that the hills rise from, and where that plain is cut off.
_PLAIN_WEIGHT, _SHORE_WEIGHT = 0.35, 0.04
_SMALLEST_AREA, _FULL_AREA = 9, 200
_LABEL_ROOM = (0.45, 0.25)
_MOST_LABELS, _LEAST_LABELED_SHARE = 6, 0.03


def plot_landscape(axes: Axes, land: Landscape) -> Hotspots:
    """A marker's area is its peak's share of the runs, and its color their best quality Q.

    It is drawn to scale, so runs that agree make one small hill. A hotspot's value is the
    peak's number.
    """
    xy, blur = _to_scale(land if isinstance(land, Embedding) else embed(land)), land.d_max / 2
    reach = np.maximum(abs(xy).max(axis=0) + _MARGIN_BLURS * blur, _LEAST_REACH)
    quality, sizes = land.ensemble.quality, land.cluster_sizes
    best = float(quality.max())
    spread = max(float(np.ptp(quality)), 1e-4 * abs(best), 1e-12)
    scale = ScalarMappable(Normalize(best - spread, best), colormaps["viridis"])
    _draw_contours(axes, xy, np.asarray(scale.norm(quality)), blur, reach.max())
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
        apart = abs(centers[order[:at]] - centers[peak]) / reach[1]
        is_crowded = (apart < _LABEL_ROOM).all(axis=1).any()
        if shares[peak] >= _LEAST_LABELED_SHARE and not is_crowded:
            above = (0, 2 + np.sqrt(_FULL_AREA * shares[peak]) / 2)
            label = f"{peak}: {shares[peak]:.0%}"
            text = axes.annotate(label, centers[peak], above, textcoords="offset points")
            text.set(ha="center", va="bottom", bbox=backdrop)
    _frame(axes, reach)
    axes.set_xlabel(
        f"{land.kind.capitalize()}: {len(quality):,} runs in {len(sizes):,} "
        f"solution{'s' * (len(sizes) > 1)}, mean distance {land.mean_distance:.2f}",
        wrap=True,
    )
    color_bar(axes, scale, "Quality Q")
    run_sizes = land.ensemble.effective_sizes
    texts = [
        f"Solution {peak}: {sizes[peak]:,} runs ({shares[peak]:.1%}), Q = {quality[run]:.5f}, "
        f"communities of {format_length(run_sizes[run])}"
        for peak, run in enumerate(land.centers)
    ]
    return Hotspots(axes, centers, texts, range(len(texts)))


def _to_scale(land: Embedding) -> FloatArray:
    """Centered, and with the runs' true mean distance. A plane alone shrinks a wide cloud."""
    some = slice(_RUNS_THAT_SET_THE_SCALE)
    drawn, true = pdist(land.xy[some]).sum(), land.distances[some, some].sum() / 2
    xy = land.xy * (true / drawn if drawn else 0)
    return np.asarray(xy - (xy.min(axis=0) + xy.max(axis=0)) / 2)


def _frame(axes: Axes, reach: FloatArray) -> None:
    """Equal axes that fill the panel and show at least ``reach`` each way, with a scale bar."""
    axes.set(xticks=[], yticks=[], xmargin=0, ymargin=0)
    axes.dataLim.set_points(np.array([-reach, reach]))
    axes.use_sticky_edges = False
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()
    style = {"frameon": False, "color": rcParams["text.color"], "label_top": True, "sep": 3}
    bar = anchored_artists.AnchoredSizeBar(
        axes.transData, _BAR, f"distance {_BAR}", "lower left", **style
    )
    axes.add_artist(bar)


def _draw_contours(
    axes: Axes, xy: FloatArray, heights: FloatArray, blur: float, reach: float
) -> None:
    """The runs' local mean height, which sinks to the lowest where there are few runs."""
    edges = np.linspace(-reach, reach, _GRID_CELLS + 1)
    blur_cells = max(blur / (edges[1] - edges[0]), _LEAST_BLUR_CELLS)

    def blurred(weights: FloatArray) -> FloatArray:
        sums = np.histogram2d(xy[:, 0], xy[:, 1], [edges, edges], weights=weights)[0].T
        return np.asarray(gaussian_filter(sums, blur_cells) * 2 * np.pi * blur_cells**2)

    density = blurred(np.ones(len(xy)))
    plain = _PLAIN_WEIGHT * max(1, float(density.max()) / 20)
    # The dip keeps the lowest contour, which is the shore, clear of the runs' own heights.
    surface = (blurred(heights) - _SHORE_WEIGHT * plain) / (density + plain)
    x = y = (edges[1:] + edges[:-1]) / 2
    levels = np.linspace(0, 1, _LEVELS + 1)
    axes.contourf(x, y, surface, levels, cmap="viridis", alpha=0.45)
    axes.contour(x, y, surface, levels, colors=rcParams["text.color"], linewidths=0.3, alpha=0.5)
