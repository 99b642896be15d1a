"""Starting the process that fills Numba's cache. It loads no library, so that it can come first."""

import atexit
import subprocess
import sys
from functools import cache


@cache
def compiling_process() -> subprocess.Popen[bytes]:
    """A process, since compiling on a thread makes the window stutter.

    It ends within seconds once the cache is full. If it fails, kernels compile on first use.
    """
    # With -P, it imports nothing from the folder that the user is in.
    command = [sys.executable, "-P", "-m", "napari_hic.gui.jobs.precompile"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    atexit.register(process.kill)
    return process
