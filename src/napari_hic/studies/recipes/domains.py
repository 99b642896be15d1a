"""Calling domains, with their confidence if wanted, and comparing calls."""

from collections.abc import Mapping

from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.names import title_of
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import AS_STORED, Piece


def confidence_title(caller: str) -> str:
    return f"{title_of(caller)} confidence"


def call_domains(
    piece: Piece,
    caller: Bound,
    confidence: Bound | None = None,
    confident: Bound | None = None,
    smoother: Bound | None = None,
) -> Results:
    name = caller.func.__name__
    if confidence is None or confident is None:
        return {
            title_of(name): caller(smoother(piece.balanced()) if smoother else piece.balanced())
        }
    if smoother is not None:
        raise HicError("Confidence is for calls on the unsmoothed map.")
    balanced = None if piece.normalization == AS_STORED else piece.balanced()
    settings = {"caller": name, "balance": balanced is not None, **caller.keywords}
    found = confidence(piece.counts(), balanced=balanced, **settings)
    return {title_of(name): confident(found), confidence_title(name): found}


def compare_calls(domains: Mapping[str, Domains], compare: Bound) -> Results:
    """Compare the sets of domains in pairs.

    Parameters
    ----------
    domains
        Two or more sets of domains, called here or by other programs.
    """
    if len(domains) < 2:
        raise HicError("Call, keep or open a second set of domains to compare with.")
    return {"Comparison": compare(list(domains.values()), names=list(domains))}
