"""Which picture the view's settings ask for."""

from dataclasses import replace

from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.figures.picture import MOST_REFERENCE_BINS, PictureRequest
from napari_hic.studies.running.open_map import OpenMap


def request_for(workspace: Workspace, shown: OpenMap) -> PictureRequest:
    """For the map on show, or for one that is shown with it."""
    view, other = workspace.view, workspace.shown.compared
    chroms = (view.chrom, view.second_chrom or view.chrom)
    rows, columns = (workspace.piece(shown.extent(chrom), shown) for chrom in chroms)
    if len(rows.bins) > MOST_REFERENCE_BINS:
        rows, columns = (side.at(shown.default_bin_size) for side in (rows, columns))
    values = "counts" if shown.cells else view.values
    columns_if_other = columns if view.second_chrom else None
    request = PictureRequest(rows, columns_if_other, values, view.overview, log=view.log)
    if (chosen := workspace.map) is not None and shown is not chosen:
        is_strip = shown in workspace.shown.strips
        return replace(request, model=request_for(workspace, chosen)) if is_strip else request
    if other is None or other in workspace.shown.strips:
        return request
    return replace(request, lower=request_for(workspace, other), ratio=view.ratio)
