"""The window at 1366 × 768: browsing a large map, stalls, and the wait for a first result."""

import json
import os
import subprocess
import sys
import tempfile

from benchmarks.support.harness import Row
from benchmarks.support.large_map import large_map

LONGEST_STALL, LONGEST_START = 0.2, 12
# As the command does, it starts the compiling before it loads napari.
_TRIAL = """
import sys
from napari_hic.gui.jobs.compiling import compiling_process
compiling_process()
from benchmarks.support.window_trials import main
main(sys.argv[1])
"""


def on_screen(command):
    screen = [] if "DISPLAY" in os.environ else ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"]
    return [*screen, *command]


def trial(name, **environment):
    command = on_screen([sys.executable, "-c", _TRIAL, name])
    printed = subprocess.check_output(command, env=os.environ | environment, text=True)
    return json.loads(printed.splitlines()[-1])


def rows():
    large_map()
    with tempfile.TemporaryDirectory() as cache:
        for start in ("first", "second"):
            found = trial("first_landscape", NUMBA_CACHE_DIR=cache)
            note = f"map after {found['map']:.1f} s; longest stall {found['stall']:.2f} s"
            job = f"From the {start} start to chr10's landscape"
            yield Row(job, found["landscape"], "the limit", LONGEST_START, 1, note)
            warm = [sys.executable, "-m", "napari_hic.gui.jobs.precompile"]
            subprocess.run(
                warm,
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                check=True,
                stdout=subprocess.DEVNULL,
            )

    found, peer = trial("browsing"), "hictkpy and a plain image"
    note = f"{found['bytes'] / 1e9:.2f} GB beyond napari"
    yield Row(
        "First picture of 250 Mb at 1 kb", found["open"], peer, found["plain open"], 0.5, note
    )
    yield Row("Pan step at 1 kb", found["pan"], peer, found["plain pan"], 0.5)

    found = trial("many_domains")
    limit = "the map's own stall + 0.2 s", found["bare"] + LONGEST_STALL, 1
    for action in ("pan", "slider"):
        yield Row(
            f"Longest stall, {action} step, {found['domains']:,} domains", found[action], *limit
        )

    small, large = trial("features").values()
    for name, (seconds, stall) in large.items():
        first_seconds, first_stall = small[name]
        note = f"stall {stall:.2f} s; first use, on the sample: {first_seconds:.2f} s, "
        note += f"stall {first_stall:.2f} s"
        yield Row(f"{name}, chr20 at 25 kb", seconds, note=note)
    stalls = [(stall, name) for own in (small, large) for name, (_, stall) in own.items()]
    note = f"{sum(stall > LONGEST_STALL for stall, _ in stalls)} of {len(stalls)} are over"
    stall, name = max(stalls)
    yield Row(f"The longest of these stalls ({name})", stall, "the limit", LONGEST_STALL, 1, note)
