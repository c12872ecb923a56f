"""What max_dim and min_dim share."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from ._extremes import Contest, contestants

DTYPES = declare.on_socs((*dtypes.FLOATS, dtypes.INT64, dtypes.BOOL), on_950=[dtypes.INT32], without=[socs.ASCEND310B])
_UNLESS_EMPTY = declare.unchecked_if_empty("self")
_REDUCED = declare.reduced("self", "dim")


@declare.rule("the axis dim has an element", declare.UNCHECKED, needs=["dim_range"])
def axis_not_empty(self: TensorSpec, dim: int) -> bool:
    return shapes.count_of(self.shape, dim) > 0


def _is_compared_as_it_is(self: TensorSpec, soc: str) -> bool:
    """int64 on ascend310p, which aclnn_max_dim.cpp and aclnn_min_dim.cpp take through float32."""
    return (soc, self.dtype) != (socs.ASCEND310P, dtypes.INT64)


def extreme_with_index(word: str) -> declare.Declaration:
    """`word` is max or min."""

    @declare.operator(
        name=f"{word}_dim",
        aclnn=f"aclnn{word.title()}Dim(aclTensor *self, int64_t dim, bool keepdim, aclTensor *out, aclTensor *indices)",
        graph=declare.NameMap(
            f"arg_{word}_with_value",
            {"x": "self"},
            {"dimension": "dim", "keep_dims": "keepdim"},
            required=["dimension"],
            ignored={"indice_dtype": lambda indices: indices.dtype},
            not_exported={"the API casts bools": lambda self: self.dtype == dtypes.BOOL},
            node=declare.Node(
                ["indice", "values"], declare.on_950(*dtypes.FLOATS, dtypes.INT32, dtypes.INT64), least_rank=1
            ),
        ),
        inputs={"self": declare.tensor("*outer length@dim *inner", DTYPES, scalar_ok=True)},
        attributes=[declare.Attribute("keepdim", declare.Flag, default=False)],
        outputs={  # in the kernel's order
            "indices": declare.tensor(_REDUCED, dtypes.INT64, needs=["dim_range"]),
            "out": declare.tensor(_REDUCED, like="self", needs=["dim_range"]),
        },
        rules=[
            declare.dtype_in("indices", declare.indices.DTYPES, declare.UNCHECKED),
            declare.rank_at_most(["self", "out", "indices"]),
            axis_not_empty,
            *(declare.loose_shape(each, _UNLESS_EMPTY) for each in ("out", "indices")),
        ],
        accuracy="exact",
        defaults={"dim": -1},
        quantities=declare.around_reduced("self", "dim"),
        well_defined=[_is_compared_as_it_is],
        notes=(
            "Among equal elements, the first is chosen. -0 equals 0, and the value may be either zero if the row has "
            "both.",
            "On ascend950 the first NaN is chosen, as in torch, and its value may be any NaN. For the other SoCs no "
            "source defines this, so both results of a row with a NaN are undefined.",
            "Unlike in torch, `indices` may be int32.",
            "Upstream's golden raises an error for the code in `indice_dtype`. Without that attribute, it agrees.",
        ),
    )
    def extreme(
        self: Tensor, dim: int, indices: TensorSpec, out: TensorSpec, soc: str
    ) -> tuple[MaskedResult, MaskedResult]:
        data, values = np.atleast_1d(self.data), np.atleast_1d(self.wide())
        index = getattr(np, f"arg{word}")(values, dim, keepdims=True)
        winner, is_nan = np.take_along_axis(data, index, dim), np.isnan(values).any(dim, keepdims=True)
        # An equal element with other bits is a zero of the other sign.
        is_twin = (values == np.take_along_axis(values, index, dim)) & (
            np.signbit(values) != np.signbit(self.dtype.widen(winner))
        )
        twin = np.take_along_axis(
            data, np.where(is_twin.any(dim, keepdims=True), is_twin.argmax(dim, keepdims=True), index), dim
        )
        undefined = is_nan & (soc != socs.ASCEND950)
        return (
            MaskedResult(index.astype(indices.dtype.storage).reshape(indices.shape), undefined.reshape(indices.shape)),
            MaskedResult(*(each.reshape(out.shape) for each in (winner, undefined, is_nan, twin))),
        )

    @extreme.in_torch
    def _in_torch(self: "torch.Tensor", dim: int, indices: TensorSpec, out: TensorSpec) -> Any:
        values, index = getattr(self, word)(dim)
        return index.reshape(indices.shape).to(declare.torch_dtype(indices.dtype)), values.reshape(out.shape)

    @extreme.factors
    def _factors(
        dtype: DType, shape: Shape, dim: int, indices_dtype: declare.DTypeName = dtypes.INT64, data: Contest = "random"
    ) -> Arguments:
        """`data` is as for argmax."""
        self = {} if data == "random" else {"self": contestants(dtype, shape, dim, data, word == "max")}
        return {**self, "indices": {"dtype": indices_dtype}}

    return extreme
