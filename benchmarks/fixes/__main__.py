"""Which share of upstream's real bugs the cases would trigger: python -m benchmarks.fixes --help"""

import argparse
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import opgold
from benchmarks.fixes.scoring import PARTS, cases_that_meet, triggers_of
from benchmarks.fixes.trigger import Trigger
from opgold.golden.spec.case import TIERS, Case

Hits = Mapping[str, Sequence[Case]]  # by the name of a trigger


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fixes", description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="default: both")
    parser.add_argument("--op", action="append", help="only the triggers of this operator")
    parser.add_argument("--tier", choices=TIERS, default=TIERS[-1])
    parser.add_argument("--seed", type=int, action="append", help="each is one night; default: 0")
    parser.add_argument("--results", type=Path, action="append", help="also score the cases that this run ran")
    parser.add_argument("--each", action="store_true", help="name every trigger, and not only those that are missed")
    given = parser.parse_args()
    parts = {
        part: {name: each for name, each in triggers_of(part).items() if not given.op or set(each.ops) & set(given.op)}
        for part in given.part or PARTS
    }
    triggers = {name: each for part in parts.values() for name, each in part.items()}
    nights = {seed: cases_that_meet(triggers, given.tier, seed) for seed in given.seed or [0]}
    week = {name: [case for night in nights.values() for case in night[name]] for name in triggers}
    for name, each in triggers.items():
        if given.each or not week[name]:
            strategies = Counter(case.factor if case.generated else "written" for case in week[name])
            found = ", ".join(f"{count} {strategy}" for strategy, count in strategies.most_common()) or "MISSED"
            print(f"{each.commit:20} {each.soc:11} {name}: {found}")
    for seed, hits in nights.items():
        for tier in TIERS[: TIERS.index(given.tier) + 1]:
            print(f"seed {seed}, {tier}: {_shares(parts, _within(hits, tier))}")
    if len(nights) > 1:
        print(f"all {len(nights)} seeds: {_shares(parts, week)}")
    for folder in given.results or ():
        print(f"{folder}: {_of_a_run(folder, parts, nights)}")


def _within(hits: Hits, tier: str) -> Hits:
    tiers = TIERS[: TIERS.index(tier) + 1]
    return {name: [case for case in cases if case.tier in tiers] for name, cases in hits.items()}


def _shares(parts: Mapping[str, Iterable[str]], hits: Hits) -> str:
    counts = {part: [bool(hits[name]) for name in names] for part, names in parts.items()}
    return "; ".join(
        f"{part} {sum(met)} of {len(met)} ({sum(met) / len(met):.0%})" for part, met in counts.items() if met
    )


def _of_a_run(folder: Path, parts: Mapping[str, Mapping[str, Trigger]], nights: Mapping[int, Hits]) -> str:
    """Of the triggers that its whole tier meets, on its SoC."""
    results = opgold.load_results(folder)
    run = results.attrs["run"]
    if run["seed"] not in nights:
        raise SystemExit(f"{folder} has the seed {run['seed']}; give --seed {run['seed']}")
    full, ran = _within(nights[run["seed"]], run["tier"]), set(results["case"][results["outcome"] != "skip"])
    met = {
        part: [name for name, each in triggers.items() if each.soc == run["soc"] and full[name]]
        for part, triggers in parts.items()
    }
    return _shares(met, {name: [case for case in cases if case.id in ran] for name, cases in full.items()})


if __name__ == "__main__":
    main()
