"""ContactMap: the contacts of one region."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, History
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.upper_triangle import band_of, dense_of, upper_of, upper_of_dense

Kind = Literal["counts", "stored", "balanced", "smoothed", "observed/expected", "signed"]
"""Stored: not whole numbers, normalized somehow. Signed: correlations or ratios, only to view."""

_VALUES_PER_CHUNK = 1 << 16


class Mask(IntEnum):
    """Why a bin is masked."""

    VALID = 0
    MISSING = 1
    EMPTY = 2
    LOW_COVERAGE = 3

    @property
    def reason(self) -> str:
        return ("", "missing in the file", "no contacts", "low coverage")[self]


@dataclass(frozen=True, eq=False)
class ContactMap(BinnedResult):
    """A symmetric matrix of contacts. Bad bins are masked, never removed.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    upper
        The upper triangle with the diagonal, as float64 CSR with sorted columns. The cells of
        masked bins are 0; zeros may be stored.
    mask
        Per bin (uint8): 0 if it is valid, or else why not: 1 is missing in the file, 2 has no
        contacts, and 3 has low coverage.
    kind
        What the values are: counts, stored, balanced, smoothed, observed/expected or signed.
    weights
        For a balanced map, what multiplied each row and column (NaN where masked).
    reach
        Where only a band is known, the number of its diagonals; cells beyond it are not zero
        but unmeasured.
    unsmoothed
        For a smoothed map and those made from it, the map before any smoothing. Where a file
        held only the smoothed values, it is None or itself of the kind smoothed.
    from_counts
        For a balanced map, whether its ``weights`` multiplied counts of reads.
    """

    bins: Bins
    upper: sparse.csr_array
    mask: IntArray
    kind: Kind = "counts"
    weights: FloatArray | None = None
    reach: int | None = None
    unsmoothed: "ContactMap | None" = None
    from_counts: bool = False

    @classmethod
    def from_matrix(
        cls, matrix: Any, *, chrom: str, bin_size: int, start: int = 0, end: int | None = None
    ) -> "ContactMap":
        """A map from a square array or SciPy sparse matrix: symmetric, or one triangle.

        Rows that hold only NaN are masked, and any other NaN counts as 0. ``end`` cuts the last
        bin short.
        """
        upper, missing = upper_of(matrix)
        if (upper.data < 0).any():
            raise HicError("The matrix holds negative values, so it is not a map of contacts.")
        if bin_size != int(bin_size) or start != int(start):
            raise HicError("bin_size and start must be whole numbers of base pairs.")
        end = start + len(missing) * bin_size if end is None else end
        bins = Bins(str(chrom), int(start), int(end), int(bin_size))
        if len(bins) != len(missing):
            raise HicError(f"{bins} has {len(bins)} bins, but the matrix has {len(missing)}.")
        where = {"chrom": bins.chrom, "bin_size": bins.bin_size, "start": bins.start}
        history = History("ContactMap.from_matrix", where | {"end": bins.end})
        return cls.from_upper(bins, upper, missing).with_history(history)

    @classmethod
    def from_upper(
        cls, bins: Bins, upper: sparse.csr_array, missing: BoolArray | None = None
    ) -> "ContactMap":
        """A map from stored values, whose kind is told from them. It takes over ``upper``."""
        lowest, highest = (upper.data.min(), upper.data.max()) if upper.nnz else (0, 0)
        if not np.isfinite([lowest, highest]).all():
            raise HicError(f"The map of {bins.chrom} holds values that are not finite.")
        whole = upper.dtype.kind in "iub" or _are_whole(upper.data)
        kind: Kind = "signed" if lowest < 0 else "counts" if whole else "stored"
        index_type = sparse.get_index_dtype(maxval=max(upper.nnz, len(bins)))
        upper.indices, upper.indptr = sparse.safely_cast_index_arrays(upper, index_type)
        upper.data = upper.data.astype(np.float64, copy=False)
        upper.sum_duplicates()
        contacts = cls(bins, upper, np.zeros(len(bins), np.uint8), kind)
        return contacts if missing is None else contacts.masking(missing * np.uint8(Mask.MISSING))

    def __len__(self) -> int:
        return len(self.bins)

    def __repr__(self) -> str:
        return f"<ContactMap of {self.bins}, {self.kind}, {(~self.valid).sum()} bins masked>"

    @property
    def valid(self) -> BoolArray:
        """True for each bin that is not masked."""
        return np.equal(self.mask, 0)

    @property
    def reads_per_bin(self) -> float | None:
        """The reads in the upper triangle for each unmasked bin, before balancing or smoothing.

        None if the values do not come from known counts.
        """
        if self.unsmoothed is not None:
            return self.unsmoothed.reads_per_bin
        if self.kind == "counts":
            reads = self.upper.data.sum()
        elif self.weights is not None and self.from_counts:
            coverage = np.nan_to_num(1 / self.weights)
            reads = coverage @ (self.upper @ coverage)
        else:
            return None
        return float(reads / max(np.count_nonzero(self.valid), 1))

    def parts(self) -> Mapping[str, "ContactMap"]:
        return {"Map": self}

    def check_analyzable(self) -> None:
        if self.kind == "signed":
            raise HicError(
                "This map holds negative values (correlations or ratios, not contacts), "
                "so it can be viewed but not analyzed."
            )

    def to_dense(self) -> FloatArray:
        """The symmetric float64 matrix, 0 in masked bins. Refuses what would not fit in memory."""
        require_memory(8 * len(self) ** 2, "A dense map", self.bins)
        return dense_of(self.upper)

    def to_sparse(self) -> sparse.csr_array:
        """The symmetric matrix, with both triangles."""
        return (self.upper + sparse.triu(self.upper, k=1).T).tocsr()

    def band(self, width: int) -> FloatArray:
        """Bins × ``width``: ``band[i, d]`` is the cell (i, i + d), or 0 past the end."""
        require_memory(8 * len(self) * width, "A band", self.bins, growth=1)
        return band_of(self.upper, width)

    def with_dense(self, symmetric: FloatArray, kind: Kind) -> "ContactMap":
        """The same bins and mask with new values, read from an array's upper triangle."""
        return replace(self, upper=upper_of_dense(symmetric, self.valid), kind=kind, weights=None)

    def masking(self, mask: IntArray) -> "ContactMap":
        """This map under a new ``mask``, with the masked bins' cells set to 0."""
        upper, valid = self.upper, mask == 0
        if not valid.all():
            kept = np.repeat(valid, np.diff(upper.indptr)) & valid[upper.indices]
            upper = sparse.csr_array((upper.data * kept, upper.indices, upper.indptr), upper.shape)
        return replace(self, upper=upper, mask=mask.astype(np.uint8))


def _are_whole(values: FloatArray) -> bool:
    chunks = np.array_split(values, len(values) // _VALUES_PER_CHUNK + 1)
    return all((np.rint(chunk) == chunk).all() for chunk in chunks)
