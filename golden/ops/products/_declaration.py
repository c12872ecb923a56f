"""What matmul, bmm and addmm share. `left` names the operand that mat2 multiplies: self, or mat1 in addmm."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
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
_DTYPES = declare.on_socs(FLOATS, without=[socs.ASCEND310B])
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
    inputs = {name: declare.tensor(dtypes=_DTYPES if name == "self" else None) for name in ("self", left, "mat2")}

    def work(mat2: TensorSpec, out: TensorSpec, **given: Any) -> int:
        addend = out.size if left != "self" else 0
        return int(given[left].size + mat2.size + out.size + addend + out.size * given[left].shape[-1] // 64)

    def lower_precision_on_plain_data(mat2: TensorSpec, cube_math_type: int, soc: str, **given: Any) -> bool:
        """A narrowing of data at the edges of the range: aclnnMatmul.md does not say whether it saturates."""
        if not (given[left] and {given[left].dtype, mat2.dtype} <= set(FLOATS)):
            return True
        used = _arithmetic.math_of(given[left].dtype, mat2.dtype, cube_math_type, soc, None)
        narrowed = (each for each in (given[left], mat2) if used.hf32 or used.dtype not in (each.dtype, dtypes.FLOAT32))
        return all(map(cube.is_plain, narrowed))

    return declare.operator(
        inputs=inputs,
        outputs={"out": out},
        rules=[*_rules(left, list(inputs), rank), *rules],
        accuracy="sum",
        build=_builder(left, list(inputs), factors),
        quantities=[_OUTPUT_ROWS, output_fractals] if left == "self" else [output_fractals],
        work=work,
        well_defined=[lower_precision_on_plain_data, *well_defined],
        **more,
    )


def two_operands(api: str, **more: Any) -> declare.Declaration:
    """matmul and bmm differ only in the shapes that they take."""
    prototype = f"{api}(aclTensor *self, aclTensor *mat2, aclTensor *out, int8_t cubeMathType)"
    declared = product("self", aclnn=prototype, rules=[batches_broadcast], in_torch=_arithmetic.in_torch, **more)
    return declared(_arithmetic.reference)


@declare.rule("the batch axes broadcast", needs=["rank"])
def batches_broadcast(self: TensorSpec, mat2: TensorSpec) -> bool:
    return declare.shapes.broadcast_shape(self.shape[:-2], mat2.shape[:-2]) is not None


def output_fractals(out: TensorSpec) -> int:
    return math.prod(out.shape[:-2]) * math.prod(-(-length // _FRACTAL) for length in out.shape[-2:])


def _rules(left: str, inputs: Sequence[str], rank: Rule) -> Iterator[Rule]:
    is_addmm = left != "self"

    def range_status(cube_math_type: int, soc: str) -> declare.ErrorStatus:
        """161002, unless ascend310p or ascend910 does not look at that end of the range."""
        return INVALID if soc not in cube.FLOAT16_ONLY or (is_addmm and cube_math_type > 0) else UNCHECKED

    @declare.rule("cube_math_type is -1 to 4; ascend950 lacks -1, and ascend310p and ascend910 lack 4", range_status)
    def cube_math_type_range(cube_math_type: int, soc: str) -> bool:
        least = cube.KEEP_DTYPE if soc == socs.ASCEND950 else _arithmetic.FLOAT32_RESULT
        return least <= cube_math_type <= (cube.USE_HF32 if soc in cube.FLOAT16_ONLY else cube.USE_FP32_ADD)

    def format_status(self: TensorSpec | None, out: TensorSpec | None) -> declare.ErrorStatus:
        """161002 for FRACTAL_NZ in self, and except in addmm in out. No other format is looked at."""
        checked = [self] if is_addmm else [self, out]
        return INVALID if any(each and each.format == "FRACTAL_NZ" for each in checked) else UNCHECKED

    @declare.rule(f"{left} has as many columns as mat2 has rows", needs=[rank])
    def inner_lengths(mat2: TensorSpec, **given: TensorSpec) -> bool:
        return given[left].shape[-1] == mat2.shape[-2:][0]

    yield from (declare.dtype_supported(name, _DTYPES, or_like="self") for name in inputs[1:])
    yield from (cube_math_type_range, declare.float32_as_float16([left, "mat2"], cube.FLOAT16_ONLY))
    yield from (declare.no_private_format([*inputs, "out"], format_status), rank, inner_lengths)


def _operand(dtype: DType, shape: declare.Shape, storage: Storage, bounds: declare.Range | None) -> TensorSpec:
    """With the strides that torch gives such a view, also on an axis of length 1. Too low a rank stays plain."""
    spec, stored = declare.random_tensor(dtype, shape, bounds, FLOATS), _STORED[storage]
    if not 0 < len(stored) <= len(shape):
        return spec
    in_memory = replace(spec, shape=spec.permuted(stored).shape)
    return in_memory.permuted([stored.index(axis) - len(stored) for axis in range(-len(stored), 0)])


def _builder(left: str, inputs: Sequence[str], own: Callable[..., Arguments]) -> Callable[..., Arguments]:
    def call(factors: Arguments) -> Arguments:
        given = {**by_name.call(own, factors), "cube_math_type": factors["cube_math_type"]}
        for name in inputs:
            dtype, storage = factors.get(f"{name}_dtype") or factors["dtype"], f"{name}_storage"
            given[name] = _operand(dtype, given[name], factors.get(storage) or given.pop(storage), factors["range"])
        return given | {"out": {"dtype": factors["out_dtype"]} if factors["out_dtype"] else {}}

    factor, storages = by_name.parameter, Storage if left == "self" else Literal["plain", "transposed"]
    factors = [factor("dtype", declare.DTypeName), *by_name.parameters_of(own)]
    factors += [factor(f"{name}_storage", storages, "plain") for name in (left, "mat2")]
    factors += [factor(f"{name}_dtype", declare.DTypeName | None, None) for name in (*inputs, "out") if name != left]
    factors += [factor("cube_math_type", declare.Int8, cube.KEEP_DTYPE), factor("range", declare.Range | None, None)]
    return by_name.function_of("build", factors, call, doc=own.__doc__)
