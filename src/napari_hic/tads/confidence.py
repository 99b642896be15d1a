"""How much each boundary depends on the luck of the reads: a bootstrap of the counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
from annotated_types import Ge, Le

from napari_hic.matrix.normalize import apply_weights, normalize
from napari_hic.matrix.other_sample import OtherSamples, with_other_mask
from napari_hic.matrix.symmetric import main_diagonal, row_sums, times_vector, within_band
from napari_hic.matrix.thinning import require_counts, resample
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parallel import derived_seed, parallel_map, workers_that_fit
from napari_hic.model.runtime.parameters import Seed, Workers, parameters_of
from napari_hic.model.runtime.progress import muted
from napari_hic.model.tables import table
from napari_hic.model.track import Marks
from napari_hic.tads.callers import CALLERS, CallerName
from napari_hic.tads.finishing import with_a_boundary
from napari_hic.tads.sliding_window import usual_window, widest_window

if TYPE_CHECKING:
    import pandas as pd


_CONFIDENT = 0.8
_BYTES_PER_PIXEL_AND_WORKER = 40


@dataclass(frozen=True, eq=False)
class Confidence(BinnedResult):
    """Domains, and for each of their boundaries the share of resampled maps that have it too.

    Attributes
    ----------
    domains
        The domains that were called on all the reads.
    confidence
        A value from 0 to 1 for each boundary.
    """

    domains: Domains
    confidence: FloatArray

    def __repr__(self) -> str:
        return f"<Confidence of {len(self.confidence)} boundaries of {self.domains.bins}>"

    @property
    def bins(self) -> Bins:
        return self.domains.bins

    def parts(self) -> Mapping[str, Domains | Marks]:
        marks = Marks(self.bins.position(self.edges), self.confidence)
        return {"Domains": self.domains, "Confidence": marks}

    @property
    def edges(self) -> IntArray:
        """The boundaries, as bin edges."""
        return self.domains.boundaries

    @property
    def summary(self) -> str:
        if not len(self.confidence):
            return f"There are no boundaries. {self.domains.why_none}".rstrip()
        confident = np.count_nonzero(self.confidence >= _CONFIDENT)
        return (
            f"{confident:,} of {len(self.confidence):,} boundaries are found again in at least "
            f"{_CONFIDENT:.0%} of the resampled maps."
        )

    def to_frame(self) -> "pd.DataFrame":
        """chrom, position (bp), confidence and, if tested, q and strength: a row per boundary."""
        bins, edges = self.bins, self.edges
        tests = {name: values[edges] for name, values in self.domains.edge_tests().items()}
        return table(
            chrom=bins.chrom, position=bins.position(edges), confidence=self.confidence, **tests
        )


def _stating_options[Function: Callable[..., Any]](function: Function) -> Function:
    """Make the history tell the caller's settings that were given from those left to choose.

    It always names ``refine``, which a replay otherwise takes to be older than that setting.
    """

    @wraps(function)
    def stating(*args: Any, refine: bool = True, **kwargs: Any) -> Any:
        own = parameters_of(function)
        given = {name: value for name, value in kwargs.items() if value is not None or name in own}
        return function(*args, **given, refine=refine)

    return cast(Function, stating)


@_stating_options
@analysis(
    "Domains were called with {caller}, and each boundary's confidence was the share of "
    "{resamples} Poisson resamples of the counts in which it recurred",
    formerly={"calibrated": False, "refine": False},
)
def boundary_confidence(
    counts: ContactMap,
    *,
    balanced: ContactMap | None = None,
    caller: CallerName = "topdom",
    resamples: Annotated[int, Ge(1), Le(100_000)] = 100,
    tolerance: Annotated[int, Ge(0)] = 1,
    balance: bool = True,
    calibrated: bool = True,
    seed: Seed = 0,
    workers: Workers = None,
    **options: Any,
) -> Confidence:
    """Give each boundary a confidence: how often it is found again when the reads are redrawn.

    Any other setting goes to the caller. The balancing weights hold for every resampled map.

    Parameters
    ----------
    balanced
        The same counts under another normalization than the default one.
    caller
        The TAD caller.
    resamples
        How many times the reads are redrawn.
    tolerance
        A boundary counts as found again if one lies within this many bins of it.
    balance
        Call domains on the balanced map. Otherwise on the raw counts.
    calibrated
        Estimate the chance that other reads of the same library give the boundary: each count is
        redrawn twice, and the caller chooses its settings again. Otherwise it is redrawn once under
        the first call's settings, which overstates that chance.
    seed
        The same seed gives the same confidences.
    workers
        How many processor cores to use. Unless it is set, all of them.

    Returns
    -------
    Confidence
        The domains, with a confidence from 0 to 1 for each boundary.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> found = hic.boundary_confidence(counts, resamples=20)
    >>> list(found.to_frame())
    ['chrom', 'position', 'confidence', 'q', 'strength']
    """
    require_counts(counts, "Boundary confidence")
    if balanced is None:
        contacts = normalize(counts) if balance else counts
    elif balance and _is_weighted_from(counts, balanced):
        contacts = balanced
    else:
        raise HicError("balanced must be these counts after normalizing, and needs balance=True.")
    domains = CALLERS[caller](contacts, **options)
    record(**domains.history.parameters, **domains.history.notes)
    call = partial(CALLERS[caller], **(options if calibrated else domains.history.parameters))
    width = _diagonals_read(contacts, call, domains)
    read = counts if width is None else replace(counts, upper=within_band(counts.upper, width))
    weights, edges, coverage = contacts.weights, domains.boundaries, row_sums(counts.upper)
    del contacts
    draw = OtherSamples(counts, weights, width).draw if calibrated else partial(resample, read)

    def found_again(number: int) -> BoolArray:
        own_seed, own_weights = derived_seed(seed, number), weights
        # CaTCH starts from pairs of kept bins, so one masked bin changes all the pairs beyond it.
        if calibrated and caller == "catch" and weights is not None:
            own_weights = with_other_mask(
                counts, weights, derived_seed(own_seed, 1), coverage=coverage
            )
        drawn = draw(seed=own_seed)
        balanced_draw = drawn if own_weights is None else apply_weights(drawn, own_weights)
        others = call(balanced_draw).boundaries
        first = np.searchsorted(others, edges - tolerance)
        return np.asarray(np.searchsorted(others, edges + tolerance, side="right") > first)

    workers = workers_that_fit(workers, _BYTES_PER_PIXEL_AND_WORKER * (read.upper.nnz + 1))
    found = np.zeros(len(edges))
    for hits in parallel_map(found_again, range(resamples), stage="Resampling", workers=workers):
        found += hits
    confidence = found / resamples
    scores = {**domains.scores, "confidence": _weaker_ends(domains, edges, confidence)}
    return Confidence(replace(domains, scores=scores), confidence)


@analysis("Boundaries with a confidence below {threshold} were removed")
def confident_domains(
    confidence: Confidence, *, threshold: Annotated[float, Ge(0), Le(1)] = _CONFIDENT
) -> Domains:
    """Keep the confident boundaries, and merge the domains across the others.

    Each domain's confidence is that of its weaker boundary.

    Parameters
    ----------
    threshold
        The least confidence that a boundary needs to stay. 0 keeps them all.

    Returns
    -------
    Domains
        The domains between the boundaries that were kept.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> found = hic.boundary_confidence(counts, resamples=20)
    >>> kept = hic.confident_domains(found, threshold=0.9)
    >>> 0 < len(kept) <= len(found.domains)
    True
    """
    called, kept = confidence.domains, confidence.confidence >= threshold
    domains = Domains.between(called.bins, confidence.edges[kept], called.valid)
    if tests := called.edge_tests():
        domains = with_a_boundary(domains).with_edge_scores(tests)
    weaker = _weaker_ends(domains, confidence.edges, confidence.confidence)
    unsure = f"No boundary has a confidence of {threshold:g} or more."
    return replace(
        domains,
        scores={**domains.scores, "confidence": weaker},
        signal=called.signal,
        why_none="" if len(domains) or not tests else called.why_none or unsure,
    )


def _is_weighted_from(counts: ContactMap, balanced: ContactMap) -> bool:
    """Whether its weights lead from these counts to it. Balancing may add to the diagonal."""
    if balanced.weights is None or balanced.bins != counts.bins:
        return False
    weights = np.nan_to_num(balanced.weights)
    extra = main_diagonal(balanced.upper) - weights**2 * main_diagonal(counts.upper)
    return np.allclose(
        weights * times_vector(counts.upper, weights) + extra, row_sums(balanced.upper), atol=0
    )


def _weaker_ends(domains: Domains, edges: IntArray, confidence: FloatArray) -> FloatArray:
    """NaN for a domain that only gaps or the map's ends limit."""
    at_edge = np.full(len(domains.bins) + 1, np.nan)
    at_edge[edges] = confidence
    return np.asarray(np.fmin(at_edge[domains.starts], at_edge[domains.ends]))


def _diagonals_read(
    contacts: ContactMap, call: Callable[..., Domains], domains: Domains
) -> int | None:
    """How many, for a caller with a window or a reach that shows that it reads no others."""
    settings = domains.history.parameters
    window = settings.get("window")
    width: int | None = 2 * window + 1 if window else settings.get("reach")
    # To test its boundaries, a map without weights is balanced, and that reads all of it.
    if not width or (settings["refine"] and contacts.weights is None):
        return None
    if settings["refine"]:
        # Another sample of a sparse map may get a wider window than this one did.
        usual = usual_window(contacts)
        width = max(width, 2 * (widest_window(contacts) if (window or 0) >= usual else usual) + 1)
    try:
        with muted():
            again = call(replace(contacts, upper=within_band(contacts.upper, width)))
    except HicError:
        return None
    same = np.array_equal(again.ends, domains.ends)
    if window and again.signal and domains.signal:
        same &= np.array_equal(again.signal.values, domains.signal.values, equal_nan=True)
    return width if same else None
