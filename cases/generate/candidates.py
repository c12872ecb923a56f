"""Hold factors against the contract, and keep the calls that are worth a case."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from opgold.cases.generate.changes import Change
from opgold.cases.generate.variables import Factors, Variable
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import label_of
from opgold.golden.spec import by_name, contract, lists
from opgold.golden.spec.laying_out import why_not_laid_out
from opgold.golden.spec.operator import Api, Arguments
from opgold.golden.spec.signature import CType
from opgold.golden.spec.traits import tensors_in, work_of
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import InputError

MOST_WORK = 2**20  # of an ordinary case


@dataclass(frozen=True)
class Candidate:
    """A call that has no name yet."""

    factors: Factors
    arguments: Arguments
    validation: contract.Validation
    work: int

    @property
    def is_valid(self) -> bool:
        return not self.validation.broken

    @property
    def tensors(self) -> dict[str, TensorSpec]:
        return tensors_in(self.arguments)


@dataclass(frozen=True)
class Proposal:
    label: str
    level: str  # for people
    candidate: Candidate


# A part of a strategy that has not begun. Tasks give the same in any order, and two give one label only for one call.
Task = Iterator[Proposal]


class CandidateMaker:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.operator = scope, scope.operator
        self.exceeded: tuple[str, ...] = ()  # limits of the API that the base is beyond, so that only a graph takes it

    def chance(self, *purpose: object) -> random.Random:
        """The same for the same purpose, whatever else is generated and whatever the seed."""
        return random.Random(repr((self.operator.name, self.scope.prefix, *purpose)))

    def candidate(self, factors: Factors, retyped: Mapping[str, DType] | None = None) -> Candidate | None:
        """None unless it is worth a case: valid, or refused by a device for one rule; and well defined."""
        try:
            given = dict(self.operator.build(**factors))
            for listed in (each.listed for each in self.operator.inputs if each.listed):
                given |= lists.spread(listed, given.pop(listed))
            for name, dtype in (retyped or {}).items():
                given[name] = given.get(name) and TensorSpec(dtype, given[name].shape, format=given[name].format)
            return self.judged(factors, self.scope.complete(given, (0, self.operator.name)))
        except InputError:
            return None

    def judged(self, factors: Factors, arguments: Arguments) -> Candidate | None:
        known = {**self.operator.with_lists(arguments), "soc": self.scope.contract_soc}
        validation = contract.validate(self.operator, arguments, self.scope.contract_soc)
        if len(validation.broken) > 1 or validation.unchecked or set(validation.api_limits) - set(self.exceeded):
            return None
        if validation.broken and self.exceeded:  # the API might refuse it for the limit, with another status
            return None
        if not self.scope.as_stored and why_not_laid_out(arguments, validation):
            return None
        overwritten = (arguments[name] for name in self.operator.api_named(validation.api).overwritten_in(arguments))
        if any(spec.is_view and spec.layout.may_overlap for spec in overwritten):
            return None
        well_defined = all(
            by_name.call(holds, known) for holds in self.operator.well_defined if by_name.can_call(holds, known)
        )
        return (
            Candidate(factors, arguments, validation, work_of(self.operator, arguments, validation))
            if well_defined
            else None
        )

    def valid(self, factors: Factors, most_work: float = MOST_WORK) -> Candidate | None:
        candidate = self.candidate(factors)
        return candidate if candidate and candidate.is_valid and candidate.work <= most_work else None

    def changed(self, candidate: Candidate | None, changes: Iterable[tuple[str, Change]]) -> Candidate | None:
        """None if none of the changes applies."""
        if candidate is None:
            return None
        specs: dict[str, TensorSpec] = {}
        for name, change in changes:
            if (old := specs.get(name) or candidate.arguments.get(name)) and (spec := change(old)):
                specs |= {} if self.exceeded and spec.is_view else {name: spec}  # a graph has no views
        return self.judged(candidate.factors, {**candidate.arguments, **specs}) if specs else None

    def with_argument(self, candidate: Candidate, name: str, value: Any) -> Candidate | None:
        return self.judged(candidate.factors, {**candidate.arguments, name: value})

    def with_spec(self, candidate: Candidate, name: str, **fields: Any) -> Candidate | None:
        return self.with_argument(candidate, name, replace(candidate.arguments[name], **fields))

    def api_of(self, candidate: Candidate) -> Api:
        return self.operator.api_named(candidate.validation.api)

    def main_dtype(self, factors: Factors) -> DType:
        return next(
            (level for level in factors.values() if isinstance(level, DType)),
            self.operator.dtypes[self.scope.contract_soc][0],
        )

    def device_tensors(self, candidate: Candidate) -> list[str]:
        """The arguments that the API takes as tensors."""
        if not self.operator.apis:
            arguments = candidate.arguments
            return [each.name for each in (*self.operator.inputs_in(arguments), *self.operator.outputs_in(arguments))]
        names: list[str] = []
        for parameter in self.api_of(candidate).parameters:
            if parameter.type is CType.TENSOR_LIST and isinstance(parameter.source, str):
                members = lists.members(parameter.source, candidate.arguments)
                names += [*members[:2], members[-1]]
            elif parameter.type in (CType.TENSOR, CType.TENSOR_LIST) and not callable(parameter.source):
                names += [parameter.source] if isinstance(parameter.source, str) else parameter.source
        return list(dict.fromkeys(filter(None, names)))

    def is_output(self, name: str) -> bool:
        return any(
            name in (output.name, output.listed) or name.rpartition("_")[0] == output.listed != ""
            for output in self.operator.outputs
        )


def pinned(maker: CandidateMaker, candidate: Candidate | None, pins: Mapping[Variable, int]) -> Iterator[Proposal]:
    """The draft, if there is one, named after these values."""
    if candidate:
        label = "-".join(f"{variable.label}_{label_of(value)}" for variable, value in pins.items())
        level = ", ".join(f"{variable} = {value}" for variable, value in pins.items())
        yield Proposal(f"{label}-{maker.main_dtype(candidate.factors)}", level, candidate)
