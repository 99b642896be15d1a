"""Libraries that are left out of an install where they have no wheel; see pyproject.toml."""

from collections.abc import Iterator
from contextlib import contextmanager

from napari_hic.model.errors import HicError


@contextmanager
def needing(library: str, job: str, remedy: str = "") -> Iterator[None]:
    """Raise `HicError` if the block cannot import ``library``.

    ``job`` starts the message, and another ``remedy`` than building may end it.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        raise HicError(
            f"{job} needs the library {library}, which is not installed, as it comes ready-made "
            f"only for some systems. Try to build it with 'pip install {library}'{remedy}."
        ) from None
