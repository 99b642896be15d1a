"""The guide's steps, made in a copy of the package, give a function and a subcommand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import napari_hic as hic

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "CONTRIBUTING.md").read_text("utf-8").partition("## Add an analysis")[2]
TRIAL = """
import doctest, sys
import napari_hic as hic
from napari_hic.cli.main import main

counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
hic.save(hic.nearby_share(hic.normalize(counts), within=2_000_000), "by_api.hicproj")
assert doctest.testmod(sys.modules[hic.nearby_share.__module__], globs={"hic": hic}) == (0, 2)
sys.exit(main(sys.argv[1:]))
"""


def test_the_example_analysis_runs_by_the_api_and_as_a_subcommand(tmp_path):
    source, export, row, command = re.findall(r"^```\w+\n(.*?)^```", GUIDE, re.M | re.S)
    files = [tmp_path / name for name in re.findall(r"`(src/.+?)`", GUIDE)]
    shutil.copytree(Path(hic.__file__).parent, tmp_path / "src/napari_hic")
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    files[0].write_text(source, "utf-8")
    files[1].write_text(files[1].read_text("utf-8") + export, "utf-8")
    table = files[2].read_text("utf-8").replace("WORKFLOWS = {\n", "WORKFLOWS = {\n" + row)
    files[2].write_text(table, "utf-8")

    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    trial = [sys.executable, "-c", TRIAL, *command.split()[1:]]
    subprocess.run(trial, cwd=tmp_path, env=environment, check=True)

    dense = hic.normalize(hic.read(hic.sample_path(), region="chrB", bin_size=250_000)).to_dense()
    expected = [
        np.nansum(own[max(at - 8, 0) : at + 9]) / (np.nansum(own) or np.nan)
        for at, own in enumerate(dense)
    ]
    by_api = hic.load(tmp_path / "by_api.hicproj")
    np.testing.assert_allclose(by_api.values, expected)
    (written,) = (tmp_path / "nearby").rglob("*.bedgraph")
    by_command = hic.read_annotation(written).to_track(by_api.bins)
    np.testing.assert_allclose(by_command.values, expected, rtol=1e-4)
