import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.annotations.read import is_annotation
from napari_hic.io.exports.formats import export
from napari_hic.model.annotation import exons_of
from tests.io.written import TEXT_ANNOTATIONS, write


def records(tmp_path, rows, name="list.txt", **settings):
    path = write(tmp_path / name, rows)
    assert is_annotation(path)
    annotation = hic.read_annotation(path, **settings)
    return annotation.kind, annotation.table.to_dict("records")


def place(start, end, chrom="chr1", **more):
    return {"chrom": chrom, "start": start, "end": end, **more}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("compartments.bed", "intervals"),
        ("domains.bed", "domains"),
        ("genes.bed", "genes"),
        ("loops.bedpe", "loops"),
        ("peaks.narrowPeak", "peaks"),
    ],
)
def test_the_samples_and_their_histories(name, kind):
    annotation = hic.read_annotation(hic.sample_path(f"simulated_{name}"))
    assert annotation.kind == kind
    assert hic.read_annotation(**annotation.history.parameters).table.equals(annotation.table)


def test_gtf_counts_from_one_and_gives_a_row_per_gene(tmp_path):
    def line(kind, start, end):
        return "7", "src", kind, start, end, ".", "-", ".", 'gene_id "E1"; gene_name "A$b";'

    expected = "genes", [place(100, 900, "7", name="A$b", strand="-")]
    parts = [line("exon", 101, 200), line("exon", 801, 900)]
    assert records(tmp_path, parts) == expected
    assert records(tmp_path, [["#!genome-build x"], line("gene", 101, 900), *parts]) == expected
    gff = [("7", ".", "gene", 101, 900, ".", "-", ".", "ID=g1;Name=A$b")]
    assert records(tmp_path, gff) == expected


def test_bed12_and_names_that_look_like_numbers(tmp_path):
    row = ("chr1", 100, 5000, "007", 0, "+", 200, 4000, "255,0,16", 2, "50,60,", "0,4840,")
    more = {"name": "007", "value": 0, "strand": "+", "color": "#ff0010"}
    more |= {"exon_sizes": "50,60,", "exon_starts": "0,4840,"}
    assert records(tmp_path, [row]) == ("genes", [place(100, 5000, **more)])
    gene = hic.read_annotation(tmp_path / "list.txt").table.iloc[0]
    assert exons_of(gene) == [(100, 150), (4940, 5000)]


def test_summits_are_positions_and_an_uncalled_one_is_the_middle(tmp_path):
    rows = [("chr1", s, s + 100, ".", 0, ".", 4.5, -1, -1, at) for s, at in ((0, 7), (500, -1))]
    assert [row["summit"] for row in records(tmp_path, rows)[1]] == [7, 550]


def test_named_columns_in_any_order(tmp_path):
    rows = [("Gene name", "End", "Start", "Chromosome", "Strand"), ("PTEN", 9000, 10, "10", "+")]
    assert records(tmp_path, rows) == ("genes", [place(10, 9000, "10", name="PTEN", strand="+")])


def test_a_named_column_that_starts_with_a_long_gap(tmp_path):
    rows = [("chr1", i * 10, i * 10 + 10, "", "" if i < 150 else -0.5) for i in range(151)]
    kind, found = records(tmp_path, [("chrom", "start", "end", "weight", "E1"), *rows])
    assert (kind, found[-1]) == ("signal", place(1500, 1510, value=-0.5))


def test_numbered_domains_are_no_signal(tmp_path):
    rows = [(*row, number) for number, row in enumerate(TEXT_ANNOTATIONS["domains"])]
    assert records(tmp_path, rows)[0] == "domains"


def test_row_numbers_from_r(tmp_path):
    rows = [('"chrom"', '"start"', '"end"'), ('"1"', '"chr1"', 0, "1e+05")]
    assert records(tmp_path, rows) == ("domains", [place(0, 100_000)])


def test_topdom_gaps_and_boundaries_are_not_domains(tmp_path):
    tagged = [(0, 5, "gap"), (5, 9, "domain"), (9, 10, "boundary")]
    table = [("chr1", a + 1, a * 1000, b, b * 1000, tag, (b - a) * 1000) for a, b, tag in tagged]
    bed = [("chr1", a * 1000, b * 1000, tag) for a, b, tag in tagged]
    assert records(tmp_path, table) == records(tmp_path, bed) == ("domains", [place(5000, 9000)])


def test_loops_are_ordered_and_those_between_chromosomes_are_counted(tmp_path):
    rows = [("chr1", 9000, 9500, "chr1", 1000, 1500), ("chr1", 0, 500, "chr2", 0, 500)]
    assert records(tmp_path, rows) == ("loops", [place(1000, 1500, start2=9000, end2=9500)])
    corners = hic.read_annotation(tmp_path / "list.txt", kind="domains")
    assert corners.table.to_dict("records") == [place(1000, 9500)]
    assert corners.history.notes == {"left_out_between_chromosomes": 1}


@pytest.mark.parametrize(
    ("more", "kind", "message"),
    [
        ([("chr1", 900, 100)], None, "Line 9 .* an end after the start"),
        ([("chr1", 900)], None, "Line 9 .* fewer fields"),
        ([], "signal", "has no values"),
        ([], "loops", "has no pairs of anchors"),
        ([], "tads", "kind must be one of"),
    ],
)
def test_refusals(tmp_path, more, kind, message):
    with pytest.raises(hic.HicError, match=message):
        records(tmp_path, TEXT_ANNOTATIONS["domains"] + more, kind=kind)


@pytest.fixture
def bigwig(tmp_path):
    import pybigtools

    intervals = [("chr1", 0, 4, 1.0), ("chr1", 4, 12, 6.0), ("chr1", 40, 45, -2.0)]
    pybigtools.open(str(tmp_path / "a.bw"), "w").write({"chr1": 45, "chr2": 9}, iter(intervals))
    return (tmp_path / "a.bw").rename(tmp_path / "signal é")


@pytest.mark.pybigtools
def test_a_large_bigwig_is_averaged_in_steps(bigwig, monkeypatch):
    assert hic.read_annotation(bigwig).table["value"].tolist() == [1, 6, -2]
    monkeypatch.setattr("napari_hic.io.annotations.bigwig._LARGEST_EXACT_BYTES", 0)
    monkeypatch.setattr("napari_hic.io.annotations.bigwig._MEANS_AT_ONCE", 3)
    means = hic.read_annotation(bigwig)
    assert means.history.notes["averaged_over_bp"] == 10
    expected = [place(0, 10, value=4), place(10, 20, value=6), place(40, 45, value=-2)]
    assert means.table.to_dict("records") == expected


@pytest.mark.pybigtools
def test_a_truncated_bigwig(bigwig):
    bigwig.write_bytes(bigwig.read_bytes()[:400])
    with pytest.raises(hic.HicError, match="cut short"):
        hic.read_annotation(bigwig)


@pytest.mark.pybigtools
def test_our_own_exports(tmp_path):
    bins = hic.Bins("chr1", 20_000, 115_000, 10_000)
    domains = hic.Domains.between(bins, np.array([2, 5]), np.ones(10, bool))
    for name in ("a.bed", "a.bedpe"):
        export(domains, tmp_path / name)
        back = hic.read_annotation(tmp_path / name)
        assert back.kind == "domains"
        assert back.to_domains(bins).to_frame().equals(domains.to_frame())
    export(hic.Partition(bins, np.array([0, 0, 0, 1, 1, 2, 2, 2, 2, 0])), tmp_path / "b.bed")
    back = hic.read_annotation(tmp_path / "b.bed")
    assert (back.kind, back.table["name"].nunique(), back.table["color"].nunique()) == (
        "intervals",
        3,
        3,
    )
    track = hic.Track(bins, np.array([np.nan, *np.arange(9) / 4 - 1]))
    for name in ("c.bedgraph", "c.bw"):
        export(track, tmp_path / name)
        np.testing.assert_allclose(
            hic.read_annotation(tmp_path / name).to_track(bins).values, track.values
        )
