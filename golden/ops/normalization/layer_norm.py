"""LayerNorm: over the last axes, subtract the mean and divide by the deviation, then apply `weight` and `bias`."""

from opgold import declare
from opgold.declare import socs

from . import _layer

OPERATOR = _layer.operator(
    "layer_norm",
    "aclnnLayerNorm",
    in_tables=True,
    notes=(
        *_layer.CAST_NOTES,
        "The document omits ascend310p, for which the code has a path.",
        "The kernel LayerNorm gives the variance, so its TTK rows need their own plugin.",
    ),
)


HISTORY = [declare.added_check("9.1.0", "mean_shape", "rstd_shape", socs=socs.ASCEND950)]
