"""Call: a workflow with the user's settings and inputs, ready to run on pieces of maps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from napari_hic.model.annotation import Annotation
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.names import title_of
from napari_hic.model.region import list_names
from napari_hic.model.runtime.batch import Split
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.model.runtime.parameters import data_types, help_of
from napari_hic.model.track import Track
from napari_hic.model.work.identity import root_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.piece import AS_STORED, Piece
from napari_hic.studies.running.several_maps import on_same_bins
from napari_hic.studies.running.workflow import Workflow, found_at

Bound = partial[Any]
"""A step: its analysis, with the settings that the user gave."""
Results = Mapping[str, Result]


class Input(NamedTuple):
    """An argument that takes an annotation or an earlier result, or ``many`` by their names."""

    types: tuple[type[Result], ...]
    required: bool
    many: bool
    help: str

    def takes(self, value: Result) -> bool:
        if isinstance(value, self.types):
            return True
        as_domains = Domains in self.types and isinstance(value, Annotation)
        return isinstance(value, Annotation) and (as_domains or Track in self.types)

    def converted(self, value: Result, piece: Piece) -> Result:
        """A file's features are laid on the piece's bins where the argument needs that."""
        if isinstance(value, self.types) or not isinstance(value, Annotation):
            return value
        return (value.to_domains if Domains in self.types else value.to_track)(piece.bins)


@cache
def inputs_of(place: str) -> dict[str, Input]:
    """By name, the data arguments of a workflow's function that are not its maps."""
    function = found_at(place)
    helps, maps = help_of(function), _map_arguments(place)
    return {
        name: Input(
            types,
            type(None) not in get_args(hint),
            get_origin(hint) is Mapping,
            helps.get(name, ""),
        )
        for name, hint in _hints(function).items()
        if (types := data_types(hint)) and name not in maps
    }


@cache
def _map_arguments(place: str) -> dict[str, Any]:
    return {
        name: hint
        for name, hint in _hints(found_at(place)).items()
        if Piece in (hint, *get_args(hint)) or {ContactMap, CellStack} & {*data_types(hint)}
    }


def _hints(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: hint for name, hint in get_type_hints(function).items() if name != "return"}


@dataclass(frozen=True)
class Call:
    """``steps`` lacks those that are switched off. ``inputs`` has entries of any chromosomes.

    With ``chooses_size``, a workflow that has a bin size of its own uses that. Among calls that
    run in turn, ``fed`` names the input that gets the results of the call before.
    """

    workflow: Workflow
    steps: Mapping[str, Bound]
    inputs: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    chooses_size: bool = False
    fed: str = ""

    @property
    def needs_counts(self) -> bool:
        """Whether a normalization has no bearing on it."""
        settings = self.workflow.settings
        return self.workflow.values == "counts" or any(
            step.func.__name__ in settings[name].on_counts for name, step in self.steps.items()
        )

    @property
    def split(self) -> Split:
        is_repeated = any(self.workflow.settings[name].repeats for name in self.steps)
        return "run" if is_repeated else self.workflow.split

    @property
    def follows(self) -> bool:
        """A call that is repeated many times over is too slow to follow a slider."""
        return self.workflow.follows and self.split == "chromosome"

    def __call__(self, pieces: Sequence[Piece]) -> Results:
        """The results for one piece of each map."""
        pieces = [self._prepared(piece) for piece in self.at_one_size(pieces)]
        given = {name: self._input(name, pieces[0]) for name in inputs_of(self.workflow.place)}
        data = self._maps(pieces) | {name: value for name, (_, value) in given.items()}
        if self.workflow.steps is None:
            found: Result | Results = self.steps[""](**data)
        else:
            found = found_at(self.workflow.place)(**data, **self.steps)
        title = self.workflow.title.format_map({key: name for key, (name, _) in given.items()})
        return {title: found} if isinstance(found, Result) else found

    def combined(self, found: Sequence[Results]) -> Results:
        """The genome's results, from those of its chromosomes, if the workflow combines them."""
        combine = found_at(self.workflow.combine)
        suffix = ", all chromosomes" * (self.workflow.everywhere != "always")
        by_title: dict[str, list[Result]] = {}
        for title, value in (pair for results in found for pair in results.items()):
            by_title.setdefault(title + suffix, []).append(value)
        return {title: combine(own) if own[1:] else own[0] for title, own in by_title.items()}

    def at_one_size(self, pieces: Sequence[Piece]) -> Sequence[Piece]:
        """Where the workflow chooses a bin size, the shallowest map decides."""
        if not pieces:
            return pieces
        size, offered = pieces[0].bins.bin_size, pieces[0].map.bin_sizes
        sizes = tuple(one for one in offered if all(piece.map.serves(one) for piece in pieces))
        if self.chooses_size and self.workflow.bin_size and len(sizes) > 1:
            size = max(self._chosen_size(piece, sizes) for piece in pieces)
        if len(pieces) > 1:
            return on_same_bins(pieces, size)
        return pieces if size == pieces[0].bins.bin_size else [pieces[0].at(size)]

    def _chosen_size(self, piece: Piece, sizes: tuple[int, ...]) -> int:
        rule, chosen = self.workflow.bin_size, piece.map.chosen_sizes
        if (rule, sizes) not in chosen:
            source, cell = piece.map.location(piece.cell or next(iter(piece.map.cells), None))
            chosen[rule, sizes] = found_at(rule)(source, sizes, cell)
        return chosen[rule, sizes]

    def _prepared(self, piece: Piece) -> Piece:
        if self.needs_counts and "weights" not in piece.normalization:
            piece = replace(piece, normalization=AS_STORED)
        return replace(piece, cache=piece.cache or MapCache())

    def _maps(self, pieces: Sequence[Piece]) -> dict[str, Any]:
        def data(piece: Piece, hint: Any) -> Any:
            types = data_types(hint)
            if not types:
                return piece
            if CellStack in types and (piece.is_stack or ContactMap not in types):
                return piece.cells()
            return piece.counts() if self.workflow.values == "counts" else piece.balanced()

        return {
            name: [data(piece, hint) for piece in pieces]
            if get_origin(hint) is Sequence
            else data(pieces[at], hint)
            for at, (name, hint) in enumerate(_map_arguments(self.workflow.place).items())
        }

    def _input(self, name: str, piece: Piece) -> tuple[str, Any]:
        """Its name and its value, of the entries that belong on the piece."""
        wanted, entries = inputs_of(self.workflow.place)[name], self.inputs.get(name, ())
        if not entries and not wanted.required:
            return "", None
        shown = [
            entry
            for entry in entries
            if wanted.takes(entry.value)
            and piece.map.shows(entry, piece.bins.chrom, piece.own_cell)
        ]
        # Of a project with several samples, each takes its own result.
        own = [e for e in shown if not wanted.many and piece.map.root in map(root_of, e.maps)]
        fitting = {entry.name: wanted.converted(entry.value, piece) for entry in own or shown}
        if wanted.many:
            return "", fitting
        if len(fitting) == 1:
            return next(iter(fitting.items()))
        label = self.workflow.inputs.get(name, (title_of(name),))[0]
        if fitting:
            raise HicError(
                f"“{label}” could be any of {list_names(fitting)}; give only one. To take one "
                f"from a project, add its name, as in project.hicproj::{(own or shown)[-1].title}."
            )
        raise HicError(
            f"Nothing that was given as “{label}” belongs on {piece.bins.chrom} of this map."
        )
