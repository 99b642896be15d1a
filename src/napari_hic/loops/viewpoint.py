"""From a typed position, stretch or gene to the place that a virtual 4C looks out from."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, match_chrom, parse_length, parse_region

_RANGE = re.compile(r"-|–|\.\.")


class Viewpoint(NamedTuple):
    """``name`` is the gene's, or the place in words."""

    region: Region
    name: str


def is_gene_name(text: str) -> bool:
    return ":" not in text


def find_viewpoint(
    text: str, chromosomes: Mapping[str, Region], genes: Annotation | None = None
) -> Viewpoint:
    """In the spelling of ``chromosomes``. A gene stands for its start of transcription."""
    if not (text := text.strip()):
        raise HicError("Give a viewpoint: a position such as chr21:34.5M, or a gene.")
    if is_gene_name(text):
        return _promoter(text, chromosomes, genes)
    name, _, place = text.rpartition(":")
    if _RANGE.search(place):
        region = parse_region(text, chromosomes)
        return Viewpoint(region, str(region))
    if (chrom := match_chrom(name, chromosomes)) is None:
        return Viewpoint(parse_region(name, chromosomes), text)  # It says why there is none.
    return _point(chromosomes[chrom], parse_length(place))


def _point(extent: Region, position: int, gene: str = "") -> Viewpoint:
    name = gene or f"{extent.chrom}:{position:,}"
    if not extent.start <= position < extent.end:
        raise HicError(f"{name} lies outside the map, which covers {extent}.")
    return Viewpoint(Region(extent.chrom, position, position + 1), name)


def _promoter(name: str, chromosomes: Mapping[str, Region], genes: Annotation | None) -> Viewpoint:
    if genes is None or "name" not in genes.table:
        raise HicError(
            f"'{name}' is not a position such as chr21:34.5M. A gene's name needs a file of genes."
        )
    copies = genes.table[genes.table["name"].str.lower() == name.lower()]
    # Of a gene's transcripts, the longest stands for it.
    for gene in sorted(copies.itertuples(), key=lambda gene: gene.start - gene.end):
        if (chrom := match_chrom(gene.chrom, chromosomes)) is not None:
            start = gene.end - 1 if getattr(gene, "strand", "+") == "-" else gene.start
            return _point(chromosomes[chrom], int(start), gene.name)
    if len(copies):
        own, chrom = copies.iloc[0][["name", "chrom"]]
        raise HicError(f"{own} is on {chrom}, which the map does not have.")
    raise HicError(f"{genes.name} has no gene called '{name}'.")
