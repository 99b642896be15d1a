"""A short use of the API, the command and the window. smoke.sh runs it on a fresh install."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import napari_hic as hic
from napari_hic.gui.launch import launch

_WINDOW_SECONDS = 300


def use_the_api() -> None:
    counts = hic.read(hic.sample_path(), region="chrA:0-10M", bin_size=100_000)
    balanced = hic.normalize(counts)
    domains = hic.topdom(balanced)
    assert len(domains) > 3
    assert len(hic.insulation(balanced)) > 3
    assert "Shin" in hic.methods_text(domains)
    for result in (domains, balanced, hic.compartments(balanced)):
        for suffix in hic.export_formats(result):
            hic.export(result, f"{type(result).__name__}{suffix}")
    assert len(hic.read_annotation("Domains.bed").table) == len(domains)
    assert len(hic.read_annotation("Domains.bw").table) > 3
    np.testing.assert_array_equal(hic.read("ContactMap.cool").to_dense(), balanced.to_dense())
    np.savetxt("dense.txt.gz", counts.to_dense())
    text = hic.read("dense.txt.gz", chrom="chrA", bin_size=100_000)
    np.testing.assert_array_equal(text.to_dense(), counts.to_dense())
    hic.save(domains, "domains.hicproj")
    assert hic.load("domains.hicproj").to_frame().equals(domains.to_frame())


def use_the_libraries_of_rare_formats() -> None:
    import h5py
    import hdf5plugin
    import hictkpy

    with h5py.File("blosc.h5", "w") as file:
        file.create_dataset("matrix", data=np.ones((50, 50)), **hdf5plugin.Blosc())
    assert hic.read("blosc.h5", chrom="chr1", bin_size=10).to_dense().sum() == 2500
    writer = hictkpy.hic.FileWriter("map.hic", {"chr1": 100}, 10)
    writer.add_pixels_from_dict({"bin1_id": [0], "bin2_id": [1], "count": [7]})
    writer.finalize()
    assert hic.read("map.hic").to_dense()[0, 1] == 7


def use_the_command() -> None:
    place = [str(hic.sample_path()), "-b", "100kb", "-r", "chrA:0-10M"]
    for words, written in [
        (["info", place[0]], "."),
        (["normalize", *place, "-o", "normalized"], "normalized/*.cool"),
        (["tads", *place, "-o", "tads"], "tads/*.bed"),
        (["landscape", *place, "--size", "1Mb", "--runs", "12", "-o", "runs"], "runs/*.pdf"),
        (["plot", *place, "tads/project.hicproj", "-o", "region.png"], "region.png"),
    ]:
        # As a user starts it, without the folders that this process made for itself.
        plain = {name: value for name, value in os.environ.items() if not name.startswith("XDG")}
        subprocess.run(["napari-hic", *words], check=True, env=plain)
        assert written == "." or list(Path().glob(written)), written


def use_the_window() -> None:
    """The command opens the project, and a look at the window takes the place of the user."""
    import napari
    from qtpy.QtWidgets import QApplication

    def look() -> None:
        viewer, deadline = napari.current_viewer(), time.monotonic() + _WINDOW_SECONDS
        while not {"image", "shapes"} <= {
            layer.as_layer_data_tuple()[2] for layer in viewer.layers
        }:
            assert time.monotonic() < deadline, f"The window has only {viewer.layers}."
            QApplication.processEvents()
            time.sleep(0.05)
        assert viewer.screenshot(flash=False).std() > 0
        viewer.close()

    napari.run = look
    launch(["tads/project.hicproj"])


if __name__ == "__main__":
    assert not any(os.access(place, os.W_OK) for place in (sys.prefix, hic.__file__, Path.home()))
    for step in (use_the_api, use_the_libraries_of_rare_formats, use_the_command, use_the_window):
        step()
        print(f"Passed: {step.__name__}", flush=True)
