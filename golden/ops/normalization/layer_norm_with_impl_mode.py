"""LayerNormWithImplMode: LayerNorm, with a mode that may trade precision for speed."""

from opgold import declare
from opgold.declare import TensorSpec, dtypes, socs

from . import _layer

HIGH_PRECISION, HIGH_PERFORMANCE, KEEP_FLOAT16 = range(3)


@declare.rule("with an impl_mode of 2, input, weight and bias are float16")
def keeps_float16(input: TensorSpec, weight: TensorSpec | None, bias: TensorSpec | None, impl_mode: int) -> bool:
    return impl_mode != KEEP_FLOAT16 or all(each.dtype == dtypes.FLOAT16 for each in (input, weight, bias) if each)


def precision_is_known(impl_mode: int, soc: str) -> bool:
    """The modes 1 and 2 before ascend950, which aclnn_layer_norm.cpp passes to a kernel that is not published."""
    return soc == socs.ASCEND950 or impl_mode not in (HIGH_PERFORMANCE, KEEP_FLOAT16)


OPERATOR = _layer.operator(
    "layer_norm_with_impl_mode",
    "aclnnLayerNormWithImplMode",
    more_parameters=", int32_t implMode",
    attributes=[declare.Attribute("impl_mode", declare.Int32, HIGH_PRECISION)],
    rules=[declare.between("impl_mode", HIGH_PRECISION, KEEP_FLOAT16), keeps_float16],
    well_defined=[precision_is_known],
    notes=(
        *_layer.CAST_NOTES,
        "`impl_mode` is 0 for high precision, 1 for high performance and 2 for float16 throughout. ascend950 checks "
        "it and then ignores it. Every mode is checked against the precision of mode 0, so modes 1 and 2 may fail on "
        "the other SoCs.",
    ),
)


HISTORY = [declare.added_check("9.1.0", "mean_shape", "rstd_shape", socs=socs.ASCEND950)]
