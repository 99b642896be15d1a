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


def start(sample):
    user = User()
    user.viewer.open_sample("napari-hic", sample)
    user.wait()
    return user, user.panel


def main_job():
    user, panel = start("genome")
    for track in list(user.workspace.entries):
        user.workspace.remove(track)
    user.type(panel.communities_tab.form.fields["size"], "3 Mb")
    user.click(panel.communities_tab.run_button)
    user.click(panel.domains_tab.call_button)
    user.reveal(panel.communities_tab.run_button)
    user.go("chrA:22M-32M")
    user.screenshot(FOLDER / "main.png")
    user.close()


def tads():
    user, panel = start("genome")
    user.go("chrA:22M-28M")
    user.click(panel.domains_tab.confidence_button)
    user.screenshot(FOLDER / "tads.png")
    deep = user.map_name
    user.click(user.section("thin").button)
    user.click(panel.domains_tab.call_button)
    user.choose(panel.map_tab.second_map, deep)
    user.click(panel.map_tab.triangles.triangle)
    user.screenshot(FOLDER / "two-maps.png")
    user.close()


def scales():
    user, panel = start("genome")
    user.choose(panel.bin_size, "100 kb")
    user.click(panel.communities_tab.scales.find_button)
    user.click(panel.communities_tab.compartments_button)
    user.screenshot(FOLDER / "scales.png")
    user.close()


def smoothing():
    user, panel = start("cells")
    user.click(panel.smoothing_tab.assess_button)
    user.click(panel.smoothing_tab.apply_buttons["topdom"])
    user.screenshot(FOLDER / "smoothing.png")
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
    for make in (main_job, tads, scales, smoothing, landscapes):
        make()
