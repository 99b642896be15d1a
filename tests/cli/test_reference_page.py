import napari_hic as hic
from scripts.make_reference import PATH, reference


def test_the_reference_is_current_and_complete():
    text = reference()
    assert [n for n in hic.__all__ if f"`hic.{n}(" not in text and f"| `{n}` |" not in text] == [
        "__version__"
    ]
    assert PATH.read_text("utf-8") == text, "run python scripts/make_reference.py"
