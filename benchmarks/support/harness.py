"""What the benchmarks share: timing, and the row of the table."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One job, timed beside a peer in the same run or beside a stated baseline."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    """The least ``peer_seconds / seconds`` that meets the goal."""
    note: str = ""


def best_time(job: Callable[[], object], repeats: int = 5) -> float:
    """The shortest wall time of ``repeats`` calls, which leaves out compiling when over 1."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gb(process: int | str = "self") -> float:
    """A process's greatest memory so far. `resource` would count that of its parent too."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) * 1024 / 1e9 if found else 0.0
