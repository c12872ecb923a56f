"""Plant each fault model around the CPU backend, and see whether some case of a suite fails."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opgold.cases.generate.controls import own_file
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.conditions import Condition, Members, Population
from opgold.golden.spec.traits import traits_of, work_of
from opgold.quality.effects import Effect
from opgold.quality.lint import breakable_rules, dtypes_without_a_case, rules_without_a_case
from opgold.quality.mutants import Among, Mutant, Mutator
from opgold.runners.execute import Setup, execute
from opgold.runners.torch.cpu import CpuBackend
from opgold.system.errors import InputError

_MOST_TRIES = 200  # of the cases that meet a trigger, the cheapest


@dataclass(frozen=True)
class Survivor:
    mutant: Mutant
    triggered: bool  # some case of the suite meets the trigger, but its data hides the fault
    witness: Case  # a bundled case that meets it


@dataclass(frozen=True)
class Score:
    op: str
    planted: Sequence[Mutant]
    survivors: Sequence[Survivor]
    unreached: Sequence[Mutant]  # no known call meets the trigger; most are ruled out by the contract
    coverage: Mapping[str, tuple[int, int]]


class _Pool:
    """Cases of one operator, the cheapest first."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases = sorted(cases, key=lambda case: work_of(case.operator, case.arguments, case.validation))
        self.population = population = Population([traits_of(case) for case in self.cases])
        valid = population.where(case.expect == "ok" and not case.validation.api_limits for case in self.cases)
        self.among: dict[Among, Members] = {
            "valid": valid,
            "computing": valid
            & population.where(all(each.size for each in case.outputs.values()) for case in self.cases),
            # With a second rule broken, the call is refused all the same.
            "refused": population.where(
                case.validation.statuses and len(case.validation.broken) == 1 for case in self.cases
            ),
        }

    def meeting(self, trigger: Sequence[Condition], among: Among = "valid") -> Members:
        return self.population.meeting(trigger) & self.among[among]

    def triggering(self, mutant: Mutant) -> list[Case]:
        return [self.cases[at] for at in self.population.indices(self.meeting(mutant.trigger, mutant.among))]


def score(cases: Sequence[Case]) -> Score:
    """Of cases of one operator. The faults are the same for every suite, and none needs the huge tier."""
    first = cases[0]
    usual = [case for case in cases if case.tier != TIERS[-1]]
    if not usual:
        raise InputError(f"only cases of the huge tier are selected for {first.op}, and no planted fault needs those")
    suite, known = _Pool(usual), _Pool(_known_calls(first))
    mutator = Mutator(first.operator, first.chip.hardware, known.population, known.among["valid"])
    planted: dict[tuple[str, str, Members], Mutant] = {}  # of several that the same calls trigger, the first
    unreached = []
    for mutant in mutator.mutants():
        if members := known.meeting(mutant.trigger, mutant.among):
            planted.setdefault((mutant.kind, mutant.does, members), mutant)
        else:
            unreached.append(mutant)

    caught_by: dict[Effect, set[str]] = {}  # many faults differ only in their trigger

    def catches(case: Case, effect: Effect) -> bool:
        fails = execute(case, Setup(CpuBackend(effect))).outcome == "fail"
        is_sound = any(case.id in each for each in caught_by.values())
        if fails and (is_sound or not execute(case, Setup()).is_bad):  # one that fails anyway catches nothing
            caught_by[effect].add(case.id)
        return case.id in caught_by[effect]

    survivors = []
    for mutant in planted.values():
        triggering, known_to_catch = suite.triggering(mutant), caught_by.setdefault(mutant.effect, set())
        if known_to_catch.isdisjoint(case.id for case in triggering) and not any(
            catches(case, mutant.effect) for case in triggering[:_MOST_TRIES]
        ):
            survivors.append(Survivor(mutant, bool(triggering), known.triggering(mutant)[0]))
    return Score(first.op, list(planted.values()), survivors, unreached, _coverage(suite, known, mutator.levels()))


def _known_calls(like: Case) -> list[Case]:
    """The operator's own nightly tier, whatever suite is being scored."""
    return load_suite(
        [own_file(like)],
        Selection(Catalogue(like.source.folders), ops=[like.op], tier=TIERS[1], soc=like.soc, chosen_chip=like.chip),
    )


def _coverage(suite: _Pool, known: _Pool, levels: Sequence[Condition]) -> dict[str, tuple[int, int]]:
    def covered(triggers: Iterable[Sequence[Condition]]) -> tuple[int, int]:
        possible = [trigger for trigger in triggers if known.meeting(trigger)]
        return sum(bool(suite.meeting(trigger)) for trigger in possible), len(possible)

    operator, soc = suite.cases[0].operator, suite.cases[0].soc
    rules, dtypes = breakable_rules(operator, soc), operator.dtypes[soc]
    return {
        "rules": (len(rules) - len(rules_without_a_case(suite.cases)), len(rules)),
        "dtypes": (len(dtypes) - len(dtypes_without_a_case(suite.cases)), len(dtypes)),
        "ranks": covered([level] for level in levels if level.name.endswith(".rank")),
        "factor pairs": covered(itertools.combinations(levels, 2)),
    }
