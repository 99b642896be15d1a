"""The command as a whole process, from a cooler without weights to a file of domains."""

import shutil
import tempfile
from collections.abc import Iterator

from benchmarks.support.commands import run_commands
from benchmarks.support.harness import Row, best_time
from napari_hic.model.runtime.parallel import available_cores
from tests.shared_data import SHARED

MAP = SHARED / "data/gm12878/GM12878_100kb_cis_5chroms.cool"


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def run(*lines: str) -> None:
            run_commands(lines, folder)

        def peer() -> None:
            shutil.copyfile(MAP, f"{folder}/balanced.cool")
            # The file has no contacts between chromosomes; without --cis-only it takes far longer.
            run(f"cooler balance --cis-only --nproc {cores} balanced.cool")
            run(f"cooltools insulation --nproc {cores} -o insulation.tsv balanced.cool 500000")

        def ours(options: str) -> float:
            return best_time(lambda: run(f"napari-hic tads map.cool --force {options}"), 4)

        cores = available_cores()
        shutil.copyfile(MAP, f"{folder}/map.cool")
        name, peer_seconds = (
            "cooler balance --cis-only, then cooltools insulation",
            best_time(peer, 2),
        )
        yield Row("napari-hic tads, five chromosomes", ours(""), name, peer_seconds, 10)
        insulation = ours("--caller insulation --window 5")
        yield Row("the same with --caller insulation", insulation, name, peer_seconds, 10)
        yield Row("start-up: the same on 20 bins", ours("--region chr10:50M-52M"))
        yield Row("napari-hic --help", best_time(lambda: run("napari-hic --help")))
