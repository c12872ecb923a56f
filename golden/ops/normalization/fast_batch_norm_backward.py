"""BatchNormBackward through the function of Atlas A2 and A3 that calls the kernel BatchNormGradV3."""

from dataclasses import replace

from opgold import declare
from opgold.declare import dtypes, socs

from ._batch_gradients import batch_norm_backward

_PLAIN = batch_norm_backward.operator
_ATTRIBUTES = (*_PLAIN.attributes, declare.Attribute("version", declare.Int32, default=0))
_FUNCTION = declare.aclnn(
    "aclnnFastBatchNormBackward(aclTensor *gradOut, aclTensor *input, aclTensor *weight, aclTensor *runningMean, "
    "aclTensor *runningVar, aclTensor *saveMean, aclTensor *saveInvstd, bool training, double eps, "
    "aclBoolArray *outputMask, int version, aclTensor *gradInput, aclTensor *gradWeight, aclTensor *gradBias)"
)
_NAMES = ([each.name for each in group] for group in (_PLAIN.inputs, _PLAIN.outputs, _ATTRIBUTES))

OPERATOR = replace(
    _PLAIN,
    name="fast_batch_norm_backward",
    dtypes=dict.fromkeys(socs.A2_A3, dtypes.FLOATS),
    attributes=_ATTRIBUTES,
    apis=_FUNCTION.apis(*_NAMES),
    rules=(
        *(rule for rule in _PLAIN.rules if socs.ASCEND910B in rule.socs),
        declare.one_of("version", (0, 1), declare.UNCHECKED),
    ),
    kernels=(),
    notes=(
        "The operator is computed and judged as [batch_norm_backward](batch_norm_backward.md) on these SoCs. So "
        "`save_invstd` is the variance, as in the document's formula and in the kernel; the document's table says "
        "otherwise.",
        "The code does not read `version`. It accepts Atlas A3 too, which the document omits.",
        "With 1,001 or more samples of at most 32 positions, the API moves the channels to the front for its kernel.",
    ),
)
