"""A worker's job for one finding: run a failure again, shrink it, and test what it depends on."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.cases.generate.edits import is_well_defined
from opgold.cases.generate.excerpts import in_memory
from opgold.cases.generate.shrinking import smaller_cases, spelled_out, weight
from opgold.golden.conclusive import with_final_data
from opgold.golden.spec.case import Case
from opgold.golden.spec.traits import Traits, trigger_traits_of
from opgold.reports.analysis.symptoms import Symptom
from opgold.reports.records.triggers import SHRUNK, Shrunk, Trigger
from opgold.runners.execute import Setup
from opgold.session.explaining.calls import Calls, NoMoreCallsError, Sample, broken_by, detached
from opgold.session.explaining.confirming import Conditions, Confirmer
from opgold.session.standalone import origin_of, saved_as_yaml, shrunk_name
from opgold.system.alarm import OutOfTime, time_limit

# The share of the time by which each stage ends.
_TO_SHRINK, _TO_CONFIRM, _TO_DROP_BYSTANDERS, _TO_SHRINK_AGAIN = 0.3, 0.7, 0.82, 0.9
_MOST_ORIGINS, _REPLAYS, _MOST_SHRINKING_CALLS, _MOST_INPUTS_NAMED = 3, 2, 400, 6


@dataclass(frozen=True)
class Inquiry:
    symptom: Symptom
    failing: Mapping[str, Traits]  # the failures of the finding
    passing: Sequence[Traits]  # the cases of the run that are free of its symptom
    more_failing: Sequence[Case]  # a few of them, to start from
    others: Sequence[Case]  # calls of the operator, of many kinds
    scope: Conditions = ()  # of invalid calls: how they are invalid. All of these meet it, and so do their edits


class Inquirer:
    def __init__(self, inquiry: Inquiry, setup: Setup, seconds: float) -> None:
        self._inquiry, self._setup, self._seconds = inquiry, setup, seconds
        self._started = time.monotonic()
        self.calls = Calls(setup, inquiry.symptom)
        self.triggers: list[Trigger] = []
        self.files: dict[str, bytes] = {}
        self._origins: list[Case] = []  # failures of the run that have failed again

    def run(self, first: Case) -> None:
        """It keeps what it has when the time is up. A call that hangs is cut off."""
        try:
            with suppress(NoMoreCallsError), time_limit(self._seconds):
                self._run(first)
        except OutOfTime:
            self._setup.backend.close()

    @contextmanager
    def _stage(self, share: float) -> Iterator[None]:
        self.calls.until = self._started + share * self._seconds
        with suppress(NoMoreCallsError):
            yield

    def _run(self, first: Case) -> None:
        inquiry, calls = self._inquiry, self.calls
        blank = Trigger(op=first.op, expect=first.expect, symptom=inquiry.symptom, case=first.id, calls=0)
        calls.until = self._started + self._seconds
        cases = [first, *inquiry.more_failing]
        for origin in (detached(in_memory(with_final_data(each))) for each in cases[:_MOST_ORIGINS]):
            outcomes = [calls.fails(origin) for _ in range(_REPLAYS)]
            if all(outcomes) and calls.sample(origin).fails:
                break
            if False in outcomes:
                self.triggers = [replace(blank, case=origin.id, calls=calls.count, is_reproduced=False)]
                return
        else:
            return
        self._origins.append(origin)
        with self._stage(_TO_SHRINK):
            self._shrink(origin, ())
        blank = self._with_shrunk(replace(blank, case=origin.id), origin, self._smallest(()))
        self.triggers = [blank]
        if len(origin.validation.broken) <= 1:  # no edit breaks several rules
            self._test([each for each in cases if each.id != origin.id], blank)

    def _test(self, more: Sequence[Case], blank: Trigger) -> None:
        inquiry, calls = self._inquiry, self.calls
        of_the_run = [Sample(each, fails=True) for each in inquiry.failing.values()]
        of_the_run += [Sample(each, fails=False) for each in inquiry.passing]
        confirmer = Confirmer(calls, of_the_run, list(map(detached, inquiry.others)), blank.case)
        before = calls.count
        with self._stage(_TO_CONFIRM):
            for other in (detached(with_final_data(each)) for each in more):
                self._origins += [other] if calls.sample(other).fails else []
            for other in inquiry.others if inquiry.scope else ():  # each may break its rule in another way
                calls.sample(detached(other))
            confirmer.search()
        with self._stage(_TO_DROP_BYSTANDERS):
            confirmer.search_for_bystanders(confirmer.confirmed())
        with self._stage(_TO_SHRINK_AGAIN):
            for conditions in confirmer.confirmed():
                self._shrink(self._smallest(conditions), conditions)
        if calls.count == before:
            return

        confirmed, left = confirmer.confirmed(), dict(inquiry.failing)
        tested, found = replace(blank, calls=calls.count, is_tested=True, shrunk=None), list[Trigger]()

        def named(conditions: Conditions) -> Trigger:
            return replace(tested, conditions=inquiry.scope + conditions, wider=confirmer.wider(conditions))

        for conditions in confirmed:
            if own := [case for case, traits in left.items() if not broken_by(traits, conditions)]:
                left = {case: traits for case, traits in left.items() if case not in set(own)}
                case = next((each.id for each in self._origins if each.id in own), own[0])
                found.append(replace(named(conditions), case=case, are_needed=True, is_confirmed=True))
        if left:
            conditions, are_needed = confirmer.correlated(confirmed)
            passing = sum(each.fails is False and not each.breaks(conditions) for each in calls.samples)
            case, shrunk = (blank.case, blank.shrunk) if blank.case in left else (next(iter(left)), None)
            found.append(replace(named(conditions), case=case, are_needed=are_needed, shrunk=shrunk, passing=passing))
        self.triggers = found
        for at, trigger in enumerate(found):
            if trigger.is_confirmed:
                found[at] = self._with_shrunk(trigger, self._origins[0], self._smallest(trigger.conditions))

    def _smallest(self, conditions: Conditions) -> Case:
        failing = (each for each in self.calls.samples if each.fails and not each.breaks(conditions))
        return min((each.case for each in failing if each.case), key=weight)

    def _shrink(self, case: Case, conditions: Conditions) -> None:
        """Within the conditions, so that it does not end at another bug."""
        last, is_strict = self.calls.count + _MOST_SHRINKING_CALLS, is_well_defined(case)

        def fails(smaller: Case) -> bool:
            self.calls.check_time()
            if broken_by(trigger_traits_of(smaller), conditions) or (is_strict and not is_well_defined(smaller)):
                return False
            return self.calls.count < last and bool(self.calls.sample(smaller).fails)

        while found := next((each for ways in smaller_cases(case) for each in ways if fails(each)), None):
            case = found

    def _with_shrunk(self, trigger: Trigger, origin: Case, small: Case) -> Trigger:
        """Only if the file fails alike."""
        name = shrunk_name(trigger.case.partition("/")[2])
        comment = origin_of(trigger.case, self._inquiry.symptom.reason, self._setup.backend, small.chip.name)
        with self._stage(1), tempfile.TemporaryDirectory(prefix="opgold-") as folder:
            path = Path(folder) / f"{small.op}-{name}.yaml"
            saved = saved_as_yaml(spelled_out(small), origin, name, path, comment)
            if self.calls.fails(replace(saved.loaded, name=origin.name)):
                files = {file.name: file.read_bytes() for file in path.parent.iterdir()}
                self.files |= files
                beside = tuple(f"{SHRUNK}/{each}" for each in sorted(files) if each != path.name)
                shrunk = Shrunk(file=f"{SHRUNK}/{path.name}", data_files=beside, call=_in_words(small))
                return replace(trigger, shrunk=shrunk)
        return trigger


def _in_words(case: Case) -> str:
    inputs = [f"{name} {spec}" for name, spec in case.inputs.items()]
    return ", ".join([*inputs[:_MOST_INPUTS_NAMED], *["..."] * (len(inputs) > _MOST_INPUTS_NAMED)])
