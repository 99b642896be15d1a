"""A genome at 10 kb through the command: balancing, TADs, compartments, loops and a pile-up."""

import shutil
import tempfile
from pathlib import Path

import napari_hic as hic
from benchmarks.support.commands import run_commands
from benchmarks.support.harness import Row
from benchmarks.support.peers import CACHE
from napari_hic.model.runtime.parallel import available_cores

MEGABASES = {"chr1": 90, "chr2": 70, "chr3": 50, "chr4": 40}
CONTACTS_PER_MB, MOST_GB = 250_000, 2
SURVEY = ("napari-hic survey genome.cool -f -o survey",)
SEPARATE = (
    "napari-hic tads genome.cool -f -o tads",
    "napari-hic compartments genome.cool -f -o compartments --figures none",
    "napari-hic loops genome.cool -f -o loops",
    "napari-hic pileup genome.cool -f -o pileup --features loops/project.hicproj --figures none",
)
THEIRS = (
    "cooler balance --cis-only --force --nproc {cores} genome.cool",
    "cooltools insulation --nproc {cores} -o insulation.tsv genome.cool 100000",
    "cooltools eigs-cis -o eigs genome.cool",
    "cooltools expected-cis --nproc {cores} -o expected.tsv genome.cool",
    "cooltools dots --nproc {cores} --max-loci-separation 2000000 -o dots.bedpe genome.cool "
    "expected.tsv",
    "cooltools pileup --nproc {cores} --features-format BEDPE --expected expected.tsv "
    "-o pileup.npz genome.cool dots.bedpe",
)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(genome(), Path(folder, "genome.cool"))
        ours, separate = (
            min((run_commands(lines, folder) for _ in range(3)), key=lambda run: run.seconds)
            for lines in (SURVEY, SEPARATE)
        )
        theirs = run_commands([one.format(cores=available_cores()) for one in THEIRS], folder)
    job = (
        f"Balancing, TADs, compartments, loops and a pile-up, {sum(MEGABASES.values())} Mb at 10 kb"
    )
    peer = "cooler and cooltools", theirs.seconds
    note = f"{ours.peak_gb:.2f} GB (limit {MOST_GB}); their steps {theirs.steps}"
    yield Row(job, ours.seconds, *peer, 30, note)
    yield Row("The same by four subcommands", separate.seconds, *peer, note=separate.steps)


def genome():
    """Simulated once, and kept in the temporary folder."""
    if not (path := CACHE / "genome_10kb.cool").exists():
        CACHE.mkdir(exist_ok=True)
        how = {"bin_size": 10_000}
        simulated = (
            hic.simulate_chromosome(
                length=mb * 10**6, contacts=mb * CONTACTS_PER_MB, chrom=chrom, seed=mb, **how
            )
            for chrom, mb in MEGABASES.items()
        )
        hic.export([one.contacts for one in simulated], path)
    return path
