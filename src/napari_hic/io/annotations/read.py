"""Opening tracks, domains and loops, whose format is told from their content."""

from os import PathLike
from typing import get_args

from napari_hic.io.files import BIGWIG_SIGNATURES, checked_path, first_bytes
from napari_hic.io.text.formats import ANNOTATION_SHAPES, identify, is_named_as_annotation
from napari_hic.model.annotation import Annotation, AnnotationKind
from napari_hic.model.errors import HicError
from napari_hic.model.history import History

_NEEDED_COLUMN = {"signal": ("value", "values"), "loops": ("start2", "pairs of anchors")}


def is_annotation(path: str | PathLike[str]) -> bool:
    """Whether a file is for `read_annotation`, rather than a contact map. It never raises."""
    try:
        file = checked_path(path)
        if first_bytes(file).startswith(BIGWIG_SIGNATURES):
            return True
        return identify(file).shape in ANNOTATION_SHAPES
    except HicError:  # The reader that is tried next says what is wrong.
        return isinstance(path, str | PathLike) and is_named_as_annotation(path)


def read_annotation(path: str | PathLike[str], *, kind: AnnotationKind | None = None) -> Annotation:
    """Read a track, or a list of genes, peaks, domains or loops.

    Parameters
    ----------
    path
        A BED, bedGraph, bigWig, narrowPeak, broadPeak, GTF or BEDPE file, or what Arrowhead,
        HiCCUPS or TopDom wrote. Text may be gzipped.
    kind
        What the features are. By default their columns and lengths tell.
    """
    file, kinds = checked_path(path), get_args(AnnotationKind)
    if kind is not None and kind not in kinds:
        raise HicError(f"kind must be one of {', '.join(kinds)}, not {kind!r}.")
    found: AnnotationKind = "signal"
    if first_bytes(file).startswith(BIGWIG_SIGNATURES):
        from napari_hic.io.annotations.bigwig import read_bigwig

        table, notes = read_bigwig(file)
    else:
        from napari_hic.io.annotations.bed_like import read_features

        text = identify(file, annotation=kind is not None)
        if text.shape not in ANNOTATION_SHAPES:
            raise HicError(f"{file.name} holds a contact map, not a track; open it with read.")
        table, found, notes = read_features(text)
    kind = kind or found
    if table.empty:
        raise HicError(f"{file.name} holds no features that lie on one chromosome.")
    if kind in _NEEDED_COLUMN and _NEEDED_COLUMN[kind][0] not in table:
        raise HicError(f"{file.name} has no {_NEEDED_COLUMN[kind][1]}, so it is no {kind} file.")
    if found == "loops" and kind == "domains":  # The loop marks the domain's corner.
        table = table[["chrom", "start"]].assign(end=table[["end", "end2"]].max(axis=1))
    table = table.sort_values(["chrom", "start", "end"], kind="stable", ignore_index=True)
    history = History("read_annotation", {"path": str(file), "kind": kind}, notes=notes)
    name = file.with_name(file.name.removesuffix(".gz") or file.name).stem
    return Annotation(name, kind, table, history=history)
