"""Checking replicates and comparing conditions, from a piece of each sample's map."""

from collections.abc import Sequence
from typing import Any

from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.history import Result
from napari_hic.model.runtime.parameters import documented_like
from napari_hic.model.track import Track
from napari_hic.studies.conditions.agreement import Agreement, pool_agreements, replicate_agreement
from napari_hic.studies.conditions.compare import compare_conditions, pool_differences
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.running.several_maps import by_condition


def check(pieces: Sequence[Piece]) -> Agreement:
    return replicate_agreement(by_condition(pieces))


@documented_like(compare_conditions)
def compare(
    pieces: Sequence[Piece],
    domains: Domains | Annotation | None,
    orient_by: Annotation | Track | None,
    test: Bound,
) -> Results:
    """The changes, and beside them whether the replicates agree."""
    conditions = by_condition(pieces)
    return {
        "Changes": test(conditions, domains, orient_by),
        "Replicates": replicate_agreement(conditions),
    }


def pool(parts: Sequence[Any]) -> Result:
    return pool_agreements(parts) if isinstance(parts[0], Agreement) else pool_differences(parts)
