"""The sum of several replicates, read from their files as it is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from napari_hic.model.arrays import BoolArray
from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack, common_extents, padded
from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import History
from napari_hic.model.source import Pixels, Source


@dataclass(eq=False, kw_only=True)
class SummedSource(Source):
    replicates: Sequence[Source]

    @classmethod
    def of(cls, replicates: Sequence[Source]) -> "SummedSource":
        """It has each stored bin size that all of them can give."""
        sizes = {size for one in replicates for size in one.resolutions}
        sizes.add(int(np.lcm.reduce([one.resolutions[0] for one in replicates])))
        return cls(
            replicates=replicates,
            path=replicates[0].path,
            chromosomes=common_extents(replicates),
            resolutions=tuple(s for s in sorted(sizes) if all(r.serves(s) for r in replicates)),
            lengths_known=all(one.lengths_known for one in replicates),
            described=f"the sum of {len(replicates)} replicates",
        )

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        for one in self.replicates:
            yield from padded(one, self.chromosomes)._pixels(rows, columns, None)

    def missing(self, bins: Bins) -> BoolArray:
        flags = [padded(one, self.chromosomes).missing(bins) for one in self.replicates]
        return np.asarray(np.all(flags, axis=0))

    def read(self, bins: Bins, cell: str | None = None) -> ContactMap:
        """By the public functions, so that its history names every file and can be replayed."""
        from napari_hic.studies.single_cells.composites import composite

        return composite(CellStack.from_sources(self.replicates, bins.region, bins.bin_size))

    def _history(self, bins: Bins, cell: str | None) -> History:
        """That of a band names every file too."""
        cells = CellStack.from_sources(self.replicates, bins.region, bins.bin_size)
        return History("composite", inputs={"cells": cells.history}, notes={"cells": cells.names})
