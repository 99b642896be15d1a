"""The subcommand that runs the usual analyses of a genome in one go, into one project."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

from napari_hic.cli import inputs
from napari_hic.cli.commands.workflow import (
    add_further_inputs,
    free_folder,
    given_inputs,
    with_inputs,
)
from napari_hic.cli.jobs import add_job_options, run_all
from napari_hic.cli.options import Options
from napari_hic.cli.outputs import add_outputs
from napari_hic.cli.terminal import say, watched
from napari_hic.loops.calling import COARSEST_BP
from napari_hic.model.region import format_length
from napari_hic.studies.running.call import Call
from napari_hic.studies.workflows import WORKFLOWS

_COMPARTMENTS = WORKFLOWS["compartments"]


def add_arguments(parser: ArgumentParser) -> None:
    add_further_inputs(parser, _COMPARTMENTS)
    inputs.add_normalization(parser)
    inputs.add_inputs(parser, _COMPARTMENTS)
    add_outputs(parser, _COMPARTMENTS.formats, "none")
    add_job_options(parser)


def run(arguments: Namespace) -> int:
    normalization = dict(inputs.normalization_of(arguments))
    given = given_inputs(arguments, _COMPARTMENTS)
    folder = free_folder(arguments, given)
    with watched(bars=not arguments.quiet):
        of_maps = inputs.open_pieces(arguments, _COMPARTMENTS)
        runs = [(replace(one, normalization=normalization),) for own in of_maps for one in own]
        prepared = partial(with_inputs, arguments=arguments, maps=[own[0].map for own in of_maps])
        calls = [
            prepared(_usual_call("tads", arguments), given={}),
            prepared(_usual_call("compartments", arguments), given=given),
        ]
        loops = prepared(_usual_call("loops", arguments), given={})
        if any(loops.at_one_size(own[:1])[0].bins.bin_size <= COARSEST_BP for own in of_maps):
            pileup = prepared(_usual_call("pileup", arguments), given={})
            calls += [loops, replace(pileup, fed="features")]
        elif not arguments.quiet:
            needed = format_length(COARSEST_BP)
            say(f"Loops and their pile-up are left out, since they need bins of {needed} or finer.")
        return run_all(calls, runs, folder, arguments)


def _usual_call(name: str, arguments: Namespace) -> Call:
    """What the subcommand of that name runs when it is given no settings."""
    workflow = WORKFLOWS[name]
    steps = {key: Options(key, step) for key, step in workflow.settings.items() if not step.switch}
    return Call(workflow, {key: one.usual(arguments) for key, one in steps.items()})
