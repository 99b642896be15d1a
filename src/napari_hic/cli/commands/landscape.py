"""``napari-hic landscape``."""

from argparse import ArgumentParser, Namespace

from napari_hic.cli.inputs import add_normalization, reader
from napari_hic.cli.jobs import Job, add_job_options, run_job
from napari_hic.cli.options import Options
from napari_hic.communities.cores import cores
from napari_hic.communities.embedding import embed
from napari_hic.communities.landscape import landscape
from napari_hic.communities.louvain import louvain
from napari_hic.io.each_chromosome import Piece
from napari_hic.model.history import Result

_STEPS = (
    Options.of("communities", louvain),
    Options.of("peaks", landscape),
    Options.of("cores of the largest peak", cores, omit=("cluster",)),
    Options.of("the landscape's plot", embed, prefix="embed_"),
)


def add_arguments(parser: ArgumentParser) -> None:
    for options in _STEPS:
        options.add_to(parser)
    add_normalization(parser)
    add_job_options(parser, "bed,bedgraph,tsv", "pdf")


def run(arguments: Namespace) -> int:
    for_runs, for_peaks, for_cores, for_plot = (options.values(arguments) for options in _STEPS)
    read = reader(arguments)

    def compute(piece: Piece) -> dict[str, Result]:
        land = landscape(louvain(read(piece), **for_runs), **for_peaks)
        return {
            "Core communities": cores(land, cluster=land.largest_cluster, **for_cores),
            "Landscape": embed(land, **for_plot),
        }

    return run_job(Job(compute, split="run"), arguments)
