"""The command's figures of regions are those of `plot_region`."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.io.opening_maps import open_map

SAMPLE, GENES = str(hic.sample_path()), str(hic.sample_path("simulated_genes.bed"))


@pytest.fixture
def plot(monkeypatch):
    def drawn(*words):
        figure = Figure()
        monkeypatch.setattr("napari_hic.cli.figures.save_figure", lambda draw, _: draw(figure))
        assert main(["plot", *words]) == 0
        return figure

    return drawn


def assert_alike(one, other):
    assert one.get_size_inches() == pytest.approx(other.get_size_inches())
    assert [t.get_text() for t in one.texts] == [t.get_text() for t in other.texts]
    for own, its in zip(one.axes, other.axes, strict=True):
        assert own.axis() == pytest.approx(its.axis())
        assert [t.get_text() for t in own.texts] == [t.get_text() for t in its.texts]
        for first, second in zip(own.images, its.images, strict=True):
            assert (first.get_clim(), first.cmap.name) == (second.get_clim(), second.cmap.name)
            np.testing.assert_array_equal(first.get_array(), second.get_array())


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("-r sim20 --depth 1M --width 89", {"region": "SIM20", "depth": "1M", "width_mm": 89}),
        (
            "-r chrA:0-4M --rows chrB:1M-3M --title Trans --linear --limits 0 0.01",
            {"region": "chrA:0-4M", "rows": "chrB:1M-3M", "title": "Trans", "log": False}
            | {"limits": (0, 0.01)},
        ),
    ],
)
def test_it_draws_what_python_does(plot, words, options):
    expected = hic.plot_region(hic.open_source(SAMPLE), hic.read_annotation(GENES), **options)
    assert_alike(plot(SAMPLE, GENES, *words.split()), expected)


def test_between_chromosomes_each_side_has_its_own_weights(plot):
    figure = plot(SAMPLE, "-r", "chrA", "--rows", "chrB", "-b", "200kb", "--linear")
    rows, columns = (
        hic.normalize(hic.read(SAMPLE, region=c, bin_size=200_000)) for c in ("chrB", "chrA")
    )
    counts = hic.open_source(SAMPLE).fetch(rows.bins, columns.bins)
    expected = counts * np.outer(rows.weights, columns.weights)
    np.testing.assert_allclose(figure.axes[0].images[0].get_array().filled(np.nan), expected, 1e-5)


def test_strips_and_labels(plot):
    words = "-r", "chrA:0-4M", "-b", "100kb", "--strip", SAMPLE, "--label"
    assert main(["plot", SAMPLE, *words, "nothing", "x"]) == 1
    figure = plot(SAMPLE, *words, "balanced contacts per 100 kb pixel", "Contacts")
    assert [len(axes.images) for axes in figure.axes] == [1, 1, 0]
    assert "Contacts" in [text.get_text() for text in figure.texts]


def test_the_saved_view(plot):
    files, genes = open_map([SAMPLE]).files, hic.read_annotation(GENES)
    view = {"map": files.id, "chrom": "chrA", "triangle": True, "depth": 900_000, "marked": "SIM20"}
    view |= {"place": {"start": 10**6, "end": 5 * 10**6}, "colormap": "magma"}
    hic.save(hic.Project((files,), (hic.Entry(genes.name, genes),), view), "a.hicproj")
    words = "-r", "chrA:1M-5M", "--depth", "900k", "--mark", "SIM20", "--colormap", "magma"
    assert_alike(plot("a.hicproj", "--view"), plot(SAMPLE, GENES, *words))


def test_options_that_do_not_go_together(capsys):
    for option, message in {"--ratio": "second map", "--view": "saved from the window"}.items():
        with pytest.raises(SystemExit):
            main(["plot", SAMPLE, option])
        assert message in capsys.readouterr().err
    assert not list(Path().iterdir())
