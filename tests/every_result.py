"""A small result of every public analysis, and a plain comparison of two results."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

import napari_hic as hic
from napari_hic.communities.divisions import divisions
from napari_hic.io.in_memory import MapSource


@cache
def every_result():
    """By name. All of it is simulated: the sample files, and maps made here."""
    simulation = hic.simulate_chromosome(length=3_000_000, contacts=30_000, chrom="chrA")
    counts = hic.read(hic.sample_path(), region="chrA:0-6M", bin_size=100_000)
    peaks = hic.read_annotation(hic.sample_path("simulated_peaks.narrowPeak"))
    genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    known = hic.read_annotation(hic.sample_path("simulated_domains.bed"))
    source = hic.open_source(hic.sample_path("simulated_cells.scool"))
    chrom = next(iter(source.chromosomes))
    cells = hic.open_cells(source.path, region=f"{chrom}:0-4M").select(source.cells[:3])
    balanced = hic.normalize(counts)
    domains = hic.topdom(balanced)
    taken, rest = hic.split_reads(counts, seed=3)
    confidence = hic.boundary_confidence(counts, caller="insulation", resamples=4, window=4)
    ensemble = hic.louvain(balanced, size=500_000, runs=12, seed=2)
    land = hic.landscape(ensemble, d_max=0.001)
    swept = hic.sweep(balanced, alphas=[0.75], gammas=[0.8, 1.2], runs=12)
    small = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 2, "controls": 1}
    loops = hic.call_loops(hic.read(hic.sample_path(), region="chrA:0-6M", bin_size=25_000))
    coarser = MapSource(balanced)
    sheet = hic.sample_path("conditions/samples.csv")
    samples = [hic.read_conditions(sheet, region=part) for part in ("chrA:5M-15M", "chrB:0-5M")]
    too_short = hic.read_conditions(sheet, region="chrB:0-500k")
    changes = [hic.compare_conditions(one) for one in (samples[0], too_short)]
    agreements = [hic.replicate_agreement(one) for one in samples]
    return {
        "counts": counts,
        "simulated chromosome": simulation,
        "true domains": simulation.domains,
        "simulated blocks": hic.simulate_blocks(sizes=[5, 8]),
        "simulated domains": hic.simulate_domains(bins=30, domains=3),
        "peaks": peaks,
        "peak track": peaks.to_track(counts.bins),
        "known domains": known.to_domains(counts.bins),
        "division": divisions(known, counts.bins)[-1],
        "cells": hic.filter_cells(cells),
        "cell": cells[1],
        "composite": hic.composite(cells),
        "frequency": hic.boundary_frequency(cells, smoothing="RWS2"),
        "balanced": balanced,
        "coarser": coarser.read(coarser.bins("chrA:1M-5M", 200_000)),
        "walk": hic.random_walk(counts, steps=2, reach=8),
        "walk with restart": hic.random_walk_with_restart(balanced, reach=8),
        "imputed": hic.schicluster(cells[0], reach=8),
        "box filter": hic.box_filter(taken),
        "other reads": rest,
        "resampled": hic.resample(taken, seed=5),
        "observed over expected": hic.observed_over_expected(taken),
        "pearson": hic.pearson_map(coarser.read(coarser.bins("chrA", 200_000))),
        "decay": hic.distance_decay(balanced),
        "compartments": hic.compartments(counts, orient_by=peaks.to_track(counts.bins)),
        "pile-up": hic.pileup([balanced, hic.resample(counts)], domains, kind="boundaries"),
        "saddles": hic.pool_averages([hic.saddle(taken), hic.saddle(rest)]),
        "reproducibility": hic.hicrep(taken, rest),
        "topdom": domains,
        "signal": domains.signal,
        "edited": hic.edit_domains(domains, starts=[0, 1_200_000], ends=[1_000_000, 2_500_000]),
        "hicseg": hic.hicseg(counts, curve=True, max_segments=12),
        "catch": hic.catch(balanced),
        "nested": hic.catch_levels(balanced),
        "insulation": hic.insulation(balanced),
        "confidence": confidence,
        "confident": hic.confident_domains(confidence, threshold=0.5),
        "callers compared": hic.compare_domains([domains, hic.catch(balanced)]),
        "enrichment": hic.boundary_enrichment(domains, peaks, flank=3),
        "loops": loops,
        "fewer loops": loops.with_max_q(1e-3),
        "convergence": hic.loop_convergence(loops, genes),
        "pooled convergence": hic.pool_convergence([hic.loop_convergence(loops, genes)]),
        "virtual 4C": hic.virtual_4c(balanced, viewpoint="chrA:2M"),
        "virtual 4C of a gene": hic.virtual_4c(counts, genes, viewpoint="SIM9"),
        "changes": changes[0],
        "pooled changes": hic.call_changes(hic.pool_differences(changes), min_change=0.2),
        "agreement": agreements[0],
        "pooled agreement": hic.pool_agreements(agreements),
        "ensemble": ensemble,
        "landscape": land,
        "embedding": hic.embed(land),
        "cores": hic.cores(hic.landscape(ensemble, d_max=0.5)),
        "peaks compared": hic.compare_peaks(land),
        "sweep": swept,
        "scales": hic.find_robust_scales(balanced, alphas=[0.75], runs=10),
        "comparison": hic.compare_annotation(swept, known),
        "assessment": hic.assess_smoothing(counts, **small),
        "depths": hic.assess_depths(counts, fractions=[0.2, 0.4], **small),
    }


def assert_same(first, second, *, histories=True, rounding=0, where="result"):
    """Equal in every array and parameter. The number of workers is no part of a result.

    Floats may differ by ``rounding``.
    """

    def compare(pairs):
        for name, (one, other) in pairs:
            if name != "workers" and (histories or name != "history"):
                how = {"histories": histories, "rounding": rounding}
                assert_same(one, other, **how, where=f"{where}.{name}")

    if isinstance(first, hic.Source):
        for field in fields(hic.Source):
            assert getattr(first, field.name) == getattr(second, field.name), where
    elif rounding and (isinstance(first, float) or getattr(first, "dtype", None) == np.float64):
        np.testing.assert_allclose(first, second, rtol=0, atol=rounding, err_msg=where, strict=True)
    elif isinstance(first, np.generic | float) or isinstance(second, np.generic):
        np.testing.assert_equal(first, second, where)
    elif isinstance(first, Mapping):
        assert list(first) == list(second), where
        compare((key, (first[key], second[key])) for key in first)
    else:
        assert type(first) is type(second), where
        if is_dataclass(first):
            names = [field.name for field in fields(first)]
            compare((name, (getattr(first, name), getattr(second, name))) for name in names)
        elif isinstance(first, list | tuple):
            compare(enumerate(zip(first, second, strict=True)))
        elif isinstance(first, np.ndarray):
            np.testing.assert_array_equal(first, second, where, strict=True)
        elif isinstance(first, sparse.csr_array):
            names = ("shape", "data", "indices", "indptr")
            compare((name, (getattr(first, name), getattr(second, name))) for name in names)
        elif isinstance(first, pd.DataFrame):
            pd.testing.assert_frame_equal(first, second, check_exact=True)
        else:
            assert first == second, where


def replayed(script):
    namespace = {}
    exec(script, namespace)
    return namespace["result"]
