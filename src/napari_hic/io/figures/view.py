"""From maps, results and a few choices to the `RegionView` that the window would show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from napari_hic.io.figures.picture import PictureRequest, make_picture
from napari_hic.io.loci import find_loci, gene_tables
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, list_names
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.model.work.project import Entry
from napari_hic.plots.color_scale import CONTACT_COLORMAPS
from napari_hic.plots.region_figure import labels_of
from napari_hic.plots.region_view import MapPanel, RegionView
from napari_hic.plots.scene import Scene, scene_of
from napari_hic.plots.zoomable_map import Picture
from napari_hic.studies.running.open_map import OpenMap, strips_of
from napari_hic.studies.running.piece import AS_STORED, Piece

_GENE_FLANK_BP = 1_000_000
# Finer pixels than these cannot be told apart on paper.
_PIXELS_PER_MM, _MOST_BINS_ACROSS = 6, 2000
_USUAL_DEPTH_SHARE = 0.4


@dataclass(frozen=True, kw_only=True)
class Choices:
    """As in `plot_region`. With a ``pair``, the first two maps make one picture."""

    triangle: bool = False
    depth: int = 0
    pair: Literal["", "halves", "ratio"] = ""
    values: str = ""
    """With "observed/expected" or "Pearson correlation", that is shown in place of the contacts."""
    bin_size: int = 0
    colormap: str = next(iter(CONTACT_COLORMAPS))
    log: bool = True
    limits: tuple[float, float] | None = None
    fit_colors: bool = False
    marked: str = ""
    title: str | None = None
    width_mm: float = 183


def place_of(
    opened: OpenMap, entries: Sequence[Entry], region: str | None, rows: str | None = None
) -> tuple[Region, Region, str]:
    """The rows, the columns, and the gene that was named, if one was."""
    if not region:
        region = str(opened.bins(None, opened.default_bin_size).region)
    typed = f"{rows} x {region}" if rows else region
    found, gene = find_loci(typed, opened.source.chromosomes, entries, _GENE_FLANK_BP)
    inside = []
    for one in found:
        extent = opened.source.chromosomes[one.chrom]
        inside.append(Region(one.chrom, max(one.start, extent.start), min(one.end, extent.end)))
        if inside[-1].start >= inside[-1].end:
            raise HicError(f"{gene} lies outside the map, which covers {extent}.")
    return inside[0], inside[-1], gene


def check_labels(view: RegionView, labels: Mapping[str, str]) -> None:
    """A mistyped label would otherwise go unnoticed."""
    if unknown := [text for text in labels if text not in labels_of(view)]:
        known = list_names(f"'{text}'" for text in labels_of(view))
        raise HicError(f"The figure has no label '{unknown[0]}'; it has {known}.")


def view_of(
    maps: Mapping[str, Piece],
    entries: Sequence[Entry],
    rows: Region,
    columns: Region,
    choices: Choices,
) -> RegionView:
    """``maps`` are by name, and hold the ``rows``. The ``entries`` belong on them."""
    # Each piece's counts serve twice: for the picture, and to be balanced.
    pieces = [replace(one, cache=one.cache or MapCache()) for one in maps.values()]
    pair = choices.pair
    is_triangle = choices.triangle or bool(choices.depth) or len(maps) > 1 + bool(pair)
    _check(pieces, rows, columns, choices, is_triangle)
    if choices.marked and not any(
        table["name"].str.lower().eq(choices.marked.lower()).any() for table in gene_tables(entries)
    ):
        raise HicError(f"There is no gene called '{choices.marked}' among the annotations.")
    first, *others = (_request(one, columns, choices) for one in pieces)
    requests = [first, *(replace(one, model=first) for one in others)]
    names: list[tuple[str, ...]] = [(name,) for name in maps]
    if pair:
        requests = [replace(first, lower=others[0], ratio=pair == "ratio")]
        names = [tuple(maps) if pair == "halves" else (" / ".join(maps),)]
    pictures = [make_picture(one) for one in requests]
    scene, ids = Scene(), [piece.map.id for piece in pieces]
    if rows.chrom == columns.chrom:
        lower = ids[1] if pair == "halves" else ""
        scene = scene_of(entries, own_map=ids[0], lower_map=lower, triangle=is_triangle)

    depth = choices.depth or (_suited_depth(scene, columns) if is_triangle else 0)
    span = max(columns.end - columns.start, rows.end - rows.start)
    pixels = min(_PIXELS_PER_MM * choices.width_mm, _MOST_BINS_ACROSS)
    least = max(choices.bin_size, (span + depth) / _MOST_BINS_ACROSS)
    suited = 0 if choices.bin_size else max(one.size_for_view(span, pixels) for one in pictures)
    size = pictures[0].size_for(max(least, suited))
    scale = pictures[0].scale
    if choices.fit_colors:
        scale = scale.fitted(pictures[0].values_in(rows, columns, size, depth))
    scale = scale.at(size)
    scale = scale.as_ratio(next(iter(maps))) if pair == "ratio" else scale
    scale = scale.with_limits(*choices.limits) if choices.limits else scale
    return RegionView(
        panels_of(pictures, names, scene, [piece.map for piece in pieces[: len(names)]]),
        rows,
        columns,
        size,
        scale,
        choices.colormap,
        depth,
        scene.rows,
        marked=choices.marked,
        title=only_name(names) if choices.title is None else choices.title,
    )


def panels_of(
    pictures: Sequence[Picture],
    names: Sequence[tuple[str, ...]],
    scene: Scene,
    strips: Sequence[OpenMap],
) -> list[MapPanel]:
    """Each strip with the outlines of its own results."""
    panels = []
    for at, picture in enumerate(pictures):
        own = replace(
            scene, outlined=[o for o in scene.outlined if at in strips_of(o.entry, strips)]
        )
        panels.append(MapPanel(picture, names[at], own.outlines(picture.rows)))
    return panels


def only_name(names: Sequence[tuple[str, ...]]) -> str:
    """A figure of a single map has its name for a title."""
    return names[0][0] if len(names) == len(names[0]) == 1 else ""


def _check(
    pieces: list[Piece], rows: Region, columns: Region, choices: Choices, is_triangle: bool
) -> None:
    if choices.colormap not in CONTACT_COLORMAPS:
        known = ", ".join(CONTACT_COLORMAPS)
        raise HicError(f"There is no colormap '{choices.colormap}'; choose from {known}.")
    if choices.pair and len(pieces) != 2:
        raise HicError("Two halves or a ratio take exactly two maps.")
    if is_triangle and rows != columns:
        raise HicError("A triangle shows one region against itself, so it takes no other rows.")
    if len(pieces) > 1 and rows.chrom != columns.chrom:
        raise HicError("Maps can be compared only within one chromosome.")
    if not choices.pair and len({piece.bins.bin_size for piece in pieces}) > 1:
        raise HicError("Maps that are drawn as strips must have the same bin size.")


def _request(piece: Piece, columns: Region, choices: Choices) -> PictureRequest:
    other = None
    if (own := piece.map.extent(columns.chrom)) and own.chrom != piece.bins.chrom:
        other = replace(piece, bins=piece.map.bins(own, piece.bins.bin_size))
    if piece.counts().kind != "signed":
        for side in filter(None, (piece, other)):
            side.balanced()  # A picture would fall back on counts, where a program needs an error.
    values = choices.values or ("counts" if piece.normalization == AS_STORED else "balanced")
    return PictureRequest(piece, other, values, log=choices.log, extra_size=choices.bin_size)


def _suited_depth(scene: Scene, region: Region) -> int:
    span = region.end - region.start
    depth = np.clip(scene.reach(region) or _USUAL_DEPTH_SHARE * span, span / 10, span)
    return max(int(float(f"{depth:.2g}")), 1)
