"""Refusing a job before it allocates more than there is."""

from pathlib import Path

import psutil

from napari_hic.model.bins import Bins
from napari_hic.model.errors import TooLargeError
from napari_hic.model.region import format_length, round_up

_ALWAYS_FITS_BYTES = 50_000_000
_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_bytes() -> int:
    """Free memory, within any limit set by ``ulimit -v`` or a container."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS"):
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - used.vms)
    if _CGROUP_LIMIT.exists() and (text := _CGROUP_LIMIT.read_text().strip()).isdigit():
        room.append(int(text) - used.rss)
    return max(int(min(room)), 1)


def fits(needed_bytes: float) -> bool:
    return needed_bytes <= _ALWAYS_FITS_BYTES or needed_bytes <= available_bytes()


def shortage(needed_bytes: float) -> str:
    """What follows "needs" in a refusal."""
    return f"{needed_bytes / 1e9:,.1f} GB of memory and {available_bytes() / 1e9:,.1f} GB is free"


def require_memory(needed_bytes: float, job: str, bins: Bins, *, growth: int = 2) -> None:
    """Raise `TooLargeError` unless ``needed_bytes`` are free, naming a size that would fit.

    ``job`` starts the sentence ("A dense map"). The need grows as ``len(bins) ** growth``.
    """
    if fits(needed_bytes):
        return
    free = available_bytes()
    shrink = (needed_bytes / (0.8 * free)) ** (1 / growth)
    bin_size = bins.bin_size * round_up(shrink)
    region = (bins.end - bins.start) / shrink
    raise TooLargeError(
        f"{job} of {len(bins):,} bins needs {shortage(needed_bytes)}; use a bin size of "
        f"{format_length(bin_size)} or a region of {format_length(region)}."
    )
