"""Pile-ups and saddles: a panel for each map or condition, each with its control, on one scale."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import format_length
from napari_hic.plots.layout.lettering import shortened, wrapped
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.style import is_narrow, literal
from napari_hic.studies.averages.average import Average, Panel, score_text
from napari_hic.studies.averages.pileup import RESCALED_SIZE, Pileup
from napari_hic.studies.averages.saddle import Saddle

_COLORS = colormaps["coolwarm"].with_extremes(bad="#8a8a8a")
_LEAST_FOLD = 1.5
_MOST_ACROSS = 6
# In points: what the color bar and the labels on the left take from the width.
_MARGINS = 80


def plot_average(average: Average, figure: Figure) -> None:
    """A single panel stands beside its control, and several stand above theirs."""
    points, width = 8 if is_narrow(figure) else 9, 72 * figure.get_figwidth()
    if not average.sums.used:
        text = literal(wrapped(average.summary, points + 1, 0.9 * width))
        figure.text(0.5, 0.5, text, ha="center", va="center", size=points + 1)
        return
    panels = average.panels
    blocks = math.ceil(len(panels) / _MOST_ACROSS)
    across = math.ceil(len(panels) / blocks)
    is_alone = len(panels) == 1
    figure.set_layout_engine("compressed", w_pad=0.03, h_pad=0.03)
    grid = figure.subplots(*((1, 2) if is_alone else (2 * blocks, across)), squeeze=False)
    pairs = grid if is_alone else grid.reshape(blocks, 2, across).swapaxes(1, 2).reshape(-1, 2)
    for unused in pairs[len(panels) :].flat:
        unused.set_axis_off()
    scale, names = _scale(average), short_names(panel.name for panel in panels)
    room = (width - _MARGINS) / grid.shape[1]
    for at, (panel, (real, control)) in enumerate(zip(panels, pairs, strict=False)):
        for axes, values in ((real, panel.values), (control, panel.control)):
            shown = _shown(average, values).clip(scale.norm.vmin)
            axes.imshow(shown, cmap=_COLORS, norm=scale.norm, interpolation="nearest")
            _label_places(axes, average, points - 1, roomy=is_alone)
            is_last = is_alone or (axes is control and at + across >= len(panels))
            is_first = axes is real if is_alone else at % across == 0
            axes.tick_params(labelbottom=is_last, labelleft=is_first)
        name = [names[panel.name]] * (len(average.names) > 1)
        lines = [*name, *_score_lines(average, panel, wide=grid.shape[1] < 4)]
        title = "\n".join(literal(shortened(line, points, room)) for line in lines)
        real.set_title(title, size=points, pad=3)
        control.set_title(f"Control {score_text(panel.control_score)}", size=points, pad=3)
    _color_bar(figure, scale, [*grid.flat], points)
    figure.suptitle(literal(wrapped(_heading(average), points, 0.95 * width)), size=points)


def _score_lines(average: Average, panel: Panel, *, wide: bool) -> list[str]:
    score = f"{average.measure.capitalize()} " * wide + score_text(panel.score)
    if not any(other.replicates for other in average.panels):
        return [score]
    own = [score_text(score) for _, score in panel.replicates]
    if len(own) > (3 if wide else 2):
        own = [" to ".join(score_text(f([s for _, s in panel.replicates])) for f in (min, max))]
    return [score, f"({', '.join(own)})" if own else " "]


def _heading(average: Average) -> str:
    where = average.chrom or f"{len(average.chroms)} chromosomes"
    what = f"{math.ceil(average.sums.used):,} {average.averaged} of {where}"
    if isinstance(average, Saddle):
        what += f", by {average.track_name}"
    if len(average.panels) >= 4:
        what = f"{average.measure.capitalize()} at {what}"
    if average.held_out:
        return f"{what}, on held-out reads"
    return what + ", on the reads that called them (too strong)" * bool(average.caution)


def _shown(average: Average, values: FloatArray) -> FloatArray:
    """A saddle's outermost groups hold the track's outliers."""
    return values[1:-1, 1:-1] if isinstance(average, Saddle) else values


def _scale(average: Average) -> ScalarMappable:
    """Logarithmic and centered on 1. Empty pixels of a sparse map do not widen it."""
    values = np.array([_shown(average, panel.values) for panel in average.panels])
    logs = np.log(values[values > 0]) if (values > 0).any() else np.zeros(1)
    is_of_loops = isinstance(average, Pileup) and average.kind == "loops"
    # A loop's peak is a few pixels, which any quantile would cut off.
    fold = max(np.exp(logs.max() if is_of_loops else np.quantile(abs(logs), 0.98)), _LEAST_FOLD)
    fold = math.ceil(2 * fold) / 2
    return ScalarMappable(LogNorm(1 / fold, fold), _COLORS)


def _color_bar(figure: Figure, scale: ScalarMappable, beside: list[Axes], points: int) -> None:
    bar = figure.colorbar(scale, ax=beside, fraction=0.05, pad=0.03, aspect=20)
    fold = float(scale.norm.vmax or 1)
    bar.set_ticks([1 / fold, 1, fold], labels=[f"{1 / fold:.2g}", "1", f"{fold:g}"])
    bar.ax.yaxis.set_minor_locator(NullLocator())
    bar.ax.tick_params(labelsize=points - 1, length=2, pad=1)
    bar.set_label("Observed / expected", size=points, labelpad=1)


def _label_places(axes: Axes, average: Average, points: int, *, roomy: bool) -> None:
    """The end labels are turned inward, where they cannot meet those of the next panel."""
    last = len(_shown(average, average.panels[0].values)) - 1
    places, is_inward = [0.0, last], True
    if isinstance(average, Saddle):
        labels = ["B", "A"] if average.oriented else ["low", "high"]
    elif isinstance(average, Pileup) and average.kind != "domains":
        flank = format_length(average.flank * average.bin_size)
        labels = [f"−{flank}", f"+{flank}"]
        if roomy:
            places, labels = [0, last / 2, last], [labels[0], "0", labels[1]]
        elif len(average.panels) > 3:
            places, labels, is_inward = [last / 2], [f"±{flank}"], False
    else:
        places, is_inward = [RESCALED_SIZE * third / 3 - 0.5 for third in (1, 2)], False
        labels = ["start", "end"]
    axes.set_xticks(places, labels)
    axes.set_yticks(places, labels if isinstance(average, Saddle) else [""] * len(labels))
    axes.tick_params(labelsize=points, length=2, pad=1)
    if len(labels) > 1:
        ends = axes.get_xticklabels()
        ends[0].set_horizontalalignment("left" if is_inward else "center" if roomy else "right")
        ends[-1].set_horizontalalignment("right" if is_inward else "center" if roomy else "left")
