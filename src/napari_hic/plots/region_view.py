"""RegionView: the one description of a view, which the screen and every figure follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from napari_hic.model.region import Region
from napari_hic.plots.color_scale import ColorScale
from napari_hic.plots.outlines import Outlines
from napari_hic.plots.tracks import TrackRow
from napari_hic.plots.zoomable_map import Picture


@dataclass(frozen=True)
class MapPanel:
    """A picture with what is drawn on it.

    Attributes
    ----------
    names
        The map's. A picture with two halves has the upper map's and then the lower one's.
    outlines
        By their names in the legend.
    """

    picture: Picture
    names: tuple[str, ...] = ()
    outlines: Mapping[str, Outlines] = field(default_factory=dict)


@dataclass(frozen=True)
class RegionView:
    """``rows`` against ``columns``, at one of the pictures' bin sizes.

    Attributes
    ----------
    panels
        One, or for triangles several, which are strips from top to bottom under one ``scale``.
    depth
        For a triangle, the greatest distance in bp that is shown. 0 for a square.
    borders
        For the whole genome, each chromosome's name with the stretch that it takes up.
    marked
        The name of the gene that was searched for, if any.
    """

    panels: Sequence[MapPanel]
    rows: Region
    columns: Region
    bin_size: int
    scale: ColorScale
    colormap: str = "fall"
    depth: int = 0
    track_rows: Sequence[TrackRow] = ()
    borders: Sequence[Region] = ()
    marked: str = ""
    title: str = ""
