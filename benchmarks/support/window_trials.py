"""Measurements in a real window. `bench_window` runs each in a process of its own."""

import json
import os
import resource
import time
from statistics import median

import numpy as np
import psutil
from napari.settings import get_settings
from qtpy.QtCore import QEventLoop, QTimer
from qtpy.QtWidgets import QApplication

import napari_hic as hic
from benchmarks.support.large_map import PATH
from napari_hic.gui.jobs.compiling import compiling_process
from napari_hic.gui.launch import keep_responsive
from napari_hic.gui.napari_internals import canvas_widget
from tests.gui.user import User
from tests.shared_data import SHARED

GM12878 = SHARED / "data/gm12878"
FIVE_CHROMOSOMES = GM12878 / "GM12878_100kb_cis_5chroms.cool"


def start():
    """As the command does."""
    user = User()
    assert user.panel
    keep_responsive()
    return user


def age():
    return time.time() - psutil.Process().create_time()


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def until_drawn(user, action):
    """From an action to the end of the frame that shows it."""
    before = time.perf_counter()
    action()
    for _ in range(2):  # The first frame tells napari which window of a level to read.
        canvas_widget(user.viewer).repaint()
    return time.perf_counter() - before


def run_window(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def timed(user, action):
    """How long an action's work takes, and the longest that the window stalls meanwhile."""
    beats, heart = [time.perf_counter()], QTimer(interval=5)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    action()
    while user.is_busy:  # Asking takes time, so it is seldom done.
        run_window(25)
    seconds = time.perf_counter() - beats[0]
    run_window(300)
    heart.stop()
    return seconds, float(np.diff(beats).max())


def pan(user, step_kb):
    camera = user.viewer.scene.camera
    camera.center = np.add(camera.center, (0, step_kb, step_kb))


def browsing():
    from napari_hic.io.maps.hictk import hictkpy

    user = start()
    user.viewer.open(hic.sample_path(), plugin="napari-hic")
    user.wait()
    user.viewer.layers.clear()
    compiling_process().wait()  # Or the warm-up would slow only our side.
    own_bytes, found = peak_bytes(), {}
    opening = []
    for _ in range(7):
        user.viewer.layers.clear()
        user.wait()
        opening.append(until_drawn(user, lambda: user.viewer.open(PATH, plugin="napari-hic")))
        user.wait()
    layer = user.viewer.layers[0]
    first_size = layer.data[layer.data_level].bin_size
    for megabases in (100, 30, 10, 3, 0.5):
        user.go(f"chr1:120M-{120 + megabases}M")
    user.workspace.show(locked_bin_size=1000)  # On its own the window would fill coarser bins.
    user.wait()
    assert layer.data_level == 0
    first, last = (int(side) for side in user.session.viewport.span())
    steps = []
    for _ in range(15):
        steps.append(until_drawn(user, lambda: (pan(user, 250), QApplication.processEvents())))
        user.wait()
    found = {"open": median(opening), "pan": median(steps), "bytes": peak_bytes() - own_bytes}

    def plain(size, region):
        pixels = hictkpy.File(str(PATH), size).fetch(region, count_type="float").to_numpy()
        return np.log1p(pixels, dtype=np.float32)

    opening, steps = [], []
    for _ in range(7):
        user.viewer.layers.clear()
        user.wait()
        opening.append(until_drawn(user, lambda: user.viewer.add_image(plain(first_size, "chr1"))))
    for shift in range(0, 15 * 250_000, 250_000):
        region = f"chr1:{first + shift}-{last + shift}"
        show = lambda region=region: setattr(user.viewer.layers[0], "data", plain(1000, region))  # noqa: E731
        steps.append(until_drawn(user, lambda show=show: (show(), QApplication.processEvents())))
        user.wait()
    return found | {"plain open": median(opening), "plain pan": median(steps)}


def many_domains():
    user = start()
    user.drop(PATH)
    tab = user.panel.domains_tab
    user.choose(user.panel.bin_size, "5 kb")
    user.choose(tab.callers.form.fields["test"].native, "none")
    tab.callers.form.set_values({"refine": False})
    user.type(tab.callers.form.fields["window"], 3)

    def worst(action):
        stalls = []
        for locus in ("chr1", "chr1:100M-130M", "chr1:100M-108M", "chr1:100M-102M"):
            user.go(locus)
            stalls += [timed(user, action)[1] for _ in range(3)]
        return max(stalls)

    def half_a_view():
        pan(user, np.ptp(user.session.viewport.span()) / 2000)

    bare = worst(half_a_view)
    user.click(tab.call_button)
    count = len(user.result("TopDom"))
    slid = worst(lambda: tab.slider.setValue(5 - tab.slider.value()))
    return {"domains": count, "bare": bare, "pan": worst(half_a_view), "slider": slid}


def features():
    user, found = start(), {}
    run_window(3000)  # A user takes as long to find a file.
    panel = user.panel
    domains, communities = panel.domains_tab, panel.communities_tab
    for path in (hic.sample_path(), GM12878 / "GM12878_replicate_chr20_25kb.cool"):
        user.viewer.layers.clear()
        communities.form.set_values({"alpha": 0.75, "gamma": None, "runs": 1000})
        steps = {"Open": lambda path=path: user.drop(path)}
        for at in range(domains.callers.chooser.count()):
            steps[domains.callers.chooser.itemText(at)] = lambda at=at: (
                domains.callers.chooser.setCurrentIndex(at),
                domains.call_button.click(),
            )
        steps |= {
            "Confidence": lambda: (
                domains.callers.chooser.setCurrentIndex(0),
                domains.confidence_button.click(),
            ),
            "Communities, 1,000 runs": communities.run_button.click,
            "Robust scales": communities.scales.find_button.click,
            "Compartments": user.section("compartments").button.click,
            "Saddle plot": user.section("saddle").button.click,
            "Loops": panel.loops_tab.call_button.click,
            "Pile-up": user.section("pileup").button.click,
            "Smoothing check": panel.smoothing_tab.assess_button.click,
            "Pearson view": lambda: panel.map_tab.values.setCurrentIndex(3),
            "Balanced view": lambda: panel.map_tab.values.setCurrentIndex(1),
            "Random walk": panel.smoothing_tab.smoothing.button.click,
        }
        found[path.stem] = {name: timed(user, step) for name, step in steps.items()}
    example = hic.sample_path("conditions/samples.csv").parent
    samples = example.glob("*.cool"), SHARED.glob("data/replicates/*HindIII*")
    for own, paths in zip(found.values(), samples, strict=True):
        user.start_afresh()
        user.drop(*paths)
        own["Compare four samples"] = timed(user, panel.conditions_tab.compare.button.click)
    return found


def opening():
    """From the drop of the first file to its drawn map."""
    user = start()
    seconds, _ = timed(user, lambda: user.drop(os.environ["MAP"]))
    assert user.session.map_layers.scale.label
    return {"seconds": seconds}


def first_landscape():
    """With no pause between the clicks, so that no compiling is hidden."""
    user = start()
    user.drop(FIVE_CHROMOSOMES)
    user.choose(user.panel.navigator.chromosomes, "chr10")
    opened = age()
    _, stall = timed(user, user.panel.communities_tab.run_button.click)
    user.result("Landscape")
    return {
        "map": opened,
        "landscape": age(),
        "stall": stall,
    }


def main(name):
    get_settings(path=None)
    print(json.dumps(globals()[name]()))
