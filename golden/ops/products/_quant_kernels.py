"""QuantBatchMatmulV3 and V4, the kernels behind a quantised product."""

from collections.abc import Callable, Collection, Mapping

from opgold.declare import Arguments, DType, Kernel, Node, NotCoveredError, TensorSpec, dtypes

from ._declaration import lies_transposed
from ._quant_calls import Call, Groups, Mode, mode_of, of_call
from ._scales import with_real_scales

_V3_INPUTS = {"x1": "x1", "x2": "x2", "scale": "x2_scale", "offset": "x2_offset", "bias": "bias"}
_V4_INPUTS = ("x1", "x2", "bias", "x1_scale", "x2_scale", "y_scale", "x1_offset", "x2_offset", "y_offset")
Table = Mapping[str, Collection[DType]]


def _is_for_v4(call: Call) -> bool:
    is_int8_block = call.mode is Mode.BLOCK and call.x1.dtype == dtypes.INT8
    return call.is_mixed or is_int8_block or call.mode is Mode.INT4_GROUP


def _writer(*, is_v4: bool) -> Callable[..., Arguments]:
    def write(call: Call) -> Arguments:
        if _is_for_v4(call) != is_v4:
            raise NotCoveredError("the API hands such a call to another kernel")
        if lies_transposed(call.x1) or lies_transposed(call.x2):
            raise NotCoveredError("the API turns a transposed view into a flag before the kernel sees it")
        if call.x1.packed_in or call.x2.packed_in:
            raise NotCoveredError("the API unpacks int32 to int4 before the kernel sees it")
        if not is_v4 and call.x2_scale.rank > 1 and 0 in Groups.of(call.group_size):
            raise NotCoveredError("the API infers the group size before the kernel sees it")
        if call.x2_scale.dtype == dtypes.INT64 or (call.y_scale and call.y_scale.dtype == dtypes.INT64):
            raise NotCoveredError("the API relabels int64 as uint64 before the kernel sees it")
        group_size = Groups.of(call.group_size).k if call.is_mixed else call.group_size
        flags = {"transpose_x1": call.transpose_x1, "transpose_x2": call.transpose_x2}
        return {"dtype": call.out.dtype, **flags, "group_size": group_size}

    return of_call(write)


def _node(table: Table) -> Node:
    return Node("y", table, attribute_types={"dtype": "Int"}, checks={"inner_lengths": True})


def v3(mode: Mode, table: Table) -> Kernel:
    def serves(
        x1: TensorSpec | None, x2: TensorSpec | None, pertoken_scale: TensorSpec | None, scale: TensorSpec | None
    ) -> bool:
        return mode_of(x1, x2, pertoken_scale, scale) is mode

    def read(
        scale: TensorSpec | None,
        offset: TensorSpec | None,
        dtype: int = 0,
        transpose_x1: bool = False,
        transpose_x2: bool = False,
        group_size: int = 0,
    ) -> Arguments:
        attributes = {"transpose_x1": transpose_x1, "transpose_x2": transpose_x2, "group_size": group_size}
        return {**attributes, **with_real_scales(x2_scale=scale, x2_offset=offset)}

    inputs = {**_V3_INPUTS, "pertoken_scale": "x1_scale"}
    return Kernel("quant_batch_matmul_v3", inputs, read, _writer(is_v4=False), node=_node(table), serves=serves)


def v4(mode: Mode, table: Table) -> Kernel:
    def serves(
        x1: TensorSpec | None, x2: TensorSpec | None, x1_scale: TensorSpec | None, x2_scale: TensorSpec | None
    ) -> bool:
        return mode_of(x1, x2, x1_scale, x2_scale) is mode

    def read(
        y_scale: TensorSpec | None,
        x2_table: TensorSpec | None,
        dtype: int = 0,
        compute_type: int = -1,
        transpose_x1: bool = False,
        transpose_x2: bool = False,
        group_size: int = -1,
    ) -> Arguments:
        if x2_table:
            raise NotCoveredError("it has no table of weights")
        attributes = {"transpose_x1": transpose_x1, "transpose_x2": transpose_x2, "group_size": group_size}
        return {**attributes, **with_real_scales(y_scale=y_scale)}

    inputs = {**dict(zip(_V4_INPUTS, _V4_INPUTS, strict=True)), "x2_table": None}
    return Kernel("quant_batch_matmul_v4", inputs, read, _writer(is_v4=True), node=_node(table), serves=serves)
