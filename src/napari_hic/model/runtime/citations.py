"""The papers that several analyses cite. One that a single analysis cites stands in its file."""

from typing import NamedTuple


class Citation(NamedTuple):
    """In a sentence it reads as its ``name``, such as "Rao et al. 2014"."""

    name: str
    journal: str
    doi: str

    def __str__(self) -> str:
        return self.name

    @property
    def reference(self) -> str:
        return f"{self.name}. {self.journal}. https://doi.org/{self.doi}"


BLONDEL = Citation(
    "Blondel et al. 2008", "J. Stat. Mech. P10008", "10.1088/1742-5468/2008/10/P10008"
)
HOLMGREN = Citation("Holmgren et al. 2023", "Sci. Rep. 13:12979", "10.1038/s41598-023-39522-7")
LIEBERMAN_AIDEN = Citation(
    "Lieberman-Aiden et al. 2009", "Science 326:289", "10.1126/science.1181369"
)
LIU_LIN = Citation("Liu and Lin 2025", "PLoS One 20:e0327100", "10.1371/journal.pone.0327100")
