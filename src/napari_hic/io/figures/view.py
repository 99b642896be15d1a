"""From maps, results and a few choices to the `RegionView` that the window would show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from napari_hic.io.in_memory import MapSource
from napari_hic.io.loci import find_loci, gene_tables
from napari_hic.matrix.correlation import pearson_map
from napari_hic.matrix.decay import observed_over_expected
from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import level_sizes
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region, list_names
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.model.track import Track
from napari_hic.model.work.project import Entry
from napari_hic.plots.color_scale import CONTACT_COLORMAPS, ColorScale, scale_of
from napari_hic.plots.region_figure import labels_of
from napari_hic.plots.region_view import MapPanel, RegionView
from napari_hic.plots.scene import Scene, scene_of
from napari_hic.plots.zoomable_map import PairPicture, Picture, distances, picture_of
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

MOST_REFERENCE_BINS = 26_000
"""The most bins that a chromosome may have for the window to read it whole."""

_GENE_FLANK_BP = 1_000_000
# Finer pixels than these cannot be told apart on paper.
_PIXELS_PER_MM, _MOST_BINS_ACROSS = 6, 2000
_USUAL_DEPTH_SHARE, _HEADROOM = 0.4, 1.5
_VALUES_SAMPLED = 1000
_DERIVED = {"observed/expected": observed_over_expected, "Pearson correlation": pearson_map}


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
    pictures = [_picture(one, columns, choices.values) for one in pieces]
    names: list[tuple[str, ...]] = [(name,) for name in maps]
    for at, piece in enumerate(pieces):
        if choices.bin_size and choices.bin_size % piece.bins.bin_size == 0:
            sizes = tuple(sorted({*pictures[at].sizes, choices.bin_size}))
            pictures[at] = replace(pictures[at], sizes=sizes)
    if pair:
        pictures = [PairPicture.of(*pictures, ratio=pair == "ratio")]
        names = [tuple(maps) if pair == "halves" else (" / ".join(maps),)]
    scene, ids = Scene(), [piece.map.id for piece in pieces]
    if rows.chrom == columns.chrom:
        lower = ids[1] if pair == "halves" else ""
        scene = scene_of(entries, own_map=ids[0], lower_map=lower, triangle=is_triangle)

    def strip_of(entry: Entry) -> int:
        return next((at for at, one in enumerate(ids[: len(names)]) if one in entry.maps), 0)

    panels = []
    for at, picture in enumerate(pictures):
        own = replace(scene, outlined=[o for o in scene.outlined if strip_of(o.entry) == at])
        panels.append(MapPanel(picture, names[at], own.outlines(picture.rows)))
    depth = choices.depth or (_suited_depth(scene, columns) if is_triangle else 0)
    span = max(columns.end - columns.start, rows.end - rows.start)
    pixels = min(_PIXELS_PER_MM * choices.width_mm, _MOST_BINS_ACROSS)
    least = max(choices.bin_size, (span + depth) / _MOST_BINS_ACROSS)
    suited = 0 if choices.bin_size else max(one.size_for_view(span, pixels) for one in pictures)
    size = pictures[0].size_for(max(least, suited))
    in_view = (
        _values_in_view(pictures[0], rows, columns, size, depth) if choices.fit_colors else None
    )
    scale = _scale(pictures[0], in_view, choices, next(iter(maps))).at(size)
    scale = scale.with_limits(*choices.limits) if choices.limits else scale
    only_name = names[0][0] if len(names) == len(names[0]) == 1 else ""
    return RegionView(
        panels,
        rows,
        columns,
        size,
        scale,
        choices.colormap,
        depth,
        scene.rows,
        marked=choices.marked,
        title=only_name if choices.title is None else choices.title,
    )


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


def _picture(piece: Piece, columns: Region, values: str) -> Picture:
    """A file's picture has all its levels, balanced by the weights of the piece's own."""
    if values in _DERIVED:
        derived = _held_picture(_DERIVED[values](piece.balanced()))
        return replace(derived, unfitted_scale=replace(derived.unfitted_scale, quantity=values))
    if piece.map.computed is not None or piece.is_stack:
        return _held_picture(piece.balanced())
    (source, cell), counts, sides = piece.map.location(piece.cell), piece.counts(), [piece]
    held = picture_of(counts, MapSource(counts))
    picture = replace(picture_of(counts, source), cell=cell, in_memory=held.source)
    if (own := piece.map.extent(columns.chrom)) and own.chrom != piece.bins.chrom:
        sides.append(replace(piece, bins=piece.map.bins(own, piece.bins.bin_size)))
        sizes = level_sizes(source.resolutions, max(own.end, piece.bins.end))
        picture = replace(
            picture, columns=own, sizes=sizes, in_memory=None, biases={}, reach_bp=None
        )
    if counts.kind == "counts":
        picture = replace(picture, counts=replace(picture, counts=None))
    if counts.kind == "signed":
        return picture
    balanced = [side.balanced() for side in sides]
    biases = {b.bins.chrom: Track(b.bins, 1 / b.weights) for b in balanced if b.weights is not None}
    return replace(picture, biases=biases or picture.biases, unfitted_scale=scale_of(balanced[0]))


def _held_picture(contacts: ContactMap) -> Picture:
    """A balanced map's weights give its counts back, and those say how fine a picture can be."""
    picture = picture_of(contacts, MapSource(contacts))
    if contacts.kind != "balanced" or contacts.weights is None:
        return picture
    biases = np.nan_to_num(1 / contacts.weights, posinf=0)
    upper = contacts.upper.multiply(biases).multiply(biases[:, None]).tocsr()
    sample = upper.data[:_VALUES_SAMPLED]
    if not np.allclose(sample, sample.round(), rtol=1e-4):
        return picture
    counts = replace(contacts, upper=upper, kind="counts", weights=None)
    return replace(picture, counts=picture_of(counts, MapSource(counts)))


def _values_in_view(
    picture: Picture, rows: Region, columns: Region, size: int, depth: int
) -> FloatArray | None:
    if (window := picture.window(rows, columns, size)) is None:
        return None
    values = picture.values(*window)
    return values[np.abs(distances(*window)) <= depth] if depth else values


def _scale(picture: Picture, in_view: FloatArray | None, choices: Choices, name: str) -> ColorScale:
    """Fitted to the whole picture, unless the values in view are given."""
    if not (choices.log or picture.unfitted_scale.diverging):
        picture = replace(picture, unfitted_scale=replace(picture.unfitted_scale, log=False))
    scale = picture.scale if in_view is None else picture.scale.fitted(in_view)
    if choices.pair == "ratio":
        scale = replace(scale, quantity=f"ratio (red: more in {name})")
    return scale


def _suited_depth(scene: Scene, region: Region) -> int:
    """One that holds nearly all of the domains and loops in view."""
    span, sizes = region.end - region.start, [0.0]
    for one in scene.outlined:
        if one.entry.is_visible and not isinstance(one.part, Partition):
            drawn = one.within(region)
            if len(boxes := drawn.boxes[drawn.near(region.start, region.end)]):
                sizes.append(_HEADROOM * float(np.percentile(np.ptp(boxes, axis=1), 95)))
    depth = np.clip(max(sizes) or _USUAL_DEPTH_SHARE * span, span / 10, span)
    return max(int(float(f"{depth:.2g}")), 1)
