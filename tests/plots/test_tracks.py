"""The rows under a map, as the window draws them."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.scene import scene_of
from napari_hic.plots.tracks import TrackRow, draw_track_rows
from napari_hic.plots.tracks.colors import A_RED, B_BLUE, GENE_COLOR, MARKED_COLOR
from napari_hic.plots.tracks.signals import fitted_limits


def drawn(rows, end, start=0, axes=None, **options):
    axes = axes or Figure((6, 0.7), dpi=100).add_axes((0, 0, 1, 1), frameon=False, xticks=[])
    axes.set_xlim(start, end)
    draw_track_rows(axes, rows, hic.Region("chr1", start, end), **options)
    return axes


def words(axes):
    return [text.get_text() for text in axes.texts]


def colors_under(axes, position):
    """Those of the pixels at a position, below the row's name."""
    (canvas := FigureCanvasAgg(axes.figure)).draw()
    column = np.asarray(canvas.buffer_rgba())[14:, int(axes.transData.transform((position, 0))[0])]
    return [to_hex(pixel / 255) for pixel in column]


def test_one_outlier_does_not_flatten_the_axis():
    values = np.random.default_rng(0).uniform(0, 10, 300)
    assert fitted_limits(values, True) == (0, 10)
    assert fitted_limits(np.append(values, 5000), True) == (0, 15)
    assert fitted_limits(np.append(values, -5000), False) == pytest.approx((-3, 10))
    assert fitted_limits(np.zeros(9), True) == (0, 1)


def test_a_signal_follows_its_limits_and_leaves_gaps():
    track = hic.Track(hic.Bins("chr1", 0, 4000, 1000), np.array([2, np.nan, 4, 1]))
    axes = drawn([TrackRow("x", track, color="#00aa00", limits=(0, 8))], 4000)
    heights = [colors_under(axes, at).count("#00aa00") for at in (500, 1500, 2500)]
    assert heights == pytest.approx([54 / 4, 0, 54 / 2], abs=2)
    assert words(axes) == ["x  [0 to 8]"]


def test_a_is_red_and_other_classes_keep_their_colors(annotation):
    line = "chr1 {0} {1} {2} 0 . {0} {1} {3}\n".format
    for names, expected in {"AB": [A_RED, B_BLUE], "XY": ["#008000", "#ffff00"]}.items():
        text = line(0, 500_000, names[0], "0,128,0") + line(500_000, 10**6, names[1], "255,255,0")
        axes = drawn([TrackRow("kinds", annotation(text, kind="intervals"))], 10**6)
        assert [colors_under(axes, at)[20] for at in (250_000, 750_000)] == expected
        assert words(axes) == ["kinds", *names]


def test_genes_stack_and_show_exons(annotation):
    text = "chr1 1000 9000 ONE 0 + 1000 9000 0 2 1000,1000 0,7000\n"
    text += "chr1 1000 2000 ONE 0 + 1000 2000 0 1 1000 0\n"
    text += "chr1 8000 12000 TWO 0 - 8000 12000 0 1 4000 0\n"
    axes = drawn([TrackRow("genes", annotation(text, kind="genes"))], 20_000)
    exon, intron, both = (colors_under(axes, at).count(GENE_COLOR) for at in (1500, 5000, 8500))
    assert intron <= 1 < exon == pytest.approx(both / 2, abs=1)
    assert sorted(words(axes)) == ["ONE", "TWO", "genes"]


@pytest.mark.parametrize("count", [150, 3000])
def test_the_marked_gene_is_named_in_any_crowd(annotation, count):
    text = "".join(f"chr1 {1000 * i} {1000 * i + 5000} G{i} 0 +\n" for i in range(count))
    genes = annotation(text + "chr1 70000 70010 TINY 0 -\n", kind="genes")
    assert "TINY" not in words(drawn([TrackRow("genes", genes)], 1000 * count))
    axes = drawn([TrackRow("genes", genes)], 1000 * count, marked="tiny")
    assert [t.get_color() for t in axes.texts if t.get_text() == "TINY"] == [MARKED_COLOR]


def test_a_redraw_leaves_nothing_behind(annotation):
    rows = [TrackRow("genes", annotation("chr1 10 90 A 0 +\nchr1 5010 5090 B 0 +\n", kind="genes"))]
    axes = drawn(rows, 6000, 5000, drawn(rows, 1000))
    assert (sorted(words(axes)), len(axes.collections)) == (["B", "genes"], 1)
    assert words(drawn([], 1000, axes=axes)) == []


@pytest.mark.pybigtools
def test_a_large_bigwig_shows_its_detail_while_its_file_is_unchanged(tmp_path, monkeypatch):
    import pybigtools

    def write(height):
        intervals = [("chr1", 0, 4, height), ("chr1", 4, 12, 6.0)]
        pybigtools.open(str(tmp_path / "a.bw"), "w").write({"chr1": 45}, iter(intervals))

    write(1.0)
    monkeypatch.setattr("napari_hic.io.annotations.bigwig._LARGEST_EXACT_BYTES", 0)
    hic.save(hic.read_annotation(tmp_path / "a.bw"), tmp_path / "a.hicproj")
    means = hic.load(tmp_path / "a.hicproj")
    values = means.detail(hic.Bins("1", 0, 47, 4)).values
    np.testing.assert_array_equal(values, [1, 6, 6, *[np.nan] * 9])
    assert words(drawn([TrackRow("x", means)], 8)) == ["x  [0 to 6]"]
    write(2.0)
    assert words(drawn([TrackRow("x", means)], 8)) == ["x  [0 to 4]"]
    (tmp_path / "a.bw").unlink()
    assert words(drawn([TrackRow("x", means)], 8)) == ["x  [0 to 4]"]


def test_rows_follow_their_styles_and_keep_their_colors(annotation):
    def entry(name):
        return hic.Entry(name, annotation("chr1 0 100 1.5\n", f"{name}.bedGraph"))

    first, second, added = map(entry, ["GSM1_hg19_m", "z", "A"])
    before = {row.name: row.color for row in scene_of([first, second]).rows}
    after = {row.name: row.color for row in scene_of([first, second, added]).rows}
    assert before.keys() == {"m", "z"}
    assert before.items() < after.items()
    assert len(set(after.values())) == 3
    style = {"label": "Mine", "color": "#123456", "height": 2, "limits": [1, 3], "order": 0}
    entries = [first, second.styled(rows={"z": style}), added.styled(rows={"A": {"hidden": True}})]
    mine, other = scene_of(entries).rows
    assert (mine.name, mine.color, mine.height, mine.limits) == ("Mine", "#123456", 2, (1, 3))
    assert (mine.key, other.name) == (("=z", "z"), "m")


def test_short_names_still_tell_files_apart():
    names = ["GSM1_ctcf", "GSM2_ctcf", "RefSeq_genes.hg19", "TopDom (wt_0.5_25kb)"]
    assert list(short_names(names).values()) == [*names[:2], "RefSeq genes", "TopDom (wt 0.5)"]


def test_a_motif_points_along_its_strand(annotation):
    text = "chr1 250000 250019 CTCF 5 +\nchr1 500000 500019 CTCF 5 .\nchr1 750000 750019 CTCF 5 -\n"
    axes = drawn([TrackRow("CTCF", annotation(text, kind="peaks"), color="#00aa00")], 10**6)
    sides = [at + off for at in (250_000, 500_000, 750_000) for off in (-4000, 4000)]
    assert [at for at in sides if "#00aa00" in colors_under(axes, at)] == [254_000, 746_000]
