"""Make the pictures in docs/images from the sample data.

xvfb-run -a -s "-screen 0 1920x1080x24" python -m scripts.screenshots
"""

from pathlib import Path

from matplotlib.figure import Figure
from napari.settings import get_settings

import napari_hic as hic
from napari_hic.plots.landscape import plot_landscape
from tests.gui.user import User

FOLDER = Path(__file__).parents[1] / "docs/images"


def start(sample, size=(1366, 768)):
    user = User(size)
    user.viewer.open_sample("napari-hic", sample)
    user.wait()
    return user, user.panel


def main_job():
    user, panel = start("genome", size=(1700, 740))
    user.choose(panel.map_tab.triangles.depth, "3 Mb")
    user.go("chrA:31.3M-36.3M")
    user.click(panel.loops_tab.call_button)
    user.click(panel.domains_tab.confidence_button)
    user.screenshot(FOLDER / "main.png")
    user.close()


def conditions():
    user, panel = start("conditions")
    tab = panel.conditions_tab
    user.click(tab.compare.button)
    boundary = tab.table.model().index(1, 0)
    user.click(tab.table.viewport(), tab.table.visualRect(boundary).center())
    user.screenshot(FOLDER / "conditions.png")
    user.close()


def scales():
    user, panel = start("genome")
    user.choose(panel.bin_size, "100 kb")
    user.click(panel.communities_tab.scales.find_button)
    user.click(panel.communities_tab.compartments_button)
    user.screenshot(FOLDER / "scales.png")
    user.close()


def landscapes():
    """Of each class, the setting of a sweep whose runs differ most."""
    counts = hic.read(hic.sample_path(), region="chrA", bin_size=50_000)
    swept = hic.sweep(counts, runs=50)
    figure = Figure((11, 5), layout="constrained")
    kinds = ("robust", "local maxima", "degenerate", "trivial")
    for axes, kind in zip(figure.subplots(2, 2).flat, kinds, strict=True):
        alike = swept.scales if kind == "robust" else [s for s in swept.settings if s.kind == kind]
        setting = max(alike, key=lambda setting: setting.mean_distance)
        runs = hic.louvain(counts, **setting.louvain_settings | {"runs": 1000})
        plot_landscape(axes, hic.landscape(runs))
    figure.savefig(FOLDER / "landscapes.png", dpi=100)


if __name__ == "__main__":
    get_settings(path=None)
    for make in (main_job, conditions, scales, landscapes):
        make()
