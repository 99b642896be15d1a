"""The formulas of the landscape method as plain code, which shares nothing with the package."""

import numpy as np


def modularity_matrix(contacts, alpha, gamma):
    """(A − γP) / 2m with a zero diagonal."""
    a = contacts.to_dense()
    k = a.sum(axis=1)
    apart = np.abs(np.subtract.outer(*[np.arange(len(a))] * 2)).astype(float)
    np.fill_diagonal(apart, np.nan)
    null = np.nan_to_num(np.outer(k, k) * apart**-alpha)
    np.fill_diagonal(null, 0)
    b = (a - gamma * k.sum() * null / null.sum()) / k.sum()
    np.fill_diagonal(b, 0)
    return b


def quality(b, labels):
    return b[(labels[:, None] == labels) & (labels >= 0)].sum()


def distance(one, other):
    def sets(labels):
        return [set(np.flatnonzero(labels == label)) for label in set(labels[labels >= 0])]

    def directed(ours, theirs):
        misses = [1 - max(len(a & b) / len(a | b) for b in theirs) for a in ours]
        return np.average(misses, weights=[len(a) for a in ours])

    return (directed(sets(one), sets(other)) + directed(sets(other), sets(one))) / 2


def stays_together(members, partitions):
    """The share of the partitions that keep these bins in one community."""
    labels = partitions[:, members]
    return (labels == labels[:, :1]).all(axis=1).mean()
