"""From a map and the view's settings to the picture of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.state.open_maps import OpenMap, Selection
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.in_memory import MapSource
from napari_hic.matrix.correlation import pearson_map
from napari_hic.matrix.decay import observed_over_expected
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.model.track import Track
from napari_hic.plots.color_scale import ColorScale, scale_of
from napari_hic.plots.zoomable_map import MapPicture, PairPicture, Picture, blank, picture_of

VALUES = ("counts", "balanced", "observed/expected", "Pearson correlation")
# The display balances a whole chromosome, so it follows the analyses' bin size only this far.
_MOST_REFERENCE_BINS = 26_000
_MOST_BINS_READ_AT_ONCE = 6000


@dataclass(frozen=True)
class PictureRequest:
    """All that a picture depends on: while its request stays equal, a picture stays right."""

    rows: Selection
    columns: Selection | None = None
    values: str = "counts"
    overview: bool = False
    lower: "PictureRequest | None" = None
    ratio: bool = False

    @classmethod
    def of(
        cls, workspace: Workspace, shown: OpenMap, *, alone: bool = False
    ) -> "PictureRequest | None":
        """None where the map lacks the chromosomes in view."""
        view = workspace.view
        extents = [shown.extent(chrom) for chrom in (view.chrom, view.second_chrom or view.chrom)]
        if None in extents or (view.overview and shown.computed is not None):
            return None
        rows, columns = (workspace.selection(extent, shown) for extent in extents)
        if len(rows.bins) > _MOST_REFERENCE_BINS:
            rows, columns = (
                replace(side, bins=replace(side.bins, bin_size=shown.default_bin_size))
                for side in (rows, columns)
            )
        request = cls(rows, columns if view.second_chrom else None, view.values, view.overview)
        if shown.is_stack:
            request = replace(request, values="counts")
        if alone or shown is not workspace.map or not (view.compared_with and view.is_cis):
            return request
        lower = cls.of(workspace, workspace.maps[view.compared_with], alone=True)
        return replace(request, lower=lower, ratio=view.ratio)

    def of_frame(self, frame: int) -> "PictureRequest":
        columns = self.columns and replace(self.columns, frame=frame)
        return replace(self, rows=replace(self.rows, frame=frame), columns=columns)

    @property
    def regions(self) -> tuple[Region, Region]:
        if self.overview:
            return (Genome.of(self.rows.map.source).region,) * 2
        return self.rows.bins.region, (self.columns or self.rows).bins.region


def first_picture(shown: OpenMap, chrom: str) -> Picture:
    """Counts straight from the file, if that is quick: to show until `make_picture` is done."""
    bins = shown.source.bins(chrom, shown.default_bin_size)
    stored = replace(bins, bin_size=shown.source.stored_resolution(bins.bin_size))
    if len(stored) > _MOST_BINS_READ_AT_ONCE:
        return blank(bins.region)
    whole = Selection(shown, bins, {})
    picture = _from_file(whole, None, ColorScale("counts"))
    if shown.source.stored_resolution(picture.overview[0].bin_size) > stored.bin_size:
        return picture
    return replace(picture, in_memory=MapSource(whole.counts()))  # Or each level would read it all.


def make_picture(request: PictureRequest) -> Picture:
    """Reads, balances and fits the colors, so it belongs on a worker."""
    if request.overview:
        frame = request.rows.map.frames[request.rows.frame]
        picture = _from_memory(Genome.of(frame.source).read(frame))
    elif request.values in VALUES[2:] and request.columns is None:
        transform: Any = observed_over_expected if request.values == VALUES[2] else pearson_map
        picture = _from_memory(transform(request.rows.balanced()))
    elif request.rows.map.computed is not None:
        as_is = request.values == "counts"
        picture = _from_memory(request.rows.counts() if as_is else request.rows.balanced())
    else:
        picture = _counts_or_balanced(request)
    if not request.overview and (counts := request.rows.counts()).kind == "counts":
        raw = _from_file(request.rows, request.columns, scale_of(counts))
        picture = replace(picture, counts=raw)
    if request.lower is not None:
        return _fitted(PairPicture.of(picture, make_picture(request.lower), ratio=request.ratio))
    return _fitted(picture)


def _fitted(picture: Picture) -> Picture:
    _ = picture.scale  # Cached now, off the GUI thread.
    return picture


def _counts_or_balanced(request: PictureRequest) -> MapPicture:
    sides = [request.rows] if request.columns is None else [request.rows, request.columns]
    counts = request.rows.counts()
    picture = _from_file(request.rows, request.columns, scale_of(counts))
    if request.columns is None:
        held = _from_memory(counts)
        picture = replace(
            picture, in_memory=held.source, biases=held.biases, reach_bp=held.reach_bp
        )
    if request.values == "counts" or counts.kind == "signed":
        return picture
    try:
        balanced = [side.balanced() for side in sides]
    except HicError:  # The color bar then says "counts", and the Map tab says why.
        return picture
    biases = {b.bins.chrom: Track(b.bins, 1 / b.weights) for b in balanced if b.weights is not None}
    finer = {
        key: bias
        for side in sides
        for key, bias in _stored_fine_biases(side, biases[side.bins.chrom]).items()
    }
    return replace(picture, biases=biases, fine_biases=finer, unfitted_scale=scale_of(balanced[0]))


def _stored_fine_biases(side: Selection, reference: Track) -> dict[tuple[str, int], Track]:
    """A file's own weights for the finer levels, in the units of the reference's."""
    source, found = side.map.source, {}
    for size in (size for size in source.resolutions if size < side.bins.bin_size):
        names = source.weight_names(size)
        wanted = side.normalization.get("weights")
        bins = replace(side.bins, bin_size=size)
        try:
            bias = (
                1 / source.weights(wanted if wanted in names else names[0], bins) if names else None
            )
        except HicError:  # Files often lack one chromosome's weights at fine levels.
            continue
        if bias is not None:
            matched = bias * np.nansum(reference.values) / np.nansum(bias)
            found[bins.chrom, size] = Track(bins, matched)
    return found


def _from_file(rows: Selection, columns: Selection | None, scale: ColorScale) -> MapPicture:
    source, cell, _ = rows.map.frames[rows.frame]
    return MapPicture.of(source, rows.bins, (columns or rows).bins, scale, cell)


def _from_memory(contacts: ContactMap) -> MapPicture:
    return picture_of(contacts, MapSource(contacts))
