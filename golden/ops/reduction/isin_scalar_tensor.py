"""IsInScalarTensor: whether any of `test_elements` equals the scalar `element`, or with `invert` whether none does."""

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    DType,
    MaskedResult,
    Number,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    scalars,
    socs,
    torch,
)

from . import _places

_SUPPORTED = (*dtypes.REALS, dtypes.BFLOAT16)
_DTYPES = declare.on_socs(_SUPPORTED, without=[socs.ASCEND310B, socs.ASCEND310P, socs.ASCEND950])


@declare.rule("element is neither bool nor complex")
def element_kind(element: Number) -> bool:
    return type(element) in (int, float)


def _is_held(element: Number, dtype: DType) -> bool:
    return scalars.can_hold(dtype, element) and scalars.held(element, dtype) == element


def element_is_held(element: Number, test_elements: TensorSpec) -> bool:
    """
    A number that the tensor's dtype cannot represent exactly. aclnn_isin.cpp rounds it only if the tensor has fewer
    than 10 elements.
    """
    return test_elements.dtype not in _SUPPORTED or _is_held(element, test_elements.dtype)


@declare.operator(
    aclnn="""aclnnIsInScalarTensor(aclScalar *element, aclTensor *testElements, bool assumeUnique, bool invert,
        aclTensor *out)""",
    inputs={"test_elements": declare.tensor(dtypes=_DTYPES)},
    outputs={"out": declare.tensor(lambda: (), dtypes.BOOL)},
    rules=[element_kind, declare.rank_at_most(["test_elements"])],
    accuracy="exact",
    quantities=[declare.size_of("reduced_count", "test_elements")],
    well_defined=[element_is_held],
    notes=(
        f"{_places.PLACE_NOTE} A `range` gives plain random data. `assume_unique` changes nothing.",
        "The result is not judged where it depends on whether `element` is cast to the dtype of the tensor.",
        "The function launches several kernels, so it has no graph node.",
    ),
)
def isin_scalar_tensor(
    test_elements: Tensor, element: Number = 3, assume_unique: bool = False, invert: bool = False
) -> MaskedResult:
    values, dtype = test_elements.wide(), test_elements.dtype
    if not scalars.can_hold(dtype, element):
        return MaskedResult(np.array(invert), np.array(values.size > 0))
    is_found = bool((values == np.array(scalars.held(element, dtype), values.dtype)).any())
    is_cast = not _is_held(element, dtype)
    return MaskedResult(np.array((is_found and not is_cast) != invert), np.array(is_found and is_cast))


@isin_scalar_tensor.in_torch
def _in_torch(test_elements: "torch.Tensor", element: float, invert: bool) -> "torch.Tensor":
    return test_elements.eq(element).any() ^ invert


@isin_scalar_tensor.factors
def _factors(
    dtype: DType, shape: Shape, element: Number, range: declare.Range | None, place: _places.Place = "last"
) -> Arguments:
    if range or dtype not in _SUPPORTED or not (type(element) in (int, float) and _is_held(element, dtype)):
        return {"test_elements": declare.random_tensor(dtype, shape, range, _SUPPORTED)}
    others = declare.fills.among(dtype, [each for each in (0, 1, 2, 3, 4, 100) if each != element])
    marks = _places.marks(dtype, _places.positions(shape, None, place), [element.real])
    return {"test_elements": TensorSpec(dtype, shape, others, marks=marks)}
