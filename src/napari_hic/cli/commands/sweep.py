"""``napari-hic sweep``."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from napari_hic.cli.inputs import add_normalization, reader
from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.communities.sweeps.sweep import Sweep, sweep


def add_arguments(parser: ArgumentParser, analysis: Callable[..., Sweep] = sweep) -> None:
    Options.of("communities", analysis).add_to(parser)
    add_normalization(parser)
    add_job_options(parser, "tsv,bed", "pdf")


def run(arguments: Namespace, analysis: Callable[..., Sweep] = sweep, title: str = "Sweep") -> int:
    settings, read = Options.of("communities", analysis).values(arguments), reader(arguments)
    job = Job(lambda piece: {title: analysis(read(piece), **settings)}, split="setting")
    return run_job(job, arguments)
