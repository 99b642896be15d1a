"""Where the camera goes when the map, the chromosome or the shape of the view changes."""

from dataclasses import replace

from napari_hic.gui.canvas.viewport import Triangles, Viewport
from napari_hic.gui.state.view import Place
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.errors import HicError
from napari_hic.studies.running.open_map import OpenMap

_USUAL_DEPTH_BP = 2_000_000


class PlaceKeeper:
    """Maps of one genome share the place. ``left`` has, by id, where the others were last seen."""

    def __init__(self, workspace: Workspace, viewport: Viewport) -> None:
        self._workspace, self._viewport = workspace, viewport
        self.left: dict[str, Place] = {}
        self._project, self._last = workspace.project, workspace.shown

    def place(self) -> Place:
        view = self._last.view
        rows, columns = self._viewport.framed(view.chrom, view.second_chrom or view.chrom)
        return replace(Place.of(rows, columns), overview=view.overview)

    def go_to(self, place: Place) -> None:
        home = self._workspace.shown.home
        for chrom in (place.chrom, place.column_chrom):
            if home is not None and home.extent(chrom) is None:
                raise HicError(f"{self._workspace.name_of(home)} has no chromosome {chrom}.")
        second = "" if place.column_chrom == place.chrom else place.column_chrom
        rows, columns = place.regions
        # A triangle has only the diagonal, so a place away from it needs the square.
        is_apart = not second and (rows.end <= columns.start or columns.end <= rows.start)
        triangle = self._workspace.view.triangle and not is_apart
        self._workspace.show(
            chrom=place.chrom, second_chrom=second, overview=place.overview, triangle=triangle
        )
        self._viewport.go_to(rows, columns)

    def refresh(self) -> bool:
        """Follow the workspace. True if that led somewhere else."""
        shown, last, viewport = self._workspace.shown, self._last, self._viewport
        if self._project is not self._workspace.project:
            self._project, self.left, last = self._workspace.project, {}, replace(last, home=None)
        if last.home is not None and last.home is not shown.home:
            self.left[last.home.id] = self.place()
        was_visible = last.regions and viewport.visible(last.regions[1])
        self._last, viewport.has_diagonal = shown, not shown.view.second_chrom
        viewport.show_as(self._triangles())
        if shown.home is None or shown.regions is None:
            return False
        before, now = last.view, shown.view
        if last.home is not shown.home and not _shares_place(last.home, shown.home, before.chrom):
            if shown.home.id in self.left and self._has_room(self.left[shown.home.id]):
                self.go_to(self.left[shown.home.id])
            else:
                viewport.go_to(*shown.regions)
            return True
        is_same = (before.overview, bool(before.second_chrom)) == (
            now.overview,
            bool(now.second_chrom),
        )
        chroms = ((before.chrom, now.chrom), (before.second_chrom, now.second_chrom))
        if not is_same or any(shown.home.extent(a) != shown.home.extent(b) for a, b in chroms):
            viewport.go_to(*shown.regions)
            return True
        if was_visible and last.is_triangle != shown.is_triangle:
            viewport.go_to(was_visible)
        return False

    def _has_room(self, place: Place) -> bool:
        home = self._workspace.shown.home
        return home is not None and all(home.extent(one.chrom) for one in place.regions)

    def _triangles(self) -> Triangles | None:
        shown, extent = self._workspace.shown, self._workspace.extent
        if not shown.is_triangle or extent is None:
            return None
        suited = shown.scene.reach(extent) or _USUAL_DEPTH_BP
        return Triangles(len(shown.strips), shown.view.depth, suited)


def _shares_place(last: OpenMap | None, home: OpenMap, chrom: str) -> bool:
    return last is not None and home.shares_genome(last.assembly) and bool(home.extent(chrom))
