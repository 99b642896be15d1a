"""What is on the screen, as the description from which figures are drawn."""

from napari_hic.gui.canvas.map_layers import MapLayers
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.figures.view import only_name, panels_of
from napari_hic.model.errors import HicError
from napari_hic.plots.pictures.genome_overview import Genome
from napari_hic.plots.region_view import RegionView
from napari_hic.plots.zoomable_map import BlankPicture


def map_names(workspace: Workspace) -> list[tuple[str, ...]]:
    """Per strip, its map's name, or those of the maps above and below the diagonal."""
    shown = workspace.shown
    names = [workspace.name_of(one) for one in shown.strips]
    if shown.map is not None and shown.map.cells:
        names[0] += f", {shown.cell}"
    if shown.compared is None or len(names) > 1:
        return [(name,) for name in names]
    pair = names[0], workspace.name_of(shown.compared)
    return [pair if shown.has_two_halves else (" / ".join(pair),)]


def screen_view(workspace: Workspace, viewport: Viewport, layers: MapLayers) -> RegionView:
    shown, pictures, scale = workspace.shown, layers.pictures, layers.scale
    if shown.map is None or scale is None:
        raise HicError("Open a map first.")
    if any(isinstance(picture, BlankPicture) for picture in pictures):
        raise HicError("The map has not been drawn yet.")
    names = map_names(workspace)
    return RegionView(
        panels_of(pictures, names, shown.scene, shown.strips),
        *viewport.rows_and_columns(pictures[0].rows, pictures[0].columns),
        bin_size=layers.bin_size,
        scale=scale,
        colormap=shown.view.colormap,
        depth=viewport.strips.depth if viewport.strips else 0,
        track_rows=shown.scene.rows,
        borders=Genome.of(shown.map.source).borders if shown.view.overview else (),
        marked=shown.view.marked,
        title=only_name(names),
    )
