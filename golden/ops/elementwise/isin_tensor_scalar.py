"""IsInTensorScalar: whether each element equals the scalar `test_element`, or with `invert` differs from it."""

from opgold import declare
from opgold.declare import FLOATS, Array, Attribute, Flag, Number, dtypes, socs

from ._comparisons import with_ties
from ._scalars import scalar, with_constants
from ._values import KERNEL_INTEGERS, NOT_310, REALS

_DTYPES = declare.on_socs([each for each in REALS if each != dtypes.BOOL], without=NOT_310)
_OF_NODE = (*FLOATS, *KERNEL_INTEGERS, dtypes.INT64)


@declare.rule("test_element is not bool")
def test_element_not_bool(test_element: Number) -> bool:
    return not isinstance(test_element, bool)


def _depends_on_dtype(element: Array, test_element: Array, invert: bool, result: Array, soc: str) -> Array | bool:
    return soc != socs.ASCEND950 and element.dtype.kind != "f" and ((element == test_element) ^ invert) != result


OPERATOR = declare.unary(
    "isin_tensor_scalar",
    first="element",
    api="aclnnIsInTensorScalar",
    attributes=[
        scalar("test_element"),
        *(Attribute(name, Flag, default=False) for name in ("assume_unique", "invert")),
    ],
    scalars=["test_element"],
    dtypes=_DTYPES,
    out_dtypes=dict.fromkeys(_DTYPES, (dtypes.BOOL,)),
    predicate=lambda element, test_element, invert: (element == test_element) ^ invert,
    in_torch=lambda element, test_element, invert: element.ne(test_element) if invert else element.eq(test_element),
    undefined=_depends_on_dtype,
    among=with_ties,
    rules=[test_element_not_bool],
    in_chunks=True,
    kernels=[
        (with_constants(type, _OF_NODE, "x1", "element", x2="test_element"), {"invert": invert})
        for type, invert in (("Equal", False), ("NotEqual", True))
    ],
    notes=(
        "Both inputs are rounded to their common dtype. Before ascend950, integers are compared with a float in "
        "float64, and an element is not judged where that changes its result. `assume_unique` changes nothing.",
    ),
)
