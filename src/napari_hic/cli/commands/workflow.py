"""The subcommand of a row of the table of workflows."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from napari_hic.cli import inputs
from napari_hic.cli.folder import Folder
from napari_hic.cli.jobs import add_job_options, run_all
from napari_hic.cli.options import Options
from napari_hic.cli.outputs import add_outputs
from napari_hic.cli.terminal import UsageError, watched
from napari_hic.model.errors import HicError
from napari_hic.model.names import distinct_titles, file_title, title_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.call import Call, inputs_of
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.running.several_maps import on_same_bins
from napari_hic.studies.running.workflow import Step, Workflow, found_at
from napari_hic.studies.workflows import WORKFLOWS


def add_arguments(parser: ArgumentParser) -> None:
    name = parser.get_default("command")
    workflow = WORKFLOWS[name]
    for options in _options(workflow).values():
        options.add_to(parser)
    add_further_inputs(parser, workflow)
    if workflow.values != "counts":
        inputs.add_normalization(parser, _normalizing(name), counts=workflow.values == "either")
    if workflow.maps != 0:
        inputs.add_inputs(parser, workflow)
    add_outputs(parser, workflow.formats, workflow.figures)
    add_job_options(parser)


def run(arguments: Namespace) -> int:
    workflow = WORKFLOWS[arguments.command]
    steps = {name: options.bound(arguments) for name, options in _options(workflow).items()}
    call = Call(workflow, {name: step for name, step in steps.items() if step is not None})
    normalization = {}
    if workflow.values != "counts":
        if call.needs_counts:
            inputs.NORMALIZATION.refuse(arguments, "does not go with a method that works on counts")
        normalization = dict(inputs.normalization_of(arguments, _normalizing(arguments.command)))
    given = given_inputs(arguments, workflow)
    folder = free_folder(arguments, given)
    with watched(bars=not arguments.quiet):
        of_maps = inputs.open_pieces(arguments, workflow) if workflow.maps != 0 else []
        of_maps = [[replace(one, normalization=normalization) for one in own] for own in of_maps]
        call = with_inputs(call, arguments, given, [own[0].map for own in of_maps])
        if workflow.narrow:
            of_maps = [found_at(workflow.narrow)(call, own) for own in of_maps]
        return run_all([call], _matched(of_maps, workflow, arguments), folder, arguments)


def add_further_inputs(parser: ArgumentParser, workflow: Workflow) -> None:
    group = parser.add_argument_group("further inputs")
    for argument, wanted in inputs_of(workflow.place).items():
        group.add_argument(
            f"--{argument.replace('_', '-')}",
            action="append",
            required=wanted.required,
            metavar="FILE",
            help=f"{wanted.help or title_of(argument) + '.'} A track, a list or saved work"
            + ", more than once if need be" * wanted.many
            + ".",
        )


def given_inputs(arguments: Namespace, workflow: Workflow) -> dict[str, list[str]]:
    """By argument, the files that were given as further inputs."""
    return {name: vars(arguments)[name] or [] for name in inputs_of(workflow.place)}


def free_folder(arguments: Namespace, given: dict[str, list[str]]) -> Folder:
    """The folder to write in. One that is taken is refused before any reading."""
    files = vars(arguments).get("files", [])
    name = arguments.output or "_".join([*map(file_title, files[:1]), arguments.command])
    folder = Folder(
        Path(name).expanduser(), arguments.force, [p for ps in given.values() for p in ps]
    )
    folder.check_free()
    return folder


def with_inputs(
    call: Call, arguments: Namespace, given: dict[str, list[str]], maps: list[OpenMap]
) -> Call:
    """With the ``given`` files read, and free to choose its bin size if the user has not."""
    return replace(
        call,
        inputs={name: _entries(paths, maps) for name, paths in given.items()},
        chooses_size=any(one.source.resolutions[1:] for one in maps) and not arguments.bin_size,
    )


def _options(workflow: Workflow) -> dict[str, Options]:
    return {name: Options(name or "settings", step) for name, step in workflow.settings.items()}


def _normalizing(command: str) -> Options:
    """Where normalizing is the whole job, its options need no prefix."""
    is_all = not WORKFLOWS[command].settings
    return Options("normalization", Step("normalize")) if is_all else inputs.NORMALIZATION


def _entries(paths: list[str], maps: list[OpenMap]) -> list[Entry]:
    """Where several files are given, their names tell results of one name apart."""
    return [
        replace(entry, name=f"{entry.name} ({title})")
        if len(paths) > 1 and entry.name != title
        else entry
        for path, title in zip(paths, distinct_titles(paths), strict=True)
        for entry in inputs.entries_in(path, maps)
    ]


def _matched(
    of_maps: list[list[Piece]], workflow: Workflow, arguments: Namespace
) -> list[tuple[Piece, ...]]:
    """What each run gets: one piece, or for a workflow of several maps, the same piece of each."""
    if workflow.maps == 0:
        return [()]
    if workflow.maps == 1:
        return [(piece,) for own in of_maps for piece in own]
    by_cell: dict[tuple[str, str | None], Piece] = {}
    for piece in (piece for own in of_maps for piece in own):
        by_cell.setdefault((piece.map.id, piece.cell), piece)
    first, *others = by_cell.values()
    if isinstance(workflow.maps, int) and len(by_cell) != workflow.maps:
        raise UsageError(f"Give {workflow.maps} maps or cells, not {len(by_cell)}.")
    shared = [
        tuple(on_same_bins([piece, *others], arguments.bin_size))
        for piece in of_maps[0]
        if piece.cell == first.cell and all(one.map.extent(piece.bins.chrom) for one in others)
    ]
    if not shared:
        lacking = next(one for one in others if not one.map.extent(first.bins.chrom))
        raise HicError(
            f"The maps have no chromosome in common: “{lacking.name}” has no {first.bins.chrom}."
        )
    return shared
