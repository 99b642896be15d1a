"""The colors of rows, and of the classes that a file or a result names."""

import re
from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from napari_hic.matrix.compartments import Compartments
from napari_hic.model.annotation import Annotation
from napari_hic.model.names import numbers_in_order
from napari_hic.model.partition import Partition
from napari_hic.model.track import Curves
from napari_hic.plots.style import community_colors

A_RED, B_BLUE = "#d6402f", "#3a78c2"
# Each can be seen on white and on napari's dark gray, and none is the red of A or the blue of B.
ROW_COLORS = (
    *("#1b9e77", "#8468c9", "#e08214", "#c2559c", "#22a5c4"),
    *("#7f9c1f", "#a6761d", "#8a8a8a", "#e07b91", "#5f9ea0"),
)
GENE_COLOR, MARKED_COLOR = "#66809e", "#f0286e"

_SIGNS = {"A": A_RED, "B": B_BLUE, "positive": "#c98a2b", "negative": "#7b6bb0"}
_KIND_OF_A_OR_B = re.compile(r"[AB](?![A-Z])", re.IGNORECASE)
_NO_NAME = ("", ".", "NA")
_MOST_CLASSES = 30
_LEAST_SHARE_OF_A_SIGN, _VALUES_SAMPLED = 0.15, 5000
_KNOWN: WeakKeyDictionary[Annotation, dict[str, str]] = WeakKeyDictionary()


def has_own_colors(content: object) -> bool:
    """Whether a row's colors mean something, so that it is given none to tell it from others."""
    if isinstance(content, Annotation) and content.kind != "signal":
        is_painted = content.kind in ("intervals", "changes") and "color" in content.table
        return content.kind == "genes" or is_painted or bool(classes_of(content))
    return isinstance(content, Partition | Curves) or sign_colors(content) is not None


def class_colors(names: Iterable[str], source: object = None) -> dict[str, str]:
    """A color for each name. Where ``source`` is an annotation, they are those of its track."""
    names = list(names)
    own = classes_of(source) if isinstance(source, Annotation) else {}
    return own if own and own.keys() >= set(names) else _chosen_for(names)


def classes_of(annotation: Annotation) -> dict[str, str]:
    """The colors of its classes by their names. Empty unless its names are those of classes."""
    if annotation not in _KNOWN:
        table, found = annotation.table, {}
        if annotation.kind == "changes":
            found = dict(sorted(zip(table["name"], table["color"], strict=True)))
        elif annotation.kind == "intervals" and "name" in table:
            firsts = table.dropna(subset="name").drop_duplicates("name")
            firsts = firsts[~firsts["name"].isin(_NO_NAME)]
            if 1 < len(firsts) <= _MOST_CLASSES:
                found = _chosen_for(sorted(firsts["name"], key=numbers_in_order))
                own = firsts.dropna(subset="color") if "color" in firsts else firsts[:0]
                is_plain_a_and_b = {name.upper() for name in found} == {"A", "B"}
                if len(own) and own["color"].nunique() > 1 and not is_plain_a_and_b:
                    found |= zip(own["name"], own["color"], strict=True)
        _KNOWN[annotation] = found
    return _KNOWN[annotation]


def sign_colors(content: object) -> tuple[str, str] | None:
    """Those above and below zero, for compartments and for a file that looks like them."""
    if isinstance(content, Compartments):
        above, below = content.class_names
        return _SIGNS[above], _SIGNS[below]
    if not isinstance(content, Annotation) or content.kind != "signal":
        return None
    values = content.table["value"].to_numpy()[:: len(content.table) // _VALUES_SAMPLED + 1]
    rarer = min((values > 0).sum(), (values < 0).sum())
    is_signed = rarer > _LEAST_SHARE_OF_A_SIGN * len(values)
    return (A_RED, B_BLUE) if is_signed and "insul" not in content.name.lower() else None


def _chosen_for(names: list[str]) -> dict[str, str]:
    spelled = [name.upper() if len(name) == 1 else name for name in names]
    if all(name in _SIGNS for name in spelled):
        return {name: _SIGNS[known] for name, known in zip(names, spelled, strict=True)}
    if not all(map(_KIND_OF_A_OR_B.match, names)):
        return dict(zip(names, map(to_hex, community_colors(np.arange(len(names)))), strict=True))
    found: dict[str, str] = {}
    for letter, shades in (("A", "Reds"), ("B", "Blues")):
        own = [name for name in names if name[0].upper() == letter]
        colors = colormaps[shades](np.linspace(0.8, 0.35, len(own)))
        found |= dict(zip(own, map(to_hex, colors), strict=True))
    return found
