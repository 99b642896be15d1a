import pytest

import napari_hic as hic
from napari_hic.io.sample_sheet import is_sample_sheet, read_sample_sheet

CLEAN = "sample,condition,path\nwt 1,wt,maps/a.cool\nwt 2,wt,maps/b.cool\nko 1,ko,c.cool\n"


def rows_of(tmp_path, text):
    (path := tmp_path / "samples.csv").write_bytes(text.encode())
    return read_sample_sheet(path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace("/", "\\"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("sample,condition,path", '"Sample name","GROUP","File"'),
        "The condition and path of each map\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "#" + CLEAN + "# ko 2,ko,d.cool\n",
        CLEAN.replace("wt 2,wt", "wt 2,WT"),
        "path,lane,id,condition\nmaps/a.cool,1,wt 1,wt\nmaps/b.cool,1,wt 2,wt\nc.cool,2,ko 1,ko",
        CLEAN.replace("\nwt ", "\n").replace("\nko ", "\n"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    found = rows_of(tmp_path, text)
    assert is_sample_sheet(str(tmp_path / "samples.csv"))
    assert found == [
        ("wt 1", "wt", str(tmp_path / "maps/a.cool")),
        ("wt 2", "wt", str(tmp_path / "maps/b.cool")),
        ("ko 1", "ko", str(tmp_path / "c.cool")),
    ]


def test_samples_are_named_after_their_files_if_need_be(tmp_path):
    found = rows_of(tmp_path, "condition path\nwt  a.cool\nko  b.cool")
    assert [row.sample for row in found] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a.cool,wt\n", "needs a header"),
        ("sample,condition,path\n", "lists no samples"),
        (CLEAN + "ko 2,,d.cool", "Line 5 of samples.csv has no condition for “ko 2”"),
        (CLEAN + "ko 2,ko", "Line 5 of samples.csv has no path"),
        (CLEAN + "ko 2,ko,c.cool", "lists c.cool twice"),
        (CLEAN + "ko 1,ko,d.cool", "two samples named"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, text, said):
    with pytest.raises(hic.HicError, match=said):
        rows_of(tmp_path, text)


def test_a_missing_file_names_its_sample(tmp_path):
    rows_of(tmp_path, CLEAN)
    with pytest.raises(hic.HicError, match="“wt 1”: There is no file"):
        hic.read_conditions(tmp_path / "samples.csv")
