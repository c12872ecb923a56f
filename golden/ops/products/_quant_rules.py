"""The rules that all modes of a quantised product have."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import EARLY_OR_LATE, INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, Rule, Shape, TensorSpec, socs

from ._declaration import lies_transposed
from ._quant_calls import NZ, Call, Combination, Mode, check, of_call, unchecked_if, unspecified

Status = ErrorStatus | Callable[[Call], ErrorStatus]
ScaleShapes = Callable[[Call], Mapping[str, Collection[Shape]]]  # by tensor, those that it may have

# The rules without which those on scales and alignment have no meaning.
OF_SHAPES = ("inner_lengths", "batches_broadcast", "not_empty", "lengths_fit")
_LONGEST = 2**31 - 1
LONGEST_INNERMOST = 65535  # before ascend950
_MODE_OF_ANOTHER_SOC = ErrorStatus((361001,))


def _reserved_status(call: Call) -> ErrorStatus:
    """161001 from V5 and 161002 from WeightNz. An empty tensor counts as null."""
    if not any(each and each.size for each in (call.x1_offset, call.y_offset)):
        return UNCHECKED
    return {"v5": NULL_POINTER, "weight_nz": INVALID}.get(call.function, UNCHECKED)


@check("x1_offset and y_offset are null", _reserved_status, needs=())
def reserved(call: Call) -> bool:
    return not (call.x1_offset or call.y_offset)


@check("x1 and x2 have rank 2 to 6", needs=())
def rank(call: Call) -> bool:
    return 2 <= call.x1.rank <= 6 and 2 <= call.x2.rank <= 6


@check("x1 has as many columns as x2 has rows, after the transposes")
def inner_lengths(call: Call) -> bool:
    return call.k == call.x2.shape[-1 if call.transpose_x2 else -2]


@check("the batch axes broadcast")
def batches_broadcast(call: Call) -> bool:
    return call.batch is not None


@check(
    "x1 and x2 are not empty; on ascend950, operands of the same bit width may have no rows, or no columns unless "
    "x2 is NZ"
)
def not_empty(call: Call) -> bool:
    return call.returns_early or bool(call.x1.size and call.x2.size)


@check("no axis of x1 or x2 is longer than 2^31 - 1", EARLY_OR_LATE)
def lengths_fit(call: Call) -> bool:
    return max(*call.x1.shape, *call.x2.shape) <= _LONGEST


def _x1_is_not_nz(call: Call) -> bool:
    return call.x1.format != NZ


@check("only x2 has a private format, which is FRACTAL_NZ", unchecked_if("unless x1 is NZ", _x1_is_not_nz), needs=())
def formats(call: Call) -> bool:
    others = (call.x1, call.x1_scale, call.x2_scale, call.y_scale, call.bias, call.out, None if call.is_nz else call.x2)
    is_plain = not any(each and each.format in declare.PRIVATE_FORMATS for each in (*others, call.y_offset))
    return is_plain and (not call.x2_offset or call.x2_offset.format == declare.ND)


def _has_a_spare_axis(call: Call) -> bool:
    return call.out.shape == (call.m, 1, call.n)


@check(
    "out has the shape of the product",
    unchecked_if("for (M, 1, N)", _has_a_spare_axis),
    needs=["batches_broadcast", "not_empty"],
)
def out_shape(call: Call) -> bool:
    return call.out.shape == (*(call.batch or ()), call.m, call.n)


@check(
    "bias has the shape (N,), or (batch, 1, N) if out has rank 3; with a float4 weight that is widened, the shape is "
    "(1, N)",
    needs=["batches_broadcast"],
)
def bias_shape(call: Call) -> bool:
    batch = call.batch or ()
    allowed = [(1, call.n)] if call.is_mixed else [(call.n,), (*batch, 1, call.n)] if len(batch) == 1 else [(call.n,)]
    return not call.bias or call.bias.shape in allowed


@check(
    "int4 operands have an even K and even innermost axes; x1 is not transposed, x2 has rank 2, and bias rank 1",
    needs=["inner_lengths", "bias_shape"],
)
def int4_layout(call: Call) -> bool:
    if call.x1.dtype != declare.dtypes.INT4:
        return True
    is_plain = not call.transposes[0] and call.x2.rank == 2 and (not call.bias or call.bias.rank == 1)
    return is_plain and not any(length % 2 for length in call.innermost)


@check(
    "with WeightNz, x2 is in FRACTAL_NZ; with V5 on ascend950, it is not",
    unchecked_if("before ascend950", lambda call: not call.on_950),
    needs=(),
)
def function_takes_format(call: Call) -> bool:
    return call.is_nz if call.function == "weight_nz" else not (call.is_nz and call.function == "v5" and call.on_950)


@check("x2 is not in FRACTAL_NZ", needs=())
def x2_not_nz(call: Call) -> bool:
    return not call.is_nz


def common_rules(
    combinations: Sequence[Combination], dtypes_status: Status, shapes: ScaleShapes, text: str, shapes_status: Status
) -> Iterator[Rule]:
    @check(f"the dtypes are one of: {'; '.join(map(str, combinations))}", dtypes_status, needs=["dtype"])
    def dtype_combination(call: Call) -> bool:
        return any(map(call.has, combinations))

    @check(text, shapes_status, needs=OF_SHAPES)
    def scale_shapes(call: Call) -> bool:
        return all(not (spec := getattr(call, name)) or spec.shape in each for name, each in shapes(call).items())

    yield from (dtype_combination, rank, inner_lengths, batches_broadcast, not_empty, lengths_fit)
    yield from (scale_shapes, formats, out_shape)


def only_checked_in(mode: Mode, rule: Rule) -> Rule:
    """A call of another mode may be valid there, and one that returns early is never looked at."""

    def status(**given: Any) -> ErrorStatus:
        call = Call(given)
        return UNCHECKED if call.mode is not mode or call.returns_early else rule.status_of(given)

    plain = rule.status
    status.__doc__ = plain.__doc__ if callable(plain) else f"{' or '.join(map(str, plain.statuses))}."
    return rule if plain is UNCHECKED else rule.but(status=status)


@of_call
def dtype_status(call: Call) -> ErrorStatus:
    """
    161002. On ascend950, int8 with int4 gets 361001, or 161001 if the int4 is packed in int32. Not checked with a
    y_scale, which is itself rejected, or if ascend950 treats the call as empty.
    """
    if call.y_scale or call.returns_early:
        return UNCHECKED
    if not (call.on_950 and call.mode is Mode.INT8_BY_INT4):
        return INVALID
    return NULL_POINTER if declare.dtypes.INT32 in (call.x2.dtype, call.x2.packed_in) else _MODE_OF_ANOTHER_SOC


def has_swapped(scale: TensorSpec, axes: Sequence[int]) -> bool:
    if not scale.is_view or scale.rank < len(axes):
        return False
    stored = scale.permuted(axes)
    return stored.strides == declare.row_major_strides(stored.shape)


def views_of_scales(axes: Sequence[int] | None) -> Callable[..., bool]:
    """`axes` is the order that transposes a scale, if it follows its operand."""

    @unspecified
    def scales_lie_as_their_operands(call: Call) -> bool:
        """
        A transposed view of a bias or a scale, or a scale of blocks that is a transposed view while its operand is not.
        aclnn_quant_matmul_v5.cpp swaps the axes of such a view, and does not tell the kernel.
        """
        pairs = ((call.x1_scale, call.x1), (call.x2_scale, call.x2))
        follow = all(
            not scale or (has_swapped(scale, axes) == lies_transposed(x) if axes else not lies_transposed(scale))
            for scale, x in pairs
        )
        return follow and not any(each and lies_transposed(each) for each in (call.bias, call.x2_offset, call.y_scale))

    return scales_lie_as_their_operands


@unspecified
def nz_view_through_weight_nz(call: Call) -> bool:
    """
    A transposed view in FRACTAL_NZ through V3, V4 or V5, where aclnn_quant_matmul_v4.cpp checks K as if the view were
    not transposed.
    """
    return not (call.is_nz and lies_transposed(call.x2)) or call.function == "weight_nz"


def nz_rule(text: str, holds: Callable[[Call], bool], on: Sequence[str] = socs.SOCS) -> Rule:
    """What a mode asks of a weight in FRACTAL_NZ."""

    def is_lax(call: Call) -> bool:
        return not call.on_950 or call.is_mixed or call.x2.blocks is None

    status = unchecked_if("before ascend950, or with a weight that is widened", is_lax, EARLY_OR_LATE)

    @check(f"x2 in FRACTAL_NZ has K and N above 1, and its usual blocks; {text}", status, socs=on)
    def nz_weight(call: Call) -> bool:
        if not call.is_nz or (call.returns_early and call.function != "weight_nz"):
            return True
        blocks = call.x2.blocks
        is_whole = bool(blocks and blocks.c0 * call.x2.dtype.bits == 256) and 1 not in call.x2.shape[-2:]
        return is_whole and (call.returns_early or holds(call))  # WeightNz looks at x2 before it returns early

    return nz_weight
