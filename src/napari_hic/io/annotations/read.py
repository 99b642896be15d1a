"""Opening tracks, domains and loops, whose format is told from their content."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, get_args

from napari_hic.io.files import BIGBED_SIGNATURES, BIGWIG_SIGNATURES, checked_path, first_bytes
from napari_hic.io.text.formats import WAY_OUT, identify, is_named_as_annotation
from napari_hic.io.text.layouts import LAYOUTS, stated_layout
from napari_hic.model.annotation import Annotation, AnnotationKind
from napari_hic.model.errors import HicError, UnknownLayoutError
from napari_hic.model.history import History
from napari_hic.model.runtime.libraries import needing

if TYPE_CHECKING:
    from napari_hic.io.annotations.bed_like import Features

_NEEDED_COLUMN = {"signal": ("value", "values"), "loops": ("start2", "pairs of anchors")}


def is_annotation(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
) -> bool:
    """Whether a file is for `read_annotation`, rather than a contact map. It never raises."""
    try:
        file, stated = checked_path(path), stated_layout(format, columns)
        if "format" in stated:
            return not LAYOUTS[stated["format"]].is_map
        if first_bytes(file).startswith(BIGWIG_SIGNATURES + BIGBED_SIGNATURES):
            return True
        return not identify(file, stated).is_map
    except HicError:  # The reader that is tried next says what is wrong.
        return isinstance(path, str | PathLike) and is_named_as_annotation(path)


def read_annotation(
    path: str | PathLike[str],
    *,
    kind: AnnotationKind | None = None,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
) -> Annotation:
    """Read a track, or a list of genes, peaks, domains or loops.

    Parameters
    ----------
    path
        A BED, bigBed, bedGraph, wig, bigWig, narrowPeak, broadPeak, GTF, GFF or BEDPE file, or
        what Arrowhead, HiCCUPS or TopDom wrote. Text may be gzipped.
    kind
        What the features are. By default their columns and lengths tell.
    format
        The layout of a text file, such as bedpe, if its content does not tell.
    columns
        What each column of a text file holds, such as chrom,start,end,-,value.

    Returns
    -------
    Annotation
        The file's features, on all of its chromosomes.

    Examples
    --------
    >>> genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    >>> genes.to_frame()[["chrom", "start", "end", "name"]].head(2)
      chrom   start     end  name
    0  chrA   11875   63188  SIM1
    1  chrA  105898  121387  SIM2
    """
    file, kinds = checked_path(path), get_args(AnnotationKind)
    if kind is not None and kind not in kinds:
        raise HicError(f"kind must be one of {', '.join(kinds)}, not {kind!r}.")
    stated = stated_layout(format, columns)
    table, found, described, notes = _features(file, stated, kind)
    kind = kind or found
    if table.empty:
        raise HicError(f"{file.name} holds no features that lie on one chromosome.")
    if kind in _NEEDED_COLUMN and _NEEDED_COLUMN[kind][0] not in table:
        raise UnknownLayoutError(
            f"{file.name} has no {_NEEDED_COLUMN[kind][1]}, so it is no {kind} file. "
            f"If it has some, name its columns."
        )
    if found == "loops" and kind == "domains":  # The loop marks the domain's corner.
        table = table.assign(end=table[["end", "end2"]].max(axis=1)).drop(
            columns=["start2", "end2"]
        )
    table = table.sort_values(["chrom", "start", "end"], kind="stable", ignore_index=True)
    history = History("read_annotation", {"path": str(file), "kind": kind, **stated}, notes=notes)
    name = file.with_name(file.name.removesuffix(".gz") or file.name).stem
    return Annotation(name, kind, table, described, history=history)


def _features(file: Path, stated: Mapping[str, str], kind: AnnotationKind | None) -> "Features":
    from napari_hic.io.annotations.bed_like import Features, read_features

    signature = first_bytes(file)
    if signature.startswith(BIGWIG_SIGNATURES + BIGBED_SIGNATURES):
        remedy = ", or install napari-hic under Python 3.13"
        with needing("pybigtools", "Reading a bigWig or bigBed file", remedy):
            from napari_hic.io.annotations.bigwig import read_bigwig, unpack_bigbed

        if stated:
            raise HicError(f"{file.name} is not text, so it takes no {' or '.join(stated)}.")
        if signature.startswith(BIGWIG_SIGNATURES):
            table, notes = read_bigwig(file)
            return Features(table, "signal", "a bigWig file", notes)
        with TemporaryDirectory() as folder:
            unpack_bigbed(file, bed := Path(folder) / f"{file.stem}.bed")
            text = identify(bed, {}, kind=kind or "intervals")
            return read_features(text, kind)._replace(described="a bigBed file")
    text = identify(file, stated, is_map=False, kind=kind)
    if text.is_map:
        raise UnknownLayoutError(
            f"{file.name} holds a contact map, not a track; open it with read. "
            f"If it is not {text.described}, {WAY_OUT}."
        )
    with text.borne_out():
        return read_features(text, kind)
