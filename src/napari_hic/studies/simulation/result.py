"""What the simulators share: their result, and the power law."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.history import BinnedResult

SIMULATED_CHROM = "chrSim"


@dataclass(frozen=True, eq=False)
class Simulation(BinnedResult):
    """A simulated map, with the true ``domains`` that it was made from.

    Attributes
    ----------
    contacts
        The simulated map.
    domains
        The true domains.
    """

    contacts: ContactMap
    domains: Domains

    def __repr__(self) -> str:
        return f"<{self.summary}>"

    @property
    def bins(self) -> Bins:
        return self.contacts.bins

    def parts(self) -> Mapping[str, ContactMap | Domains]:
        return {"Map": self.contacts, "True domains": self.domains}

    @property
    def summary(self) -> str:
        return f"A simulated map of {self.contacts.bins} with {len(self.domains)} true domains."


def power_law(size: int, exponent: float, *, diagonal: float = 1) -> FloatArray:
    """Relative contact at 0 to ``size - 1`` bins apart. The diagonal counts as that far apart."""
    return np.asarray(np.maximum(np.arange(size, dtype=float), diagonal) ** -exponent)
