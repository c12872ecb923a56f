"""Named rules of a contract, and the error status with which a device answers a call that breaks one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgold.golden.spec import by_name
from opgold.golden.spec.socs import SOCS
from opgold.system.renamed import also_named


@dataclass(frozen=True)
class ErrorStatus:
    statuses: tuple[int, ...]  # any of them is right
    by_tiling: bool = False  # tiling is skipped when every output is empty, and the call then succeeds


NULL_POINTER = ErrorStatus((161001,))
INVALID = ErrorStatus((161002,))
TILING = ErrorStatus((561002,), by_tiling=True)
INNER_ERROR = ErrorStatus((561103,))
INNER_TILING = ErrorStatus((561103,), by_tiling=True)  # how a hand-written API reports that tiling failed
EARLY_OR_LATE = ErrorStatus((161002, 561103), by_tiling=True)  # releases differ in whether the API or tiling checks it
UNCHECKED = ErrorStatus(())  # the call is invalid, but a device would run it: the result is undefined


Status = ErrorStatus | Callable[..., ErrorStatus]  # a function takes arguments by name, and its docstring says when
Needs = Sequence["Rule | str"]  # rules, or the names of the operator's


@also_named(refusal="status")
@dataclass(frozen=True)
class Rule:
    """Its functions take arguments of the operator, and `soc`, by name."""

    name: str
    text: str
    holds: Callable[..., bool]
    status: Status = INVALID
    needs: Needs = ()  # the rule has no meaning unless these hold
    socs: Sequence[str] = SOCS
    uses: tuple[str, ...] = ()  # arguments that `holds` takes through `**`, and that must not be null

    @cached_property
    def never_null(self) -> tuple[str, ...]:
        return (*self.uses, *by_name.not_nullable(self.holds))

    @cached_property
    def holds_for(self) -> Callable[[Mapping[str, Any]], bool]:
        return by_name.caller(self.holds)

    def but(self, **changes: Any) -> "Rule":
        """With another `name`, `text`, `status`, `needs` or `socs`."""
        return replace(self, **changes)

    def unless(self, words: str, condition: Callable[..., object]) -> "Rule":
        """It also holds where `condition` does. `words` say when that is, for the operator's page."""

        def holds(**given: Any) -> bool:
            return bool(by_name.call(condition, given) or by_name.call(self.holds, given))

        uses = (*self.never_null, *by_name.not_nullable(condition))
        return self.but(text=f"{self.text}, unless {words}", holds=holds, uses=uses)

    def if_given(self, name: str) -> "Rule":
        """It then holds without that argument, so that the rules which need it still apply."""
        uses = tuple(each for each in self.never_null if each != name)
        return self.but(holds=lambda **given: given[name] is None or by_name.call(self.holds, given), uses=uses)

    def status_of(self, arguments: Mapping[str, Any]) -> ErrorStatus:
        return self.status if isinstance(self.status, ErrorStatus) else by_name.call(self.status, arguments)


class RuleEvaluator:
    """The rules as they stand for one call. Each is evaluated once, however many others build on it."""

    def __init__(self, arguments: Mapping[str, Any], named: Mapping[str, Rule]) -> None:
        self.arguments, self._named = arguments, named
        self._nulls = {name for name, value in arguments.items() if value is None}
        self._verdicts: dict[int, bool | None] = {}

    def verdict(self, rule: Rule | str) -> bool | None:
        """None where the rule does not apply."""
        rule = self._named[rule] if isinstance(rule, str) else rule
        if (key := id(rule)) in self._verdicts:
            return self._verdicts[key]
        applies = self.arguments["soc"] in rule.socs and self._nulls.isdisjoint(rule.never_null)
        applies = applies and (not rule.needs or all(map(self.verdict, rule.needs)))
        verdict = self._verdicts[key] = bool(rule.holds_for(self.arguments)) if applies else None
        return verdict

    def can_evaluate(self, function: Callable[..., Any], needs: Needs) -> bool:
        return self._nulls.isdisjoint(by_name.not_nullable(function)) and all(map(self.verdict, needs))

    def learn(self, name: str, value: Any) -> None:
        """An argument that no rule has asked for so far."""
        self.arguments = {**self.arguments, name: value}
        if value is None:
            self._nulls.add(name)


@also_named(refusal="status")
def rule(
    text: str, status: Status = INVALID, *, needs: Needs = (), socs: Sequence[str] = SOCS
) -> Callable[[Callable[..., bool]], Rule]:
    """Make a rule of a function, under the function's name."""
    return lambda holds: Rule(holds.__name__, text, holds, status, tuple(needs), tuple(socs))


def unchecked_if(words: str, condition: Callable[..., object], otherwise: ErrorStatus = INVALID) -> Status:
    """For a check that a device skips where `condition` holds. `words` say when that is, for the operator's page."""

    def status(**given: Any) -> ErrorStatus:
        return UNCHECKED if by_name.call(condition, given) else otherwise

    status.__doc__ = f"{' or '.join(map(str, otherwise.statuses))}; not checked {words}."
    return status


def unchecked_if_empty(*names: str, otherwise: ErrorStatus = INVALID) -> Status:
    """For a check that comes after the function has returned early for an empty tensor."""

    def is_empty(**given: Any) -> bool:
        return any(given[name] and given[name].size == 0 for name in names)

    return unchecked_if(f"if {' or '.join(names)} is empty", is_empty, otherwise)
