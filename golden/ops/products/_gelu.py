"""gelu, as the fused products apply it to their float32 sums."""

import math

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, torch

GELUS = ("gelu_erf", "gelu_tanh")
_SLOPE, _CUBIC = math.sqrt(8 / math.pi), 0.044715
_GELU_ERROR = 5 * 2.0**-24  # of 1 + erf or 1 + tanh, which cancels in the tail


def gelu(x: BoundedArray, form: str) -> BoundedArray:
    """The values come from forms that do not cancel. At -inf, the limit passes as well as the formula's NaN."""
    if form == "gelu_erf":
        found = x * declare.erfc(x * -math.sqrt(0.5)).widened(_GELU_ERROR) * 0.5
    else:
        found = (x / (1 + declare.exp(-_SLOPE * (x + _CUBIC * x * x * x)))).widened(_GELU_ERROR * np.abs(x.value) / 2)
    return found.allowing(np.where(x.value == -np.inf, 0, found.value))


def torch_gelu(x: "torch.Tensor", form: str) -> "torch.Tensor":
    inner = (x * 0.5**0.5).erf() if form == "gelu_erf" else (_SLOPE / 2 * (x + _CUBIC * x**3)).tanh()
    return x / 2 * (1 + inner)
