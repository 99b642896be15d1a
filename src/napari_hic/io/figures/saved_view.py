"""The view with which a project was saved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from matplotlib import colormaps

from napari_hic.io.figures.picture import MOST_REFERENCE_BINS
from napari_hic.io.figures.view import Choices, view_of
from napari_hic.io.opening_maps import computed_map, reopen_map
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.model.work.identity import ancestry, is_map
from napari_hic.model.work.project import Project
from napari_hic.plots.region_view import RegionView
from napari_hic.studies.running.filing import identified
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import AS_STORED, Piece


def saved_view(project: Project, width_mm: float) -> RegionView:
    """The maps are read from their files again."""
    view = project.view
    if not view.get("map") or not view.get("chrom"):
        raise HicError("This project was not saved from the window, so it has no view.")
    if view.get("overview"):
        raise HicError("The saved view is of the whole genome, which only the window draws.")
    files = [reopen_map(one) for one in project.maps]
    entries, chrom = identified(project, files), view["chrom"]
    known = {one.id: (one.files.name, one) for one in files if one.files}
    home = next((known[one][1] for one in ancestry(view["map"]) if one in known), None)
    cell = list(home.cells)[view.get("frame", 0)] if home and home.cells else None
    for entry in filter(is_map, entries):
        if (opened := computed_map(entry)).extent(chrom) and entry.cell in ("", cell):
            known[opened.id] = known[entry.name] = entry.name, opened  # Version 1 gives names.
    if not (first := next((one for one in ancestry(view["map"]) if one in known), "")):
        raise HicError("The map of the saved view was closed.")

    second, chosen = view.get("second_chrom"), known[first][1]
    is_triangle = bool(view.get("triangle")) and not second
    compared = view.get("compared_with") if not second else None
    is_ratio = compared in known and bool(view.get("ratio"))
    wanted = [first, compared, *(view.get("strips", ()) if is_triangle and not is_ratio else ())]
    shown = dict(known[one] for one in wanted if one in known and known[one][1].extent(chrom))
    pieces = {name: _piece(one, view, cell) for name, one in shown.items()}
    is_pair = len(pieces) == 2 and (is_ratio or not is_triangle)
    choices = Choices(
        triangle=is_triangle,
        depth=view.get("depth", 0) * is_triangle,
        pair="" if not is_pair else "ratio" if is_ratio else "halves",
        values=view.get("values", "") if not (chosen.cells or second) else "",
        bin_size=view.get("locked_bin_size", 0),
        colormap=view.get("colormap", Choices.colormap),
        log=view.get("log", True),
        width_mm=width_mm,
    )
    rows, columns = _place(chosen, view)
    here = [entry for entry in entries if chosen.shows(entry, chrom, cell)]
    drawn = view_of(pieces, here, columns if is_triangle else rows, columns, choices)
    low, high = view.get("limits", (drawn.scale.low, drawn.scale.high))
    scale = replace(drawn.scale, low=low, high=high, gamma=view.get("gamma", 1))
    if (named := colormaps.get(view.get("napari_colormap", ""))) is not None:
        scale = replace(scale, colors=tuple(map(tuple, named(range(named.N)).tolist())))
    return replace(drawn, scale=scale, marked=view.get("marked", ""))


def _piece(opened: OpenMap, view: Mapping[str, Any], cell: str | None) -> Piece:
    """At the bin size that the window balances, in whose units the limits were saved."""
    extent, size = opened.extent(view["chrom"]), view.get("bin_size")
    if size not in opened.bin_sizes or len(opened.bins(extent, size)) > MOST_REFERENCE_BINS:
        size = opened.default_bin_size
    normalization = dict(view.get("normalization", {}))
    if normalization.get("weights") not in opened.source.weight_names(size):
        normalization.pop("weights", None)
    is_plain = opened.cells or view.get("values") == "counts"
    own_cell = cell if cell in opened.cells else next(iter(opened.cells), None)
    return Piece(
        opened, opened.bins(extent, size), own_cell, AS_STORED if is_plain else normalization
    )


def _place(opened: OpenMap, view: Mapping[str, Any]) -> tuple[Region, Region]:
    """The rows and the columns, within their chromosomes. Version 1 saved one start and end."""
    place, sides = view.get("place", {} if view.get("second_chrom") else view), []
    for chrom, side in (
        (view["chrom"], ""),
        (view.get("second_chrom") or view["chrom"], "column_"),
    ):
        whole = opened.source.bins(chrom, opened.default_bin_size).region
        start, end = (place.get(side + key, place.get(key)) for key in ("start", "end"))
        sides.append(
            Region(whole.chrom, max(start or 0, whole.start), min(end or whole.end, whole.end))
        )
    return sides[0], sides[1]
