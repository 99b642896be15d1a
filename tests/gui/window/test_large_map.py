"""The far end of a 250 Mb chromosome at 1 kb, on screenshots."""

import cooler
import numpy as np
import pandas as pd
import pytest
from qtpy.QtCore import QPoint
from qtpy.QtGui import QImage

import napari_hic as hic
from napari_hic.gui.napari_internals import canvas_widget
from napari_hic.model.source import Source

LENGTH, EDGE = 249_250_621, 248_000_000
"""Every level has a bin edge at ``EDGE``, where a block of contacts, a domain and a track start."""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    rows, columns = (axis + EDGE // 1000 for axis in np.triu_indices(1000))
    pixels = pd.DataFrame({"bin1_id": rows, "bin2_id": columns, "count": 4})
    bins = cooler.binnify(pd.Series({"chr1": LENGTH}), 1000)
    cooler.create_cooler(str(folder / "large.cool"), bins, pixels)
    (folder / "domains.bedpe").write_text(f"chr1\t{EDGE}\t{EDGE + 10**6}\t" * 2 + "\n")
    (folder / "signal.bedGraph").write_text(f"chr1\t{EDGE}\t{EDGE + 10**6}\t1\n")
    return folder


def pixels_of(user, widget):
    """A widget's rows of the window's screenshot, as RGB."""
    image = user.window.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    bits = image.constBits()
    data = bits.asstring(image.sizeInBytes()) if hasattr(bits, "asstring") else bytes(bits)
    top = widget.mapTo(user.window, QPoint(0, 0)).y()
    rgb = np.frombuffer(data, np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)
    return rgb[top : top + widget.height()]


def test_map_shapes_ruler_and_tracks_agree_on_every_level(user, files):
    user.drop(files / "large.cool")
    user.choose(user.panel.map_tab.values, "counts")
    user.drop(files / "domains.bedpe", files / "signal.bedGraph")
    layer, shapes = user.session.map_layers.layer, user.viewer.layers["domains"]
    canvas, tracks, seen = canvas_widget(user.viewer), user.panel.tracks, set()
    layer.contrast_limits = (layer.contrast_limits[0], layer.contrast_limits[0] + 0.01)
    left = canvas.mapTo(user.window, QPoint(0, 0)).x()
    for size in user.session.map_layers.picture.sizes:
        half = size * min(canvas.width(), canvas.height()) // 3
        shapes.visible = False
        user.session.viewport.go_to(hic.Region("chr1", EDGE - half, EDGE + half))
        user.wait()
        seen.add(layer.data_level)
        inside = max(min(400_000, half // 2), size // 2)
        point = user.pixel_of(EDGE + inside, EDGE)
        x, y = round(left + point.x(), 3), int(point.y())
        near = slice(round(x) - 8, round(x) + 9)
        filled = pixels_of(user, canvas)[y, near].sum(axis=1) < 100
        assert near.start + filled.argmax() == pytest.approx(x, abs=1)

        lanes = pixels_of(user, tracks.canvas)[:, near]
        bar = (np.abs(lanes - lanes[:, :1]).max(axis=2) > 40).sum(axis=0) > len(lanes) / 4
        if size <= 10**6:  # Beyond that, the signal is narrower than a pixel.
            assert near.start + bar.argmax() == pytest.approx(x, abs=1)
        corner = tracks.canvas.mapTo(user.window, QPoint(0, 0)).x()
        assert corner + tracks.axes.transData.transform((EDGE, 0))[0] == pytest.approx(x, abs=1)

        shapes.visible = True
        user.wait()
        row = pixels_of(user, canvas)[y, near]
        outline = np.flatnonzero(row[:, 2] - row[:, 0] > 150)
        assert near.start + outline[:2].mean() + 0.5 == pytest.approx(x, abs=1)
    assert seen == set(range(len(layer.data)))


def test_no_standard_control_reads_a_whole_fine_level(user, files, monkeypatch):
    user.drop(files / "large.cool")
    layer, fetch, cells = user.session.map_layers.layer, Source.fetch, []

    def counted(source, rows, columns, cell=None):
        cells.append(len(rows) * len(columns))
        return fetch(source, rows, columns, cell)

    monkeypatch.setattr(Source, "fetch", counted)
    user.viewer.add_layer(layer.create(*layer.as_layer_data_tuple()))
    user.wait()
    for shown in user.viewer.layers:
        shown.locked_data_level = 0
        assert shown.locked_data_level is None
        shown.reset_contrast_limits()
    user.viewer.dims.ndisplay = 3
    user.wait()
    user.viewer.dims.ndisplay = 2
    with pytest.raises(hic.HicError, match="too much"):
        np.asarray(layer.data[0])
    user.start_afresh()  # The second layer is drawn once more, when no map is on show.
    assert 0 < max(cells) <= 3000**2
