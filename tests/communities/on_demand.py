"""Louvain as it runs on large maps, whose gains are computed as needed, but on small ones."""

from unittest.mock import patch

import numpy as np

import napari_hic as hic
from napari_hic.communities.sampler import sampling
from tests.shared_data import as_map


def runs(contacts, **settings):
    with patch.object(sampling, "_is_dense", return_value=False):
        return hic.louvain(contacts, **settings)


def stars():
    """Groups of four bins that touch only a fifth, which a run has found after its first pass."""
    star = np.diag([3.0, 3, 3, 3, 0])
    star[4, :4] = star[:4, 4] = 1
    return hic.normalize(as_map(np.kron(np.eye(26), star)), mad_max=0)
