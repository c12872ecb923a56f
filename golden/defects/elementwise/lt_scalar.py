from opgold.declare import Number, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "aclnnLtScalar reports a null input as an internal error, but its document says 161001.",
    fails_as="wrong_status",
    statuses=[561103],
    breaks=["not_null"],
    socs=(*socs.BEFORE_A2, *socs.A2_A3),
    since="8.5.0",
    evidence=Evidence(
        "ops-math", "math/less/op_api/aclnn_lt_scalar.cpp", "aclnnLtScalarGetWorkspaceSize", compiled=True
    ),
    examples={"lt_scalar": "self: {dtype: float32, shape: [1]}\nother: null\nexpect: reject"},
)
def lt_scalar_null_status(self: TensorSpec | None, other: Number | None) -> bool:
    """self or other is null."""
    return self is None or other is None
