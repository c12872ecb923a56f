"""Hold factors against the contract, and keep the calls that are worth a case."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from opgold.cases.draft import Scope
from opgold.cases.nightly.changes import Change
from opgold.cases.nightly.slots import Factors, Slot
from opgold.cases.variants import label_of
from opgold.golden import by_name, contract, lists
from opgold.golden.errors import InputError
from opgold.golden.number_types import DType
from opgold.golden.operator import Api, Arguments
from opgold.golden.signature import CType
from opgold.golden.tensor import TensorSpec
from opgold.golden.traits import work_of

MOST_WORK = 2**20  # of an ordinary case


@dataclass(frozen=True)
class Draft:
    """A call that has no name yet."""

    factors: Factors
    arguments: Arguments
    ruling: contract.Ruling
    work: int

    @property
    def is_valid(self) -> bool:
        return not self.ruling.broken


@dataclass(frozen=True)
class Proposal:
    label: str
    level: str  # for people
    draft: Draft


class Drafter:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.operator = scope, scope.operator

    def chance(self, *purpose: object) -> random.Random:
        """The same for the same purpose, whatever else is generated and whatever the seed."""
        return random.Random(repr((self.operator.name, self.scope.prefix, *purpose)))

    def draft(self, factors: Factors, retyped: Mapping[str, DType] | None = None) -> Draft | None:
        """None unless it is worth a case: valid, or refused by a device for one rule; and on settled ground."""
        try:
            given = dict(self.operator.build(**factors))
            for listed in (each.listed for each in self.operator.inputs if each.listed):
                given |= lists.spread(listed, given.pop(listed))
            for name, dtype in (retyped or {}).items():
                given[name] = given.get(name) and TensorSpec(dtype, given[name].shape, format=given[name].format)
            return self.judged(factors, self.scope.complete(given, (0, self.operator.name)))
        except InputError:
            return None

    def judged(self, factors: Factors, arguments: Arguments) -> Draft | None:
        known = {**self.operator.with_lists(arguments), "soc": self.scope.contract_soc}
        ruling = contract.rule_on(self.operator, arguments, self.scope.contract_soc)
        if len(ruling.broken) > 1 or ruling.unchecked or ruling.api_limits:
            return None
        overwritten = (arguments[name] for name in self.operator.api_named(ruling.api).overwritten)
        if any(spec and spec.is_view and spec.layout.may_overlap for spec in overwritten):
            return None
        settled = all(by_name.call(holds, known) for holds in self.operator.settled if by_name.can_call(holds, known))
        return Draft(factors, arguments, ruling, work_of(self.operator, arguments, ruling)) if settled else None

    def valid(self, factors: Factors, most_work: float = MOST_WORK) -> Draft | None:
        draft = self.draft(factors)
        return draft if draft and draft.is_valid and draft.work <= most_work else None

    def changed(self, draft: Draft | None, changes: Iterable[tuple[str, Change]]) -> Draft | None:
        """None if none of the changes applies."""
        if draft is None:
            return None
        specs: dict[str, TensorSpec] = {}
        for name, change in changes:
            if (old := specs.get(name) or draft.arguments.get(name)) and (spec := change(old)):
                specs[name] = spec
        return self.judged(draft.factors, {**draft.arguments, **specs}) if specs else None

    def with_argument(self, draft: Draft, name: str, value: Any) -> Draft | None:
        return self.judged(draft.factors, {**draft.arguments, name: value})

    def with_spec(self, draft: Draft, name: str, **fields: Any) -> Draft | None:
        return self.with_argument(draft, name, replace(draft.arguments[name], **fields))

    def api_of(self, draft: Draft) -> Api:
        return self.operator.api_named(draft.ruling.api)

    def main_dtype(self, factors: Factors) -> DType:
        return next(
            (level for level in factors.values() if isinstance(level, DType)),
            self.operator.dtypes[self.scope.contract_soc][0],
        )

    def device_tensors(self, draft: Draft) -> list[str]:
        """The arguments that the API takes as tensors."""
        names: list[str] = []
        for parameter in self.api_of(draft).parameters:
            if parameter.type is CType.TENSOR_LIST and isinstance(parameter.source, str):
                members = lists.members(parameter.source, draft.arguments)
                names += [*members[:2], members[-1]]
            elif parameter.type in (CType.TENSOR, CType.TENSOR_LIST) and not callable(parameter.source):
                names += [parameter.source] if isinstance(parameter.source, str) else parameter.source
        return list(dict.fromkeys(names))

    def is_output(self, name: str) -> bool:
        return any(
            name in (output.name, output.listed) or name.rpartition("_")[0] == output.listed != ""
            for output in self.operator.outputs
        )


def pinned(drafter: Drafter, draft: Draft | None, pins: Mapping[Slot, int]) -> Iterator[Proposal]:
    """The draft, if there is one, named after these values."""
    if draft:
        label = "-".join(f"{slot.label}_{label_of(value)}" for slot, value in pins.items())
        level = ", ".join(f"{slot} = {value}" for slot, value in pins.items())
        yield Proposal(f"{label}-{drafter.main_dtype(draft.factors)}", level, draft)
