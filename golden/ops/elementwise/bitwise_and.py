"""BitwiseAndTensor: the AND of the bits of each pair of integers."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT
from ._values import EVERY_BIT, WHOLE, signed

_NODE = declare.Node(
    "y",
    declare.on_950(dtypes.INT16, dtypes.UINT16, dtypes.INT32, dtypes.INT64),
    type="BitwiseAnd",
    checks={"broadcast": True},
)
_PARAMETERS = "aclTensor *self, aclTensor *other, aclTensor *out"
_ONE_FORMAT = declare.same_format(["self", "other", "out"]).but(needs=["format"])


def _is_plain(tensor_out: bool | None) -> bool:
    return not tensor_out


def tensor_out_is_documented(tensor_out: bool | None, soc: str) -> bool:
    """
    `tensor_out` before ascend950, where aclnnBitwiseAndTensorOut&aclnnInplaceBitwiseAndTensorOut.md does not list it.
    """
    return not tensor_out or soc == socs.ASCEND950


OPERATOR = declare.binary(
    "bitwise_and",
    api=[
        declare.aclnn(f"aclnnBitwiseAndTensorOut({_PARAMETERS})", given={"tensor_out": True}),
        f"aclnnBitwiseAndTensor({_PARAMETERS})",
    ],
    attributes=[declare.Attribute("tensor_out", declare.Flag, optional=True)],
    in_place=True,
    dtypes=declare.on_socs((*WHOLE, dtypes.UINT16), without=[socs.ASCEND310B]),
    integer=lambda self, other: self & other,
    in_torch=lambda self, other: signed(self).bitwise_and(signed(other)),
    rules=[
        declare.no_private_format(["self", "other", "out"]),
        _ONE_FORMAT.unless("`tensor_out` is not set", _is_plain),
    ],
    statuses=ANY_OUT,
    ranges=dict.fromkeys(("self", "other"), EVERY_BIT),
    in_chunks=True,
    kernels=[_NODE],
    well_defined=(tensor_out_is_documented,),
    notes=("`tensor_out` chooses aclnnBitwiseAndTensorOut, which launches the same kernels.",),
)
