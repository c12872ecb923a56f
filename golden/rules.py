"""Named rules of a contract, and how a device refuses a call that breaks one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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

    def applies(self, arguments: Mapping[str, Any]) -> bool:
        return (
            arguments["soc"] in self.socs
            and all(arguments.get(name) is not None for name in self.uses)
            and can_evaluate(self.holds, self.needs, arguments)
        )

    def is_broken(self, arguments: Mapping[str, Any]) -> bool:
        return self.applies(arguments) and not by_name.call(self.holds, arguments)

    def refusal_of(self, arguments: Mapping[str, Any]) -> Refusal:
        return self.refusal if isinstance(self.refusal, Refusal) else by_name.call(self.refusal, arguments)


def can_evaluate(function: Callable[..., Any], needs: Sequence[Rule], arguments: Mapping[str, Any]) -> bool:
    return by_name.can_call(function, arguments) and all(
        need.applies(arguments) and by_name.call(need.holds, arguments) for need in needs
    )


def rule(
    text: str, refusal: Refusal | Callable[..., Refusal], *, needs: Sequence[Rule] = (), socs: Sequence[str] = SOCS
) -> Callable[[Callable[..., bool]], Rule]:
    """Make a rule of a function, under the function's name."""
    return lambda holds: Rule(holds.__name__, text, holds, refusal, tuple(needs), tuple(socs))
