"""Valid calls to set beside a case: a small one as a control, and a large one to leave its data on the cores."""

from collections.abc import Sequence

import numpy as np

from opgold.golden.expected import generate_inputs
from opgold.golden.spec.case import Case
from opgold.golden.tensor.number_types import DType, Float, Ieee
from opgold.golden.tensor.tensors import Tensor


def controls_among(valid: Sequence[Case], negative: Case) -> list[Case]:
    """The smallest first, and of the same dtype if there are any. One shows that not everything is rejected."""
    return sorted([case for case in valid if _dtype(case) == _dtype(negative)] or valid, key=_size)


def primer_among(valid: Sequence[Case]) -> Case | None:
    return max((case for case in valid if isinstance(_dtype(case), Ieee)), key=_size, default=None)


def with_nan(case: Case) -> dict[str, Tensor]:
    """All ones, which is NaN at any width, however a later kernel reads what is left on the core."""
    inputs = generate_inputs(case)
    for declared in case.operator.free_inputs:
        if (tensor := inputs.get(declared.name)) and isinstance(tensor.dtype, Float):
            tensor.data.reshape(-1).view(np.uint8)[:] = 2 ** min(tensor.dtype.bits, 8) - 1
    return inputs


def _dtype(case: Case) -> DType | None:
    return case.main_input.dtype if case.main_input else None


def _size(case: Case) -> int:
    return sum(spec.nbytes for spec in (case.inputs | case.outputs).values())
