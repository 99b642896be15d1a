"""Plots of what changed between conditions: each locus, and each sample's overall strength."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from napari_hic.model.region import format_length
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.layout.short_names import short_name
from napari_hic.plots.style import condition_colors, literal
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.conditions.listing import FALL_COLOR, RISE_COLOR, description_of
from napari_hic.studies.conditions.loci import PLURALS

_MARKERS = {"compartment": ".", "core": "s", "domain": "^", "boundary": "o"}
_QUIET_COLOR = "#9aa0a6"
_MOST_HOTSPOTS, _MOST_VECTOR_POINTS = 3000, 2000
_SMALLEST_Q = 1e-300


def plot_volcano(
    differences: Differences, axes: Axes, condition: str | None = None, kind: str | None = None
) -> Hotspots:
    """Draw each tested locus by the size of its change and by how sure that is.

    Parameters
    ----------
    differences
        What `compare_conditions` gave.
    axes
        Where to draw.
    condition
        The one to set against the reference. By default, the first.
    kind
        boundary, domain, compartment or core. By default, all of them.

    Returns
    -------
    Hotspots
        The points that answer the mouse. Their values are rows of the table.
    """
    condition = condition or list(dict.fromkeys(differences.conditions))[1]
    rows = differences.to_frame()
    rows = rows[(rows["condition"] == condition) & ((rows["kind"] == kind) | (kind is None))]
    rows = rows.assign(height=-np.log10(rows["q"].clip(lower=_SMALLEST_Q)))
    ink, keys = rcParams["text.color"], list[Line2D]()
    for name, marker in _MARKERS.items():
        if len(own := rows[rows["kind"] == name].sort_values("called")):
            colors = np.where(own["change"] > 0, RISE_COLOR, FALL_COLOR)
            axes.scatter(
                own["change"],
                own["height"],
                s=np.where(own["called"], 30, 14),
                c=np.where(own["called"], colors, _QUIET_COLOR),
                marker=marker,
                alpha=0.8,
                linewidths=0,
                rasterized=len(own) > _MOST_VECTOR_POINTS,
            )
            keys.insert(0, Line2D([], [], color=_QUIET_COLOR, marker=marker, ls="", label=name))
    guide = {"color": ink, "linestyle": ":", "linewidth": 0.8}
    level = -np.log10(differences.max_q)
    least = differences.min_change * (2 if kind == "compartment" else 1)
    axes.axhline(level, **guide)
    for side in (-least, least):
        axes.axvline(side, **guide)
    reach = 1.1 * max(np.abs(rows["change"].to_numpy()).max(initial=0), 1.5 * least, 0.1)
    top = 1.08 * max(rows["height"].to_numpy().max(initial=0), 1.5 * level, 1)
    names = (literal(short_name(name)) for name in (condition, differences.reference))
    axes.set(xlim=(-reach, reach), ylim=(-0.03 * top, top), ylabel="−log10 q")
    axes.set_xlabel("Change in log2, {} against {}".format(*names), wrap=True)
    if keys:
        style: Any = {
            "frameon": False,
            "fontsize": "small",
            "handletextpad": 0,
            "columnspacing": 0.4,
        }
        axes.legend(handles=keys, loc="lower center", bbox_to_anchor=(0.45, 1), ncols=4, **style)
    if rows.empty:
        axes.text(0.5, 0.3, "Nothing could be tested.", ha="center", transform=axes.transAxes)
    notable = rows.sort_values("p", kind="stable")[:_MOST_HOTSPOTS]
    changes = list(notable.itertuples())
    points = notable[["change", "height"]].to_numpy(float)
    return Hotspots(axes, points, list(map(_hover_text, changes)), changes)


def plot_amplitudes(differences: Differences, axes: Axes) -> Hotspots:
    """Draw how strong each kind of structure is in each sample, where the reference is 1.

    Returns
    -------
    Hotspots
        The points that answer the mouse. Their values are the samples' names.
    """
    colors, amplitudes = condition_colors(differences.conditions), differences.amplitudes
    conditions, points, texts = np.array(differences.conditions), [], []
    for place, (condition, color) in enumerate(colors.items()):
        own = np.flatnonzero(conditions == condition)
        spread = (np.arange(len(own)) + 0.5) / len(own) - 0.5
        offsets = 0.7 * ((place + 0.5 + 0.5 * spread) / len(colors) - 0.5)
        xy = [
            (at + x, one[i])
            for at, one in enumerate(amplitudes.values())
            for x, i in zip(offsets, own, strict=True)
        ]
        axes.plot(
            *np.reshape(xy, (-1, 2)).T, "o", color=color, label=literal(short_name(condition))
        )
        points += xy
        texts += [differences.samples[i] for _ in amplitudes for i in own]
    axes.axhline(1, color=rcParams["text.color"], linestyle=":", linewidth=0.8)
    labels = [PLURALS[kind].replace("compartments", "compart-\nments") for kind in amplitudes]
    axes.set_xticks(range(len(labels)), labels, fontsize="small")
    axes.set_xlim(-0.5, max(len(labels), 1) - 0.5)
    for at, values in enumerate(amplitudes.values()):
        if not np.isfinite(values).any():
            axes.text(at, 0.5, "too weak to measure", rotation=90, ha="center", va="center")
    axes.set_ylim(0, 1.15 * max([1, *(y for _, y in points if np.isfinite(y))]))
    axes.set_ylabel("Strength over\nthe reference's")
    axes.legend(frameon=False, fontsize="small", loc="best", handletextpad=0)
    said = [f"{name}: {y:.2f}" for name, (_, y) in zip(texts, points, strict=True)]
    return Hotspots(axes, np.reshape(points, (-1, 2)), said, texts)


def _hover_text(change: Any) -> str:
    what = description_of(change) if change.called else f"{change.kind}, no change detected"
    where = f"{change.chrom}:{format_length(change.start)}"
    return f"{where}: {what}; change {change.change:+.2f}, q {change.q:.2g}"
