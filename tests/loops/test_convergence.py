"""The share of loops whose motifs face each other, and what chance gives."""

from dataclasses import replace

import numpy as np
import pytest

import napari_hic as hic
from tests.loops import scoring


def test_motifs_are_counted_by_anchor_and_strand(tmp_path):
    strands = {100: "+", 300: "-", 500: "-", 700: "+", 701: "-", 900: "."}
    lines = [f"1\t{kb}000\t{kb}019\tCTCF\t5\t{strand}\n" for kb, strand in strands.items()]
    (tmp_path / "motifs.bed").write_text("".join(lines))
    motifs = hic.read_annotation(tmp_path / "motifs.bed")
    # Convergent, in tandem, convergent by one of two motifs, without a strand, and elsewhere.
    starts = 1000 * np.array([(105, 285), (300, 500), (100, 700), (100, 900), (100, 300)])
    anchors = np.repeat(starts, 2, axis=1) + np.array([0, 10_000] * 2)
    loops = hic.Loops(np.array(["chr1"] * 4 + ["chr2"]), anchors)
    found = hic.loop_convergence(loops, motifs)
    assert (found.loops, found.with_motifs, found.convergent) == (5, 3, 2)
    assert found.chance == pytest.approx((1 / 4 + 1 / 4 + 3 / 8) / 3)
    assert found.summary.startswith("67% are convergent, where chance gives 29%")
    assert hic.loop_convergence(loops, motifs, margin=0).with_motifs == 2
    assert hic.loop_convergence(loops, motifs, chrom="2").summary.startswith("None of the 1 ")


def test_real_loops_are_convergent_but_not_under_shuffled_strands(shared):
    motifs, published = scoring.annotation(scoring.MOTIFS), scoring.annotation(scoring.RAO)
    called = hic.loop_convergence(hic.call_loops(scoring.real_counts("chr21")), motifs)
    assert called.share > 0.9 > 0.4 > called.chance
    strands = np.random.default_rng(0).permutation(motifs.table["strand"].to_numpy())
    control = hic.loop_convergence(
        published, replace(motifs, table=motifs.table.assign(strand=strands))
    )
    assert control.share == pytest.approx(control.chance, abs=0.03)


def test_it_needs_loops_and_strands():
    loops, peaks = (
        hic.read_annotation(hic.sample_path(f"simulated_{name}"))
        for name in ("loops.bedpe", "peaks.narrowPeak")
    )
    with pytest.raises(hic.HicError, match="simulated_peaks has no strands"):
        hic.loop_convergence(loops, peaks)
    with pytest.raises(hic.HicError, match="simulated_peaks is not a list of loops"):
        hic.loop_convergence(peaks, peaks)
