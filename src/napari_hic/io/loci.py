"""From a typed region or gene, or two of them, to the place that they name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, match_chrom, parse_region
from napari_hic.model.work.project import Entry

if TYPE_CHECKING:
    import pandas as pd

_BETWEEN_LOCI = re.compile(r"\s+[x×]\s+|\s*×\s*", re.IGNORECASE)


class Loci(NamedTuple):
    """One region, or the rows and the columns. ``gene`` is the last gene among them, if any."""

    regions: tuple[Region, ...]
    gene: str = ""


def gene_tables(entries: Sequence[Entry]) -> Iterator["pd.DataFrame"]:
    for entry in entries:
        value = entry.value
        if isinstance(value, Annotation) and value.kind == "genes" and "name" in value.table:
            yield value.table


def find_loci(
    text: str, chromosomes: Mapping[str, Region], entries: Sequence[Entry], least_flank: int
) -> Loci:
    """A gene gets at least ``least_flank`` bp to either side."""
    regions, gene, tables = [], "", list(gene_tables(entries))
    for part in _BETWEEN_LOCI.split(text.strip(), maxsplit=1):
        if not tables or ":" in part or match_chrom(part, chromosomes) is not None:
            regions.append(parse_region(part, chromosomes))
            continue
        gene, found = _gene(part, tables, chromosomes)
        flank = max(found.end - found.start, least_flank)
        regions.append(Region(found.chrom, found.start - flank, found.end + flank))
    return Loci(tuple(regions), gene)


def _gene(
    name: str, tables: Sequence["pd.DataFrame"], chromosomes: Mapping[str, Region]
) -> tuple[str, Region]:
    """Its own spelling, and the extent of its first copy that the map has."""
    copies = [
        gene
        for table in tables
        for gene in table[table["name"].str.lower() == name.lower()].itertuples()
    ]
    for gene in copies:
        if (chrom := match_chrom(gene.chrom, chromosomes)) is not None:
            return gene.name, Region(chrom, int(gene.start), int(gene.end))
    if copies:
        raise HicError(f"{copies[0].name} is on {copies[0].chrom}, which the map does not have.")
    raise HicError(f"There is no chromosome or gene called '{name}'.")
