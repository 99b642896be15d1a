"""How a result was made."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.version import __version__

if TYPE_CHECKING:
    import pandas as pd

PART = "part"
"""The step that takes the attribute ``name`` from the result of its input ``self``."""


@dataclass(frozen=True, eq=False)
class History:
    """One call of a public function, with the histories of the data that it was given.

    Attributes
    ----------
    function
        Its public name, such as ``"topdom"``. Empty for a value that was built by hand.
    parameters
        Its settings as plain values, with those chosen from the data filled in.
    inputs
        By argument name, the history of each data argument: a tuple for a list of data, and a
        mapping for data by name.
    notes
        What the step found or did beyond its settings: iterations, a diagonal added.
    version
        The version of napari-hic that made the result.
    """

    function: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, "Given"] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)
    version: str = __version__

    def steps(self) -> Iterator["History"]:
        """Every step, each after those that it rests on, ending with this one."""
        for earlier in _histories_in(self.inputs):
            yield from earlier.steps()
        yield self

    def __str__(self) -> str:
        return "\n".join(step._call_text() for step in self.steps())

    def _call_text(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        notes = ", ".join(f"{name}: {value}" for name, value in self.notes.items())
        return f"{self.function}({settings})" + (f"  # {notes}" if notes else "")


Given = History | tuple["Given", ...] | Mapping[str, "Given"]


def _histories_in(given: Given) -> Iterator[History]:
    if isinstance(given, History):
        yield given
    else:
        for inner in given.values() if isinstance(given, Mapping) else given:
            yield from _histories_in(inner)


@dataclass(frozen=True, eq=False)
class Result:
    """Base of the values that analyses take and give. Treat their arrays as read-only.

    Attributes
    ----------
    history
        How it was made: the call, its settings, and the histories of its inputs.
    """

    history: History = field(default=History(), kw_only=True, repr=False)

    @property
    def chrom(self) -> str:
        """The chromosome that it is about. Empty if it is about several, or none."""
        return ""

    @property
    def summary(self) -> str:
        """What it found, in a sentence or two."""
        text = repr(self)
        return f"{text.strip('<>') if text.startswith('<') else type(self).__name__}."

    def parts(self) -> Mapping[str, object]:
        """By title, what can be drawn on the map, drawn under it, or exported.

        Each is a `ContactMap`, `Domains`, `Partition`, `Loops`, `Track`, ``Marks`` or `Annotation`.
        Only those types have code for drawing, hovering and exporting.
        """
        return {}

    def parts_of(self, kind: Any) -> dict[str, Any]:
        """The `parts` of one type, or of a union of types."""
        return {title: part for title, part in self.parts().items() if isinstance(part, kind)}

    def to_frame(self) -> "pd.DataFrame":
        """The result as a table, for the kinds that have one."""
        raise HicError(f"{type(self).__name__} data have no table.")

    @property
    def has_table(self) -> bool:
        """Whether `to_frame` gives a table."""
        return type(self).to_frame is not Result.to_frame

    def with_history(self, history: History) -> Self:
        """A copy with this history. Parts that have none, such as a signal, get one from it."""
        stamped = copy(self)
        object.__setattr__(stamped, "history", history)
        for name, part in vars(self).items() if history.function else ():
            if isinstance(part, Result) and not part.history.function:
                taken = History(PART, {"name": name}, {"self": history})
                object.__setattr__(stamped, name, part.with_history(taken))
        return stamped

    def check_analyzable(self) -> None:
        """Raise `HicError` if this value can be viewed but not analyzed."""


class BinnedResult(Result):
    """Base of the results that lie on ``bins``, which each gives as a field or a property."""

    if TYPE_CHECKING:

        @property
        def bins(self) -> Bins: ...

    @property
    def chrom(self) -> str:
        return self.bins.chrom
