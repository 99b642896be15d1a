"""Assembly: telling genomes apart by where their chromosomes end."""

from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nlargest

from napari_hic.model.bins import Bins
from napari_hic.model.region import Region, match_chrom

_MOST_CHROMOSOMES = 30
# A map that ends at its last contact falls short by a telomere's unmappable stretch.
_UNSEEN_SHARE = 0.01


@dataclass(frozen=True)
class Assembly:
    """The ends of a map's longest chromosomes.

    Attributes
    ----------
    bin_size
        0 if the ends are exact. Otherwise they are those of the last bins that have contacts.
    """

    ends: tuple[tuple[str, int], ...]
    bin_size: int = 0

    @classmethod
    def of(cls, chromosomes: Mapping[str, Region], bin_size: int, *, exact: bool) -> "Assembly":
        """A map that starts in mid-chromosome says nothing of where that ends."""
        whole = [(name, part.end) for name, part in chromosomes.items() if not part.start]
        ends = tuple(nlargest(_MOST_CHROMOSOMES, whole, key=lambda pair: pair[1]))
        is_rounded = all(end % bin_size == 0 for _, end in ends)
        return cls(ends, 0 if exact and not is_rounded else bin_size)

    @classmethod
    def of_bins(cls, bins: Bins) -> "Assembly":
        """Only the end of a chromosome cuts a bin short, and other bins may end anywhere."""
        is_cut_short = (bins.end - bins.start) % bins.bin_size
        return cls(((bins.chrom, bins.end),) if is_cut_short else ())

    def exact_end(self, chrom: str) -> int | None:
        return None if self.bin_size else dict(self.ends).get(chrom)

    def matches(self, other: "Assembly") -> bool | None:
        """Whether most of the chromosomes that both have end alike. None if there are none."""
        ours, theirs = dict(self.ends), dict(other.ends)
        bin_size = max(self.bin_size, other.bin_size)
        alike = [
            abs(end - theirs[shared]) <= (bin_size and bin_size + _UNSEEN_SHARE * end)
            for name, end in self.ends
            if (shared := match_chrom(name, theirs, ours)) is not None
        ]
        return 2 * sum(alike) >= len(alike) if alike else None
