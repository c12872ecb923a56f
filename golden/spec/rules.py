"""Named rules of a contract, and the error status with which a device answers a call that breaks one."""

import math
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

    def but(self, **changes: Any) -> "Rule":
        """With another `name`, `text`, `status`, `needs` or `socs`."""
        return replace(self, **changes)

    def unless(self, words: str, condition: Callable[..., object]) -> "Rule":
        """It also holds where `condition` does. `words` say when that is, for the operator's page."""

        def holds(given: Mapping[str, Any]) -> bool:
            return bool(by_name.call(condition, given) or by_name.call(self.holds, given))

        names = by_name.with_names_read((), self.holds, condition)
        uses = (*self.never_null, *by_name.not_nullable(condition))
        return self.but(text=f"{self.text}, unless {words}", holds=by_name.reading(names, holds), uses=uses)

    def if_given(self, name: str) -> "Rule":
        """It then holds without that argument, so that the rules which need it still apply."""
        uses = tuple(each for each in self.never_null if each != name)
        names = by_name.with_names_read([name], self.holds)
        holds = by_name.reading(names, lambda given: given[name] is None or by_name.call(self.holds, given))
        return self.but(holds=holds, uses=uses)

    def status_of(self, arguments: Mapping[str, Any]) -> ErrorStatus:
        return self.status if isinstance(self.status, ErrorStatus) else by_name.call(self.status, arguments)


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


def unchecked_if_nan(name: str, otherwise: ErrorStatus = INVALID) -> Status:
    """For a range that a function checks as `if (value < least)`, which is false for NaN."""
    return unchecked_if("for NaN", by_name.reading([name], lambda given: math.isnan(given[name])), otherwise)
