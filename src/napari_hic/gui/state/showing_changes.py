"""What the window shows of one change: both conditions' maps, and the replicates' scores."""

from typing import Any

from napari_hic.gui.state.samples import Samples
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.region import Region
from napari_hic.model.work.project import Entry
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.conditions.listing import SCORE_TITLES
from napari_hic.studies.conditions.loci import boundary_window

_BOUNDARY_WINDOWS_ACROSS, _LEAST_BINS_ACROSS = 10, 50
_COMPARTMENT_BP_ACROSS = 16_000_000
_DEPTH_SHARE = 0.4


def groups_of(entry: Entry) -> dict[str, list[str]]:
    """By condition, the maps that a comparison had. The reference comes first."""
    assert isinstance(entry.value, Differences)
    groups: dict[str, list[str]] = {}
    for one, condition in zip(entry.maps, entry.value.conditions, strict=True):
        groups.setdefault(condition, []).append(one)
    return groups


def show_kind(workspace: Workspace, entry: Entry, kind: str = "", condition: str = "") -> None:
    """Draw the changes of one kind and condition, or of all, and the scores of one kind."""
    assert isinstance(entry.value, Differences)
    scored = next((one for one in entry.value.amplitudes if kind in (one, "")), "boundary")
    only = {name: value for name, value in (("kind", kind), ("condition", condition)) if value}
    workspace.restyle(entry, curves=SCORE_TITLES[scored], only=only, visible=True)


def show_change(workspace: Workspace, samples: Samples, entry: Entry, change: Any) -> Region:
    """Put a row's condition under the reference, and give the region to frame."""
    found = entry.value
    assert isinstance(found, Differences)
    groups = groups_of(entry)
    upper, lower = (samples.sum_of(groups[n], n) for n in (found.reference, change.condition))
    across = _width_to_show(change, found.bin_size)
    middle = (change.start + change.end) // 2
    show_kind(workspace, entry, change.kind, change.condition)
    workspace.open_beside(
        upper,
        lower,
        map=upper.id,
        compared_with=lower.id,
        chrom=change.chrom,
        depth=int(float(f"{_DEPTH_SHARE * across:.2g}")),
        **{"triangle": True, "ratio": False, "strips": (), "overview": False, "second_chrom": ""},
    )
    extent = workspace.extent or Region(change.chrom, 0, change.end)
    start = max(min(middle - across // 2, extent.end - across), extent.start)
    return Region(extent.chrom, start, min(start + across, extent.end))


def _width_to_show(change: Any, bin_size: int) -> int:
    """A compartment shows in the checkerboard, far from the diagonal."""
    usual = _BOUNDARY_WINDOWS_ACROSS * boundary_window(bin_size) * bin_size
    least = _COMPARTMENT_BP_ACROSS if change.kind == "compartment" else usual
    return int(max(least, _LEAST_BINS_ACROSS * bin_size, 3 * (change.end - change.start)))
