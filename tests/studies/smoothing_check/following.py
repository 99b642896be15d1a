"""What following the smoothing verdict on a thinned map gives, against the deep map's call."""

import napari_hic as hic
from napari_hic.tads.compare import adjusted_rand_index


def follow_verdicts(deep, reads_per_bin, *, seed=0, **settings):
    """Per caller: the advice, and the ARI when it is followed, unsmoothed, and at the best kind."""
    share = reads_per_bin / hic.normalize(deep).reads_per_bin
    thin = hic.subsample(deep, fraction=share, seed=seed)
    result = hic.assess_smoothing(thin, seed=seed + 1, workers=1, **settings)
    wanted = result.procedure.call(hic.normalize(deep))
    calls = result.procedure.call_kinds(thin)
    for caller, verdict in result.verdicts.items():
        ari = {kind: adjusted_rand_index(calls[kind][caller], wanted[caller]) for kind in calls}
        followed = adjusted_rand_index(result.apply(thin, caller)[1], wanted[caller])
        yield caller, verdict.advice, followed, ari["KR"], max(ari.values())
