"""Louvain runs and the search for robust scales, against an earlier commit and with all defaults.

Today's side includes the checks against distance alone and on redrawn reads.
"""

from dataclasses import replace

from benchmarks.support.earlier import against_earlier, cpu_seconds
from napari_hic.communities.redrawing import REDRAWS

_FIVE = 'SHARED / "data/gm12878/GM12878_100kb_cis_5chroms.cool"'
CHR10, CHR3 = (f'hic.read({_FIVE}, region="{name}")' for name in ("chr10", "chr3"))
CHR20 = 'hic.read(SHARED / "data/gm12878/GM12878_replicate_chr20_25kb.cool")'
SIMULATED = "hic.simulate_chromosome(length={}, bin_size=10_000, contacts={}).contacts"
# A map, and a setting at the scale of TADs, of compartments, or between them.
RUNS = {
    "chr10, 1,356 bins": (CHR10, 1.0, 0.8),
    "chr3, 1,981 bins": (CHR3, 0.75, 1.5),
    "chr20 at 25 kb, 2,522 bins": (CHR20, 1.08, 0.7),
}
LARGE_RUNS, DEFAULT_RUNS = 10, 1000
LARGE_SETUP = f"""
import inspect
balanced = hic.normalize({SIMULATED.format(250_000_000, 20_000_000)})
small = hic.normalize({SIMULATED.format(50_000_000, 1_000_000)})
has_check = "check" in inspect.signature(hic.louvain).parameters

def sample(contacts, runs, check):
    if has_check or not check:
        how = {{"check": check}} if has_check else {{}}
        hic.louvain(contacts, alpha=0.75, gamma=1.45, runs=runs, workers=1, **how)
"""


def sampling(name, counts, alpha, gamma):
    call = f"hic.louvain(balanced, alpha={alpha}, gamma={gamma}, runs={{}}, workers=1)"
    return against_earlier(
        f"{DEFAULT_RUNS:,} runs, {name}, α {alpha}, γ {gamma}",
        f"balanced = hic.normalize({counts})",
        call.format(DEFAULT_RUNS),
        1.5,
        warm_up=call.format(2),
        repeats=1,
    )


def sampling_alone(name, counts, alpha, gamma):
    """Release 0.1.0 had no checks to leave out."""
    has_check = "'check' in inspect.signature(hic.louvain).parameters"
    call = f"hic.louvain(balanced, alpha={alpha}, gamma={gamma}, runs={{}}, workers=1, **how)"
    return against_earlier(
        f"200 runs without the checks, {name}, α {alpha}, γ {gamma}",
        f"import inspect; balanced = hic.normalize({counts}); "
        f"how = dict(check=False) if {has_check} else dict()",
        call.format(200),
        warm_up=call.format(2),
    )


def large_run():
    """The default number of runs would take most of an hour, so a few stand for them.

    Those few get as many runs on redrawn reads, so the checks' time is scaled to their usual share.
    """
    name = "One run and its share of the checks, 25,000 bins, α 0.75, γ 1.45"
    how = {"warm_up": "sample(small, 2, False); sample(small, 2, True)", "repeats": 1}
    job = f"sample(balanced, {LARGE_RUNS}, {{}})"
    plain = against_earlier(name, LARGE_SETUP, job.format(False), 5, **how)
    checked = cpu_seconds(LARGE_SETUP, job.format(True), **how)

    def per_run(without, with_checks):
        return (without + max(with_checks - without, 0) * REDRAWS / DEFAULT_RUNS) / LARGE_RUNS

    before, now = map(per_run, (plain.peer_seconds, plain.seconds), checked)
    note = f"CPU time; {checked[1] / LARGE_RUNS:.2g} s for a run and one on redrawn reads"
    return replace(plain, seconds=now, peer_seconds=before, note=note)


def rows():
    for name, (counts, alpha, gamma) in RUNS.items():
        yield sampling_alone(name, counts, alpha, gamma)
        yield sampling(name, counts, alpha, gamma)
    yield large_run()
    for name, counts in {"chr10": CHR10, "chr3": CHR3}.items():
        yield against_earlier(
            f"Find robust scales, {name}",
            f"counts = {counts}",
            "hic.find_robust_scales(counts, workers=1)",
            2,
            warm_up=f"hic.find_robust_scales(hic.read({_FIVE}, region='chr22'), runs=10)",
            repeats=1,
        )
