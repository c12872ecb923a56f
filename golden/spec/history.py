"""What CANN's versions have changed in a contract. A declaration is that of the newest, and its `HISTORY` goes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgold.golden.spec import by_name
from opgold.golden.spec.cann_versions import CannVersion, version_named
from opgold.golden.spec.rules import INVALID, UNCHECKED, Rule, Status
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.number_types import DType


@dataclass(frozen=True, eq=False)
class Change:
    """How the versions before `version` differ."""

    version: CannVersion
    before: str  # in words
    rules: tuple[Rule, ...] = ()  # that only they have
    limits: tuple[Rule, ...] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)  # by the name of a rule or a limit
    lacks_api: bool = False
    is_rewrite: bool = False  # their checks are not modelled
    apis: Sequence[str] = ()  # the functions that have changed; none stands for all
    socs: Sequence[str] = SOCS
    when: Callable[..., object] | None = None  # the calls that are affected

    def __str__(self) -> str:
        return f"before CANN {self.version}, {self.before}"

    def affects(self, api: str, arguments: Mapping[str, Any]) -> bool:
        """`arguments` have the lists and `soc`."""
        if (self.apis and api not in self.apis) or arguments["soc"] not in self.socs:
            return False
        return not self.when or bool(by_name.can_call(self.when, arguments) and by_name.call(self.when, arguments))


def _change(version: str, before: str, where: Mapping[str, Any], **what: Any) -> Change:
    if unknown := where.keys() - {"apis", "socs", "when"}:
        raise ValueError(f"a change has the option {unknown.pop()!r}; it takes apis, socs and when")
    lists = {key: _names(where[key]) for key in ("apis", "socs") if key in where}
    return Change(version_named(version), before, **what, **{**where, **lists})


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _either(choices: Sequence[object]) -> str:
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def added_check(version: str, *rules: str, **where: Any) -> Change:
    """
    These rules or API limits hold from this version on. An earlier one is not sent a call that breaks such a rule.

    Each change also takes `apis`, `socs` and `when`, which narrow it to some functions, SoCs and calls.
    """
    if not rules:
        raise ValueError("added_check needs the name of a rule")
    text = f"{' and '.join(rules)} {'were' if rules[1:] else 'was'} not checked"
    return _change(version, text, where, statuses=dict.fromkeys(rules, UNCHECKED))


def dropped_check(version: str, rule: Rule, **where: Any) -> Change:
    """The rule, which is not among the operator's own, holds until this version. This one no longer has it."""
    return _change(version, f"the rule {rule.name} held: {rule.text}", where, rules=(rule,))


def dropped_limit(version: str, limit: Rule, **where: Any) -> Change:
    """Before this version, the function could not take some valid calls, and need not have refused them."""
    return _change(version, f"the API had the limit {limit.name}: {limit.text}", where, limits=(limit,))


def changed_status(version: str, rule: str, was: Status, **where: Any) -> Change:
    words = "another status" if callable(was) else " or ".join(map(str, was.statuses)) or "no error status"
    return _change(version, f"a call that breaks {rule} got {words}", where, statuses={rule: was})


def added_dtypes(
    version: str, names: str | Sequence[str], dtypes: DType | Sequence[DType], status: Status = INVALID, **where: Any
) -> Change:
    """Before this version, a call got `status` if one of these tensors or attributes had such a dtype."""
    names, added = _names(names), (dtypes,) if isinstance(dtypes, DType) else tuple(dtypes)
    if not (names and added):
        raise ValueError("added_dtypes needs a tensor and a dtype")

    def holds(given: Mapping[str, Any]) -> bool:
        values = (each for name in names for each in (given[name] if isinstance(given[name], tuple) else [given[name]]))
        return not any((each if isinstance(each, DType) else each.dtype) in added for each in values if each)

    text = f"{_either(names)} could not be {_either(added)}"
    rule = Rule(f"{names[0]}_earlier_dtype", text, by_name.reading(names, holds), status)
    return _change(version, text, where, rules=(rule,))


def rewritten_checks(version: str, **where: Any) -> Change:
    """
    The checks before this version differ too much to be declared.

    An earlier version then gets no negative case but those of null pointers, and may refuse a valid call with 161002.
    """
    return _change(version, "the API had other checks, which opgold does not model", where, is_rewrite=True)


def added_function(version: str, *apis: str, socs: str | Sequence[str] = SOCS) -> Change:
    """An install before this version may lack these aclnn functions, or without names all those of the operator."""
    text = f"an install may lack {' and '.join(apis) or 'the aclnn function'}"
    return _change(version, text, {"apis": apis, "socs": socs}, lacks_api=True)
