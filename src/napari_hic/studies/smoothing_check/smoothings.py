"""The kinds of map that an assessment compares, under the names of Liu and Lin."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from napari_hic.matrix.normalize import normalize, normalized_once
from napari_hic.matrix.smoothing import SMOOTHERS, many_walks
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError

PaperKindName = Literal[
    "count", "KR", "RWS2", "RWS3", "RWS4", "RWS5", "RWS10", "RWR0.05", "RWR0.1", "RWR0.2", "RWR0.5"
]
KindName = Literal[PaperKindName, "scHiCluster", "box"]
PAPER_KINDS: tuple[PaperKindName, ...] = get_args(PaperKindName)


class Recipe(NamedTuple):
    """``smoother`` is a key of `SMOOTHERS`. It is given the balanced map, or else the counts."""

    description: str
    smoother: str | None
    settings: Mapping[str, Any]
    balanced: bool = True

    @property
    def title(self) -> str:
        """For a list or a label."""
        return self.description.removeprefix("a ").removeprefix("the ")


SMOOTHINGS: dict[str, Recipe] = {
    "count": Recipe("the raw counts", None, {}, balanced=False),
    "KR": Recipe("the balanced map", None, {}),
    **{
        f"RWS{steps}": Recipe(f"a walk of {steps} steps", "random_walk", {"steps": steps})
        for steps in (2, 3, 4, 5, 10)
    },
    **{
        f"RWR{p}": Recipe(f"a walk with restart {p}", "random_walk_with_restart", {"restart": p})
        for p in (0.05, 0.1, 0.2, 0.5)
    },
    "scHiCluster": Recipe("scHiCluster's imputation", "schicluster", {}, balanced=False),
    "box": Recipe("a 3 × 3 box filter", "box_filter", {"radius": 1}),
}


def make_kind(counts: ContactMap, name: str) -> ContactMap:
    """One of the `SMOOTHINGS` of a map."""
    return next(make_kinds(counts, [name]))[1]


def make_kinds(
    counts: ContactMap, names: Sequence[str], *, mask_poor_bins: bool = True, rough: bool = False
) -> Iterator[tuple[str, ContactMap]]:
    """Several `SMOOTHINGS` of a map, by name, sharing the balancing and the walks' products.

    ``rough`` is that of `many_walks`.
    """
    for name in names:
        if name not in SMOOTHINGS:
            raise HicError(f"There is no smoothing '{name}'; choose from {', '.join(SMOOTHINGS)}.")
    recipes = {name: SMOOTHINGS[name] for name in names}
    balanced = counts
    if any(recipe.balanced for recipe in recipes.values()):
        balanced = normalized_once(counts) if mask_poor_bins else normalize(counts, mad_max=0)
    steps, restarts = (
        {name: one.settings[setting] for name, one in recipes.items() if setting in one.settings}
        for setting in ("steps", "restart")
    )
    for name, recipe in recipes.items():
        if name not in steps | restarts:
            start = balanced if recipe.balanced else counts
            smoother = recipe.smoother and SMOOTHERS[recipe.smoother]
            yield name, smoother(start, **recipe.settings) if smoother else start
    if steps or restarts:
        walks = many_walks(
            balanced, steps=[*steps.values()], restarts=[*restarts.values()], rough=rough
        )
        yield from zip([*steps, *restarts], walks, strict=True)
