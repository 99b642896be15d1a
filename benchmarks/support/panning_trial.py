"""Print the CPU seconds of a pan step with six tracks. It also runs on the first release."""

import sys
import time
from statistics import median

import numpy as np
from napari.settings import get_settings
from qtpy.QtWidgets import QApplication

from napari_hic.gui import panel
from tests.gui.user import User

get_settings(path=None)
panel.warm_up = lambda: None
user = User()
assert user.panel
for path in sys.argv[1:]:
    user.drop(path)
steps = []
for locus, step_kb in (("chr10:20M-120M", 1000), ("chr10:80M-90M", 200), ("chr10:89M-91M", 40)):
    user.go(locus)
    camera, own = user.viewer.scene.camera, []
    for _ in range(25):
        before = time.process_time()
        camera.center = np.add(camera.center, (0, step_kb, step_kb))
        for _ in range(4):  # The move, the tracks' update, their drawing, and the paint.
            QApplication.processEvents()
        own.append(time.process_time() - before)
    steps.append(median(own))
print(np.mean(steps))
