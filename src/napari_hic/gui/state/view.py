"""View: what the user has asked to see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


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
    colormap: str = "fall"
    compared_with: str = ""
    ratio: bool = False
    domains: str = ""
    bin_size: int | None = None
    scope: Literal["chromosome", "visible region", "all chromosomes"] = "chromosome"
    normalization: Mapping[str, Any] = field(default_factory=dict)

    marked: str = ""
    """The name of the gene that was searched for."""
    bookmarks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By name, the fields of a `Place`."""

    @property
    def is_cis(self) -> bool:
        """Whether one chromosome is shown against itself, as results need."""
        return not (self.overview or self.second_chrom)
