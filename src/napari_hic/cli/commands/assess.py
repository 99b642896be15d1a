"""``napari-hic assess``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.io.each_chromosome import Piece
from napari_hic.model.history import Result
from napari_hic.studies.smoothing_check.assessment import assess_smoothing

_OPTIONS = Options.of("assessment", assess_smoothing)


def add_arguments(parser: ArgumentParser) -> None:
    _OPTIONS.add_to(parser)
    add_job_options(parser, "tsv", "pdf")


def run(arguments: Namespace) -> int:
    settings = _OPTIONS.values(arguments)

    def compute(piece: Piece) -> dict[str, Result]:
        return {"Smoothing check": assess_smoothing(piece.stack or piece.read(), **settings)}

    return run_job(Job(compute, split="setting", stacks_cells=True), arguments)
