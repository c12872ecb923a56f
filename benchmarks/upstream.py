"""How much of the TTK and ATK cases in some source trees loads, and gets goldens. Status 1 if a target is missed.

This runs the trees' plugins.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from opgold.cases.loader.files import TABLES
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.spec.case import BAD_FILE, BAD_ROW, Case
from opgold.golden.store.manifest import MANIFEST
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.plugin_operator import row_of
from opgold.golden.ttk.row import ACLNN, KERNEL

# They open sockets or start programs.
HAZARDS = (
    *("stateless_randperm", "sim_thread_exponential", "population_count"),
    *("apply_proximal_gradient_descent", "inplace_apply_adadelta"),
)
_MOST_ELEMENTS, _LEAST_LOADED, _LEAST_MADE = 10**6, 0.99, 0.9
_OPERATORS_NAMED = 6


def generated(trees: Sequence[Path], skipped: Sequence[str], jobs: int) -> tuple[dict[str, bytes], dict[str, str]]:
    """By case: the manifest, which has the hash of each file; and the errors."""
    flags = [word for tree in trees for word in (str(tree), "--plugins", str(tree))]
    flags += [word for op in skipped for word in ("--skip-op", op)]
    with tempfile.TemporaryDirectory() as out:
        command = ["gen", *flags, "--max-elements", str(_MOST_ELEMENTS), "-j", str(jobs), "--out", out]
        ended = subprocess.run([sys.executable, "-m", "opgold", *command], capture_output=True, text=True, check=False)
        manifests = {"/".join(file.parts[-3:-1]): file.read_bytes() for file in Path(out).glob(f"*/*/{MANIFEST}")}
    return manifests, dict(re.findall(r"^ERROR (\S+): (.*)", ended.stderr, re.MULTILINE))


def cause_of(message: str) -> str:
    if found := re.search(r": (its [a-z ]+ (?:needs \w+|raised \w+))", message):
        return found[1]
    return re.sub(r"\b\d+\b", "N", message.split(": ", 1)[-1])[:70]


def show(heading: str, causes: Iterable[tuple[str, Case]]) -> None:
    operators: dict[str, Counter[str]] = {}
    for cause, case in causes:
        operators.setdefault(cause, Counter())[case.op] += 1
    print(heading)
    for cause, counts in sorted(operators.items(), key=lambda item: -item[1].total()):
        named = ", ".join(f"{op} {count}" for op, count in counts.most_common(_OPERATORS_NAMED))
        print(f"{counts.total():8,}  {cause} ({len(counts)} operators: {named})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+")
    parser.add_argument("--skip-op", action="append", default=list(HAZARDS))
    parser.add_argument("-j", "--jobs", type=int, default=2)
    arguments = parser.parse_args()
    trees, skipped = arguments.trees, arguments.skip_op
    cases = load_suite(
        trees, Selection(plugins=Plugins(tuple(trees)), skipped_ops=skipped, most_elements=_MOST_ELEMENTS)
    )
    states = [(case.skip_reason.reason if case.skip_reason else "ok", case) for case in cases]
    rows = [(state, case) for state, case in states if case.file.suffix in TABLES and state != BAD_FILE]
    loaded = sum(state != BAD_ROW for state, _ in rows) / max(len(rows), 1)
    show(f"{len(rows):,} TTK rows, of which {loaded:.2%} load", rows)
    show("ATK cases", ((state, case) for state, case in states if case.file.suffix not in TABLES and state != BAD_FILE))
    for state, case in states:
        if case.skip_reason and state in (BAD_ROW, BAD_FILE):
            print(case.skip_reason.message)

    (first, errors), (second, _) = (generated(trees, skipped, jobs) for jobs in (arguments.jobs, arguments.jobs + 1))

    def outcome(case: Case) -> str:
        if case.id not in first:
            return cause_of(errors.get(case.id, "no message"))
        return "ok" if first[case.id] == second.get(case.id) else "other bytes on the second run"

    shares = {}
    for level in (KERNEL, ACLNN):
        outcomes = [
            (outcome(case), case)
            for state, case in rows
            if state == "ok" and not case.source.has_contract and row_of(case).level == level
        ]
        importable = [text for text, _ in outcomes if not text.startswith("its import")]
        shares[level] = importable.count("ok") / max(len(importable), 1)
        show(
            f"{level} cases with a plugin: of the {len(importable):,} where it imports, {shares[level]:.2%} are ok",
            outcomes,
        )
    show(
        "cases of declared operators",
        ((outcome(case), case) for state, case in states if state == "ok" and case.source.has_contract),
    )
    return 0 if loaded >= _LEAST_LOADED and shares[KERNEL] >= _LEAST_MADE else 1


if __name__ == "__main__":
    sys.exit(main())
