"""What became of each call of a model, with the time that it took."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from opgold.cases.importers.models.calls import Fitted, LeftOutError, Observed, Why
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import elements_of, select
from opgold.golden.catalogue.lookup import plain_name

MOST_LISTED = 20  # lines of each list, on a terminal


@dataclass(frozen=True, order=True)
class Spent:
    microseconds: float = 0  # 0 where the source has no times
    calls: int = 0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.microseconds + other.microseconds, self.calls + other.calls)

    def __str__(self) -> str:
        return counted(self.calls, "call") + (f", {self.time}" if self.microseconds else "")

    @property
    def time(self) -> str:
        scale, unit = next(
            each for each in ((1e6, "s"), (1e3, "ms"), (1, "us")) if self.microseconds >= each[0] or each[0] == 1
        )
        return f"{self.microseconds / scale:,.2f} {unit}"


@dataclass
class Entry:
    """One case, and the calls that it stands for."""

    fitted: Fitted
    spent: Spent = Spent()
    names: dict[str, None] = field(default_factory=dict)  # what the source calls them
    candidate_of: str = ""  # unless the model is known to have made this call: the row that it fits


@dataclass
class Tally:
    selection: Selection
    sources: list[str] = field(default_factory=list)  # a sentence on each
    entries: dict[Hashable, Entry] = field(default_factory=dict)
    left_out: dict[Why, dict[str, Spent]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(Spent)))
    has_candidates: bool = False  # whether or not they were asked for

    def add(self, name: str, spent: Spent, fitted: Fitted) -> None:
        if not self._is_selected(fitted):
            return self.leave_out(name, spent, LeftOutError(Why.NOT_SELECTED))
        entry = self.entries.get(key := fitted.key)
        if not entry or entry.candidate_of:
            entry = self.entries[key] = Entry(fitted)
        ranges = {each: Observed.over(seen, fitted.ranges[each]) for each, seen in entry.fitted.ranges.items()}
        entry.fitted, entry.spent = replace(entry.fitted, ranges=ranges), entry.spent + spent
        entry.names[name] = None
        return None

    def add_candidates(self, row: str, candidates: Sequence[Fitted]) -> None:
        """They stand for no call, since any one of them may not have been made."""
        for fitted in filter(self._is_selected, candidates):
            self.entries.setdefault(fitted.key, Entry(fitted, candidate_of=row))

    def leave_out(self, name: str, spent: Spent, reason: LeftOutError) -> None:
        self.left_out[reason.why][f"{name}: {reason.detail}" if reason.detail else name] += spent

    def _is_selected(self, fitted: Fitted) -> bool:
        case, selection = fitted.case, self.selection
        is_skipped = plain_name(case.op) in map(plain_name, selection.skipped_ops)
        fits = selection.most_elements is None or elements_of(case) <= selection.most_elements
        return selection.wants(case.op) and not is_skipped and fits and bool(select([case], selection))

    def lines(self, most: int | None = None) -> Iterator[str]:
        """The account. Each list has the costliest first, and is cut after `most`."""
        made = [entry for entry in self.entries.values() if not entry.candidate_of]
        imported = _total(entry.spent for entry in made)
        groups = {why: self.left_out[why] for why in Why if self.left_out.get(why)}
        whole = _total([imported, *(_total(group.values()) for group in groups.values())])

        def line(spent: Spent, text: str) -> str:
            time = f" {spent.time:>11} {spent.microseconds / whole.microseconds:6.1%}" if whole.microseconds else ""
            return f"{spent.calls:8,} {'call ' if spent.calls == 1 else 'calls'}{time}  {printable(text)}"

        operators = counted(len({entry.fitted.case.op for entry in made}), "operator")
        yield from map(printable, self.sources)
        yield line(imported, f"in {counted(len(made), 'case')} of {operators}")
        yield from (line(_total(group.values()), why.value) for why, group in groups.items())
        yield line(whole, "in all")
        for why, group in groups.items():
            if why in (Why.NO_KERNEL, Why.NOT_SELECTED) and most:
                continue
            ranked = sorted(group.items(), key=lambda item: item[1], reverse=True)
            yield from ("", f"Calls {why.value}:" if why is not Why.UNREAD else "Unreadable:")
            yield from (line(spent, text) for text, spent in ranked[:most])
            if most and (rest := ranked[most:]):
                yield line(_total(spent for _, spent in rest), f"{len(rest):,} more, listed at the top of the YAML")


def _total(parts: Iterable[Spent]) -> Spent:
    return sum(parts, Spent())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """A name from a file must not end a comment, or steer a terminal."""
    return "".join(each if each.isprintable() else " " for each in text)
