"""The called changes as a person would list them, and as features to draw and export."""

from typing import TYPE_CHECKING, Any

import numpy as np

from napari_hic.model.annotation import Annotation
from napari_hic.model.tables import table
from napari_hic.studies.conditions.loci import boundary_window

if TYPE_CHECKING:
    import pandas as pd

RISE_COLOR, FALL_COLOR = "#00b84d", "#0a84ff"
"""For what is stronger or more A, and for what is weaker or more B. Both stand out on a map."""
SCORE_TITLES = {
    "boundary": "Boundary strength",
    "domain": "Contacts within domains",
    "compartment": "Compartment score",
    "core": "Contacts within cores",
}
_COLUMNS = ("chrom", "start", "end", "name", "value", "color", "kind", "condition", "reach")


def joined_calls(tested: "pd.DataFrame") -> "pd.DataFrame":
    """The called rows, largest change first. Adjacent compartment bins that agree become one row.

    That row has their whole stretch, and the figures of the bin that changed most.
    """
    called = tested[tested["called"]].sort_values(["condition", "kind", "chrom", "start"])
    before = called.shift()
    alike = ["condition", "kind", "chrom"]
    continues = (called[alike] == before[alike]).all(axis=1) & (called["start"] == before["end"])
    continues &= (called["kind"] == "compartment") & (called["change"] * before["change"] > 0)
    runs = called.assign(size=called["change"].abs()).groupby((~continues).cumsum())
    joined = called.loc[runs["size"].idxmax()]
    joined = joined.assign(start=runs["start"].min().to_numpy(), end=runs["end"].max().to_numpy())
    return joined.sort_values("change", key=np.abs, ascending=False, kind="stable")


def description_of(change: Any) -> str:
    """Such as "weaker boundary" or "A to B", for a row of the table."""
    is_named = change.kind == "compartment" and change.called
    return str(change.verdict if is_named else f"{change.verdict} {change.kind}")


def as_features(calls: "pd.DataFrame", bin_size: int, *, name_conditions: bool) -> Annotation:
    """A feature for each stretch. A boundary's ``reach`` is how far its score looks each way."""
    rows = []
    for one in calls.itertuples():
        name = description_of(one) + f" in {one.condition}" * name_conditions
        color = RISE_COLOR if one.change > 0 else FALL_COLOR
        reach = boundary_window(bin_size) * bin_size * (one.kind == "boundary")
        members = [tuple(map(int, part.split("-"))) for part in one.members.split(",") if part]
        for start, end in members or [(one.start, one.end)]:
            place = one.chrom, start, end
            rows.append((*place, name, one.change, color, one.kind, one.condition, reach))
    columns = zip(*sorted(rows), strict=True) if rows else [()] * len(_COLUMNS)
    features = table(**dict(zip(_COLUMNS, columns, strict=True)))
    whole = dict.fromkeys(("start", "end", "reach"), np.int64)
    return Annotation("Changes", "changes", features.astype(whole))
