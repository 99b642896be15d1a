"""Contact probability against distance."""

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from napari_hic.matrix.decay import DistanceDecay
from napari_hic.plots.style import label_lengths


def plot_decay(axes: Axes, decay: DistanceDecay) -> None:
    """The measured curve on log axes, with the fitted power law over its shaded range."""
    distances, ink = decay.distances_bp, rcParams["text.color"]
    fitted = np.clip([decay.fit_from, decay.fit_to], distances[0], distances[-1])
    axes.axvspan(*fitted, color=ink, alpha=0.08, linewidth=0)
    axes.loglog(distances, decay.probabilities, marker="o", markersize=3, label="Measured")
    label = f"Power law, α = {decay.alpha:.2f}"
    axes.loglog(fitted, decay.fitted(fitted), color=ink, linestyle="--", label=label)
    label_lengths(axes.xaxis)
    if distances[-1] < 20 * distances[0]:  # Too short a range for two powers of ten to label it.
        axes.set_xticks(np.geomspace(distances[0], distances[-1], 3))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="Distance", ylabel="Contact\nprobability")
    axes.legend(frameon=False, loc="upper right")
