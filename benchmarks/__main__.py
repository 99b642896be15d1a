"""Print the benchmark table: ``python -m benchmarks [TOPIC ...] [--against COMMIT]``.

Each ``bench_TOPIC.py`` has a ``rows()`` that yields `Row` values.
"""

import argparse
import logging
import os
import warnings
from importlib import import_module
from pathlib import Path

from benchmarks.support.earlier import AGAINST, SHARED, commit
from benchmarks.support.harness import Row
from benchmarks.support.peers import use_pandas_2

GOALS = ("scales", "resampling", "loops", "averages", "conditions", "genome", "window", "features")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def line(row: Row) -> str:
    ratio = goal = ""
    if row.peer_seconds is not None:
        times = row.peer_seconds / row.seconds
        ratio = f"{times:.3g}" if times < 1000 else f"{times:.0f}"
        if row.target is not None:
            goal = f"{row.target:.3g}, {'met' if times >= row.target else 'missed'}"
    cells = (row.job, duration(row.seconds), row.peer, duration(row.peer_seconds), ratio, goal)
    return f"| {' | '.join(cells)} | {row.note} |"


def main() -> None:
    logging.disable(logging.WARNING)  # The peers' chatter would break up the table.
    warnings.filterwarnings("ignore", category=FutureWarning)
    known = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "topics",
        nargs="*",
        help=f"of {', '.join(known)}; all by default, or `goals` for {', '.join(GOALS)}",
    )
    parser.add_argument(
        "--against",
        default=commit(),
        metavar="COMMIT",
        help="the earlier commit that some jobs are compared with (default: %(default)s)",
    )
    arguments = parser.parse_args()
    os.environ[AGAINST] = arguments.against
    if not SHARED.is_dir():
        parser.exit(message=f"Skipped: the benchmarks read their maps from {SHARED}.\n")
    use_pandas_2()
    for topic in (GOALS if arguments.topics == ["goals"] else arguments.topics) or known:
        print(f"\n### {topic.capitalize()}\n")
        print("| Job | Time | Peer | Its time | Ratio | Goal | Note |\n|" + "---|" * 7)
        for row in import_module(f"benchmarks.bench_{topic}").rows():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
