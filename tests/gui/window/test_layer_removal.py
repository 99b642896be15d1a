"""Layers are freed in the OpenGL context that drew them. In any other, the driver can crash."""

import numpy as np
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


def test_duplicates_stay_on_their_chromosome(on_coarse):
    user, layers, chrom = on_coarse, on_coarse.viewer.layers, on_coarse.workspace.view.chrom
    user.click(user.section("thin").button)
    user.click(user.panel.domains_tab.call_button)
    for entry in user.workspace.here():
        layers.append(type(layers[entry.name]).create(*layers[entry.name].as_layer_data_tuple()))
        user.wait(0.2)
    assert len(user.workspace.here()) == 4
    assert len(layers) == 5
    user.go("chrA" if chrom != "chrA" else "chrB")
    assert [layer.name for layer in layers] == [user.map_name]


def test_undo_brings_deleted_edits_back(on_coarse):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    user.click(tab.call_button)
    user.session.result_layers.reshaped.emit(
        user.workspace.shown.scene.domains, np.array([[0, 1_000_000], [1_000_000, 3_000_000]])
    )
    user.wait()
    edited = user.result("TopDom, edited")
    user.viewer.layers.remove("TopDom, edited")
    assert len(user.workspace.entries) == 1
    user.click(tab.editor.undo_button)
    assert user.result("TopDom, edited") is edited
    assert "TopDom, edited" in user.viewer.layers


def test_shapes_that_are_yet_to_be_redrawn_edit_nothing(on_coarse):
    user = on_coarse
    user.choose(user.panel.scope, "all chromosomes")
    user.click(user.panel.domains_tab.call_button)
    layer, before = user.viewer.layers["TopDom"], list(user.workspace.entries)
    other = next(entry for entry in before if entry.chrom != user.workspace.view.chrom)
    user.session.go_to(other.value.bins.region)
    layer.data = layer.data[1:]
    user.wait()
    assert user.workspace.entries == before
    assert layer.nshapes == len(other.value)
