"""Genomic regions and lengths, as people type and read them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from napari_hic.model.errors import HicError

LONGEST_BP = 2**40
SMALLEST_BIN_BP = 100
"""Numbers that all lie on a grid this coarse are base pairs, not bin numbers."""

_LENGTH = re.compile(r"((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\+?\d\d?)?)([kmg]?)(?:bp?)?")
_UNIT_BP = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_MOST_NAMES_LISTED = 12


@dataclass(frozen=True)
class Region:
    """Part of a chromosome in base pairs, zero-based and half-open."""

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
    """What the spellings of one chromosome share: 10, chr10, Chr10 and mm10_chr10 give '10'."""
    key = re.sub(r"^(?:[a-z]+\d+_(?=chr))?(?:chr)?0*(?=.)", "", name.strip().lower())
    return "m" if key == "mt" else key


def match_chrom(name: str, known: Iterable[str]) -> str | None:
    """The spelling of chromosome ``name`` among ``known``, or None."""
    names = list(known)
    if name in names:
        return name
    key = chrom_key(name)
    return next((other for other in names if chrom_key(other) == key), None)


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
