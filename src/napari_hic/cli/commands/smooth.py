"""``napari-hic smooth``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.inputs import NORMALIZATION, add_normalization, reader
from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.model.names import title_of

_OPTIONS = Options("smoothing", SMOOTHERS)


def add_arguments(parser: ArgumentParser) -> None:
    _OPTIONS.add_to(parser).add_argument(
        "--smoother",
        type=lambda name: name.lower().replace("-", "_"),
        choices=SMOOTHERS,
        default="random_walk_with_restart",
        help="schicluster starts from the counts, the others from the balanced map. "
        "(default: %(default)s)",
    )
    add_normalization(parser)
    add_job_options(parser, "cool")


def run(arguments: Namespace) -> int:
    name = arguments.smoother
    smooth, settings = SMOOTHERS[name], _OPTIONS.values(arguments, name)
    title = title_of(name)
    if name == "schicluster":
        NORMALIZATION.refuse(arguments, "does not go with schicluster, which works on counts")
        arguments.counts = arguments.weights is None
    read = reader(arguments)
    return run_job(Job(lambda piece: {title: smooth(read(piece), **settings)}), arguments)
