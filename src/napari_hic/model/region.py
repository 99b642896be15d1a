"""Genomic regions and lengths, as people type and read them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from napari_hic.model.errors import HicError

LONGEST_BP = 2**40
SMALLEST_BIN_BP = 100
"""Numbers that all lie on a grid this coarse are base pairs, not bin numbers."""

_LENGTH = re.compile(r"((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\+?\d\d?)?)([kmg]?)(?:bp?)?")
_UNIT_BP = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_MOST_NAMES_LISTED = 12
_CHROM_NAME = re.compile(r"([a-z]+\d+_(?=chr))?(?:chr)?0*(\d+(?=\.0$)|.+|$)", re.DOTALL)


@dataclass(frozen=True)
class Region:
    """Part of a chromosome in base pairs, zero-based and half-open.

    Attributes
    ----------
    chrom
        The chromosome's name.
    start, end
        The first base pair, and the one after the last.
    """

    chrom: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.chrom}:{self.start:,}-{self.end:,}"


def format_length(length_bp: float) -> str:
    """A length to three digits: ``'25 kb'``, ``'1.04 Mb'``."""
    rounded = float(f"{length_bp:.3g}")
    for unit, size in (("Mb", 1e6), ("kb", 1e3)):
        if abs(rounded) >= size:
            return f"{rounded / size:g} {unit}"
    return f"{rounded:g} bp"


def round_up(size: float) -> int:
    """The next of 1, 2, 5, 10, 20, 50 and so on."""
    decade = 10 ** math.floor(math.log10(max(size, 1)))
    return int(next(step * decade for step in (1, 2, 5, 10) if step * decade >= size))


def parse_length(text: str) -> int:
    """Base pairs from ``'89,000,000'``, ``'89M'``, ``'25 kb'`` or ``'1e+05'``."""
    match = _LENGTH.fullmatch(re.sub(r"[\s_]", "", text.lower()))
    if match is None:
        raise HicError(f"'{text}' is not a position or a length, such as 89,000,000 or 25 kb.")
    return round(Decimal(match[1].replace(",", "")) * _UNIT_BP[match[2]])


def chrom_key(name: str) -> str:
    """What the spellings of one chromosome share: 10, chr10, Chr10 and mm10_chr10 give '10'.

    Distinct chromosomes may share it too, so only `match_chrom` can pair names.
    """
    return _assembly_and_key(name)[1]


def _assembly_and_key(name: str) -> tuple[str, str]:
    match = _CHROM_NAME.match(name.strip().lower())
    assert match
    return match[1] or "", "m" if match[2] == "mt" else match[2]


class ByChrom[Value](dict[str, Value]):
    """A table by chromosome, in which `match_chrom` takes constant time. It must not be edited."""

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self:
            names.setdefault(chrom_key(name), []).append(name)
        return names

    def like(self, name: str) -> list[str]:
        """The names that may be spellings of ``name``."""
        return self._by_key.get(chrom_key(name), [])


class Chromosomes(ByChrom[Region]):
    """What a map covers of each chromosome, in the map's order."""

    @classmethod
    def of(cls, extents: Mapping[str, Region]) -> "Chromosomes":
        return extents if isinstance(extents, cls) else cls(extents)

    @cached_property
    def order(self) -> dict[str, int]:
        return {chrom: at for at, chrom in enumerate(self)}

    @cached_property
    def _first_bins(self) -> dict[int, dict[str, int]]:
        return {}

    def first_bins(self, bin_size: int) -> dict[str, int]:
        """The genome-wide number of each chromosome's first bin."""
        if bin_size not in self._first_bins:
            firsts, count = {}, 0
            for chrom, extent in self.items():
                firsts[chrom] = count
                count += -((extent.start - extent.end) // bin_size)
            self._first_bins[bin_size] = firsts
        return self._first_bins[bin_size]


def match_chrom(name: str, known: Iterable[str], own: Iterable[str] = ()) -> str | None:
    """The spelling of chromosome ``name`` among ``known``, or None if there is none or several.

    Names in one file are distinct chromosomes. So with ``own``, the names in the file that ``name``
    is from, a spelling that suits another of those as well is no match. Many names are looked up
    fastest in a `ByChrom`, as the chromosomes of a source are.
    """
    names = known if isinstance(known, Mapping) else dict.fromkeys(known)
    if name in names:
        return name
    assembly = _assembly_and_key(name)[0]
    alike = (names if isinstance(names, ByChrom) else ByChrom(names)).like(name)
    assemblies = {other: _assembly_and_key(other)[0] for other in alike}
    found = [other for other in alike if assemblies[other] == assembly]
    found = found or [other for other in alike if not (assemblies[other] and assembly)]
    if len(found) != 1 or (own and match_chrom(found[0], own) != name):
        return None
    return found[0]


def natural_order(chroms: Iterable[str]) -> list[str]:
    """Numbered chromosomes, X, Y and M, and then the others as they come."""

    def rank(chrom: str) -> tuple[int, float]:
        key = chrom_key(chrom)
        return (0, float(key)) if key.isdecimal() else ({"x": 1, "y": 2, "m": 3}.get(key, 4), 0)

    return sorted(chroms, key=rank)


def list_names(names: Iterable[str]) -> str:
    """Names for a message, cut short where there are many."""
    listed = list(names)
    rest = len(listed) - _MOST_NAMES_LISTED
    return ", ".join(listed[:_MOST_NAMES_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def parse_region(text: str, chromosomes: Mapping[str, Region]) -> Region:
    """The part of ``chromosomes`` that ``'chr10'``, ``'10:89M-92M'`` or the like names."""
    if (whole := match_chrom(text.strip(), chromosomes)) is not None:
        return chromosomes[whole]
    name, _, span = text.strip().rpartition(":") if ":" in text else (text.strip(), "", "")
    chrom = match_chrom(name, chromosomes)
    if chrom is None:
        if len(alike := Chromosomes.of(chromosomes).like(name)) > 1:
            raise HicError(f"The map has {list_names(alike)}; name one of them, not '{name}'.")
        raise HicError(f"There is no chromosome '{name}'; the map has {list_names(chromosomes)}.")
    limits = re.split(r"-|–|\.\.", span)
    if len(limits) != 2:
        raise HicError(f"'{text}' needs a start and an end, as in {chrom}:89M-92M.")
    start, end = (parse_length(limit) for limit in limits)
    if start >= end:
        raise HicError(f"The region '{text}' must end after it starts.")
    extent = chromosomes[chrom]
    if start >= extent.end or end <= extent.start:
        raise HicError(f"The region '{text}' lies outside the map, which covers {extent}.")
    return Region(chrom, max(start, extent.start), min(end, extent.end))
