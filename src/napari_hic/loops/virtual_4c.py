"""Virtual 4C: the contacts of one place with the rest of its chromosome, as a track."""

from dataclasses import dataclass

import numpy as np

from napari_hic.loops.geometry import NEAREST_DIAGONAL
from napari_hic.loops.viewpoint import find_viewpoint
from napari_hic.matrix.normalize import balances_first
from napari_hic.matrix.symmetric import times_vector
from napari_hic.model.annotation import Annotation
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, format_length
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.track import Track


@dataclass(frozen=True, eq=False, kw_only=True)
class Virtual4C(Track):
    """What a viewpoint touches.

    Attributes
    ----------
    values
        Each bin's percentage of the viewpoint's contacts in the map. NaN for masked bins, and for
        the viewpoint's own bins and the one to either side.
    viewpoint
        The bins that it looks out from, in bp.
    label
        The gene or the position that was asked for.
    """

    viewpoint: Region
    label: str

    @property
    def summary(self) -> str:
        distances = np.abs(self.bins.edges[:-1] - self.viewpoint.start)
        order = np.argsort(distances, kind="stable")
        halfway = distances[order][np.searchsorted(np.nancumsum(self.values[order]), 50)]
        return (
            f"Half of the contacts of {self.label} lie within {format_length(halfway)} of it "
            f"(bins of {format_length(self.bins.bin_size)})."
        )


@balances_first
@analysis(
    "The contacts of {viewpoint} were taken as a virtual 4C profile, in percent of their sum, "
    "without the viewpoint's bins and their neighbors"
)
def virtual_4c(
    contacts: ContactMap, genes: Annotation | None = None, *, viewpoint: str
) -> Virtual4C:
    """Show what one place touches, as a 4C experiment from there would.

    The values are percentages, so maps of different depths can be compared at one bin size.

    Parameters
    ----------
    contacts
        A balanced map. Counts are balanced first.
    genes
        The genes among which to look for the viewpoint, if that is a gene's name.
    viewpoint
        A position (chr21:34.5M), a stretch (chr21:34.5M-34.6M) or the name of a gene, which stands
        for its promoter.

    Returns
    -------
    Virtual4C
        A track of each bin's share of the viewpoint's contacts.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrA", bin_size=50_000)
    >>> track = hic.virtual_4c(hic.normalize(counts), viewpoint="chrA:2M")
    >>> round(track.to_frame()["value"].sum())
    100
    """
    bins = contacts.bins
    place, label = find_viewpoint(viewpoint, {bins.chrom: bins.region}, genes)
    own = bins.span(place.start, place.end)
    if not contacts.valid[own].any():
        raise HicError(
            f"The map has too few reads at {label}, where it is masked. Choose a place beside it, "
            "or larger bins."
        )
    chosen, measured = np.zeros(len(bins)), contacts.valid
    chosen[own] = 1
    near = NEAREST_DIAGONAL - 1
    measured[max(own.start - near, 0) : own.stop + near] = False
    if contacts.reach is not None:
        measured[: max(own.stop - contacts.reach, 0)] = False
        measured[own.start + contacts.reach :] = False
    values = np.where(measured, times_vector(contacts.upper, chosen), np.nan)
    if not (total := np.nansum(values)) > 0:
        raise HicError(f"{label} has no contacts with the rest of {bins.region}.")
    name = f"Virtual 4C of {label}"
    return Virtual4C(bins, 100 * values / total, name, viewpoint=bins[own].region, label=label)
