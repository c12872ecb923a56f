"""Formulas whose bounds are derived, each with correct kernels in several forms and with wrong ones.

A kernel gets float32 tensors and the dtype of the data. It computes in float32, and the caller rounds its result.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from opgold import declare
from opgold.declare import BoundedArray, DType, dtypes

Kernel = Callable[..., Tensor]
_EPS, _TILE, _LANES = 1e-5, 128, 64


@dataclass(frozen=True)
class Layer:
    name: str
    shapes: tuple[tuple[tuple[int, ...], ...], ...]  # each choice has one for every input
    reference: Callable[..., BoundedArray]
    correct: Mapping[str, Kernel]
    wrong: Mapping[str, Kernel]
    output: DType | None = None  # if not that of the data


def _in_order(x: Tensor) -> Tensor:
    """torch's own cumsum would add in float64."""
    return torch.from_numpy(np.cumsum(x.numpy(), axis=-1, dtype=np.float32)[..., -1:].copy())


def _in_lanes(x: Tensor) -> Tensor:
    lanes = functional.pad(x, (0, -x.shape[-1] % _LANES)).reshape(*x.shape[:-1], -1, _LANES)
    return _in_order(_in_order(lanes.transpose(-1, -2))[..., 0])


def _in_16_bits(x: Tensor, dtype: torch.dtype) -> Tensor:
    """The sum of each tile is added to a total of 16 bits."""
    total = torch.zeros((*x.shape[:-1], 1), dtype=_narrow(dtype))
    for tile in torch.split(x, max(_TILE, x.shape[-1] // 1024), -1):
        total = (total.float() + tile.sum(-1, keepdim=True)).to(total.dtype)
    return total.float()


def _narrow(dtype: torch.dtype) -> torch.dtype:
    return torch.float16 if dtype == torch.float32 else dtype


_SUMS: Mapping[str, Callable[[Tensor], Tensor]] = {
    "torch's sum": lambda x: x.sum(-1, keepdim=True),
    "in order": _in_order,
    "in lanes": _in_lanes,
}


def _with_each_sum(kernel: Callable[..., Tensor]) -> dict[str, Kernel]:
    return {name: lambda *inputs, dtype, add=add: kernel(*inputs, add) for name, add in _SUMS.items()}


def _always_wrong(kernel: Kernel) -> dict[str, Kernel]:
    return {
        "zeros": lambda *inputs, dtype: torch.zeros_like(kernel(*inputs, dtype=dtype)),
        "5% off": lambda *inputs, dtype: kernel(*inputs, dtype=dtype) * 1.05,
    }


def _layer(name: str, shapes: Any, reference: Any, correct: Any, wrong: Any, output: DType | None = None) -> Layer:
    return Layer(name, shapes, reference, correct, _always_wrong(next(iter(correct.values()))) | wrong, output)


def _split_k(a: Tensor, b: Tensor, dtype: torch.dtype, tile: int = _TILE) -> Tensor:
    total = torch.zeros(a.shape[0], b.shape[1])
    for left, right in zip(torch.split(a, tile, 1), torch.split(b, tile, 0), strict=True):
        total += left @ right
    return total


def _online_softmax(x: Tensor, dtype: torch.dtype) -> Tensor:
    top, total = torch.full_like(x[..., :1], -math.inf), torch.zeros_like(x[..., :1])
    for tile in torch.split(x, _TILE, -1):
        higher = torch.maximum(top, tile.amax(-1, keepdim=True))
        total, top = total * (top - higher).exp() + (tile - higher).exp().sum(-1, keepdim=True), higher
    return ((x - top) * math.log2(math.e)).exp2() * total.reciprocal()


def _softmax(x: Tensor, add: Callable[[Tensor], Tensor]) -> Tensor:
    powers = (x - x.amax(-1, keepdim=True)).exp()
    return powers / add(powers)


def _rms_norm(x: Tensor, gamma: Tensor, add: Callable[[Tensor], Tensor]) -> Tensor:
    return x * (add(x * x) * (1 / x.shape[-1]) + _EPS).rsqrt() * gamma


def _layer_norm(x: Tensor, gamma: Tensor, add: Callable[[Tensor], Tensor]) -> Tensor:
    centred = x - add(x) / x.shape[-1]
    return centred / (add(centred * centred) / x.shape[-1] + _EPS).sqrt() * gamma


def _layer_norm_reference(x: BoundedArray, gamma: BoundedArray, dtype: DType) -> BoundedArray:
    return (x - x.mean(-1, keepdims=True)) / declare.sqrt(x.var(-1, keepdims=True) + _EPS) * gamma


def _attention_reference(q: BoundedArray, k: BoundedArray, v: BoundedArray, dtype: DType) -> BoundedArray:
    return (q @ k.T / math.sqrt(q.shape[-1])).softmax().cast(dtype) @ v


def _flash_attention(q: Tensor, k: Tensor, v: Tensor, dtype: torch.dtype, rescales: bool = True) -> Tensor:
    """The weights go to the second product in the dtype of the data, before they are normalised."""
    top, total, out = torch.full_like(q[:, :1], -math.inf), torch.zeros_like(q[:, :1]), torch.zeros_like(q)
    for keys, values in zip(torch.split(k, _TILE), torch.split(v, _TILE), strict=True):
        scores = q @ keys.T * q.shape[-1] ** -0.5
        higher = torch.maximum(top, scores.amax(-1, keepdim=True))
        weights, decay = (scores - higher).exp(), (top - higher).exp()
        total, top = total * decay + weights.sum(-1, keepdim=True), higher
        out = out * (decay if rescales else 1) + weights.to(dtype).float() @ values
    return out / total


def _torch_attention(q: Tensor, k: Tensor, v: Tensor, dtype: torch.dtype) -> Tensor:
    q, k, v = (each[None, None].to(dtype) for each in (q, k, v))
    return functional.scaled_dot_product_attention(q, k, v)[0, 0].float()


def _quantised_reference(x: BoundedArray, dtype: DType) -> BoundedArray:
    return (x / (abs(x).max(-1, keepdims=True) / 127)).round()


def _top(x: Tensor) -> Tensor:
    return x.abs().amax(-1, keepdim=True)


_ROWS = (((64, 77),), ((32, 4099),), ((4, 2**17),))
_NORMS = tuple((shape, shape[-1:]) for (shape,) in _ROWS)
_SUM_KERNELS = (
    lambda x, dtype: x.sum(-1, keepdims=True),
    _with_each_sum(lambda x, add: add(x)),
    {"last term lost": lambda x, dtype: _in_lanes(x[..., :-1]), "16-bit total": _in_16_bits},
)

LAYERS = (
    _layer("sum", (((256, 16),), ((256, 1000),), ((64, 65537),)), *_SUM_KERNELS),
    _layer("sum of 2^22", (((4, 2**22),),), *_SUM_KERNELS, dtypes.FLOAT32),
    _layer("sum of 2^24", (((1, 2**24),),), *_SUM_KERNELS, dtypes.FLOAT32),
    _layer(
        "product",
        (((32, 64), (64, 32)), ((16, 4096), (4096, 16))),
        lambda a, b, dtype: a @ b,
        {
            "torch's": lambda a, b, dtype: a @ b,
            "split K": _split_k,
            "in order": lambda a, b, dtype: _in_order(a[:, None] * b.T)[..., 0],
        },
        {
            "last term lost": lambda a, b, dtype: a[:, :-1] @ b[:-1],
            "16-bit total": lambda a, b, dtype: _in_16_bits(a[:, None] * b.T, dtype)[..., 0],
        },
    ),
    _layer(
        "softmax",
        _ROWS,
        lambda x, dtype: x.softmax(),
        {"torch's": lambda x, dtype: x.softmax(-1), "online": _online_softmax, **_with_each_sum(_softmax)},
        {
            "padding counted": lambda x, dtype: functional.pad(x, (0, _LANES)).softmax(-1)[..., :-_LANES],
            "16-bit total": lambda x, dtype: _softmax(x, lambda terms: _in_16_bits(terms, dtype)),
        },
    ),
    _layer(
        "rms_norm",
        _NORMS,
        lambda x, gamma, dtype: x / declare.sqrt((x * x).mean(-1, keepdims=True) + _EPS) * gamma,
        _with_each_sum(_rms_norm),
        {
            "last tile lost": lambda x, gamma, dtype: _rms_norm(x, gamma, lambda t: _in_lanes(t[..., :-_LANES])),
            "16-bit total": lambda x, gamma, dtype: _rms_norm(x, gamma, lambda t: _in_16_bits(t, dtype)),
        },
    ),
    _layer(
        "layer_norm",
        _NORMS,
        _layer_norm_reference,
        {
            "torch's": lambda x, gamma, dtype: functional.layer_norm(x, x.shape[-1:], gamma, None, _EPS),
            **_with_each_sum(_layer_norm),
        },
        {
            "last tile lost": lambda x, gamma, dtype: _layer_norm(x, gamma, lambda t: _in_lanes(t[..., :-_LANES])),
            "16-bit total": lambda x, gamma, dtype: _layer_norm(x, gamma, lambda t: _in_16_bits(t, dtype)),
        },
    ),
    _layer(
        "attention",
        (((33, 64), (300, 64), (300, 64)), ((16, 128), (4099, 128), (4099, 128))),
        _attention_reference,
        {
            "torch's": _torch_attention,
            "flash": _flash_attention,
            "plain": lambda q, k, v, dtype: (q @ k.T / math.sqrt(q.shape[-1])).softmax(-1).to(dtype).float() @ v,
        },
        {
            "last key lost": lambda q, k, v, dtype: _flash_attention(q, k[:-1], v[:-1], dtype),
            "no rescaling": lambda q, k, v, dtype: _flash_attention(q, k, v, dtype, rescales=False),
        },
    ),
    _layer(
        "dynamic quantisation",
        _ROWS,
        _quantised_reference,
        {
            "divides": lambda x, dtype: (x / (_top(x) / 127)).round(),
            "by the reciprocal": lambda x, dtype: (x * (_top(x) / 127).reciprocal()).round(),
            "by 127 over the largest": lambda x, dtype: (x * (127 / _top(x))).round(),
        },
        {
            "truncates": lambda x, dtype: (x / (_top(x) / 127)).trunc(),
            "16-bit scale": lambda x, dtype: (x / (_top(x) / 127).to(_narrow(dtype)).float()).round(),
        },
        dtypes.INT8,
    ),
)
