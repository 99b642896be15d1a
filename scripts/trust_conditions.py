"""Measure the false calls and the power of comparing conditions, as tables.

Run ``python -m scripts.trust_conditions``. It needs the real data that the tests use.
"""

import argparse

import numpy as np

from napari_hic.studies.conditions.compare import compare_conditions
from napari_hic.studies.conditions.loci import KINDS, PLURALS
from tests.studies.conditions import trials

DESIGNS = {2: "2 against 2", 1: "1 against 1"}


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def generators(draws, *index):
    return [np.random.default_rng([*index, draw]) for draw in range(draws)]


def nulls(draws):
    heading(f"False calls: {', '.join(PLURALS.values())}", *DESIGNS.values())
    for number, name in enumerate(trials.NULLS):
        cells = []
        for replicates in DESIGNS:
            found = [
                trials.calls_by_kind(compare_conditions(trials.null(name, rng, replicates)))
                for rng in generators(draws, 0, number)
            ]
            cells.append(
                ", ".join(f"{np.mean([one[kind] for one in found]):.3g}" for kind in KINDS)
            )
        row(name, *cells)


def planted(draws):
    cases = [(2, 2.0), (2, 2**0.5), (1, 2.0)]
    heading("Power/FDR: HCT, LCL", *(f"{DESIGNS[count]}, {fold:.3g}-fold" for count, fold in cases))
    for number, what in enumerate(trials.PLANTED):
        cells = []
        for replicates, fold in cases:
            scores = [
                trials.power_and_fdr(
                    [
                        trials.planted(what, trials.null(data, rng, replicates), rng, fold)
                        for rng in generators(draws, 1, number)
                    ]
                )
                for data in ("HCT", "LCL")
            ]
            cells.append(", ".join(f"{power:.2f}/{fdr:.2f}" for power, fdr in scores))
        row(what.capitalize(), *cells)


def contrasts(draws):
    for conditions in (trials.recovery_course(), trials.auxin(), trials.cell_types()):
        print(f"\n{compare_conditions(conditions).headline}")


def main():
    tables = {table.__name__: table for table in (nulls, planted, contrasts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(tables)}; all by default")
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        tables[name](arguments.draws)


if __name__ == "__main__":
    main()
