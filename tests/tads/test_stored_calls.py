"""The callers against the answers of the published programs."""

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.tads.catch_hierarchy import build_hierarchy
from napari_hic.tads.compare import adjusted_rand_index
from tests.shared_data import STUDY_NAMES, as_map, stored_answers
from tests.tads.stored_kinds import counts_of, ends_of, from_ends, map_of

pytestmark = pytest.mark.usefixtures("shared")

TOPDOM_RECORDS = {"normal": "normal_test", "exact": "exact_test", "none": "no_test_corrected"}
FLAGS = {"last_run_dropped", "rounding_sensitive"}


def tags_of(domains):
    zones = domains.scores.get("boundary_zone", np.zeros(len(domains), bool))
    tags = dict(zip(domains.ends.tolist(), np.where(zones, "b", "d"), strict=True))
    return "".join(tags.get(end, "g") for end in ends_of(domains))


def rests_on_ties(contacts, test):
    """Whether a map that we had to rebuild gives other ends once its tenth digits are changed."""
    random, dense = np.random.default_rng(0), np.triu(contacts.to_dense())
    shaken = (as_map(dense * random.normal(1, 1e-9, dense.shape)) for _ in range(10))
    ends = ends_of(hic.topdom(contacts, window=5, test=test, refine=False))
    changed = (
        ends_of(hic.topdom(one, window=5, test=test, refine=False)) != ends for one in shaken
    )
    return contacts.kind != "counts" and any(changed)


def check_topdom(contacts, stored):
    for test, key in TOPDOM_RECORDS.items():
        ours, theirs = (
            hic.topdom(contacts, window=stored["window"], test=test, refine=False),
            stored[key],
        )
        differs = ends_of(ours) != theirs["ends"]
        if FLAGS & theirs.keys() or (differs and rests_on_ties(contacts, test)):
            assert adjusted_rand_index(ours, from_ends(theirs["ends"], contacts.bins)) > 0.95
            continue
        assert ends_of(ours) == theirs["ends"], test
        if "tags" in theirs and "boundary_tags_omitted" not in theirs:
            assert tags_of(ours) == theirs["tags"], test
    if "signal" in stored:
        shown = np.isfinite(ours.signal.values)
        assert ours.signal.values[shown] == pytest.approx(np.array(stored["signal"], float)[shown])


def check_hicseg(contacts, stored):
    published = {"diagonal": True, "bridge": len(contacts), "refine": False}
    ours = hic.hicseg(contacts, distribution="gaussian", **published)
    assert ends_of(ours) == stored["G_Dplus"]["ends"]
    if "ends" in stored.get("P_Dplus", {}):
        theirs = from_ends(stored["P_Dplus"]["ends"], contacts.bins)
        assert adjusted_rand_index(hic.hicseg(contacts, **published), theirs) > 0.93


@pytest.mark.parametrize("name", STUDY_NAMES)
def test_topdom_and_hicseg_on_every_kind(name, subtests):
    for kind, stored in stored_answers(name)["kinds"].items():
        contacts = map_of(name, kind)
        with subtests.test(kind):
            check_topdom(contacts, stored["topdom"])
        with subtests.test(kind):
            check_hicseg(contacts, stored["hicseg"])


@pytest.mark.parametrize("name", ["sim2", "hesc", "k562_bulk"])
def test_hicsegs_curve_and_chosen_numbers(name):
    stored = stored_answers(name)["kinds"]["count"]["hicseg"]["G_Dplus"]
    contacts = map_of(name, "count")
    settings = {
        "distribution": "gaussian",
        "diagonal": True,
        "bridge": len(contacts),
        "refine": False,
    }
    curve = hic.hicseg(contacts, curve=True, max_segments=40, **settings).likelihood
    assert curve == pytest.approx(stored["J"][:40], rel=1e-9)
    for number, ends in stored["ends_for_k"].items():
        assert ends_of(hic.hicseg(contacts, segments=int(number), **settings)) == ends


def ratio(matrix, a, b, c):
    p, q = b - a, c - b
    inside = np.triu(matrix[a:b, a:b], 1).sum() + np.triu(matrix[b:c, b:c], 1).sum()
    return matrix[a:b, b:c].sum() / (p * q - 1) / (2 * inside / (p * (p - 1) + q * (q - 1)))


@pytest.mark.parametrize("name", STUDY_NAMES[1:])
def test_catch_on_counts(name):
    stored = stored_answers(name)["kinds"]["count"]["catch"]["symmetric"]
    # The published program drops an odd last bin, and takes empty bins like any others.
    size = len(counts_of(name)) // 2 * 2
    hierarchy = build_hierarchy(as_map(counts_of(name)[:size, :size]), np.arange(size))
    ends, changes = set(range(2, size + 1, 2)), {at: rest for at, *rest in stored["changes"]}
    for level in range(1, 1001):
        removed, added = changes.get(level, ([], []))
        before, ends = sorted(ends), ends - set(removed) | set(added)
        if differing := ends ^ {*hierarchy.joins(level).tolist(), size}:
            # Single precision decides exact ties otherwise, and higher levels build on that.
            b = min(differing)
            a, c = max(end for end in ends | {0} if end < b), before[before.index(b) + 1]
            assert ratio(counts_of(name), a, b, c) == pytest.approx(1 - level / 1000, abs=1e-12)
            break
    contacts = map_of(name, "count")
    ours = hic.catch(contacts, level=0.65, bridge=0, refine=False)
    theirs = hic.Domains.between(contacts.bins, np.array(stored["ends"]), ours.valid)
    assert adjusted_rand_index(ours, theirs) > 0.98
    if not differing:
        assert set(ours.ends) ^ set(theirs.ends) <= {size}
