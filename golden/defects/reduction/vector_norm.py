from collections.abc import Collection

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.tensor.number_types import Minifloat


@defect(
    "aclnnLinalgVectorNorm does not check for 8-bit and 4-bit floats, and on Atlas A2 and A3 ignores the failed cast.",
    fails_as=["wrongly_accepted", "wrong_status"],
    statuses=[561103],
    breaks=["dtype"],
    socs=(*socs.BEFORE_A2, *socs.A2_A3),
    since="9.0.0-beta.2",
    evidence=Evidence(
        "ops-nn", "norm/lp_norm_v2/op_api/aclnn_linalg_vector_norm.cpp", "aclnnLinalgVectorA3", compiled=True
    ),
    examples={"linalg_vector_norm": "self: {dtype: float8_e5m2, shape: [2]}\ndim: [0]\ndtype: float32\nexpect: reject"},
)
def vector_norm_of_small_floats(self: TensorSpec, api: str, broken: Collection[str]) -> bool:
    """aclnnLinalgVectorNorm gets a self of 8-bit or 4-bit floats, and nothing else is wrong with the call."""
    return api == "aclnnLinalgVectorNorm" and isinstance(self.dtype, Minifloat) and len(broken) == 1
