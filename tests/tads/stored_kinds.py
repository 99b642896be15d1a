"""The matrices that the published callers saw, and their answers in our terms."""

from functools import cache

import numpy as np

from napari_hic.model.domains import Domains
from tests.shared_data import STUDY_DATA, as_map, stored_answers, study_matrix


@cache
def counts_of(name):
    return study_matrix(name)


def matrix_of(name, kind):
    counts = counts_of(name)
    if kind == "count":
        return counts
    stored, identity = stored_answers(name)["kr"], np.eye(len(counts))
    scaling = np.array(stored["scaling"], float)
    weights = np.nan_to_num(scaling)
    balanced = (counts + stored["added_to_diagonal"] * identity) * np.outer(weights, weights)
    balanced += np.diag(np.isnan(scaling))
    if kind == "KR":
        return balanced
    if kind.startswith("RWS"):
        walked = np.linalg.matrix_power(balanced, int(kind[3:]))
    else:
        restart = float(kind[3:])
        walked = restart * np.linalg.inv(identity - (1 - restart) * balanced)
    return np.maximum(walked + walked.T, 0) / 2


def map_of(name, kind):
    return as_map(matrix_of(name, kind))


def ends_of(domains):
    """The ends of all segments, gaps included."""
    edges = np.union1d(np.union1d(domains.starts, domains.ends), [len(domains.bins)])
    return edges[edges > 0].tolist()


def from_ends(ends, bins):
    return Domains.between(bins, np.array(ends, int), np.ones(len(bins), bool))


def truth_of(name, bins):
    return from_ends(np.loadtxt(STUDY_DATA / f"{name}_truth.tsv", int, skiprows=1)[:, 1], bins)
