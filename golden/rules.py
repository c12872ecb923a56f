"""Named rules of a contract, and how a device refuses a call that breaks one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opgold.golden import by_name
from opgold.golden.socs import SOCS


@dataclass(frozen=True)
class Refusal:
    statuses: tuple[int, ...]  # any of them is right
    by_tiling: bool = False  # tiling is skipped when every output is empty, and the call then succeeds


NULL_POINTER = Refusal((161001,))
INVALID = Refusal((161002,))
TILING = Refusal((561002,), by_tiling=True)
INNER_ERROR = Refusal((561103,))
INNER_TILING = Refusal((561103,), by_tiling=True)  # how a hand-written API reports that tiling failed
UNCHECKED = Refusal(())  # the call is invalid, but a device would run it: the result is undefined


@dataclass(frozen=True)
class Rule:
    """Its functions take arguments of the operator, and `soc`, by name."""

    name: str
    text: str
    holds: Callable[..., bool]
    refusal: Refusal | Callable[..., Refusal]
    needs: tuple["Rule", ...] = ()  # the rule has no meaning unless these hold
    socs: tuple[str, ...] = SOCS
    uses: tuple[str, ...] = ()  # arguments that `holds` takes through `**`, and that must not be null

    @cached_property
    def never_null(self) -> tuple[str, ...]:
        return (*self.uses, *by_name.not_nullable(self.holds))

    def refusal_of(self, arguments: Mapping[str, Any]) -> Refusal:
        return self.refusal if isinstance(self.refusal, Refusal) else by_name.call(self.refusal, arguments)


class Hearing:
    """The rules as they stand for one call. Each is evaluated once, however many others build on it."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.arguments = arguments
        self._nulls = {name for name, value in arguments.items() if value is None}
        self._verdicts: dict[int, bool | None] = {}

    def verdict(self, rule: Rule) -> bool | None:
        """None where the rule does not apply."""
        if (key := id(rule)) not in self._verdicts:
            applies = self.arguments["soc"] in rule.socs and self._nulls.isdisjoint(rule.never_null)
            applies = applies and (not rule.needs or all(map(self.verdict, rule.needs)))
            self._verdicts[key] = bool(by_name.call(rule.holds, self.arguments)) if applies else None
        return self._verdicts[key]

    def can_evaluate(self, function: Callable[..., Any], needs: Sequence[Rule]) -> bool:
        return self._nulls.isdisjoint(by_name.not_nullable(function)) and all(map(self.verdict, needs))

    def learn(self, name: str, value: Any) -> None:
        """An argument that no rule has asked for so far."""
        self.arguments = {**self.arguments, name: value}
        if value is None:
            self._nulls.add(name)


def rule(
    text: str, refusal: Refusal | Callable[..., Refusal], *, needs: Sequence[Rule] = (), socs: Sequence[str] = SOCS
) -> Callable[[Callable[..., bool]], Rule]:
    """Make a rule of a function, under the function's name."""
    return lambda holds: Rule(holds.__name__, text, holds, refusal, tuple(needs), tuple(socs))
