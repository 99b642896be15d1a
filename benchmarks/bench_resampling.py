"""Boundary confidence and the smoothing check, with their defaults, against an earlier commit."""

from benchmarks.support.earlier import against_earlier

COARSE = "data/gm12878/GM12878_100kb_cis_5chroms.cool"
MAPS = {
    "chr19 at 100 kb (592 bins)": (COARSE, "chr19"),
    "chr3 at 100 kb (1,981 bins)": (COARSE, "chr3"),
    "chr20 at 25 kb (2,522 bins)": ("data/gm12878/GM12878_replicate_chr20_25kb.cool", "chr20"),
}
JOBS = {
    "Confidence, HiCseg": ("boundary_confidence", "caller='hicseg',", "resamples=1", 3),
    "Confidence, CaTCH": ("boundary_confidence", "caller='catch',", "resamples=1", 3),
    "Confidence, TopDom": ("boundary_confidence", "caller='topdom',", "resamples=1", None),
    "The smoothing check": ("assess_smoothing", "", "replicates=1", 3),
}


def rows():
    for title, (file, region) in MAPS.items():
        setup = f"counts = hic.read(SHARED / {file!r}, region={region!r})"
        for name, (function, settings, briefly, goal) in JOBS.items():
            job, warm_up = (
                f"hic.{function}(counts, workers=1, {settings} {more})" for more in ("", briefly)
            )
            yield against_earlier(f"{name}, {title}", setup, job, goal, warm_up=warm_up, repeats=1)
