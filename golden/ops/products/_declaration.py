"""What the products of floats share. `left` names the operand that mat2 multiplies: self, or mat1 in addmm."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from opgold import declare
from opgold.declare import FLOATS, INVALID, UNCHECKED, Arguments, DType, Rule, TensorSpec, by_name, cube, dtypes, socs

from . import _arithmetic

Storage = Literal["plain", "transposed", "batch_inside", "batch_inside_transposed"]

# The last axes, from the outermost in memory to the innermost. ascend950 reads all of these without a copy.
_STORED: dict[Storage, tuple[int, ...]] = {
    "plain": (),
    "transposed": (-1, -2),
    "batch_inside": (-2, -3, -1),
    "batch_inside_transposed": (-1, -3, -2),
}
DTYPES = declare.on_socs(FLOATS, without=[socs.ASCEND310B])
_FRACTAL = 16
_OUTPUT_ROWS = declare.size_of("output_rows", "out", stop=-1)  # a batch against one matrix is folded into M


def product(
    left: str,
    *,
    out: declare.Operand,
    factors: Callable[..., Arguments],
    rank: Rule,
    rules: Sequence[Rule],
    well_defined: Sequence[Callable[..., bool]] = (),
    **more: Any,
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    """As `declare.operator`. The parameters of `factors` are factors, and it gives a shape for each input."""
    inputs = {name: declare.tensor(dtypes=DTYPES if name == "self" else None) for name in ("self", left, "mat2")}

    def work(mat2: TensorSpec, out: TensorSpec, **given: Any) -> int:
        addend = out.size if left != "self" else 0
        return int(given[left].size + mat2.size + out.size + addend + out.size * given[left].shape[-1] // 64)

    return declare.operator(
        inputs=inputs,
        outputs={"out": out},
        rules=[*_rules(left, list(inputs), rank), *rules],
        accuracy="sum",
        build=_builder(left, list(inputs), factors),
        quantities=[_OUTPUT_ROWS, output_fractals] if left == "self" else [output_fractals],
        work=work,
        well_defined=[narrowing_of(left, "mat2"), *well_defined],
        **more,
    )


def two_operands(api: str, rules: Sequence[Rule], **more: Any) -> declare.Declaration:
    """matmul, mm and bmm differ only in the shapes that they take."""
    prototype = f"{api}(aclTensor *self, aclTensor *mat2, aclTensor *out, int8_t cubeMathType)"
    declared = product("self", aclnn=prototype, rules=rules, in_torch=_arithmetic.in_torch, **more)
    return declared(_arithmetic.reference)


@declare.rule("the batch axes broadcast", needs=["rank"])
def batches_broadcast(self: TensorSpec, mat2: TensorSpec) -> bool:
    return declare.shapes.broadcast_shape(self.shape[:-2], mat2.shape[:-2]) is not None


def no_empty_batch_beside_one(self: TensorSpec, mat2: TensorSpec) -> bool:
    """A batch of 0 with a batch of 1. Broadcasting gives 0, but aclnn_batch_matmul.cpp uses the larger size."""
    return {self.shape[:1], mat2.shape[:1]} != {(0,), (1,)}


def batch_result(self: TensorSpec, mat2: TensorSpec) -> declare.Shape:
    return mat2.shape[0] if self.shape[0] == 1 else self.shape[0], self.shape[-2], mat2.shape[-1]


def batch_shapes(shape: declare.Shape, columns: int, broadcast: str) -> tuple[declare.Shape, declare.Shape]:
    """Of self and mat2, from the batch, M and K. `broadcast` names the one whose batch is 1."""
    left = (1, *shape[1:]) if broadcast == "self" else shape
    return left, (*((1,) if broadcast == "mat2" else shape[:1]), *shape[-1:], columns)


def lies_transposed(spec: TensorSpec) -> bool:
    """As the aclnn functions tell it: by its strides, at any offset."""
    return spec.is_view and spec.but(offset=0).is_transposed


def as_view(spec: TensorSpec, axes: Sequence[int] = (-1, -2)) -> TensorSpec:
    """The same tensor, stored with these axes swapped. Too low a rank stays plain."""
    return spec.but(shape=spec.permuted(axes).shape).permuted(axes) if spec.rank >= len(axes) else spec


def output_fractals(out: TensorSpec) -> int:
    return math.prod(out.shape[:-2]) * math.prod(-(-length // _FRACTAL) for length in out.shape[-2:])


def math_type_rule(*, has_addend: bool = False) -> Rule:
    def range_status(cube_math_type: int, soc: str) -> declare.ErrorStatus:
        """161002, unless ascend310p or ascend910 does not check that end of the range."""
        return INVALID if soc not in cube.FLOAT16_ONLY or (has_addend and cube_math_type > 0) else UNCHECKED

    @declare.rule(
        "cube_math_type is -1 to 4; ascend950 does not support -1, and ascend310p and ascend910 do not support 4",
        range_status,
    )
    def cube_math_type_range(cube_math_type: int, soc: str) -> bool:
        least = cube.KEEP_DTYPE if soc == socs.ASCEND950 else _arithmetic.FLOAT32_RESULT
        return least <= cube_math_type <= (cube.USE_HF32 if soc in cube.FLOAT16_ONLY else cube.USE_FP32_ADD)

    return cube_math_type_range


def refused_in_nz(names: Sequence[str]) -> declare.Status:
    def is_not_nz(**given: TensorSpec | None) -> bool:
        return not any(getattr(given[name], "format", None) == "FRACTAL_NZ" for name in names)

    return declare.unchecked_if("for another format than FRACTAL_NZ", is_not_nz)


def narrowing_of(left: str, right: str) -> Callable[..., bool]:
    """For `well_defined`."""

    def lower_precision_on_plain_data(cube_math_type: int, soc: str, **given: Any) -> bool:
        """
        A cast to a narrower dtype of data at the limits of the range. aclnnMatmul.md does not say whether the cast
        saturates.
        """
        operands = given[left], given[right]
        if not all(each and each.dtype in FLOATS for each in operands):
            return True
        used = _arithmetic.math_of(given[left].dtype, given[right].dtype, cube_math_type, soc, None)
        narrowed = (each for each in operands if used.hf32 or used.dtype not in (each.dtype, dtypes.FLOAT32))
        return all(map(cube.is_plain, narrowed))

    return lower_precision_on_plain_data


def work_of(left: str, right: str, out: str = "out") -> Callable[..., int]:
    """Of a product whose left operand has K as its last axis."""

    def work(**given: TensorSpec) -> int:
        rows, columns, result = given[left], given[right], given[out]
        return rows.size + columns.size + result.size + max(result.size * rows.shape[-1], rows.size) // 64

    return work


def _rules(left: str, inputs: Sequence[str], rank: Rule) -> Iterator[Rule]:
    is_addmm = left != "self"

    def format_status(self: TensorSpec | None, out: TensorSpec | None) -> declare.ErrorStatus:
        """161002 for FRACTAL_NZ in self, and also in out except for addmm. No other format is checked."""
        checked = [self] if is_addmm else [self, out]
        return INVALID if any(each and each.format == "FRACTAL_NZ" for each in checked) else UNCHECKED

    @declare.rule(f"{left} has as many columns as mat2 has rows", needs=[rank])
    def inner_lengths(mat2: TensorSpec, **given: TensorSpec) -> bool:
        return given[left].shape[-1] == mat2.shape[-2:][0]

    yield from (declare.dtype_supported(name, DTYPES, or_like="self") for name in inputs[1:])
    yield from (math_type_rule(has_addend=is_addmm), declare.float32_as_float16([left, "mat2"], cube.FLOAT16_ONLY))
    yield from (declare.no_private_format([*inputs, "out"], format_status), rank, inner_lengths)


def operand(dtype: DType, shape: declare.Shape, storage: Storage, bounds: declare.Range | None) -> TensorSpec:
    """With the strides that torch gives such a view, also on an axis of length 1. Too low a rank stays plain."""
    spec, stored = declare.random_tensor(dtype, shape, bounds, FLOATS), _STORED[storage]
    if not 0 < len(stored) <= len(shape):
        return spec
    in_memory = spec.but(shape=spec.permuted(stored).shape)
    return in_memory.permuted([stored.index(axis) - len(stored) for axis in range(-len(stored), 0)])


def _builder(left: str, inputs: Sequence[str], own: Callable[..., Arguments]) -> Callable[..., Arguments]:
    def call(factors: Arguments) -> Arguments:
        given = {**by_name.call(own, factors), "cube_math_type": factors["cube_math_type"]}
        for name in inputs:
            dtype, storage = factors.get(f"{name}_dtype") or factors["dtype"], f"{name}_storage"
            given[name] = operand(dtype, given[name], factors.get(storage) or given.pop(storage), factors["range"])
        return given | {"out": {"dtype": factors["out_dtype"]} if factors["out_dtype"] else {}}

    factor, storages = by_name.parameter, Storage if left == "self" else Literal["plain", "transposed"]
    factors = [factor("dtype", declare.DTypeName), *by_name.parameters_of(own)]
    factors += [factor(f"{name}_storage", storages, "plain") for name in (left, "mat2")]
    factors += [factor(f"{name}_dtype", declare.DTypeName | None, None) for name in (*inputs, "out") if name != left]
    factors += [factor("cube_math_type", declare.Int8, cube.KEEP_DTYPE), factor("range", declare.Range | None, None)]
    return by_name.function_of("build", factors, call, doc=own.__doc__)
