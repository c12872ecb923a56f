"""Find cases that do not test what they claim, and what no case tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from opgold.golden.compare.power import INCONCLUSIVE, powers_of, why_inconclusive
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.expected import CaseData, evaluate
from opgold.golden.footprint import memory_for
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import Input, Operator
from opgold.golden.spec.traits import work_of
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.memory_budget import MemoryBudget

_MOST_WORK = 2**26  # a golden is computed again for each input
_FEWEST_FOR_CONSTANT = 4  # elements; fewer may be equal by chance


@dataclass(frozen=True)
class Complaint:
    check: str
    case: Case  # where to point; the first of its operator if no one case is at fault
    text: str

    def __str__(self) -> str:
        return f"{self.case.file}:{self.case.line}: {self.check}: {self.text}"


def lint(cases: Sequence[Case]) -> Iterator[Complaint]:
    """Of cases of one operator. Generated ones count towards coverage; many are degenerate on purpose."""
    for case in cases:
        if not case.generated:
            yield from (Complaint(check, case, f"{case.id} {text}") for check, text in _of_case(case))
    first = cases[0]
    if rules := rules_without_a_case(cases):
        yield Complaint("untested-rule", first, f"no case of {first.op} breaks only: {', '.join(rules)}")
    if dtypes := dtypes_without_a_case(cases):
        yield Complaint("untested-dtype", first, f"no valid case of {first.op} has: {', '.join(map(str, dtypes))}")


def breakable_rules(operator: Operator, soc: str) -> list[str]:
    takes_every_dtype = set(operator.dtypes[soc]) == set(DTYPES)
    return [
        each.name for each in operator.contract if soc in each.socs and not (each.name == "dtype" and takes_every_dtype)
    ]


def rules_without_a_case(cases: Sequence[Case]) -> list[str]:
    broken_alone = {case.validation.broken for case in cases}
    return [name for name in breakable_rules(cases[0].operator, cases[0].soc) if (name,) not in broken_alone]


def dtypes_without_a_case(cases: Sequence[Case]) -> list[DType]:
    operator = cases[0].operator
    tested = {case.inputs[operator.inputs[0].name].dtype for case in cases if case.expect == "ok"}
    return [dtype for dtype in operator.dtypes[cases[0].soc] if dtype not in tested]


def _of_case(case: Case) -> Iterator[tuple[str, str]]:
    if case.repeats_base:
        yield "same-as-base", f"is the same call as its base: {case.factor} = {case.level} changes nothing"
    if len(case.validation.broken) > 1:
        yield (
            "two-rules",
            f"breaks {' and '.join(case.validation.broken)}, so either check would hide the loss of the other",
        )
    if case.tolerance and all(output.accuracy == "exact" for output in case.operator.outputs):
        yield "needless-tolerance", f"has a tolerance, but {case.op} is always compared bit for bit"
    if case.expect == "ok":
        yield from _of_values(case)


def _of_values(case: Case) -> Iterator[tuple[str, str]]:
    if not MemoryBudget().skip_reason(memory_for(case)):
        data = case.source.data_of(case)
        if (why := why_inconclusive(powers_of(case, data.expected))) and not case.degenerate:
            yield INCONCLUSIVE, f"cannot pass: {why}"
        is_computed = any(output.accuracy != "exact" for output in case.operator.outputs)
        if case.tolerance and is_computed and not any(each.unrounded for each in data.expected.values()):
            yield "needless-tolerance", "has a tolerance, but its exact integers are compared bit for bit"
        if not case.degenerate and work_of(case.operator, case.arguments, case.validation) <= _MOST_WORK:
            for check, text in _weaknesses(case, data):
                yield check, f"{text}; if that is meant, list it under `degenerate`"


def _weaknesses(case: Case, data: CaseData) -> Iterator[tuple[str, str]]:
    if not any(expected.golden.data.size for expected in data.expected.values()):
        return
    for name, expected in data.expected.items():
        if expected.unspecified is not None and expected.unspecified.all():
            continue
        elements = expected.golden.data.reshape(-1)
        if elements.size >= _FEWEST_FOR_CONSTANT and elements.tobytes() == elements[:1].tobytes() * elements.size:
            yield "constant-golden", f"has the same value in all {elements.size} elements of {name}"
    for declared in case.operator.free_inputs:
        tensor = data.inputs.get(declared.name)
        if tensor and tensor.data.size and not declared.shape_only:
            inputs = {**data.inputs, declared.name: _other_data(case, declared, tensor)}
            other = evaluate(case, inputs)
            if all(
                other[name].golden.data.tobytes() == each.golden.data.tobytes() for name, each in data.expected.items()
            ):
                yield "unused-input", f"has a golden that does not depend on {declared.name}"


def _other_data(case: Case, declared: Input, tensor: Tensor) -> Tensor:
    if declared.copied:  # every element differs
        return replace(
            tensor, data=(tensor.data.reshape(-1).view(np.uint8) ^ 1).view(tensor.data.dtype).reshape(tensor.shape)
        )
    spec = TensorSpec(tensor.dtype, tensor.shape, fills.default_fill(tensor.dtype, copied=False))
    return generate_tensor(spec, case.seed + 1, case.id, declared.name)
