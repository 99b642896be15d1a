"""Compiling the kernels while the user makes the first clicks."""

import atexit
import subprocess
import sys
from functools import cache


@cache
def warm_up() -> None:
    """In a process, since compiling on a thread holds the GIL and makes the window stutter.

    It fills Numba's cache, and ends within seconds once that is full. If it fails, kernels
    compile on first use.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "napari_hic.studies.warm_up"],  # -P: import nothing from here.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    atexit.register(process.kill)
