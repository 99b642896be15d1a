"""Getting ready while the user makes the first clicks."""

import subprocess
from collections.abc import Sequence
from functools import cache
from threading import Event, Thread

from napari_hic.gui.jobs.compiling import compiling_process
from napari_hic.gui.napari_internals import load_shape_code
from napari_hic.io.example_data import sample_path
from napari_hic.io.read import open_source
from napari_hic.model.runtime.progress import report
from napari_hic.studies.running.call import Call, Results
from napari_hic.studies.running.piece import Piece

_SECONDS_BETWEEN_CHECKS = 0.05
_sampler_is_cached = Event()
_sampler_is_cached.set()


@cache
def warm_up() -> None:
    _sampler_is_cached.clear()
    Thread(target=_prepare, args=(compiling_process(),), daemon=True).start()


def after_compiling(call: Call, pieces: Sequence[Piece]) -> Results:
    """On a worker: let the process finish what this one would otherwise compile a second time."""
    while not _sampler_is_cached.wait(_SECONDS_BETWEEN_CHECKS):
        report("Compiling, once after installing", 0, 0)
    return call(pieces)


def _prepare(process: subprocess.Popen[bytes]) -> None:
    """The first picture and the first shapes each load a second's worth of code."""
    try:
        source = open_source(sample_path())
        bins = source.bins(next(iter(source.chromosomes)), source.resolutions[-1])
        source.fetch(bins, bins)
        load_shape_code()
        if process.stdout is not None:
            process.stdout.readline()
    finally:
        _sampler_is_cached.set()
