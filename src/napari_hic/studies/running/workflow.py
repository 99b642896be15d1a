"""Workflow: a row of the table. It names its functions, so that listing the rows loads none."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal


def found_at(place: str) -> Any:
    """What ``"topdom"``, a public name, or ``"tads.callers:CALLERS"`` names in this package."""
    return resolve_name(f"napari_hic.{place}" if ":" in place else f"napari_hic:{place}")


@dataclass(frozen=True)
class Step:
    """An analysis whose settings the user gives, or a table of them from which the user picks.

    Attributes
    ----------
    main
        The settings that the window shows at once. It folds the others away.
    omit
        The settings that the workflow itself supplies.
    prefix
        What keeps its options apart from another step's of the same name.
    choice, default
        For a table, the name of the option that picks, and what it picks unless it is the first.
    on_counts
        The choices that are defined on counts, not on a balanced map.
    switch
        The option without which the step is left out, and what that option does.
    repeats
        Whether it repeats the other steps many times, so that the cores share out those runs.
    """

    place: str
    main: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    prefix: str = ""
    choice: str = ""
    default: str = ""
    on_counts: tuple[str, ...] = ()
    switch: tuple[str, str] | None = None
    repeats: bool = False

    @property
    def functions(self) -> Mapping[str, Callable[..., Any]]:
        """By choice. A single analysis stands under an empty name."""
        found = found_at(self.place)
        return found if self.choice else {"": found}


@dataclass(frozen=True)
class Workflow:
    """What a button of the window and a subcommand both run.

    Attributes
    ----------
    title
        That of its result, and of its section in the window. It may name an input in braces.
    summary
        A sentence for the list of subcommands and for the button's tooltip.
    place
        An analysis, whose arguments say which maps and other inputs it takes. With ``steps``, it
        is a recipe: a function that takes a `Piece` for each map, each step as a call with its
        settings bound, and any other inputs. Either gives one result, or several by title.
    main
        As in `Step`, for an analysis.
    maps
        How many it takes. With "all" it takes one or more, side by side, and with "conditions"
        the samples of two or more conditions.
    values
        Whether the analysis gets the balanced map, the counts, or "either" as the user says.
    cells
        Whether the cells of a stack go "each" on its own, "together", or must be a stack: "only".
    inputs
        By argument, its label in the window and then the kinds of annotation that suit it,
        likeliest first. An empty kind stands for none and for computed results, if not last.
    bin_size
        A function that chooses among a map's bin sizes, where the user has not.
    narrow
        For the command, a function of the `Call` and a map's pieces that gives those to run on.
    combine
        A function that makes one result for the genome from the list of all chromosomes' results,
        and takes their place. It is called for each title.
    split
        What the cores share out; see `Split`.
    formats, figures
        What the command writes unless it is told otherwise.
    tab, button
        Where the window makes a section for it, unless a tab has its own controls, and the text
        of its button.
    everywhere
        Whether the window may run it on all chromosomes at once, or "always" does.
    follows
        Whether the window runs it again for another cell, or when its map is made anew.
    """

    title: str
    summary: str
    place: str
    steps: Mapping[str, Step] | None = None
    main: tuple[str, ...] = ()
    maps: int | Literal["all", "conditions"] = 1
    values: Literal["balanced", "counts", "either"] = "balanced"
    cells: Literal["each", "together", "only"] = "each"
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    bin_size: str = ""
    narrow: str = ""
    combine: str = ""
    split: Literal["chromosome", "run", "setting"] = "chromosome"
    formats: str = "bed,bedpe,bedgraph,tsv"
    figures: str = "pdf"
    tab: str | None = "Map"
    button: str = "Run"
    everywhere: bool | Literal["always"] = True
    follows: bool = False

    @property
    def label(self) -> str:
        """The title, without the input that it may name."""
        return re.sub(r" \w+ \{.*", "", self.title)

    @property
    def runs_louvain(self) -> bool:
        return bool(
            {"louvain", "sweep", "find_robust_scales"} & {s.place for s in self.settings.values()}
        )

    @property
    def settings(self) -> Mapping[str, Step]:
        """The steps by name. An analysis is its own, under an empty name."""
        return {"": Step(self.place, self.main)} if self.steps is None else self.steps
