"""Plots of whether replicates agree: their similarity, their depth and their decay."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.domains import plot_pairs
from napari_hic.plots.layout.short_names import short_name
from napari_hic.plots.style import condition_colors, is_narrow, label_lengths, literal
from napari_hic.studies.conditions.agreement import Agreement

_MOST_NAMED = 3


def plot_agreement(agreement: Agreement, figure: Figure) -> Hotspots:
    """Draw HiCRep between every two samples, with their depths and their decay curves beneath.

    Returns
    -------
    Hotspots
        The cells of the heat map. Their values are pairs of the samples' numbers.
    """
    panels = np.ravel(np.asarray(figure.subfigures(2, height_ratios=(3, 2))))
    axes, similarity = panels[0].subplots(), agreement.similarity.copy()
    np.fill_diagonal(similarity, np.nan)  # Its ones would take up the color scale.
    hotspots = plot_pairs(axes, similarity, agreement.samples, "HiCRep", (None, None), digits=3)
    depth, decay = panels[1].subplots(1, 2, width_ratios=(2, 3))
    _plot_depths(agreement, depth, [label.get_text() for label in axes.get_xticklabels()])
    _plot_decays(agreement, decay)
    for panel in panels:
        panel.set_facecolor("none")
    for axes in (depth, decay):
        axes.tick_params(labelsize="small")
    return hotspots


def _plot_depths(agreement: Agreement, axes: Axes, labels: list[str]) -> None:
    """``labels`` are the samples' names or numbers, as under the heat map."""
    colors, numbers = condition_colors(agreement.conditions), np.arange(len(agreement.samples)) + 1
    axes.bar(numbers, agreement.reads, color=[colors[one] for one in agreement.conditions])
    step = len(numbers) // 7 + 1
    axes.set_xticks(numbers[::step], labels[::step])
    if not all(map(str.isdecimal, labels)):
        for label in axes.get_xticklabels():
            label.set(rotation=30, ha="right", rotation_mode="anchor")
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_title("Reads", fontsize="medium")


def _plot_decays(agreement: Agreement, axes: Axes) -> None:
    colors, lines = condition_colors(agreement.conditions), {}
    for at, condition in enumerate(agreement.conditions):
        (lines[condition],) = axes.loglog(*agreement.decay(at), color=colors[condition], lw=1)
    names = [literal(short_name(name)) for name in lines]
    if len(names) <= _MOST_NAMED or not is_narrow(axes.figure):
        style: Any = {"frameon": False, "fontsize": "x-small", "handlelength": 1, "borderpad": 0}
        axes.legend(lines.values(), names, **style)
    label_lengths(axes.xaxis)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks([], minor=True)
    axes.set_yticks([])
    axes.set_title("Decay with distance", fontsize="medium")
