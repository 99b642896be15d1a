import pytest

from napari_hic import Region
from napari_hic.model.work.assembly import Assembly

HG19, HG38, MM10 = {"chr10": 135_534_747}, {"chr10": 133_797_422}, {"10": 130_694_993}


def assembly(ends, *, exact=True, start=0):
    return Assembly.of({c: Region(c, start, end) for c, end in ends.items()}, 100_000, exact=exact)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (assembly({"10": 135_534_747, "X": 5}), True),
        (assembly(HG38), False),
        (assembly(MM10), False),
        (assembly({"chr10": 135_600_000}), True),
        (assembly({"chr10": 135_400_000}, exact=False), True),
        (assembly({"chr10": 130_600_000}, exact=False), False),
        (assembly({"chr10": 92_000_000}, exact=False, start=89_000_000), None),
        (assembly({"chr2L": 23_011_544}), None),
    ],
)
def test_genomes_are_told_apart_by_their_ends(other, expected):
    assert assembly(HG19).matches(other) is other.matches(assembly(HG19)) is expected
