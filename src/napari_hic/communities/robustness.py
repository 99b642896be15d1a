"""Picking the robust scales out of a sweep's settings."""

from collections.abc import Sequence
from itertools import groupby

from napari_hic.communities.setting import Setting

# Runs also agree on the way to a trivial partition, so a scale must be well clear of both kinds.
MOST_IN_ONE_COMMUNITY = 0.8
FEWEST_BINS = 3
SAME_SCALE_RATIO = 2


def is_informative(setting: Setting, bin_size: int) -> bool:
    """Whether a setting's communities are neither nearly single bins nor nearly the whole map."""
    return (
        setting.largest_share <= MOST_IN_ONE_COMMUNITY
        and setting.effective_size >= FEWEST_BINS * bin_size
    )


def robust_scales(settings: Sequence[Setting], bin_size: int) -> list[Setting]:
    """The robust settings that beat their neighbors in γ, best first, and one for each size.

    ``settings`` are sorted by α and then γ.
    """

    def stretch(setting: Setting) -> tuple[float, bool]:
        return setting.alpha, setting.kind == "robust" and is_informative(setting, bin_size)

    valleys = []
    for (_, is_robust), members in groupby(settings, stretch):
        row = list(members) if is_robust else []
        for at, setting in enumerate(row):
            if setting.mean_distance <= min(s.mean_distance for s in row[max(at - 1, 0) : at + 2]):
                valleys.append(setting)
    scales: list[Setting] = []
    for setting in sorted(valleys, key=lambda valley: valley.mean_distance):
        ratios = [setting.effective_size / better.effective_size for better in scales]
        if all(max(ratio, 1 / ratio) > SAME_SCALE_RATIO for ratio in ratios):
            scales.append(setting)
    return scales
