"""View and Place: what the user has asked to see, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from napari_hic.model.region import Region

_NEAR = 0.02


@dataclass(frozen=True)
class Place:
    """The rows and the columns that the canvas frames. They may reach past a chromosome's ends."""

    chrom: str
    start: int
    end: int
    column_chrom: str
    column_start: int
    column_end: int
    overview: bool = False
    """Whether the positions are those of the whole genome, laid end to end."""

    @classmethod
    def of(cls, rows: Region, columns: Region) -> "Place":
        return cls(rows.chrom, rows.start, rows.end, columns.chrom, columns.start, columns.end)

    @property
    def regions(self) -> tuple[Region, Region]:
        columns = Region(self.column_chrom, self.column_start, self.column_end)
        return Region(self.chrom, self.start, self.end), columns

    def is_near(self, other: "Place") -> bool:
        """Whether the two would look the same."""
        return self.overview == other.overview and all(
            own.chrom == its.chrom
            and max(abs(own.start - its.start), abs(own.end - its.end))
            <= _NEAR * (own.end - own.start)
            for own, its in zip(self.regions, other.regions, strict=True)
        )


@dataclass(frozen=True)
class View:
    """Its fields are saved in projects by name. Maps and domains are given by their ids.

    They are wishes: a computed map that is not on this chromosome or cell gives way to the map
    that it was made from, and comes back with its chromosome or cell.
    """

    map: str = ""
    chrom: str = ""
    second_chrom: str = ""
    """The columns' chromosome, when it is not the rows'."""
    overview: bool = False
    frame: int = 0
    """The number of the cell, in a stack."""
    values: str = "balanced"
    triangle: bool = False
    depth: int = 0
    """The greatest distance in bp that a triangle shows. 0 is automatic."""
    strips: Sequence[str] = ()
    """The maps whose triangles lie under the chosen and the compared one."""
    colormap: str = "fall"
    log: bool = True
    locked_bin_size: int = 0
    """The bin size to show. With 0 it follows the zoom and the map's depth."""
    compared_with: str = ""
    ratio: bool = False
    domains: str = ""
    bin_size: int | None = None
    scope: Literal["chromosome", "visible region", "all chromosomes"] = "chromosome"
    normalization: Mapping[str, Any] = field(default_factory=dict)

    conditions: Mapping[str, str] = field(default_factory=dict)
    """By the id of a map, the condition that the user gave it. An empty one leaves it out."""
    reference: str = ""

    marked: str = ""
    """The name of the gene that was searched for."""
    bookmarks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By name, the fields of a `Place`."""

    @property
    def is_cis(self) -> bool:
        """Whether one chromosome is shown against itself, as results need."""
        return not (self.overview or self.second_chrom)
