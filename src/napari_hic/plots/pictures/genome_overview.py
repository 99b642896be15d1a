"""The whole genome as one coarse map."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.region import Region
from napari_hic.model.runtime.progress import report
from napari_hic.model.source import Source

_GENOME_BINS = 1200
# Assemblies can have thousands of scaffolds, each too small to see here.
_LEAST_SHARE_OF_GENOME = 0.002


@dataclass(frozen=True)
class Genome:
    """Chromosomes laid end to end, each starting on a whole bin."""

    chromosomes: tuple[Bins, ...]

    @classmethod
    def of(cls, source: Source) -> "Genome":
        lengths = {name: part.end - part.start for name, part in source.chromosomes.items()}
        wanted = sum(lengths.values()) / _GENOME_BINS
        stored = max((s for s in source.resolutions if s <= wanted), default=source.resolutions[0])
        size = stored * max(1, round(wanted / stored))
        least = min(_LEAST_SHARE_OF_GENOME * sum(lengths.values()), max(lengths.values()))
        return cls(tuple(source.bins(name, size) for name in lengths if lengths[name] >= least))

    @property
    def bin_size(self) -> int:
        return self.chromosomes[0].bin_size

    @property
    def starts(self) -> np.ndarray:
        """Each chromosome's first bin, and then the number of bins."""
        return np.cumsum([0, *map(len, self.chromosomes)])

    @property
    def region(self) -> Region:
        return Region("Genome", 0, int(self.starts[-1]) * self.bin_size)

    @property
    def borders(self) -> list[Region]:
        """Each chromosome's name, with the stretch of the overview that it takes up."""
        edges = (self.starts * self.bin_size).tolist()
        return [Region(one.chrom, *edges[at : at + 2]) for at, one in enumerate(self.chromosomes)]

    def locate(self, position: float) -> tuple[str, int] | None:
        """The chromosome and the position on it, for a position in the overview."""
        if not 0 <= position < self.region.end:
            return None
        index = int(np.searchsorted(self.starts * self.bin_size, position, "right")) - 1
        bins = self.chromosomes[index]
        return bins.chrom, int(bins.start + position - self.starts[index] * self.bin_size)

    def read(self, source: Source, cell: str | None) -> ContactMap:
        starts = self.starts
        upper = np.zeros((starts[-1], starts[-1]))
        pairs = list(combinations_with_replacement(range(len(self.chromosomes)), 2))
        for done, (i, j) in enumerate(pairs):
            report("Reading the genome", done, len(pairs))
            block = source.fetch(self.chromosomes[i], self.chromosomes[j], cell)
            upper[starts[i] : starts[i + 1], starts[j] : starts[j + 1]] = block
        return ContactMap.from_matrix(np.triu(upper), chrom="Genome", bin_size=self.bin_size)
