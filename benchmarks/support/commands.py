"""Timing commands as whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.harness import peak_gb
from benchmarks.support.peers import CACHE


class Run(NamedTuple):
    each: list[float]
    peak_gb: float

    @property
    def seconds(self) -> float:
        return sum(self.each)

    @property
    def steps(self) -> str:
        return " + ".join(f"{seconds:.1f}" for seconds in self.each) + " s"


def run_commands(lines: Sequence[str], folder: str) -> Run:
    """One after the other, with compiled bytecode, as after an ordinary installation."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(CACHE / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    each, peak = [], 0
    for line in lines:
        program, *words = line.split()
        command, start = [Path(sys.executable).with_name(program), *words], time.perf_counter()
        with (log := Path(folder, "log.txt")).open("w") as out:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out)
            while (status := process.poll()) is None:
                peak = max(peak, peak_gb(process.pid))
                time.sleep(0.01)
        if status:
            raise RuntimeError(f"{line} failed:\n{log.read_text()}")
        each.append(time.perf_counter() - start)
    return Run(each, peak)
