"""A saved figure has the screen's region, bin size, colors and annotations, pixel against pixel."""

from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.text import Text

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.model.region import format_length
from tests.gui.window.screens import are_alike, on_screen, open_maps, rgb, simulated

HERE = "chr1:2M-8M"
NEIGHBORS = list(product((-1, 0, 1), repeat=2))
VIEWS = {
    "square": (["wt"], HERE, {}),
    "off-diagonal": (["wt"], "chr1:3M-6M x chr1:7M-10M", {}),
    "triangle": (["wt"], HERE, {"triangle": True, "depth": 1_500_000}),
    "strips": (["ko", "wt"], HERE, {"triangle": True, "depth": 2_000_000}),
    "halves": (["ko", "wt"], HERE, {}),
    "ratio": (["ko", "wt"], HERE, {"ratio": True}),
    "between chromosomes": (["wt"], "chr1:2M-6M x chr2:1M-5M", {}),
    "sparse": (["sparse"], HERE, {}),
}


class Saved:
    """A figure, and the pixels of its file."""

    def __init__(self, figure, path):
        self.figure, self.pixels = figure, (imread(path)[..., :3] * 255).round().astype(int)
        self.text = " | ".join(text.get_text() for text in figure.findobj(Text))

    def at(self, loci, strip, is_triangle, right=0, down=0):
        rows, columns = np.transpose(loci)
        points = ((rows + columns) / 2, columns - rows) if is_triangle else (columns, rows)
        to_shares = self.figure.axes[strip].transData + self.figure.transFigure.inverted()
        x, y = to_shares.transform(np.transpose(points)).T
        height, width, _ = self.pixels.shape
        return self.pixels[((1 - y) * height).astype(int) + down, (x * width).astype(int) + right]


@pytest.fixture
def folder(tmp_path_factory):
    return simulated(tmp_path_factory.getbasetemp())


@pytest.fixture
def saved(monkeypatch, tmp_path):
    """Runs what writes a PNG to the path that it is given."""
    figures, savefig = [], Figure.savefig

    def noting(figure, *arguments, **options):
        figures.append(figure)
        savefig(figure, *arguments, **options | {"dpi": 130})

    def run(write):
        write(path := tmp_path / f"{len(figures)}.png")
        return Saved(figures[-1], path)

    monkeypatch.setattr(Figure, "savefig", noting)
    return run


def by_button(user, answers):
    def write(path):
        answers.paths.append(path)
        user.click(user.panel.save_tab.figure_button)

    return write


def cell_middles(view):
    """Of the cells that lie well inside the view, and not under the figure's names of halves."""
    size, (rows, columns) = view.bin_size, (view.rows, view.columns)
    sides = [np.arange(one.start // size + 2, one.end // size - 2) for one in (rows, columns)]
    loci = (np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2) + 0.5) * size
    apart = loci[:, 1] - loci[:, 0]
    if view.depth:
        return loci[(apart > 0) & (apart < view.depth - size)]
    return loci[np.abs(apart) < 4_000_000] if len(view.panels[0].names) == 2 else loci


def check_same(user, figure, names, image):
    view, viewport = user.session.region_view(), user.session.viewport
    layer, loci = user.session.map_layers.layer, cell_middles(view)
    assert view.bin_size == layer.data[layer.data_level].bin_size
    for words in (f"{format_length(view.bin_size)} bins", view.scale.label, *names):
        assert words in figure.text.replace("\n", " ")
    for strip, panel in enumerate(view.panels):
        axes, (top, bottom) = figure.figure.axes[strip], viewport.span(0)
        assert axes.get_xlim() == pytest.approx(viewport.span(), abs=1)
        assert axes.get_ylim() == pytest.approx(
            (0, view.depth) if view.depth else (bottom, top), abs=1
        )
        screen, paper = on_screen(user, loci, strip, image), figure.at(loci, strip, view.depth)
        assert are_alike(screen, paper).mean() > 0.99
        one_bin_off = figure.at(loci + view.bin_size, strip, view.depth)
        assert are_alike(screen, one_bin_off).mean() < 0.8
        for drawn in panel.outlines.values():
            # The middle of each domain's right or top side, whichever is in view.
            sides = np.array([(box[0], (box[2] + box[3]) / 2) for box in drawn.boxes])
            sides = sides[(view.columns.start < sides[:, 1]) & (sides[:, 1] < view.columns.end)]
            if len(sides):
                assert are_alike(on_screen(user, sides, strip, image), rgb(drawn.color)).all()
                around = [figure.at(sides, strip, view.depth, *step) for step in NEIGHBORS]
                assert (
                    np.abs(np.subtract(around, rgb(drawn.color))).max(axis=2).min(axis=0).max()
                    < 110
                )


@pytest.mark.parametrize("name", VIEWS)
def test_the_window_the_library_and_the_command_draw_the_screen(user, answers, folder, saved, name):
    maps, locus, settings = VIEWS[name]
    ids = open_maps(user, folder, *maps)
    user.workspace.show(compared_with=ids[0], **settings)
    user.drop(known := folder / "known.bedpe")
    user.go(locus)
    view, names = user.session.region_view(), maps[::-1]
    assert len(view.panels) == (2 if name == "strips" else 1)
    assert any(view.panels[0].outlines) == (name != "between chromosomes")
    image = user.viewer.screenshot(flash=False)
    check_same(user, saved(by_button(user, answers)), names, image)

    first, *others = paths = [str(folder / f"{one}.cool") for one in names]
    words = [first, str(known), "--region", str(view.columns)]
    options = {"region": view.columns, "depth": view.depth, "ratio": name == "ratio"}
    sources = list(map(hic.open_source, paths))
    if view.depth:
        words += ["--depth", str(view.depth), *(w for one in others for w in ("--strip", one))]
    else:
        words += ["--rows", str(view.rows), *(w for one in others for w in ("--versus", one))]
        words += ["--ratio"] * options["ratio"]
        options |= {"rows": view.rows, "versus": sources.pop() if others else None}
    figure = hic.plot_region(sources, hic.read_annotation(known), **options)
    check_same(user, saved(figure.savefig), names, image)
    check_same(user, saved(lambda path: main(["plot", *words, "-o", str(path)])), names, image)


def test_what_the_user_sets_in_napari_goes_into_the_figure(user, answers, folder, saved):
    open_maps(user, folder, "wt")
    user.drop(folder / "known.bedpe")
    user.go(HERE)
    user.choose(user.panel.colors.bin_size, "200 kb")
    layer = user.session.map_layers.layer
    layer.colormap, layer.gamma = "turbo", 0.6
    layer.contrast_limits = np.add(layer.contrast_limits, (0.4, -0.2))
    user.viewer.layers["known"].current_edge_color = "#ff00ff"
    user.wait()
    view = user.session.region_view()
    assert (view.bin_size, view.panels[0].outlines["known"].color) == (200_000, "#ff00ff")
    check_same(user, saved(by_button(user, answers)), ["wt"], user.viewer.screenshot(flash=False))
