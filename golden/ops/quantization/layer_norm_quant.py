"""LayerNormQuant: normalise each row of `x` by its mean and variance, and quantise to int8 by one scale."""

from typing import Any

from opgold import declare
from opgold.declare import DType, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _dynamic, _norm, _quantized


def _is_not_compared(x: TensorSpec, gamma: TensorSpec) -> bool:
    return gamma.rank <= 2 and gamma.shape[-1:] in ((), x.shape[-1:])


@declare.rule(
    "gamma has the shape (1, n) or (n), where n is the length of a row",
    declare.unchecked_if("for the first axis of a matrix", _is_not_compared),
    needs=["min_rank"],
)
def gamma_shape(x: TensorSpec, gamma: TensorSpec) -> bool:
    return gamma.shape in (x.shape[-1:], (1, x.shape[-1]))


def gamma_is_a_row(gamma: TensorSpec) -> bool:
    """aclnnLayerNormQuant.md gives `gamma` two axes, and aclnn_layer_norm_quant.cpp also accepts one axis."""
    return gamma.rank != 1


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnLayerNormQuant(aclTensor *x, aclTensor *gamma, aclTensor *beta, aclTensor *scale, "
        "aclTensor *zeroPointsOptional, int quantMode, double epsilon, aclTensor *res, aclTensor *scaleOut)",
        {"scaleOut": "scale_out"},
    ),
    graph=declare.NameMap(
        "layer_norm_quant",
        {"x": "x", "gamma": "gamma", "beta": "beta", "scale": "scale", "offset": "zero_points"},
        not_exported={"the kernel has a place for scale_out": lambda **given: not given["scale_out"]},
        node=declare.Node(["result", "scale_out"]),
    ),
    inputs={
        "x": declare.tensor(dtypes=_quantized.from_a2(*_quantized.HALVES, on_950=(dtypes.FLOAT32,))),
        "gamma": declare.tensor(like="x"),
        "beta": declare.tensor(like="x"),
        "scale": declare.tensor("1", like="x"),
        "zero_points": declare.tensor(
            "1",
            dtypes.INT8,
            wrong_shape=declare.unchecked_if("for a vector", lambda zero_points: zero_points.rank == 1),
        ),
    },
    outputs={
        "res": declare.like("x", dtypes.INT8),
        "scale_out": declare.tensor(
            lambda x: (min(x.size, 1),),
            dtypes.FLOAT32,
            optional=True,
            written=lambda: False,
            wrong_shape=declare.UNCHECKED,
        ),
    },
    rules=[
        declare.rank_at_most(["x"]),
        declare.rank_at_least(["x"], status=declare.UNCHECKED),
        gamma_shape,
        declare.same_shape("beta", "gamma"),
        declare.one_of("quant_mode", [0]),
        _norm.epsilon_not_negative,
        _quantized.has_inferred_dtype("scale_out", declare.UNCHECKED),
        _quantized.unblocked("x", "gamma", "beta", "scale", "zero_points", "res", "scale_out"),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_dynamic.row_count, _dynamic.row_length],
    well_defined=[gamma_is_a_row],
    notes=(
        _quantized.STEP_NOTE,
        "The value is rounded to float16 first, and that rounding is allowed. The kernel treats a scale of 0 as 1, "
        "which the documents do not say, so its results are unjudged.",
        "The function rejects the dynamic mode, and never writes `scale_out`. ascend310p is not modelled.",
    ),
)
def layer_norm_quant(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    scale: Tensor,
    zero_points: Tensor,
    res: TensorSpec,
    scale_out: TensorSpec | None,
    quant_mode: int = 0,
    epsilon: float = 1e-5,
) -> tuple[Any, ...]:
    if not res.size:
        return _norm.unwritten(res), _norm.unwritten(scale_out)
    rows = declare.bounded(x).reshape(-1, x.shape[-1])
    mean = rows.mean(1, keepdims=True)
    root = 1 / declare.sqrt(rows.var(1, keepdims=True, mean=mean) + _quantized.as_float(epsilon))
    values = ((rows - mean) * root * _norm.flat(gamma) + _norm.flat(beta)).unspecified(scale.wide() == 0)
    return _norm.quantized(values, scale, zero_points, True, res, dtypes.FLOAT16), _norm.unwritten(scale_out)


@layer_norm_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    gamma: "torch.Tensor",
    beta: "torch.Tensor",
    scale: "torch.Tensor",
    zero_points: "torch.Tensor",
    res: TensorSpec,
    scale_out: TensorSpec | None,
    epsilon: float,
) -> tuple["torch.Tensor | None", ...]:
    # Not torch's layer_norm, whose moments on the CPU are NaN for a single number near the end of float32.
    centred = x.float() - x.float().mean(-1, keepdim=True)
    root = (centred.square().mean(-1, keepdim=True) + epsilon).rsqrt()
    values = centred * root * gamma.float().flatten() + beta.float().flatten()
    unused = _norm.unwritten_in_torch(x, scale_out) if scale_out else None
    return _norm.quantized_in_torch(values, scale, zero_points, True, res), unused


@layer_norm_quant.factors
def _factors(dtype: DType, shape: Shape, range: declare.Range | None) -> declare.Arguments:
    return {
        "x": _quantized.activations(dtype, shape, range, mean=0.5),
        "gamma": TensorSpec(dtype, (1, *shape[-1:])),
        "beta": _quantized.floats(dtype, (1, *shape[-1:]), -0.5, 0.5),
        "scale": _norm.scales(dtype, (1,), dtypes.INT8, div_mode=True),
        "zero_points": _norm.zero_points(dtypes.INT8, (1,), dtypes.INT8),
    }


@declare.rule("the SoC is ascend950")
def only_on_950(soc: str) -> bool:
    return soc == socs.ASCEND950


HISTORY = [
    declare.dropped_check("9.1.0", only_on_950, socs=[socs.ASCEND310P, *socs.A2_A3]),
    declare.added_function("9.1.0", socs=[socs.ASCEND310P, *socs.A2_A3]),
    declare.added_function("9.0.0"),
]
