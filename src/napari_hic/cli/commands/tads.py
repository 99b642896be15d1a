"""``napari-hic tads``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.inputs import add_normalization, reader
from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.io.each_chromosome import Piece
from napari_hic.model.history import Result
from napari_hic.model.names import title_of
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.confidence import boundary_confidence, confident_domains

_CALLERS = Options("calling", CALLERS)
_RESAMPLING = Options.of("confidence", boundary_confidence, omit=("caller", "balance"))
_FILTER = Options.of("confident domains", confident_domains)


def add_arguments(parser: ArgumentParser) -> None:
    _CALLERS.add_to(parser).add_argument(
        "--caller",
        type=str.lower,
        choices=CALLERS,
        default=next(iter(CALLERS)),
        help="The TAD caller. (default: %(default)s)",
    )
    _RESAMPLING.add_to(parser).add_argument(
        "--confidence",
        action="store_true",
        help="Redraw the reads to give each boundary a confidence, and keep the confident ones.",
    )
    _FILTER.add_to(parser)
    add_normalization(parser, counts=True)
    add_job_options(parser, "bed,bedpe,bedgraph")


def run(arguments: Namespace) -> int:
    if arguments.confidence:
        return run_job(_with_confidence(arguments), arguments)
    for options in (_RESAMPLING, _FILTER):
        options.refuse(arguments, "needs --confidence")
    call, title = CALLERS[arguments.caller], title_of(arguments.caller)
    settings, read = _CALLERS.values(arguments, arguments.caller), reader(arguments)
    return run_job(Job(lambda piece: {title: call(read(piece), **settings)}), arguments)


def _with_confidence(arguments: Namespace) -> Job:
    read = reader(arguments)
    title, keeping = title_of(arguments.caller), _FILTER.values(arguments)
    settings = _CALLERS.values(arguments, arguments.caller) | _RESAMPLING.values(arguments)
    settings |= {"caller": arguments.caller, "balance": not arguments.counts}

    def compute(piece: Piece) -> dict[str, Result]:
        balanced = None if arguments.counts else read(piece)
        found = boundary_confidence(piece.read(), balanced=balanced, **settings)
        return {title: confident_domains(found, **keeping), f"{title} confidence": found}

    return Job(compute, split="run")
