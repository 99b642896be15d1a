"""How large communities are, and what known classes they are made of."""

from dataclasses import dataclass

import numpy as np

from napari_hic.communities.divisions import Known, divisions
from napari_hic.matrix.compartments import Compartments
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.partition import Partition
from napari_hic.model.region import format_length

_MOST_SIZES_LISTED, _MOST_DESCRIBED = 5, 3
_LEAST_SHARE_DESCRIBED = 0.05


@dataclass(frozen=True, eq=False)
class MakeUp:
    """The communities, largest first, with their fringes.

    Attributes
    ----------
    shares
        Communities × classes: the share of each class in the part of a community that has one.
        NaN where no part has.
    letters
        Each class's compartment, where the classes are subcompartments such as A1 and B2.
    """

    communities: IntArray
    sizes_bp: IntArray
    classes: tuple[str, ...]
    shares: FloatArray
    letters: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """Such as "Community 0 is 92% B; community 1 is 88% A.", for the largest few."""
        names, group = np.unique(self.letters or self.classes, return_inverse=True)
        known = np.flatnonzero(np.isfinite(self.shares[:, 0]))
        large = self.sizes_bp[known] >= _LEAST_SHARE_DESCRIBED * self.sizes_bp[known[0]]
        clauses = []
        for at in known[large][:_MOST_DESCRIBED]:
            shares = np.bincount(group, self.shares[at])
            clauses.append(f"{self.communities[at]} is {shares.max():.0%} {names[shares.argmax()]}")
        return f"Community {'; community '.join(clauses)}."


def sizes_text(partition: Partition) -> str:
    """Such as "3 communities: 87, 30 and 1 Mb". Fringes count with their communities."""
    sizes = _by_size(partition.whole)[1]
    if not len(sizes):
        return "No communities"
    count = f"{len(sizes):,} communit{'y' if len(sizes) == 1 else 'ies'}"
    lengths = [format_length(float(f"{size:.{2 if size < 1e8 else 3}g}")) for size in sizes]
    if len(sizes) > _MOST_SIZES_LISTED:
        median = format_length(float(f"{np.median(sizes):.2g}"))
        return f"{count}: the largest {_listed(lengths[:3])}, the median {median}"
    return f"{count}: {_listed(lengths)}"


def make_up(partition: Partition, known: Known) -> MakeUp:
    """The share of each class of an annotation, or of A and B, in each community."""
    whole = partition.whole
    found = {one.name: one for one in divisions(known, whole.bins) if one.classes}
    if not found:
        raise HicError("This has no classes, such as A and B, that communities could be made of.")
    finest = next(iter(found.values()))
    classes = _own_names(known, finest.classes)
    communities, sizes = _by_size(whole)
    both = (whole.labels >= 0) & (finest.labels >= 0)
    if not both.any():
        raise HicError("None of the communities' bins has a class.")
    bases = np.zeros((whole.labels.max() + 1, len(classes)))
    np.add.at(bases, (whole.labels[both], finest.labels[both]), np.diff(whole.bins.edges)[both])
    totals = bases[communities].sum(axis=1, keepdims=True)
    shares = bases[communities] / np.where(totals > 0, totals, np.nan)
    letters = tuple(name[0].upper() for name in classes if "Subcompartments" in found)
    return MakeUp(communities, sizes, classes, shares, letters)


def _own_names(known: Known, classes: tuple[str, ...]) -> tuple[str, ...]:
    """A division numbers a partition's classes, and calls any track's signs A and B."""
    if isinstance(known, Partition) and known.classes:
        return tuple(known.classes[int(label)] for label in classes)
    if isinstance(known, Compartments):
        return tuple(known.class_names["AB".index(letter)] for letter in classes)
    return classes


def _by_size(partition: Partition) -> tuple[IntArray, IntArray]:
    """The labels and their sizes in bp, largest first."""
    labeled = partition.labels >= 0
    sizes = np.bincount(partition.labels[labeled], np.diff(partition.bins.edges)[labeled])
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return order, sizes[order].astype(np.int64)


def _listed(lengths: list[str]) -> str:
    """A unit is given once for the lengths that share it."""
    *others, last = lengths
    bare = [one.removesuffix(after[-3:]) for one, after in zip(others, lengths[1:], strict=True)]
    return f"{', '.join(bare)} and {last}" if others else last
