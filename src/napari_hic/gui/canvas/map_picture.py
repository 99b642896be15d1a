"""From a map and the view's settings to the picture of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from napari_hic.gui.state.genome_overview import Genome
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
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

VALUES = ("counts", "balanced", "observed/expected", "Pearson correlation")
# The display balances a whole chromosome, so it follows the analyses' bin size only this far.
_MOST_REFERENCE_BINS = 26_000
_MOST_BINS_READ_AT_ONCE = 6000


@dataclass(frozen=True)
class PictureRequest:
    """All that a picture depends on: while its request stays equal, a picture stays right."""

    rows: Piece
    columns: Piece | None = None
    values: str = "counts"
    overview: bool = False
    lower: "PictureRequest | None" = None
    ratio: bool = False

    @classmethod
    def of(cls, workspace: Workspace, shown: OpenMap) -> "PictureRequest":
        """For the map on show, or for the one that it is compared with."""
        view, other = workspace.view, workspace.shown.compared
        chroms = (view.chrom, view.second_chrom or view.chrom)
        rows, columns = (workspace.piece(shown.extent(chrom), shown) for chrom in chroms)
        if len(rows.bins) > _MOST_REFERENCE_BINS:
            rows, columns = (side.at(shown.default_bin_size) for side in (rows, columns))
        values = "counts" if shown.cells else view.values
        request = cls(rows, columns if view.second_chrom else None, values, view.overview)
        if other is None or other is shown:
            return request
        return replace(request, lower=cls.of(workspace, other), ratio=view.ratio)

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
    whole = Piece(shown, bins, next(iter(shown.cells), None))
    picture = _from_file(whole, None, ColorScale("counts"))
    if shown.source.stored_resolution(picture.overview[0].bin_size) > stored.bin_size:
        return picture
    return replace(picture, in_memory=MapSource(whole.counts()))  # Or each level would read it all.


def make_picture(request: PictureRequest) -> Picture:
    """Reads, balances and fits the colors, so it belongs on a worker."""
    if request.overview:
        source, cell = request.rows.map.location(request.rows.cell)
        picture = _from_memory(Genome.of(source).read(source, cell))
    elif request.values in VALUES[2:] and request.columns is None:
        transform: Any = observed_over_expected if request.values == VALUES[2] else pearson_map
        picture = _from_memory(transform(request.rows.balanced()))
        scale = replace(picture.unfitted_scale, quantity=request.values)
        picture = replace(picture, unfitted_scale=scale)
    elif request.rows.map.computed is not None:
        as_is = request.values == "counts"
        picture = _from_memory(request.rows.counts() if as_is else request.rows.balanced())
    else:
        picture = _counts_or_balanced(request)
    if not request.overview and (counts := request.rows.counts()).kind == "counts":
        raw = _from_file(request.rows, request.columns, scale_of(counts))
        held = MapSource(counts) if request.columns is None else None
        picture = replace(picture, counts=replace(raw, in_memory=held))
    if request.lower is not None:
        return _fitted(PairPicture.of(picture, make_picture(request.lower), ratio=request.ratio))
    return _fitted(picture)


def _fitted(picture: Picture) -> Picture:
    _ = picture.scale, picture.density(0)  # Cached now, off the GUI thread.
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


def _stored_fine_biases(side: Piece, reference: Track) -> dict[tuple[str, int], Track]:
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


def _from_file(rows: Piece, columns: Piece | None, scale: ColorScale) -> MapPicture:
    source, cell = rows.map.location(rows.cell)
    return MapPicture.of(source, rows.bins, (columns or rows).bins, scale, cell)


def _from_memory(contacts: ContactMap) -> MapPicture:
    return picture_of(contacts, MapSource(contacts))
