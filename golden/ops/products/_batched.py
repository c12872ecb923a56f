"""What baddbmm and addbmm share: self, and two batches of matrices."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Literal

from opgold import declare
from opgold.declare import (
    FLOATS,
    UNCHECKED,
    Arguments,
    Count,
    DTypeName,
    Number,
    Rank,
    Rule,
    Shape,
    TensorSpec,
    cube,
    shapes,
)

from . import _arithmetic, _declaration
from ._declaration import DTYPES, Storage

Addend = Literal["whole", "matrix", "bias", "column", "scalar"]
ShapeOf = Callable[[TensorSpec, TensorSpec], Shape]


@declare.rule("batch1 has as many columns as batch2 has rows", needs=["rank"])
def inner_lengths(batch1: TensorSpec, batch2: TensorSpec) -> bool:
    return batch1.shape[2] == batch2.shape[1]


@declare.rule("in place, out has the dtype and shape of self", UNCHECKED)
def out_is_self(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return not in_place or (out.dtype, out.shape) == (self.dtype, self.shape)


def with_batches(
    api: str,
    result_shape: ShapeOf,
    *,
    rules: Sequence[Rule],
    notes: Sequence[str],
    well_defined: Sequence[Callable[..., bool]] = (),
    **more: Any,
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    """As `declare.operator`. `rules` has one named `batches`."""

    def infer(self: TensorSpec, batch1: TensorSpec, batch2: TensorSpec, in_place: bool) -> TensorSpec:
        if in_place:
            return TensorSpec(self.dtype, self.shape)
        return TensorSpec(reduce(cube.promoted, (self.dtype, batch1.dtype, batch2.dtype)), result_shape(batch1, batch2))

    @declare.rule("self broadcasts to the result, and is empty only if the result is empty", needs=["rank"])
    def self_broadcasts(self: TensorSpec, batch1: TensorSpec, batch2: TensorSpec) -> bool:
        shape = result_shape(batch1, batch2)
        return shapes.broadcast_shape(self.shape, shape) == shape and (self.size == 0) == (0 in shape)

    @declare.rule("out has the shape of the result", needs=["batches"])
    def out_shape(batch1: TensorSpec, batch2: TensorSpec, out: TensorSpec) -> bool:
        return out.shape == result_shape(batch1, batch2)

    def build(
        dtype: DTypeName,
        shape: Shape,
        columns: Count,
        rank: Rank | None = None,
        broadcast: Literal["neither", "batch1", "batch2"] = "neither",
        addend: Addend = "whole",
        alpha: Number = 1,
        beta: Number = 1,
        in_place: declare.Flag = False,
        batch1_storage: Storage = "plain",
        batch2_storage: Storage = "plain",
        self_dtype: DTypeName | None = None,
        batch2_dtype: DTypeName | None = None,
        out_dtype: DTypeName | None = None,
        cube_math_type: declare.Int8 = cube.KEEP_DTYPE,
        range: declare.Range | None = None,
    ) -> Arguments:
        """
        `shape` is the batch, M and K, and `columns` is N. `broadcast` names the operand whose batch is 1. `addend` is
        the form of self: `whole` has the shape of the result, `matrix` is (M, N), and `bias` is (N,).
        """
        batch, rows, terms = (1, 1, 1, *shape)[-3:]
        left = TensorSpec(dtype, (1 if broadcast == "batch1" else batch, rows, terms))
        right = TensorSpec(dtype, (1 if broadcast == "batch2" else batch, terms, columns))
        smaller: dict[str, Shape] = {"matrix": (rows, columns), "bias": (columns,), "column": (rows, 1), "scalar": ()}
        return {
            "self": declare.random_tensor(
                self_dtype or dtype, smaller.get(addend, result_shape(left, right)), range, FLOATS
            ),
            "batch1": _declaration.operand(dtype, shapes.with_rank(left.shape, rank), batch1_storage, range),
            "batch2": _declaration.operand(
                batch2_dtype or dtype, shapes.with_rank(right.shape, rank), batch2_storage, range
            ),
            "alpha": declare.as_real(alpha),
            "beta": declare.as_real(beta),
            "in_place": in_place,
            "cube_math_type": cube_math_type,
            "out": {"dtype": out_dtype} if out_dtype else {},
        }

    def work(batch1: TensorSpec, batch2: TensorSpec, out: TensorSpec) -> int:
        products = max(batch1.shape[0], batch2.shape[0]) * batch1.shape[1] * batch2.shape[2]
        return batch1.size + batch2.size + out.size + products + products * batch1.shape[2] // 64

    tensors = "aclTensor *self, aclTensor *batch1, aclTensor *batch2"
    return declare.operator(
        aclnn=declare.aclnn(
            f"{api}({tensors}, aclScalar *beta, aclScalar *alpha, aclTensor *out, int8_t cubeMathType)", in_place=True
        ),
        inputs={"self": declare.tensor(dtypes=DTYPES), "batch1": declare.tensor(), "batch2": declare.tensor()},
        outputs={"out": declare.tensor(infer, needs=["rank"], free_dtype=True)},
        rules=[
            *(declare.dtype_supported(name, DTYPES, or_like="self") for name in ("batch1", "batch2")),
            declare.float32_as_float16(["batch1", "batch2"], cube.FLOAT16_ONLY),
            declare.no_private_format(["self", "batch1", "batch2", "out"], UNCHECKED),
            declare.one_rank(["batch1", "batch2"], [3]),
            inner_lengths,
            *rules,
            self_broadcasts,
            out_shape,
            out_is_self,
        ],
        accuracy="sum",
        skips_empty=True,
        build=build,
        work=work,
        quantities=[_declaration.output_fractals],
        well_defined=[_declaration.narrowing_of("batch1", "batch2"), *well_defined],
        notes=(*notes, *_arithmetic.NOTES),
        **more,
    )
