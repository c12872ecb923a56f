"""What the operators share that take a scalar in place of a tensor."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Arguments, Attribute, DType, Kernel, Number, TensorSpec, scalars, socs

from ._parts import Parts
from ._values import promoted_dtype, result_dtype

_PORTS = ("x", "x1", "x2", "clip_value_min", "clip_value_max")  # in the order of the protos
NOTE = (
    "As in torch, a scalar widens the tensor only if the scalar's dtype is of a higher kind, and then to int64, "
    "float32 or complex64. The scalar is passed as bool, int64, float64 or complex128."
)


def scalar(name: str, default: Number | None = None, *, optional: bool = False) -> Attribute:
    return Attribute(name, Number, default, pointer=True, optional=optional)


def common(one: TensorSpec | Number, other: TensorSpec | Number) -> DType | None:
    """Of two operands, of which one may be a scalar."""
    tensors = [each.dtype for each in (one, other) if isinstance(each, TensorSpec)]
    numbers = [each for each in (one, other) if not isinstance(each, TensorSpec)]
    return scalars.common_dtype(tensors[0], *numbers) if numbers else declare.common_dtype(tensors)


def is_complex(operand: TensorSpec | Number) -> bool:
    return (
        isinstance(operand.dtype, declare.Complex) if isinstance(operand, TensorSpec) else isinstance(operand, complex)
    )


def real(name: str) -> declare.Rule:
    """For a scalar that the function reads as a float."""
    return declare.Rule(
        f"{name}_real",
        f"{name} is not complex",
        lambda **given: not is_complex(given[name]),
        declare.UNCHECKED,
        uses=(name,),
    )


def well_defined(parts: Parts) -> Iterator[Callable[..., bool]]:
    def promoted(given: Arguments) -> DType | None:
        return promoted_dtype(parts, given) if given[parts.first] else None

    def scalars_fit(**given: Any) -> bool:
        """
        A scalar outside the range of the common dtype. common_types.cpp casts it, and some functions widen the tensor
        first.
        """
        dtype = promoted(given)
        return not dtype or all(given[name] is None or scalars.can_hold(dtype, given[name]) for name in parts.scalars)

    def out_is_usual(**given: Any) -> bool:
        """
        Before ascend950, an out of another dtype. aclnn_add.cpp and similar files choose their arithmetic by the dtype
        of out.
        """
        dtype, out = promoted(given), given["out"]
        if given["soc"] == socs.ASCEND950 or not (dtype and out):
            return True
        return bool(out.dtype == result_dtype(parts, {**given, "promoted": dtype}))

    if parts.scalars:
        yield from (scalars_fit,) if parts.predicate else (scalars_fit, out_is_usual)


def with_constants(
    type: str, dtypes: Sequence[DType], port: str, main: str = "self", /, **ports: str | Number
) -> Kernel:
    """A node for tensors, with our input on `port`. Each other port gets a number, or the scalar of that name."""

    def write(**given: Any) -> Arguments:
        numbers = {name: given[each] if isinstance(each, str) else each for name, each in ports.items()}
        return {name: exactly(number, given[main].dtype) for name, number in numbers.items()}

    inputs = {name: main if name == port else None for name in sorted((port, *ports), key=_PORTS.index)}
    node = declare.Node("y", declare.on_950(*dtypes), type=type, least_rank=1, in_tables=False)
    return Kernel(declare.snake_case(type), inputs, write=write, node=node)


def exactly(number: Number | None, dtype: DType) -> TensorSpec:
    if number is None or not scalars.can_hold(dtype, number) or scalars.held(number, dtype) != number:
        raise declare.NotCoveredError(f"the kernel takes a scalar as a tensor of {dtype}, which cannot hold {number}")
    return scalars.in_dtype(number, dtype)
