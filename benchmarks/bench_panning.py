"""Panning with six tracks, beside the first release in the same run."""

import os
import subprocess
import sys
import tempfile

import numpy as np

import napari_hic as hic
from benchmarks.bench_window import on_screen
from benchmarks.support.earlier import RELEASE, ROOT, source_of
from benchmarks.support.harness import Row
from tests.shared_data import SHARED

FILES = (
    "GM12878_100kb_cis_5chroms.cool",
    "GSM733752_hg19_ctcf_GM12878.broadPeak.gz",
    "RepliSeq_WaveSignal.chr10.bedGraph.gz",
    "GSE63525_GM12878_subcompartments.bed",
    "RefSeq_genes.hg19.bed.gz",
)


def pan_step(tree, paths):
    command = on_screen([sys.executable, str(ROOT / "benchmarks/support/panning_trial.py"), *paths])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join((f"{tree}/src", str(tree)))}
    return float(subprocess.check_output(command, env=environment, text=True).split()[-1])


def rows():
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(SHARED / "data/gm12878" / name) for name in FILES]
        bins = hic.Bins("chr10", 0, 135_500_000, 10_000)
        for seed in (1, 2):
            paths.append(f"{folder}/signal{seed}.bedGraph")
            hic.export(
                hic.Track(bins, np.random.default_rng(seed).gamma(2, size=len(bins))), paths[-1]
            )
        before, now = np.min(
            [[pan_step(tree, paths) for tree in (source_of(RELEASE), ROOT)] for _ in range(2)], 0
        )
    yield Row("Pan step with six tracks, CPU time", now, "release 0.1.0", before, 1)
