"""Print the table of docs/performance.md, measured on two cores."""

import argparse
import os
import tempfile
from pathlib import Path

_CORES = 2


def main() -> None:
    # Before NumPy and torch size their thread pools.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:_CORES])
    from benchmarks.speed import arrays, commands

    every = (
        *(arrays.drawing, arrays.verdict, arrays.exact, commands.small_goldens, commands.gen_again),
        *(commands.run_overhead, arrays.products, commands.start_up),
    )
    by_name = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=by_name)
    names = parser.parse_args().only or by_name
    print("| Work | opgold | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory(prefix="opgold-bench-") as folder:
            for row in by_name[name](Path(folder)):
                print(row, flush=True)


main()
