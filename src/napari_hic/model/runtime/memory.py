"""Refusing a job before it allocates more than there is."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

from napari_hic.model.bins import Bins
from napari_hic.model.errors import TooLargeError
from napari_hic.model.region import format_length, round_up

_ALWAYS_FITS_BYTES = 50_000_000
_OWN_PROCESS = Path("/proc/self")
_LIMIT_FILES = {"cgroup": "memory.limit_in_bytes", "cgroup2": "memory.max"}


def available_bytes() -> int:
    """Free memory, within any limit set by ``ulimit -v``, a container or a cluster's job."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS"):
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - used.vms)
    room += (limit - used.rss for limit in _cgroup_limits(_OWN_PROCESS))
    return max(int(min(room)), 1)


def _cgroup_limits(process: Path) -> Iterator[int]:
    for file in _limit_files(process):
        with suppress(OSError, ValueError):  # No limit reads "max", or has no file.
            yield int(file.read_text())


@cache
def _limit_files(process: Path) -> list[Path]:
    """Those of the process's cgroup and of all above it: SLURM limits the job, not the task."""
    try:
        groups, mounts = (
            (process / name).read_text(errors="surrogateescape").splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:  # Only Linux has them.
        return []
    own = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(path)
        for _, controllers, path in (line.split(":", 2) for line in groups)
        if not controllers or "memory" in controllers.split(",")
    }
    files = []
    for line in mounts:
        mount, _, system = line.partition(" - ")
        (root, folder), kind = mount.split()[3:5], system.split()[0]
        # A container sees only its own part of the tree, whose top is the mount's root.
        if kind in own and own[kind].is_relative_to(root):
            group = own[kind].relative_to(root)
            files += [Path(folder, one, _LIMIT_FILES[kind]) for one in (group, *group.parents)]
    return list(filter(os.path.isfile, files))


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
