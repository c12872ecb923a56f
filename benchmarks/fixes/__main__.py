"""Which share of upstream's real bugs the cases would trigger."""

import argparse
from collections.abc import Collection, Mapping
from pathlib import Path

import opgold
from benchmarks.fixes.scoring import PARTS, first_hits, hits_of_a_night, triggers_of
from benchmarks.fixes.trigger import Trigger
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.spec.case import TIERS, Case

_OPENED = frozenset(Path(__file__).with_name("opened.txt").read_text("utf-8").split())  # held out, but read since


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fixes", description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="default: all")
    parser.add_argument("--op", action="append", help="only the triggers of this operator")
    parser.add_argument("--tier", choices=TIERS, default=TIERS[-1])
    parser.add_argument("--seed", type=int, action="append", help="each is one more night; default: 0")
    parser.add_argument("--results", type=Path, action="append", help="also score the cases that this run ran")
    given = parser.parse_args()
    triggers = {
        name: each
        for part in given.part or PARTS
        for name, each in triggers_of(part).items()
        if not given.op or set(each.ops) & set(given.op)
    }
    hits: dict[str, Case] = {}
    for night, seed in enumerate(given.seed or [0], 1):
        # The huge tier does not change with the seed, so further nights need only try nightly.
        tier = given.tier if night == 1 else min(given.tier, TIERS[1], key=TIERS.index)
        unmet = {name: each for name, each in triggers.items() if name not in hits or hits[name].tier == TIERS[-1]}
        for name, case in hits_of_a_night(unmet, tier, seed):
            hits[name] = case
            print(f"{triggers[name].commit:20} {name}: {case.id} ({case.tier})", flush=True)
        for at, each in enumerate(TIERS[: TIERS.index(given.tier) + 1]):
            met = [name for name, case in hits.items() if case.tier in TIERS[: at + 1]]
            print(f"after night {night}, {each}: {_shares(triggers, met)}", flush=True)
    for name in (name for name in triggers if name not in hits):
        print(f"{triggers[name].commit:20} {name}: MISSED on {triggers[name].soc}")
    for folder in given.results or ():
        print(f"{folder}: {_of_a_run(folder, triggers, hits)}")


def _shares(names: Collection[str], met: Collection[str]) -> str:
    parts = {part: [name in met for name in names if name.startswith(f"{part}/")] for part in PARTS}
    parts["held out and met unseen"] = [
        name in met and name not in _OPENED for name in names if not name.startswith("read/")
    ]
    return "; ".join(f"{part} {sum(of)} of {len(of)} ({sum(of) / len(of):.1%})" for part, of in parts.items() if of)


def _of_a_run(folder: Path, triggers: Mapping[str, Trigger], hits: Mapping[str, Case]) -> str:
    """Of the triggers on its SoC that its whole tier meets."""
    results = opgold.load_results(folder)
    run, ids = results.attrs["run"], list(results["case"][results["outcome"] != "skip"])
    tiers = TIERS[: TIERS.index(run["tier"]) + 1]
    full = {name: triggers[name] for name, case in hits.items() if case.tier in tiers and case.soc == run["soc"]}
    ran = load_suite([], Selection(ids=ids, tier=run["tier"], soc=run["soc"], seed=run["seed"]))
    return _shares(full, dict(first_hits(full, ran)))


if __name__ == "__main__":
    main()
