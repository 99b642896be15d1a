"""``napari-hic sweep``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.inputs import add_normalization, reader
from napari_hic.cli.options import Options
from napari_hic.cli.running import Job, add_job_options, run_job
from napari_hic.communities.sweep import sweep

_OPTIONS = Options.of("communities", sweep)


def add_arguments(parser: ArgumentParser) -> None:
    _OPTIONS.add_to(parser)
    add_normalization(parser)
    add_job_options(parser, "tsv", "pdf")


def run(arguments: Namespace) -> int:
    settings, read = _OPTIONS.values(arguments), reader(arguments)
    job = Job(lambda piece: {"Sweep": sweep(read(piece), **settings)}, split="setting")
    return run_job(job, arguments)
