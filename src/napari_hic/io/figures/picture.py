"""From a map and the view's settings to the picture of it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from napari_hic.io.in_memory import MapSource
from napari_hic.matrix.correlation import pearson_map
from napari_hic.matrix.decay import mean_by_distance, observed_over_expected
from napari_hic.matrix.normalize import normalize
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.model.track import Track
from napari_hic.plots.color_scale import ColorScale, scale_of
from napari_hic.plots.pictures.genome_overview import Genome
from napari_hic.plots.pictures.observed_expected import SharpenedPicture
from napari_hic.plots.zoomable_map import (
    MapPicture,
    MatchedPicture,
    PairPicture,
    Picture,
    blank,
    picture_of,
)
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

VALUES = ("counts", "balanced", "observed/expected", "Pearson correlation")
MOST_REFERENCE_BINS = 26_000
"""A picture balances a whole chromosome, so it follows the analyses' bin size only this far."""

_VALUES_SAMPLED = 1000
_MOST_BINS_READ_AT_ONCE = 6000
# A sparse file's own weights mask nearly all fine bins, which would leave a gray square.
_LEAST_SHARE_WEIGHTED = 0.8


@dataclass(frozen=True)
class PictureRequest:
    """All that a picture depends on: while its request stays equal, a picture stays right.

    ``lower`` is the map below the diagonal or the fraction bar, and ``model`` the map of the first
    strip, whose levels and depth this one takes. ``extra_size`` is a level besides the usual ones.
    """

    rows: Piece
    columns: Piece | None = None
    values: str = "counts"
    overview: bool = False
    lower: "PictureRequest | None" = None
    ratio: bool = False
    model: "PictureRequest | None" = None
    log: bool = True
    extra_size: int = 0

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
    picture = _one_map(request)
    if request.lower is not None:
        picture = PairPicture.of(picture, _one_map(request.lower), ratio=request.ratio)
    elif request.model is not None:
        picture = MatchedPicture.of(picture, _one_map(request.model))
    if not (request.log or picture.unfitted_scale.diverging):
        picture = replace(picture, unfitted_scale=replace(picture.unfitted_scale, log=False))
    _ = picture.scale  # Cached now, off the GUI thread.
    return picture


def _one_map(request: PictureRequest) -> Picture:
    picture, size = _at_usual_levels(request), request.extra_size
    if size and size % request.rows.bins.bin_size == 0:
        return replace(picture, sizes=tuple(sorted({*picture.sizes, size})))
    return picture


def _at_usual_levels(request: PictureRequest) -> Picture:
    if request.overview:
        return _genome(request)
    if request.values not in VALUES[2:] or request.columns is not None:
        return _contacts(request)
    balanced = request.rows.balanced()
    is_pearson = request.values == VALUES[3]
    picture = _from_memory(
        pearson_map(balanced) if is_pearson else observed_over_expected(balanced)
    )
    picture = replace(
        picture, unfitted_scale=replace(picture.unfitted_scale, quantity=request.values)
    )
    if is_pearson:
        return replace(picture, counts=_counts(request))
    return SharpenedPicture.of(picture, _contacts(request), mean_by_distance(balanced))


def _genome(request: PictureRequest) -> MapPicture:
    source, cell = request.rows.map.location(request.rows.cell)
    picture = _from_memory(contacts := Genome.of(source).read(source, cell))
    if request.values != "counts":
        with suppress(HicError):  # The color bar then says "counts".
            return replace(_from_memory(normalize(contacts)), counts=picture.counts)
    return picture


def _contacts(request: PictureRequest) -> MapPicture:
    if request.rows.map.computed is None and not request.rows.is_stack:
        picture = _counts_or_balanced(request)
    else:
        as_is = request.values == "counts"
        picture = _from_memory(request.rows.counts() if as_is else request.rows.balanced())
    return replace(picture, counts=_counts(request))


def _counts(request: PictureRequest) -> MapPicture | None:
    """They say how fine a picture can be."""
    if (counts := request.rows.counts()).kind != "counts":
        return _counts_behind(counts)
    if request.rows.is_stack:
        return _from_memory(counts)
    held = MapSource(counts) if request.columns is None else None
    return replace(_from_file(request.rows, request.columns, scale_of(counts)), in_memory=held)


def _counts_behind(contacts: ContactMap) -> MapPicture | None:
    """A balanced map's weights give its counts back."""
    if contacts.kind != "balanced" or contacts.weights is None:
        return None
    biases = np.nan_to_num(1 / contacts.weights, posinf=0)
    upper = contacts.upper.multiply(biases).multiply(biases[:, None]).tocsr()
    sample = upper.data[:_VALUES_SAMPLED]
    if not np.allclose(sample, sample.round(), rtol=1e-4):
        return None
    return _from_memory(replace(contacts, upper=upper, kind="counts", weights=None))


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
    (source, cell), found = side.map.location(side.cell), {}
    wanted = side.normalization.get("weights")
    for size in (size for size in source.resolutions if size < side.bins.bin_size):
        if not (names := source.weight_names(size)):
            continue
        bins = replace(side.bins, bin_size=size)
        try:
            bias = 1 / source.weights(wanted if wanted in names else names[0], bins, cell)
        except HicError:  # Files often lack one chromosome's weights at fine levels.
            continue
        weighted = _LEAST_SHARE_WEIGHTED * np.isfinite(reference.values).mean()
        if np.isfinite(bias).mean() >= weighted:
            matched = bias * np.nansum(reference.values) / np.nansum(bias)
            found[bins.chrom, size] = Track(bins, matched)
    return found


def _from_file(rows: Piece, columns: Piece | None, scale: ColorScale) -> MapPicture:
    source, cell = rows.map.location(rows.cell)
    return MapPicture.of(source, rows.bins, (columns or rows).bins, scale, cell)


def _from_memory(contacts: ContactMap) -> MapPicture:
    return picture_of(contacts, MapSource(contacts))
