from collections.abc import Mapping
from typing import Any

from opgold.declare import socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "The aclnnGroupedMatmul functions read the last two strides of x and weight before they check their ranks.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["operands"],
    socs=socs.A2_A3,
    since="8.5.0.alpha001",  # the only version of ops-transformer that was read
    evidence=Evidence(
        "ops-transformer",
        "gmm/grouped_matmul/op_host/op_api/aclnn_grouped_matmul.cpp",
        "CheckTransposeStatus",
        compiled=True,
    ),
    examples={
        "grouped_matmul": """
            x: [{dtype: float16, shape: [1]}]
            weight: [{dtype: float16, shape: [1, 1, 1]}]
            group_list: {dtype: int64, values: [1]}
            out: [{dtype: float16, shape: [1, 1]}]
            expect: reject
        """
    },
)
def grouped_matmul_below_rank_2(arguments: Mapping[str, Any]) -> bool:
    """The first member of x or of weight has fewer than two axes."""
    return any(first and len(first.shape) < 2 for first in (arguments["x_0"], arguments["weight_0"]))
