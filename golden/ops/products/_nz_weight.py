"""What the products of floats with a weight in FRACTAL_NZ share."""

from typing import Literal

from opgold import declare
from opgold.declare import UNCHECKED, Rule, TensorSpec, dtypes, socs

NZ = "FRACTAL_NZ"
HALVES = (dtypes.FLOAT16, dtypes.BFLOAT16)
DTYPES = dict.fromkeys(socs.FROM_A2, HALVES)
Storage = Literal["plain", "transposed"]
NOTE = "A transposed `mat2` has the strides (1, K) and the blocks of a matrix of N by K. Its padding contains zeros."


def has_usual_blocks(weight: TensorSpec) -> bool:
    return bool(weight.blocks and weight.blocks.c0 * weight.dtype.bits == 256)


def rules(shaped: str) -> list[Rule]:
    """Of mat2. `shaped` is the rule that gives it its rank."""

    @declare.rule("neither K nor N is 1", needs=[shaped])
    def no_lone_axis(mat2: TensorSpec) -> bool:
        return 1 not in mat2.shape[-2:]

    @declare.rule(
        "mat2 has blocks of 32 bytes, and a storage that is large enough for them",
        UNCHECKED,
        needs=["dtype", "mat2_format", shaped, "mat2_dtype"],
    )
    def mat2_blocks(mat2: TensorSpec) -> bool:
        return has_usual_blocks(mat2)

    return [no_lone_axis, declare.format_in(["mat2"], [NZ]).but(name="mat2_format"), mat2_blocks]
