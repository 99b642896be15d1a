"""Layers are freed in the OpenGL context that drew them. In any other, the driver can crash."""

import pytest
from qtpy.QtGui import QOpenGLContext

from napari_hic.gui.napari_internals import canvas_widget


@pytest.mark.parametrize(
    "remove",
    [lambda user: user.workspace.show(chrom="chrA"), lambda user: user.viewer.layers.clear()],
    ids=["another chromosome", "all layers"],
)
def test_layers_are_freed_in_the_canvas_context(on_coarse, remove):
    user, canvas, in_context = on_coarse, canvas_widget(on_coarse.viewer), []
    user.click(user.panel.domains_tab.call_button)
    user.viewer.layers.events.removed.connect(
        lambda: in_context.append(QOpenGLContext.currentContext() is canvas.context())
    )
    canvas.doneCurrent()
    remove(user)
    user.wait()
    assert set(in_context) == {True}
