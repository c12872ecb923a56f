"""From a case to its inputs and the outputs expected of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgold.golden import by_name
from opgold.golden.case import Case
from opgold.golden.drawing import draw
from opgold.golden.number_types import Float
from opgold.golden.operator import Arguments, Operator, Output
from opgold.golden.sums import Sum
from opgold.golden.tensor import Tensor, TensorSpec
from opgold.golden.tolerances import Budget, Tolerances

LARGEST_NEGATIVE_TENSOR = 2**24  # bytes; the data of a call that is to be refused is never read


@dataclass(frozen=True, eq=False)
class Expected:
    golden: Tensor
    unrounded: Sum | None = None  # None for an exact output, or where only the golden is known

    def budget(self, tolerances: Tolerances, op: str, of_case: Budget | None) -> Budget | None:
        """Of an operator's output. No setting gives an exact one a budget."""
        return tolerances.budget(self.golden.dtype, op, of_case) if self.unrounded else None


@dataclass(frozen=True, eq=False)
class CaseData:
    inputs: Mapping[str, Tensor]  # without the oversized inputs of a negative case
    expected: Mapping[str, Expected]  # none for a negative case


def draw_inputs(case: Case) -> dict[str, Tensor]:
    return {
        name: draw(spec, *(case.drawn_as or (case.seed, case.id)), name)
        for name, spec in case.inputs.items()
        if case.expect == "ok" or spec.nbytes <= LARGEST_NEGATIVE_TENSOR
    }


def generate(case: Case) -> CaseData:
    inputs = draw_inputs(case)
    if case.expect == "reject":
        return CaseData(inputs, {})
    return CaseData(inputs, evaluate(case.operator, inputs, case.attributes, case.outputs, case.soc))


def evaluate(
    operator: Operator,
    inputs: Mapping[str, Tensor],
    attributes: Arguments,
    outputs: Mapping[str, TensorSpec],
    soc: str,
) -> dict[str, Expected]:
    known = {each.name: inputs.get(each.name) for each in operator.inputs} | {**attributes, **outputs, "soc": soc}
    with np.errstate(all="ignore"):  # NaN and Inf are fair data
        results = by_name.call(operator.reference, known)
        return {
            output.name: _expected(output, outputs[output.name], result)
            for output, result in zip(operator.outputs, as_tuple(results), strict=True)
        }


def as_tuple(results: Any) -> tuple[Any, ...]:
    """An operator with one output returns it bare."""
    return results if isinstance(results, tuple) else (results,)


def _expected(output: Output, spec: TensorSpec, result: Any) -> Expected:
    if output.accuracy == "exact":
        expected = Expected(Tensor(spec.dtype, np.asarray(result)))
    else:
        assert isinstance(spec.dtype, Float)
        value = result.via.nearest(result.value) if result.via else result.value
        expected = Expected(Tensor(spec.dtype, spec.dtype.round(value)), result)
    data = expected.golden.data
    fits = data.size <= spec.size if output.shape_from_data else data.shape == spec.shape
    if not fits or data.dtype != spec.dtype.storage:
        raise TypeError(f"the reference gave {data.dtype}{list(data.shape)} for an output declared as {spec}")
    return expected
