"""``napari-hic scales``, which is a sweep that chooses its own grid."""

from functools import partial

from napari_hic.cli.commands import sweep
from napari_hic.communities.sweeps.robust_scales import find_robust_scales

add_arguments = partial(sweep.add_arguments, analysis=find_robust_scales)
run = partial(sweep.run, analysis=find_robust_scales, title="Robust scales")
