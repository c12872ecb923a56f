"""Load and generate cases for a part of the time."""

from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from opgold.cases.generate.interleaving import Interleaving
from opgold.cases.loader.keywords import matcher_of
from opgold.cases.loader.suite import Suite, limited, selector, shard_of, without_collecting
from opgold.golden.spec.case import Case
from opgold.runners.execute import Setup, without_running
from opgold.runners.result import Result
from opgold.session.budget.classes import NO_PROFILE, Profile, profile_of
from opgold.session.budget.clock import Countdown
from opgold.session.budget.costs import FIRST_GUESS, work_in
from opgold.system.alarm import OutOfTime, time_limit

# Shares of the time that is left when each step begins.
_FOR_READING, _FOR_PROFILES = 0.5, 0.25
_FOR_GENERATING = 0.25
_FOR_TOO_FEW = 0.6  # while the cases so far would not fill the rest
_FOR_SEEKING = 0.8
_TO_JOIN = 4e-5  # seconds for each case, once generating has stopped


@dataclass(frozen=True, eq=False)
class Entry:
    case: Case
    work: int = 0
    profile: Profile = NO_PROFILE
    decided: Result | None = None  # without a backend


@dataclass(frozen=True)
class Gathered:
    entries: list[Entry]  # in the order of the suite
    incomplete: set[str]  # operators that have further cases
    unread: list[Path]  # files that may have cases of any operator
    still_sought: set[str]


@dataclass(frozen=True)
class Gathering:
    suite: Suite
    setup: Setup
    countdown: Countdown
    shard: tuple[int, int] | None = None
    jobs: int = 1  # that generate
    workers: int = 1  # that will run the cases

    def gathered(self, sought: Collection[str] = (), done: Collection[str] = ()) -> Gathered:
        """The `sought` ids are generated first. Those that are `done` will take no time."""
        with without_collecting():
            return self._gathered(sought, done)

    def _gathered(self, sought: Collection[str], done: Collection[str]) -> Gathered:
        suite, written = self.suite, self._written()
        is_selected = selector(suite.selection, written)
        which, shards = self.shard or (1, 1)
        own = list(filter(is_selected, written))[which - 1 :: shards]
        entries, floor = {}, (1 - _FOR_PROFILES) * self.countdown.left
        for case in own:
            entries[id(case)] = self._entry(case, with_profile=self.countdown.left > floor)

        matches = matcher_of(suite.selection.keyword, (case.id for case in written))
        sought = {each for each in sought if matches(each) and self._is_in_shard(each)}
        generation = Interleaving(suite.bases, sought)
        start, count = self.countdown.left_before_workers, 0
        for_workers = self.countdown.left - start
        seconds = sum(_seconds(entry, done) for entry in entries.values())
        with suppress(OutOfTime), closing(generation.steps(self.jobs)) as steps, time_limit(_FOR_SEEKING * start):
            for cases in steps:
                for case in (each for each in cases if is_selected(each) and self._is_in_shard(each.id)):
                    entry = entries[id(case)] = self._entry(case)
                    seconds += _seconds(entry, done)
                left = self.countdown.left - for_workers - _TO_JOIN * (count := count + len(cases))
                share = _FOR_GENERATING if seconds > self.workers * left else _FOR_TOO_FEW
                if left <= (1 - (_FOR_SEEKING if generation.is_seeking else share)) * start:
                    break

        cases = suite.cases(generation.cases_of)
        if not (generation.incomplete or suite.unread):
            shard_of(suite.selected(cases), self.shard)  # for their errors
        kept = {case.id: entries[id(case)] for case in cases if id(case) in entries}
        if self.shard:  # under its first name, a sought call may belong to a shard that does not generate it
            kept |= {it.case.id: it for it in entries.values() if it.case.id in sought and it.case.id not in kept}
        catalogue, unread = suite.selection.catalogue, set(suite.unread)
        of_file = {source.suite: source.name for source in map(catalogue.source_of, catalogue.names)}
        return Gathered(
            list(kept.values()),
            generation.incomplete | {of_file[file] for file in unread if file in of_file},
            [file for file in suite.unread if file not in of_file],
            generation.still_sought,
        )

    def _written(self) -> Sequence[Case]:
        start, cases = self.countdown.left, list[Case]()
        with suppress(OutOfTime), time_limit(_FOR_READING * start):
            for part in self.suite.read():
                cases += part.written
                if self.countdown.left <= (1 - _FOR_READING) * start:
                    break
        return cases

    def _is_in_shard(self, case_id: str) -> bool:
        """For a generated case. Its place in the suite is not known, as each shard generates other ones."""
        return not self.shard or xxhash.xxh3_64_intdigest(case_id.encode()) % self.shard[1] == self.shard[0] - 1

    def _entry(self, case: Case, *, with_profile: bool = True) -> Entry:
        case = limited(case, self.suite.selection)
        if decided := without_running(case, self.setup):
            return Entry(case, decided=decided)
        return Entry(case, work_in(case), profile_of(case) if with_profile else NO_PROFILE)


def _seconds(entry: Entry, done: Collection[str]) -> float:
    return 0 if entry.decided or entry.case.id in done else FIRST_GUESS.seconds(entry.work)
