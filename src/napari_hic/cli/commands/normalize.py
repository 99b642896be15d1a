"""``napari-hic normalize``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.inputs import add_normalization, reader
from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.matrix.normalize import normalize

_OPTIONS = Options.of("normalization", normalize)


def add_arguments(parser: ArgumentParser) -> None:
    add_normalization(parser, _OPTIONS)
    add_job_options(parser, "cool")


def run(arguments: Namespace) -> int:
    read = reader(arguments, _OPTIONS)
    return run_job(Job(lambda piece: {"Normalized": read(piece)}), arguments)
