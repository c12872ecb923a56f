"""FastLayerNorm: LayerNorm on Atlas A2 and A3, always by the kernel that keeps its statistics in float32."""

from opgold import declare
from opgold.declare import dtypes, socs

from . import _layer

DTYPES = {soc: _layer.DTYPES[soc] for soc in socs.A2_A3}
_IF_UNSUPPORTED = declare.unchecked_if("if the SoC supports it", lambda out: out.dtype in dtypes.FLOATS)

OPERATOR = _layer.operator(
    "fast_layer_norm",
    "aclnnFastLayerNorm",
    table=DTYPES,
    statistics_in=lambda *_: dtypes.FLOAT32,
    casts_out=False,
    rules=[declare.same_dtype("out", "input", _IF_UNSUPPORTED).but(needs=["dtype"])],
    notes=("The API casts `mean` and `rstd` to any supported dtype. Unlike aclnnLayerNorm, it does not cast `out`.",),
)


HISTORY = [declare.added_function("9.0.0")]
