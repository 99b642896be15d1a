"""The smoothing check on a map, a stack or a simulation, and following its advice."""

from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.names import title_of
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.smoothing_check.assessment import Assessment
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS, KindName
from napari_hic.tads.callers import CallerName


def assess(
    piece: Piece, simulation: Simulation | None, check: Bound, depths: Bound | None = None
) -> Results:
    """Run the check once, or at each of several depths.

    Parameters
    ----------
    simulation
        The saved simulation that the map comes from, to score against its true domains.
    """
    data: Simulation | CellStack | ContactMap
    data = simulation or (piece.cells() if piece.is_stack else piece.counts())
    if depths is None:
        return {"Smoothing check": check(data)}
    shared = {name: value for name, value in check.keywords.items() if name != "fraction"}
    return {"Depth series": depths(data, **shared)}


def advised(
    counts: ContactMap,
    assessment: Assessment,
    *,
    caller: CallerName = "topdom",
    smoothing: KindName | None = None,
) -> Results:
    """The smoothed map, if smoothing is advised, and the domains on it.

    Parameters
    ----------
    assessment
        The smoothing check of this map.
    caller
        The TAD caller whose advice is followed.
    smoothing
        A smoothing to use in place of the advised one.
    """
    contacts, domains = assessment.apply(counts, caller, smoothing)
    kind = SMOOTHINGS[smoothing or assessment.verdicts[caller].smoothing]
    smoothed = (
        {kind.title[0].upper() + kind.title[1:]: contacts} if contacts.kind == "smoothed" else {}
    )
    return {**smoothed, f"{title_of(caller)} on {kind.description}": domains}
