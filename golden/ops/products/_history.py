"""What CANN's versions have changed in several matrix products. The checks are in matmul_util.cpp and cube_util.cpp."""

from opgold import declare
from opgold.declare import TensorSpec, cube, socs

from ._arithmetic import FLOAT32_RESULT


@declare.rule("cube_math_type is not -1")
def no_float32_result(cube_math_type: int) -> bool:
    return cube_math_type != FLOAT32_RESULT


@declare.rule("with a cube_math_type of 4, self has the shape of out")
def whole_addend(self: TensorSpec, out: TensorSpec, cube_math_type: int) -> bool:
    return cube_math_type != cube.USE_FP32_ADD or self.shape == out.shape


@declare.rule("cube_math_type is not 4, which had another meaning")
def no_float32_add(cube_math_type: int) -> bool:
    return cube_math_type != cube.USE_FP32_ADD


MATH_TYPES = (
    declare.added_check("9.1.0", "cube_math_type_range"),
    declare.dropped_check("9.0.0", no_float32_result, socs=socs.A2_A3),
)
FLOAT32_ADD = (
    declare.dropped_check("9.2.0-beta.2", whole_addend, socs=socs.A2_A3),
    declare.added_check("9.0.0", whole_addend.name, socs=socs.A2_A3),
    declare.dropped_limit("9.0.0", no_float32_add),
)
