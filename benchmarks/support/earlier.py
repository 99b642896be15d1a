"""Timing the same code under an earlier commit's source and under today's, in CPU seconds."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.support.harness import Row
from benchmarks.support.peers import CACHE

RELEASE, ROOT = "3f7baaf", Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
AGAINST = "NAPARI_HIC_BENCHMARK_AGAINST"
"""The environment variable that ``--against`` sets."""

# Each line that it reads asks for one timing. What the timed code prints goes to stderr.
_TRIAL = """
import sys, time
from pathlib import Path
import napari_hic as hic

shared, setup, warm_up, job = sys.argv[1:]
answers, sys.stdout = sys.stdout, sys.stderr
names = {"hic": hic, "SHARED": Path(shared)}
exec(setup, names)
exec(warm_up, names)
print(hic.__file__, file=answers, flush=True)
for _ in sys.stdin:
    start = time.process_time()
    exec(job, names)
    print(time.process_time() - start, file=answers, flush=True)
"""


def commit() -> str:
    """The commit to compare with."""
    return os.environ.get(AGAINST, RELEASE)


def source_of(revision: str) -> Path:
    """A folder with the commit's src and tests. It is kept, and so are its compiled kernels."""
    name = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    tree = CACHE / name.decode().strip()
    if not tree.exists():
        CACHE.mkdir(exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=CACHE))
        archive = _git("archive", tree.name, "src", "tests")
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        scratch.rename(tree)
    return tree


def cpu_seconds(
    setup: str, job: str, *, warm_up: str | None = None, repeats: int = 2
) -> tuple[float, float]:
    """The least CPU time of ``job`` under the earlier source, and under today's.

    The pieces of Python share their names, which start as ``hic`` and ``SHARED``. Each source gets
    a process that runs ``setup`` and then ``warm_up``, which must compile all that the job needs
    and is by default the job itself. The two then take turns. All threads of a process count.
    """
    command = [sys.executable, "-c", _TRIAL, str(SHARED), setup, warm_up or job, job]
    with ExitStack() as stack:
        trials = []
        for tree in (source_of(commit()), ROOT):
            # Idle BLAS threads spin, which would count as work.
            environment = os.environ | {"PYTHONPATH": f"{tree}/src", "OPENBLAS_NUM_THREADS": "1"}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            trials.append(stack.enter_context(subprocess.Popen(command, env=environment, **pipes)))
            if not Path(_answer(trials[-1])).is_relative_to(tree):
                raise RuntimeError(f"The trial did not import napari_hic from {tree}.")
        times = [[_time(trial) for trial in trials] for _ in range(repeats)]
    before, now = map(min, zip(*times, strict=True))
    return before, now


def against_earlier(name: str, setup: str, job: str, target: float | None = None, **how) -> Row:
    """The row of `cpu_seconds`. ``target`` is a goal against release 0.1.0 only."""
    before, now = cpu_seconds(setup, job, **how)
    is_release = source_of(commit()) == source_of(RELEASE)
    return Row(name, now, f"commit {commit()}", before, target if is_release else None, "CPU time")


def _git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def _time(trial: subprocess.Popen) -> float:
    print(file=trial.stdin, flush=True)
    return float(_answer(trial))


def _answer(trial: subprocess.Popen) -> str:
    if not (line := trial.stdout.readline()):
        raise RuntimeError("The trial failed; its traceback is above.")
    return line.strip()
